"""What a scenario can script and expect. Each expectation is shown to hold and to fail."""

import pytest

from ww_spec.verify import replay
from ww_spec.verify.faults import difference
from ww_spec.verify.judge import check, play
from ww_spec.verify.transcript import transcript

SHIP = """
- pick: Pick a version for {{ww.task.id}}.
  variables:
    - version: The version.
    - {targets: Where to., schema: {type: array, items: {type: integer}}}
  saves: [{metadata.owner: Who.}, {project_metadata.seen: All., append: true}]
  rules: [{text: Be brief., argv: [count]}]
- {name: verify, argv: [test], on_failure: fix}
- {name: tag, argv: [tag, "v{{version}}"]}
- assess:
    question: Announce it?
    outcomes: {positive: {steps: [{announce: Announce.}]}}
"""
SHIPPED = """
agent:
  pick:
    variables: {version: 1.10, targets: [1, 2]}
    metadata: {owner: ops, project_metadata.seen: [a, b]}
    files: {notes.md: Short.}
  assess: {outcome: negative}
commands: {verify: [{exit: 1}, {}]}
"""
WAVES = "- {plan: Plan., items: {steps: [{build: Build., item_phase: resolve}]}}\n- ship: Ship."
ONE_FAILS = """
agent:
  plan:
    items:
      - {id: api, text: API.}
      - {id: ui, text: UI., depends_on: [api]}
      - {id: docs, text: Docs., fields: {size: S}}
  build [api]: {fail: No schema.}
"""
AUDIT = """
- name: improve
  loop: [{work: Work.}]
  until: [{audit: ~, argv: [audit], assert: [{at_least: 9}]}]
"""
BRANCHES = """
- name: both
  parallel:
    - {name: left, steps: [{a: A., writes: []}, {b: B., writes: []}]}
    - {name: right, steps: [{c: C., writes: []}, {name: d, argv: [d]}]}
- merge: Merge.
"""
GATED = "- {accept: Accept it., approval: true}\n- tidy: Tidy."
CHILDREN = "- {split: Split., children: {workflow: part}}"
PART = "  - {name: part, steps: [{make: Make.}]}\n"
TWO_CHILDREN = "agent: {split: {children: [{id: x, text: X.}, {id: y, text: Y.}]}}\n"
TESTED = "invariants: [{name: tested, before: commit, requires: tests, since: edits}]"
CHANGE = "- {name: tests, argv: [test]}\n- tidy: Tidy.\n- {name: commit, argv: [commit]}"

RUNS = {
    "ship": (SHIP, SHIPPED),
    "waves": (WAVES, ONE_FAILS),
    "audit": (AUDIT, "commands: {audit: [{stdout: 8}, {stdout: 9}]}\n"),
    "stuck": (AUDIT, "agent: {work: {files: {}}}\ncommands: {audit: {stdout: 8}}\n"),
    "branches": (BRANCHES, ""),
    "gated": (GATED, "operator: [approve, approve]\n"),
    "children": (CHILDREN, TWO_CHILDREN),
}


