scenarios:
  - name: four reviewers read the build at the same time
    workflow: feature
    agent:
      weigh: {loop: break}
    operator: [approve, approve]
    expect:
      status: completed
      ran: [study, propose, build, tests, weigh, git-commit]
      together: [fidelity, logic, security, upkeep]
      instructions:
        security: You did not write this change.
      never: [revise]

  - name: nothing is built until the design is agreed
    workflow: feature
    expect:
      reason: approval_needed
      never: [build]

  - name: a designer who starts coding has to undo it
    workflow: feature
    agent:
      propose:
        - files: {cart.py: An early start.}
        - files: {cart.py: ~}
    expect:
      reason: approval_needed
      times: {propose: 2}
      instructions: {propose: cart.py}

  - name: a revision is tested and reviewed again
    workflow: feature
    agent:
      security: [{summary: The coupon code goes into SQL unescaped.}, {summary: No fault.}]
      weigh: [{}, {loop: break}]
    commands:
      tests: [{exit: 0}, {exit: 2}, {exit: 0}]
    operator: [approve, approve]
    expect:
      status: completed
      instructions: {weigh: goes into SQL unescaped}
      ran: [revise, tests (repair), tests, security, weigh]

  - name: a reviewer who gives up costs the others nothing
    workflow: feature
    agent:
      logic: [{fail: The diff is too big for me.}, {}]
      weigh: {loop: break}
    operator: [approve, retry, approve]
    expect:
      status: completed
      times: {fidelity: 1, security: 1, upkeep: 1}

  - name: after three rounds of objections a person decides
    workflow: feature
    operator: [approve]
    expect:
      reason: loop_limit
      times: {revise: 3}
      never: [git-commit]

  - name: a commit that git refuses waits for the operator
    workflow: feature
    agent:
      weigh: {loop: break}
    commands:
      git-commit: [{exit: 1}, {exit: 0}]
    operator: [approve, approve, retry]
    expect:
      status: completed
      stops: [handler_failed]
