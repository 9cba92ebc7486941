workflows:
  - name: write-guide
    description: Write the pages of plan.json, each after those that it builds on.
    steps:
      - load: ~
        argv: [cat, plan.json]
        items:
          from_output: true
          steps: []

      - name: waves
        max_rounds: 4
        loop:
          - wave: Add an item for any missing page, and reject those that an audit named.
            writes: []
            items:
              skip_resolved: true
              concurrency: 3
              on_failure: skip
              steps:
                - write: Write guide/{{ww.item.id}}.md. {{ww.item.text}}
                  item_phase: resolve
                  writes: ["guide/{{ww.item.id}}.md"]
          - proofread: Follow the guide as a new user. Reject each page that fails you, and say why.
            writes: []
        until:
          - items_resolved
          - audit: ~
            argv: [python3, scripts/audit.py]
            assert: [at_least: 9]

      - publish: ~
        shell: git add guide && git commit --message "Write the guide"

invariants:
  - name: the guide is published as it was audited
    before: publish
    requires: audit
    since: edits
  - name: every page that was written has been proofread
    before: publish
    requires: proofread
    since: [write]