@pytest.mark.parametrize(
    ("run", "holds", "fails", "message"),
    [
        ("ship", "ran: [pick, tag]", "ran: [tag, pick]", "`pick` to run after `tag`, but it did"),
        ("ship", "ran: [verify (repair)]", "ran: [announce]", "but it never ran"),
        ("ship", "ran: [verify, verify]", "ran: [tag, tag]", "`tag` to run after `tag`"),
        ("ship", "never: [announce]", "never: [tag]", "`tag` never to run, but it did"),
        ("ship", "never: [positive]", "never: [anounce]", "did you mean `announce`?"),
        ("ship", "times: {verify: 2}", "times: {verify: 1}", "but it ran 2 time(s)"),
        ("ship", "times: {announce: 0}", "times: {anounce: 0}", "unknown step `anounce`"),
        ("ship", "status: completed", "reason: fix_limit", "`fix_limit`, but the run completed"),
        (
            "ship",
            "commands: [[count], [test], [test], [tag, v1.10]]",
            "commands: [[count], [test], [test], [tag, v1.1]]",
            "the command `tag v1.1` after `test`, but the run came to `tag v1.10`",
        ),
        (
            "ship",
            "instructions: {pick: [for  TASK-1, Be brief], assess: Announce it}",
            "instructions: {pick: TASK-2}",
            "It reads:\n    Pick a version for TASK-1.",
        ),
        ("ship", "instructions: {}", "instructions: {announce: x}", "nobody was given one"),
        ("ship", "variables: {version: 1.10}", "variables: {version: 1.1}", '"1.1", not "1.10"'),
        ("ship", "variables: {targets: [1, 2]}", "variables: {targets: [2]}", "to be [2], not"),
        ("ship", "variables: {}", "variables: {version: ~}", "to be unset"),
        ("ship", "metadata: {owner: ops}", "metadata: {onwer: ops}", "not unset"),
        (
            "ship",
            "metadata: {project_metadata.seen: [a, b]}",
            "metadata: {project_metadata.seen: [a]}",
            'not ["a", "b"]',
        ),
        ("waves", "message: No schema", "message: No disk", "stopped at `plan` for items_unfin"),
        ("waves", "stops: [items_unfinished]", "stops: []", "no further stop at the start"),
        ("waves", "never: ['build [ui]']", "never: [build]", "this is `build [api]`"),
        (
            "waves",
            "set_aside: {api: failed, ui: skipped}",
            "set_aside: {api: failed}",
            "`ui` was set aside too",
        ),
        (
            "waves",
            "items: {ui: {status: skipped, why: depends on}, docs: {fields: {size: S}}}",
            "items: {docs: {resolved: false}}",
            "`resolved` of item `docs` to be false, not true",
        ),
        ("waves", "items: {ui: {depends_on: [api]}}", "items: {doc: {}}", "did you mean `docs`"),
        ("audit", "loops: {improve: satisfied}", "loops: {improve: bound}", "ended as satisfied"),
        ("stuck", "loops: {improve: [stuck]}", "loops: {work: stuck}", "no such loop"),
        ("branches", "together: [b, c]", "together: [a, b]", "they never were"),
        ("gated", "approvals: [accept, accept]", "approvals: [accept]", "no further approval"),
        ("children", "workflows: [task, part, part]", "workflows: [task]", "came to `part`"),
        ("children", "children: {y: {status: completed}}", "children: {z: {}}", "unknown child"),
    ],
)
def test_an_expectation(verdict, run, holds, fails, message):
    steps, script = RUNS[run]
    assert verdict(steps, f"{script}expect: {{{holds}}}", PART) == ""
    assert message in verdict(steps, f"{script}expect: {{{fails}}}", PART)


def test_a_whole_report(verdict):
    assert verdict(CHANGE, "expect:\n  steps: [tests, commit]\n  status: stopped") == (
        """\
case.ww.yaml:5:22: expected the step `commit` after `tests`, but the run came to `tidy`
          steps: [tests, commit]
                         ^
ww.yaml:5:9: this is `tidy`
          - tidy: Tidy.
            ^

The steps (- only expected, + only in the run):
      tests
    + tidy
      commit

The run:
    ww       workflow task
    command  tests
    agent    tidy
    command  commit
    end      completed

Also:
    case.ww.yaml:6:15: expected the status `stopped`, but the run completed"""
    )


@pytest.mark.parametrize(
    ("steps", "script", "message"),
    [
        (SHIP, "", "Add to the scenario:\n    agent:\n      assess: {outcome: positive}"),
        (WAVES, "", "nobody scripted the items of `plan`"),
        (CHANGE, "agent: {tdy: {}}", "the answer for `tdy` was never used"),
        (CHANGE, "commands: {tests: [{}, {exit: 1}]}", "has 2 fakes, and only 1"),
        (CHANGE, "operator: [retry]", "this decision was never asked for"),
        (CHANGE, "agent: {tidy: {loop: break}}", "the run was refused at `tidy`"),
        (CHANGE, "modes: [nope]", "unknown mode `nope`"),
        (BRANCHES, "order: [b, a]", "`a` was not open at its turn"),
        (SHIP, SHIPPED.replace("[1, 2]", "[one]"), "does not fit its schema"),
    ],
)
def test_a_script_that_does_not_fit_fails_whatever_is_expected(verdict, steps, script, message):
    assert message in verdict(steps, f"{script}\nexpect: {{breached: []}}")


