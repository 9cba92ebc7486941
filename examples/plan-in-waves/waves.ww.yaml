scenarios:
  - name: a page waits for the pages that it builds on
    workflow: write-guide
    commands:
      load: &plan
        stdout: |
          [{"id": "first-report", "text": "Make a report.", "depends_on": ["install", "concepts"]},
           {"id": "install", "text": "Say how to install it."},
           {"id": "concepts", "text": "Explain the terms."}]
    expect:
      status: completed
      together: ["write [install]", "write [concepts]"]
      ran: ["write [install]", "write [concepts]", "write [first-report]", publish]
      loops: {waves: satisfied}

  - name: a rejected page is written again, and its writer is told why
    workflow: write-guide
    agent:
      proofread:
        - update_items: {install: {rejected: It skips the database.}}
        - {}
    commands:
      load: *plan
    expect:
      status: completed
      times: {"write [install]": 2, "write [concepts]": 1}
      instructions: {"write [install]": It skips the database.}

  - name: a low score starts another wave
    workflow: write-guide
    agent:
      wave:
        - {}
        - update_items: {concepts: {rejected: It has no example.}}
          items: [{id: backups, text: Say how to back up.}]
    commands:
      load: *plan
      audit:
        - stdout: "guide/concepts.md needs a title and an example\n6.7"
        - stdout: "10.0"
    expect:
      status: completed
      instructions: {wave: guide/concepts.md needs a title and an example}
      ran: [audit, "write [concepts]", "write [backups]", audit, publish]

  - name: a page that cannot be written holds up only what builds on it
    workflow: write-guide
    agent:
      write [install]: {fail: There is no installer yet.}
    commands:
      load: *plan
    expect:
      status: stopped
      ran: ["write [concepts]"]
      set_aside: {install: failed, first-report: skipped}
      loops: {waves: blocked}
      never: [publish]

  - name: in a plan with no dependencies, it holds up nothing
    workflow: write-guide
    agent:
      write [1]: {fail: There is no installer yet.}
    commands:
      load: {stdout: '[{"id": "1", "text": "Installing."}, {"id": "2", "text": "Backups."}]'}
    expect:
      ran: ["write [2]", proofread]
      set_aside: {"1": failed}

  - name: a wave that changes nothing is not repeated
    workflow: write-guide
    commands:
      load: *plan
      audit: {stdout: "8"}
    expect:
      reason: loop_stuck
      loops: {waves: stuck}
      never: [publish]

  - name: a page that never satisfies ends at the bound
    workflow: write-guide
    agent:
      proofread:
        update_items: {concepts: {rejected: Still too abstract.}}
    commands:
      load: *plan
    expect:
      reason: loop_limit
      times: {"write [concepts]": 4}
      never: [publish]

  - name: nothing is written without a plan
    workflow: write-guide
    commands:
      load: {exit: 1, stderr: "cat: plan.json: No such file or directory"}
    expect:
      reason: handler_failed
      never: [write]

  - name: a commit that git refuses waits for the operator
    workflow: write-guide
    commands:
      load: *plan
      publish: [{exit: 1}, {exit: 0}]
    operator: [retry]
    expect:
      status: completed
      times: {audit: 1}
