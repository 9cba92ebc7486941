workflows:
  - name: answer-review
    description: Work through the comments on a pull request, and reply once the mends are pushed.
    runtime: auto
    steps:
      - gather: Make an item of each open comment. One that repeats another refers to it.
        role: manager
        writes: []
        items:
          identity: comment
          unique: [reply]
          persistent: true
          assignment: together
          steps:
            - consider: Is the reviewer right? {{ww.item.text}}
              item_phase: analyze
              agent: codex  # not the agent that wrote the code
              reasoning: high

      - order: Make each item depend on those that have to be mended before it.
        items:
          assignment: per_item
          steps:
            - mend: Mend it, or say why not. You found that {{ww.item.processed_item}}
              item_phase: resolve
              subagents: false

      - tests: ~
        argv: [make, test]
        on_failure: fix
      - push: ~
        shell: git add --all && git commit --allow-empty --message "Answer the review" && git push

      - replies: Check that each solution still describes what was pushed.
        writes: []
        items:
          steps:
            - draft: Word a reply to "{{ww.item.text}}", from the solution that covers it.
              variables:
                - body: The reply.
            - reply: ~
              item_phase: report
              argv:
                - gh
                - api
                - repos/{owner}/{repo}/pulls/{{ww.task.id}}/comments/{{ww.item.field.comment}}/replies
                - --raw-field=body={{body}}
                - --jq=.id
              saves:
                - item.field.reply: The reply's ID.

  - name: nitpicks
    description: The short way, for remarks that need no reply on the pull request.
    steps:
      - list: Make an item of each remark in the requirements.
        items:
          description: One item for each place in the code.
          analyze: Look for the same slip elsewhere in the change.
          resolve: Mend them all.
          report: Say in one line what you did.

invariants:
  - name: no reply speaks of a mend that was not pushed
    before: reply
    requires: push
    since: edits
  - name: only tested code is pushed
    before: push
    requires: tests
    since: edits
