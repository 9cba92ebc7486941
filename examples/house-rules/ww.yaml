rules:
  code:
    rules: [rules/python, rules/database]
    steps: [implement, clear]
  wording:
    rules: [rules/wording]
    steps: []

workflows:
  - name: change
    description: Make a change that keeps the house rules.
    steps:
      - outline: Say which screens and tables the change touches.
        writes: []
        select_rules_for: [word]
        assess:
          question: What has to change?
          outcomes:
            code: {goto: implement}
            wording: {goto: word}
            nothing: {stop_workflow: true}
      - implement: Make the change.
        rules:
          - text: The code is formatted.
            argv: [make, check-format]
      - word: Write the texts that users will see.
        rules: [wording, Use the words that the screen already uses.]
        verification:
          model: sonnet
          fallback_models: [haiku]
          on_failure:
            description: Reword only what the verifier objects to.
      - commit: ~
        shell: git add --all && git commit --message "$1"
        args: ["{{subject}}"]
        variables:
          - subject: A one-line commit message.

  - name: sweep
    description: Find old code that breaks the rules, and clear it all in one go.
    steps:
      - find: Make an item of each place that breaks a rule.
        writes: []
        items:
          steps:
            - clear: Mend every item, and mark each as resolved and reported.
              writes: ["**"]

invariants:
  - name: what is there already is not built again
    after: outline=nothing
    never: implement
  - name: no text is committed before a verifier has passed it
    before: commit
    requires: word
    since: edits
