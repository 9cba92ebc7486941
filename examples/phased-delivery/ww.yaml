handlers:
  - tests: ~
    argv: [make, test]
    on_failure: fix
  - commit: ~
    handlers:
      - ext/ww/git/handlers:git-commit: ~

workflows:
  - name: change
    description: Start here. Sends a request down the lane that fits it.
    steps:
      - size-up: Read the request and the code that it touches, and pick a lane.
        writes: []
        variables:
          - lane: quick for a few lines with no design question in them, else phased.
            schema: {enum: [quick, phased]}
      - route: ~
        handoff_to: "{{lane}}"

  - name: quick
    description: A few lines, tested and committed, with nobody to wait for.
    steps:
      - edit: Make the change.
      - tests: ~
      - stays-small: ~
        argv: [sh, scripts/lines-changed.sh]
        assert: [at_most: 40]
        on_failure_instruction: This has outgrown the quick lane. Start it again as `phased`.
      - commit: ~

  - name: phased
    description: A person agrees to the scope, then to the plan, then to the result.
    steps:
      - scope: Write docs/{{ww.task.slug}}/scope.md, with what will change and what will not.
        writes: [docs/]
      - scope-gate: Is this the problem that you want solved?
        approval: true

      - plan: Write docs/{{ww.task.slug}}/plan.md, with the edits in order and a test for each.
        writes: [docs/]
        artifact_from: scope
      - plan-gate: Is this how you want it solved?
        approval: true

      - build: Carry out the plan.
        artifact_from: plan
      - tests: ~
      - inspect: Compare the change with the scope and the plan.
        writes: []
        assess:
          question: Does it do all that was agreed, and nothing else?
          negative: {goto: [build, Bring the change back to what was agreed.]}
      - release-gate: May this be committed?
        approval: true
      - commit: ~

invariants:
  - name: no plan is made for a scope that nobody agreed to
    before: plan
    requires: scope-gate
  - name: no code is written for a plan that nobody agreed to
    before: build
    requires: plan-gate
  - name: both lanes commit only what was tested
    before: commit
    requires: tests
    since: edits
  - name: a person has seen exactly what the phased lane commits
    workflows: [phased]
    before: commit
    requires: release-gate
    since: edits
  - name: the quick lane commits only small changes
    workflows: [quick]
    before: commit
    requires: stays-small
    since: edits
