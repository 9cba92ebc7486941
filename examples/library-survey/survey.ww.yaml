scenarios:
  - name: each library is appraised by itself, and all reach the recommendation
    workflow: survey
    requirements: We need to read spreadsheets.
    agent:
      shortlist:
        items: [{id: a, text: gridread}, {id: b, text: oldsheet}]
      research [a]: {variables: {facts: {licence: MIT, releases: 7}}}
      research [b]: {variables: {facts: {licence: GPL-2.0, releases: 0}}}
      judge [a]: {variables: {fit: good}}
      judge [b]: {variables: {fit: poor}}
    commands:
      record [a]: {stdout: "gridread: good"}
      record [b]: {stdout: "oldsheet: poor"}
    expect:
      status: completed
      together: ["research [a]", "research [b]"]
      instructions:
        judge [b]: [oldsheet, GPL-2.0]
        recommend: "gridread: good, oldsheet: poor"

  - name: one library can be appraised without a survey
    workflow: appraise
    inputs: {library: gridread}
    agent:
      judge: {variables: {fit: workable}}
    expect:
      status: completed
      instructions: {research: Look up gridread.}
      variables: {fit: workable}

  - name: facts of the wrong type are refused
    workflow: appraise
    inputs: {library: gridread}
    agent:
      research: {variables: {facts: {licence: MIT, releases: many}}}
    expect:
      status: refused
      message: releases

  - name: a row that cannot be made loses no other library's work
    workflow: survey
    agent:
      shortlist:
        items: [{id: a, text: gridread}, {id: b, text: oldsheet}]
    commands:
      record [a]: [{exit: 1}, {exit: 0}]
    operator: [retry]
    expect:
      status: completed
      times: {"research [a]": 1, "research [b]": 1, "record [b]": 1}
