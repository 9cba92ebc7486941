scenarios:
  - name: a typo takes the quick lane, and waits for nobody
    workflow: change
    requirements: The sign-in page says "pasword".
    agent:
      size-up: {variables: {lane: quick}}
    expect:
      status: completed
      workflows: [change, quick]
      ran: [edit, tests, stays-small, git-commit]
      approvals: []

  - name: a feature takes the phased lane, through three gates
    workflow: change
    requirements: Let customers export their invoices.
    agent:
      size-up: {variables: {lane: phased}}
      inspect: {outcome: positive}
    operator: [approve, approve, approve]
    expect:
      status: completed
      workflows: [change, phased]
      approvals: [scope-gate, plan-gate, release-gate]

  - name: there is no third lane
    workflow: change
    agent:
      size-up: {variables: {lane: express}}
    expect:
      status: refused
