scenarios:
  - name: a failed check sends the work back
    workflow: change
    agent:
      outline: {outcome: code}
      implement: {files: {cart.py: "breakpoint()"}}
    commands:
      code/no-debugger: [{exit: 1, stdout: "cart.py:1:breakpoint()"}, {exit: 0}]
    expect:
      status: completed
      times: {implement: 2}

  - name: a check of Python files does not run for a stylesheet
    workflow: change
    agent:
      outline: {outcome: code}
      implement: {files: {cart.css: "a {}"}}
    expect:
      status: completed
      never: [code/no-debugger, implement (verify)]

  - name: a verifier judges a migration, and its objection goes back to the agent
    workflow: change
    agent:
      outline: {outcome: code}
      implement: {files: {0007.sql: DROP TABLE coupons}}
      implement (verify):
        - verdicts: {code/reversible: fail}
        - verdicts: {code/reversible: pass}
    expect:
      status: completed
      ran: [implement, implement (verify), implement, implement (verify), commit]

  - name: the operator settles a disputed check
    workflow: change
    agent:
      outline: {outcome: code}
      implement:
        - files: {lint.py: 'BANNED = "breakpoint()"'}
        - dispute: {rule: code/no-debugger, reason: It is in a string.}
        - {}
    commands:
      code/no-debugger: {exit: 1}
    operator: [{force: The agent is right.}]
    expect:
      status: completed
      stops: [check_disputed]

  - name: only the wording rules that were chosen are judged, and a repair mends them
    workflow: change
    agent:
      outline: {outcome: wording}
      select-rules: {select_rules: {word: [wording/buttons]}}
      word (verify):
        - verdicts: {wording/buttons: fail}
        - verdicts: {wording/buttons: pass}
    expect:
      status: completed
      ran: [word, word (verify), fix-rule-violations, word (verify)]
      times: {word: 1}
      never: [implement]

  - name: what is there already ends the task
    workflow: change
    agent:
      outline: {outcome: nothing}
    expect:
      status: completed
      never: [implement]

  - name: a sweep clears all its items in one step
    workflow: sweep
    agent:
      find:
        items: [{id: cart, text: cart.py catches everything.}, {id: tax, text: So does tax.py.}]
      clear:
        update_items:
          cart: {resolved: true, reported: true}
          tax: {resolved: true, reported: true}
    expect:
      status: completed
      times: {clear: 1}