@pytest.mark.parametrize(
    ("order", "steps"),
    [("[]", "a, b, c, d"), ("[c, a, d, b]", "c, a, d, b"), ("[d, b]", "a, c, d, b")],
)
def test_the_order_of_open_work(verdict, order, steps):
    assert verdict(BRANCHES, f"order: {order}\nexpect: {{steps: [{steps}, merge]}}") == ""


def test_the_order_of_concurrent_children(verdict):
    steps = "- {split: Split., children: {workflow: part, concurrency: 2}}"
    script = "order: ['make [y]']\nexpect: {steps: [split, 'make [y]', 'make [x]']}"
    assert verdict(steps, TWO_CHILDREN + script, PART.replace("Make.", "M., writes: []")) == ""


@pytest.mark.parametrize(
    ("fake", "stop", "line"),
    [
        ("interrupted: true", "handler_interrupted", "tests fails: interrupted"),
        ("timeout: true", "handler_failed", "tests fails: timed out after 3600 s"),
        ("unavailable: true", "handler_failed", "tests fails: it could not be started"),
        ("exit: 2, stderr: no disk", "handler_failed", "stderr: no disk"),
    ],
)
def test_the_ways_in_which_a_command_fails(suite_of, fake, stop, line):
    script = f"commands: {{tests: [{{{fake}}}, {{}}]}}\noperator: [retry]\n"
    suite = suite_of(CHANGE, f"{script}expect: {{stops: [{stop}], status: completed}}")
    played = check(suite.scenarios[0], suite)
    assert played.faults == []
    assert line in transcript(played.replay)
    assert "operator retries tests" in transcript(played.replay)


def test_a_dispute(suite_of):
    script = """
        agent: {code: [{}, {dispute: {rule: code/1, reason: Too strict.}}, {}]}
        commands: {$ lint: {exit: 1}}
        operator: [{force: Agreed.}]
        expect: {stops: [check_disputed], status: completed}
    """
    suite = suite_of("- {code: Code., rules: [{text: Tidy., argv: [lint]}]}", script)
    played = check(suite.scenarios[0], suite)
    assert played.faults == []
    assert "code disputes code/1: Too strict." in transcript(played.replay)


def test_the_operator_selects_items(verdict):
    script = """
        agent: {plan: {items: [{id: a, text: A.}, {id: b, text: B.}, {id: c, text: C.}], only: [2]}}
        operator: [{only: [c]}, {force: Enough.}]
        expect: {steps: [plan, "build [b]", "build [c]", ship]}
    """
    assert verdict(WAVES, script) == ""


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        ("expect: {ran: [tidy]}", False),
        ("expect: {status: stopped}", False),
        ("expect: {reason: invariant_breached}", True),
        ("operator: [{force: Go.}]\nexpect: {status: completed}", False),
        ("operator: [{force: Go.}]\nexpect: {stops: [invariant_breached]}", True),
        ("operator: [{force: Go.}]\nexpect: {breached: [tested]}", True),
        ("expect: {breached: [], reason: invariant_breached}", False),
    ],
)
def test_a_breach_fails_a_scenario_that_does_not_expect_it(verdict, script, passes):
    found = verdict(CHANGE, script, files={"rules.ww.yaml": TESTED})
    assert (
        (found == "") if passes else found.startswith('rules.ww.yaml:1:14: The invariant "tested"')
    )


def test_an_expected_breach_must_happen(verdict):
    script = "agent: {tidy: {files: {}}}\nexpect: {breached: [tested]}"
    assert "but there was none" in verdict(CHANGE, script, TESTED)


def test_a_run_that_never_ends_is_cut_short(verdict, monkeypatch):
    monkeypatch.setattr(replay, "MAX_VISITS", 50)
    steps = "- {name: sync, argv: [sync], idempotent: true}"
    found = verdict(steps, "commands: {sync: {interrupted: true}}")
    assert "the run never ends: `sync` has come up 50 times" in found
    assert len(found.splitlines()) < 40


