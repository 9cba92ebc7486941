handlers:
  - on-main: ~
    argv: [git, branch, --show-current]
    assert: [equals: main]

  - clean-tree: ~
    argv: [git, status, --porcelain]
    assert: [empty]
    on_failure_instruction: Commit or stash your work first.

  - build: ~
    argv: [make, dist]
    idempotent: true
    timeout: 600
    on_failure: fix
    on_failure_instruction: Mend the build, and leave the version as it is.

profiles:
  writer: Write for users, who have not seen the code.

modes:
  - urgent: Change nothing that the fix does not need.
  - plain: Use short sentences.
    steps: [release-notes, post]
