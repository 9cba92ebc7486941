scenarios:
  - name: a reproduced bug is mended, tested and committed
    workflow: fix
    requirements: The total is a cent short when a coupon is used.
    agent:
      assess: {outcome: positive}
      mend: {variables: {subject: Round the total once}}
    expect:
      status: completed
      ran: [reproduce, assess, mend, tests, commit]

  - name: a bug that cannot be reproduced is left alone
    workflow: fix
    agent:
      assess: {outcome: negative}
    expect:
      status: completed
      never: [mend, commit]

  - name: a test that the change broke goes back to the agent
    workflow: fix
    agent:
      assess: {outcome: positive}
    commands:
      tests:
        - {exit: 2, stdout: "FAILED test_refund"}
        - {exit: 0}
    expect:
      status: completed
      ran: [mend, tests, tests (repair), tests, commit]

  - name: nothing is committed while the tests fail
    workflow: fix
    agent:
      assess: {outcome: positive}
    commands:
      tests: {exit: 2}
    expect:
      reason: fix_limit
      never: [commit]

  - name: a commit that git refuses waits for the operator
    workflow: fix
    agent:
      assess: {outcome: positive}
    commands:
      commit: [{exit: 128, stderr: "gpg failed to sign the data"}, {exit: 0}]
    operator: [retry]
    expect:
      status: completed
      stops: [handler_failed]
