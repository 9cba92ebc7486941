scenarios:
  - name: nothing is built while the plan waits for a person
    workflow: phased
    operator: [approve]
    expect:
      reason: approval_needed
      ran: [scope, plan]
      never: [build]

  - name: code written during planning is sent back
    workflow: phased
    agent:
      plan:
        - files: {docs/TASK-1/plan.md: The plan., invoices.py: An early start.}
        - files: {invoices.py: ~}
    operator: [approve]
    expect:
      reason: approval_needed
      times: {plan: 2}

  - name: a build that departs from the plan is built again
    workflow: phased
    agent:
      inspect: [{outcome: negative}, {outcome: positive}]
    operator: [approve, approve, approve]
    expect:
      status: completed
      ran: [build, inspect, build, tests, inspect, git-commit]
      instructions: {build: Bring the change back to what was agreed.}

  - name: failing tests are repaired before anyone inspects
    workflow: phased
    agent:
      inspect: {outcome: positive}
    commands:
      tests: [{exit: 2}, {exit: 0}]
    operator: [approve, approve, approve]
    expect:
      status: completed
      ran: [tests (repair), tests, inspect]
