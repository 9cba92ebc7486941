profiles:
  reviewer: You did not write this change. Report each fault with its file and line, and mend none.

workflows:
  - name: feature
    description: Settle the design before any code, then have four reviewers read the build.
    steps:
      - name: design
        writes: []
        steps:
          - study: Find the code that this touches, and how it solves similar problems.
          - propose: Propose a design, with the tests that would show that it works.
            artifact_from: study
      - go-ahead: Shall this design be built?
        approval: true

      - build: Write the design's tests, see them fail, and make them pass.
        artifact_from: design

      - name: scrutiny
        loop:
          - tests: ~
            argv: [make, test]
            on_failure: fix
          - name: reviews
            profile: reviewer
            writes: []
            parallel:
              - fidelity: Does the change do what the design says?
                artifact_from: design
              - logic: Which input or order of events makes it go wrong?
              - security: What could a hostile user do with it?
              - upkeep: What will make it hard to change next year?
          - weigh: Merge the four reviews into one list, and drop what is mistaken.
            writes: []
            break: Nothing on the list has to change.
          - revise: Deal with everything on the list.
            artifact_from: weigh

      - accept: May this be committed?
        approval: true
      - ext/ww/git/handlers:git-commit: ~

invariants:
  - name: no code is written before the design is agreed
    before: build
    requires: go-ahead
  - name: the design that is agreed is of the code as it was studied
    before: go-ahead
    requires: study
    since: edits
  - name: reviewers read only code that passes its tests
    before: reviews
    requires: tests
    since: edits
  - name: the person is shown what the reviewers read
    before: accept
    requires: reviews
    since: edits
