workflows:
  - name: survey
    description: Appraise several libraries side by side, and recommend one.
    steps:
      - shortlist: Make an item of each library that could meet the need.
        writes: []
        items:
          concurrency: 4
          steps:
            - examine: ~
              call: appraise
              with: {library: "{{ww.item.text}}"}
            - record: ~
              argv: [python3, scripts/row.py, "{{ww.item.text}}", "{{fit}}", "{{facts}}"]
              saves:
                - metadata.rows: The library's row of the comparison.
                  append: true
      - recommend: "Write docs/choice.md, and recommend one of these: {{ww.metadata.rows}}"
        writes: [docs/choice.md]

  - name: appraise
    description: Find out how well one library would do. Also useful by itself.
    writes: []
    inputs:
      - library: The library's name.
    outputs: [facts, fit]
    steps:
      - research: Look up {{library}}.
        variables:
          - facts: Its licence, and how many releases it had in the last year.
            schema:
              type: object
              required: [licence, releases]
              properties:
                licence: {type: string}
                releases: {type: integer, minimum: 0}
      - judge: Say how well {{library}} meets the need, given {{facts}}.
        variables:
          - fit: The verdict.
            schema: {enum: [good, workable, poor]}

invariants:
  - name: a verdict rests on research
    before: judge
    requires: research
  - name: every survey ends with a recommendation
    workflows: [survey]
    completes_with: recommend