def test_another_plan_can_be_played_with_improvised_decisions(suite_of):
    suite = suite_of(f"{WAVES}\n- assess: Good?", "expect: {status: completed}")
    (scenario,) = suite.scenarios
    assert [f.kind for f in play(scenario, suite.plan, suite.extensions).faults] == ["unscripted"]
    played = play(scenario, suite.plan, suite.extensions, improvise=True)
    assert (played.faults, played.replay.steps) == (
        [],
        ["plan", "build [item-1]", "ship", "assess"],
    )


def test_findings_that_stop_nothing_can_be_expected(verdict):
    steps = """
        - name: maybe
          steps:
            - assess: {question: Draft it., artifact: false, positive: {steps: [{draft: Draft.}]}}
        - {use: Use it., artifact_from: maybe}
    """
    script = "agent: {assess: {outcome: %s}}\nexpect: {findings: [%s]}"
    assert verdict(steps, script % ("negative", "empty-artifact")) == ""
    assert "has saved none" in verdict(steps, script % ("negative", ""))
    assert "does not show it" in verdict(steps, script % ("positive", "empty-artifact"))


def test_a_long_difference_shows_its_start_and_nothing_false():
    old = [f"step {n}" for n in range(50_000)]
    new = [*old[:9000], "added", *old[9000:40_000], *old[40_001:]]
    lines = difference(old, new, "").splitlines()
    assert [line for line in lines if line.startswith(("+", "-"))] == ["+ added"]
    assert lines[-1] == "  ... and more, further on"


def test_an_instruction_includes_what_the_step_is_handed(verdict):
    steps = "- a: A.\n- b: B.\n- {c: C., artifact_from: a}\n- {name: d, argv: [d], on_failure: fix}"
    script = """
        agent: {a: {artifact: The plan.}, b: {summary: Half done.}}
        commands: {d: [{exit: 1, stderr: No disk.}, {}]}
        expect: {instructions: {c: [The plan., Half done.], %s: No disk.}}
    """
    assert verdict(steps, script % "d (repair)") == ""
    assert 'instruction of `b` to contain "No disk."' in verdict(steps, script % "b")


def test_checks_with_one_program_are_told_apart_by_their_rules(verdict):
    steps = "- {code: Code., rules: [{text: One., shell: one}, {text: Two., shell: two}]}"
    script = "commands: {code/2: [{exit: 1}, {}]}\nexpect: {ran: [code/1, code/2], %s}"
    assert verdict(steps, script % "instructions: {code: 'code/2: exit 1'}") == ""
    assert "`code/1` never to run" in verdict(steps, script % "never: [code/1]")


def test_a_message_includes_the_causes_of_the_stop(verdict):
    steps = "- {name: size, argv: [size], assert: [{at_most: 40}], on_failure_instruction: Split.}"
    script = "commands: {size: {stdout: 212}}\nexpect: {message: %s}"
    assert verdict(steps, script % "212 is above 40 Split.") == ""
    assert "Its causes:\n    size: 212 is above 40" in verdict(steps, script % "is below")


def test_the_next_round_is_given_the_output_of_a_condition(verdict):
    script = """
        commands: {audit: [{stdout: "Weak tests.\\n6"}, {stdout: 9}]}
        expect: {instructions: {work: Weak tests.}}
    """
    assert verdict(AUDIT, script) == ""


@pytest.mark.parametrize(
    ("concurrency", "names", "holds"),
    [
        (2, "'make [x]', 'test [y]'", True),
        (2, "make, make", True),
        (2, "'make [x]', 'test [x]'", False),
        (1, "'make [x]', 'make [y]'", False),
    ],
)
def test_the_steps_of_concurrent_children_are_open_together(verdict, concurrency, names, holds):
    steps = f"- {{split: Split., children: {{workflow: part, concurrency: {concurrency}}}}}"
    part = "  - {name: part, steps: [{make: Make., writes: []}, {test: Test., writes: []}]}"
    found = verdict(steps, f"{TWO_CHILDREN}expect: {{together: [{names}]}}", part)
    assert (found == "") if holds else "they never were" in found


def test_variables_that_are_left_out_get_placeholders(verdict):
    steps = "- {pick: Pick., variables: [{version: The version.}, {token: A secret.}]}"
    script = "agent: {pick: {variables: {version: 2}}}\n"
    assert verdict(steps, script + "expect: {status: completed, variables: {version: 2}}") == ""
    assert verdict(steps, script + "expect: {status: refused, message: token}") == ""
