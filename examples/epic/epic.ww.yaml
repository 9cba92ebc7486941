scenarios:
  - name: the ticket names the task, and each story is merged before the next starts
    workflow: epic
    task: ~
    agent:
      ticket: {variables: {task_id: SHOP-7}}
      split: &stories
        children:
          - {id: button, text: Add an export button., depends_on: [endpoint]}
          - {id: endpoint, text: Serve invoices as CSV., fields: {model: opus}}
    expect:
      status: completed
      ran:
        - build [endpoint]
        - merge-branch [endpoint]
        - build [button]
        - merge-branch [button]
        - tests
      instructions:
        build [endpoint]: work/shop-7-endpoint

  - name: stories that are no longer needed are left out
    workflow: epic
    agent:
      split: *stories
      take-stock: {loop: break}
    expect:
      status: completed
      never: ["build [button]"]

  - name: a story that cannot be merged holds up those that depend on it
    workflow: epic
    agent:
      split: *stories
    commands:
      merge-branch: {exit: 1, stderr: Conflict in invoices.py}
    expect:
      reason: children_unfinished
      set_aside: {endpoint: failed, button: skipped}
      never: ["build [button]", tests]

  - name: the backlog's stories are built at once, and one that fails holds up no other
    workflow: backlog
    agent:
      pick:
        children: [{id: search, text: Add a search box.}, {id: dark, text: Add a dark theme.}]
      build [search]: {fail: There is no index to search.}
    expect:
      together: ["build [search]", "build [dark]"]
      ran: ["git-commit [dark]"]
      set_aside: {search: failed}

  - name: a story whose tests fail goes back to its agent
    workflow: story
    commands:
      story-tests: [{exit: 2}, {exit: 0}]
    expect:
      status: completed
      ran: [build, story-tests, build, story-tests, git-commit]

  - name: a chore in one project gets a story's hooks
    workflow: chore
    project: web
    expect:
      status: completed
      ran: [create-worktree, tidy, git-commit]
