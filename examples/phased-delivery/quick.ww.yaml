scenarios:
  - name: a change that outgrows the lane is not committed
    workflow: quick
    commands:
      stays-small: {stdout: "212"}
    expect:
      reason: handler_failed
      message: outgrown the quick lane
      never: [commit]

  - name: a repair counts towards the size
    workflow: quick
    commands:
      tests: [{exit: 2}, {exit: 0}]
    expect:
      status: completed
      ran: [tests (repair), tests, stays-small]

  - name: a commit that git refuses waits for the operator
    workflow: quick
    commands:
      git-commit: [{exit: 1, stderr: The pre-commit hook failed.}, {exit: 0}]
    operator: [retry]
    expect:
      status: completed
      stops: [handler_failed]
