scenarios:
  - name: all comments are considered, then mended, then answered
    workflow: answer-review
    task: "412"
    agent:
      gather:
        items:
          - {id: rounding, text: This rounds twice., fields: {comment: "9001"}}
          - {id: naming, text: What does tmp2 hold?, fields: {comment: "9002"}}
      mend [rounding]: {item: {actual_solution: It now rounds once., resolved: true}}
    commands:
      reply [rounding]: {stdout: "9101"}
      reply [naming]: {stdout: "9102"}
    expect:
      status: completed
      ran:
        - consider [rounding]
        - consider [naming]
        - mend [rounding]
        - mend [naming]
        - push
        - reply [rounding]
        - reply [naming]
      items:
        rounding: {reported: true, fields: {comment: "9001", reply: "9101"}}

  - name: a repeated comment borrows the mend, and gets a reply of its own
    workflow: answer-review
    agent:
      gather:
        items:
          - {id: rounding, text: This rounds twice., fields: {comment: "9001"}}
          - {id: again, text: Here too., fields: {comment: "9002"}, refers_to: rounding}
      mend [again]: {item: {}}
      draft [again]: {variables: {body: Mended along with the first.}}
    commands:
      reply: [{stdout: "9101"}, {stdout: "9102"}]
    expect:
      status: completed
      times: {reply: 2}
      items:
        again: {reported: true}

  - name: one comment cannot become two items
    workflow: answer-review
    agent:
      gather:
        items:
          - {id: rounding, text: This rounds twice., fields: {comment: "9001"}}
          - {id: cents, text: This rounds twice., fields: {comment: "9001"}}
    expect:
      status: refused
      message: "9001"

  - name: nobody is told of a mend while the push fails
    workflow: answer-review
    agent:
      gather:
        items: [{id: rounding, text: This rounds twice., fields: {comment: "9001"}}]
    commands:
      push: {exit: 1, stderr: The remote has commits that you lack.}
    expect:
      reason: handler_failed
      never: [reply]

  - name: a nitpick is dealt with in one step
    workflow: nitpicks
    agent:
      list:
        items: [{id: typo, text: recieve}]
    expect:
      steps: [list, "handle-item [typo]"]
      instructions: {handle-item: Look for the same slip elsewhere}
