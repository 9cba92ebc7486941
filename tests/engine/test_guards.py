"""Loops that ww ends, approvals and invariants."""

import pytest

AUDIT = """
- name: improve
  loop: [{work: Work.}]
  until:
    - {tests: ~, argv: [test]}
    - {audit: ~, argv: [audit], assert: [{at_least: 9.5}]}
- ship: Ship.
"""
GATED = """
- code: Code.
- {accept: Accept the change., approval: true}
- tidy: Tidy.
- {name: commit, argv: [git, commit, -m, x]}
"""
TESTED = "invariants: [{name: tested, before: commit, requires: tests, since: edits}]"
CHANGE = "- {name: tests, argv: [test]}\n- tidy: Tidy.\n- {name: commit, argv: [commit]}"


def details(run, kind):
    return [event.detail for event in run.events if event.kind == kind]


def test_each_condition_is_reported_until_all_hold(play):
    run = play(AUDIT, "commands: {audit: [{stdout: 'score: 8/10'}, {stdout: '9.5'}]}")
    assert details(run, "condition") == [
        "tests: met",
        "audit: not met, 8 is below 9.5",
        "tests: met",
        "audit: met",
    ]
    assert (run.status, details(run, "loop_ended")) == ("completed", ["satisfied"])


@pytest.mark.parametrize(
    ("work", "ending"),
    [("{}", ("loop_limit", ["bound"], 3)), ("[{}, {files: {}}]", ("loop_stuck", ["stuck"], 2))],
)
def test_a_loop_tells_its_bound_from_being_stuck(play, work, ending):
    run = play(AUDIT, f"commands: {{tests: {{exit: 1}}}}\nagent: {{work: {work}}}")
    assert (run.reason, details(run, "loop_ended"), run.steps.count("work")) == ending


@pytest.mark.parametrize(
    ("printed", "standing"),
    [
        (r"\e[31m3.0\e[0m", "not met, 3 is below 9.5"),
        (r"\e[0;1mscore 10\e(B\e[m\n\e[0m", "met"),
        (r"\u221212", "not met, -12 is below 9.5"),
        ("96e-1", "met"),
        ("10e-3", "not met, 0.01 is below 9.5"),
        ("score .96", "not met, 0.96 is below 9.5"),
        (r"10 files\nscore.....2", "not met, 2 is below 9.5"),
        (r"10\nv1.2", "met"),
        ("10, and rising.", "met"),
        ("10,5", "not met, `10,5` can be read as more than one number; print it like 1234.5"),
        ("10.2.3", "not met, `10.2.3` can be read as more than one number; print it like 1234.5"),
        ("none", "not met, it printed no number"),
    ],
)
def test_a_number_is_read_as_a_person_would(play, printed, standing):
    run = play(AUDIT, f'commands: {{audit: {{stdout: "{printed}"}}}}')
    assert details(run, "condition")[1] == f"audit: {standing}"


WAVES = """
- {plan: Plan., items: {steps: []}}
- name: waves
  until: [items_resolved]
  loop:
    - wave: Look the plan over.
      items: {skip_resolved: true, steps: [{build: Build., item_phase: resolve}]}
    - audit: Audit.
"""
PLANNED = "agent:\n  plan: {items: [{id: a, text: A.}, {id: b, text: B., depends_on: [a]}]}\n"


def test_a_loop_is_blocked_when_no_open_item_can_be_done(play):
    run = play(WAVES, PLANNED + "  build [a]: {fail: No key.}")
    assert (run.reason, details(run, "loop_ended")) == ("loop_blocked", ["blocked"])


def test_a_rejected_item_is_done_again_and_told_why(play):
    run = play(WAVES, PLANNED + "  audit: [{update_items: {b: {rejected: It is slow.}}}, {}]")
    assert run.steps[5:] == ["wave", "build [b]", "audit"]
    redone = [turn.request for turn in run.turns[1:] if turn.request.id == "waves/wave/build@b:2"]
    assert redone[0].notes[-1] == "`b` is being done again: It is slow."


@pytest.mark.parametrize("decision", ["retry", "{force: Please.}"])
def test_nothing_but_an_approval_passes_a_gate(play, decision):
    run = play(GATED, f"operator: [{decision}]")
    assert (run.status, run.steps) == ("refused", ["code"])


def test_an_edit_voids_an_approval_before_the_commit(play):
    run = play(GATED, "operator: [approve]\nagent: {tidy: {files: {app.py: x}}}")
    assert (run.reason, run.steps) == ("approval_needed", ["code", "tidy"])
    assert (run.open.again, run.open.changed) == (True, ("app.py",))


def test_an_approval_stands_while_nothing_changes(play):
    assert play(GATED, "operator: [approve]\nagent: {tidy: {files: {}}}").status == "completed"


def test_a_void_approval_is_asked_again_before_the_end(play):
    steps = "- {accept: Accept., approval: true}\n- tidy: Tidy."
    assert play(steps, "operator: [approve]").reason == "approval_needed"
    assert play(steps, "operator: [approve, approve]").status == "completed"


APPROVED = "invariants: [{name: agreed, before: commit, requires: accept, since: edits}]"


def test_a_gate_that_is_asked_again_keeps_an_invariant(play):
    assert play(GATED, "operator: [approve]", rest=APPROVED).open.again
    run = play(GATED, "operator: [approve, approve]", rest=APPROVED)
    assert (run.status, details(run, "breached")) == ("completed", [])


def test_no_gate_is_asked_again_for_an_invariants_sake_alone(play):
    run = play(GATED.replace("git, commit", "publish"), "operator: [approve]", rest=APPROVED)
    assert run.reason == "invariant_breached"


def test_a_breach_stops_before_the_step_and_names_files_and_step(play):
    run = play(CHANGE, "agent: {tidy: {files: {app.py: x}}}", rest=TESTED)
    assert (run.reason, run.steps) == ("invariant_breached", ["tests", "tidy"])
    assert "files changed during `tidy`: app.py" in run.message


def test_a_merge_is_an_edit(play):
    merge = "- {name: 'ext/ww/git/handlers:merge-branch', args: [other, Merge]}"
    run = play(CHANGE.replace("- tidy: Tidy.", merge), rest=TESTED)
    assert "files changed during `merge-branch`" in run.message


def test_a_read_only_step_is_not_blamed_for_the_edit_before_it(play):
    steps = CHANGE.replace("- tidy: Tidy.", "- tidy: Tidy.\n- {read: Read., writes: []}")
    assert "files changed during `tidy`" in play(steps, rest=TESTED).message


def test_edits_may_stand_among_the_events_that_outdate(play):
    rest = TESTED.replace("since: edits", "since: [edits, pull]")
    pull = "- {name: pull, argv: [pull]}\n"
    assert play(pull + CHANGE, rest=rest).reason == "invariant_breached"
    assert play(pull + CHANGE, "agent: {tidy: {files: {}}}", rest=rest).status == "completed"
    assert play(CHANGE.replace("- tidy: Tidy.\n", pull), rest=rest).reason == "invariant_breached"


def test_work_that_changed_nothing_is_no_breach(play):
    assert play(CHANGE, "agent: {tidy: {files: {}}}", rest=TESTED).status == "completed"


def test_an_undeclared_edit_by_a_command_is_a_breach_too(play):
    steps = CHANGE.replace("- tidy: Tidy.", "- {name: format, argv: [format]}")
    run = play(steps, "commands: {format: {files: {app.py: x}}}", rest=TESTED)
    assert "files changed during `format`" in run.message


def test_a_retry_at_a_breach_runs_the_outdated_command_again(play):
    run = play(CHANGE, "operator: [retry]", rest=TESTED)
    assert (run.status, run.steps) == ("completed", ["tests", "tidy", "tests", "commit"])


def test_only_a_force_passes_a_breach_whose_command_now_fails(play):
    script = "commands: {tests: [{}, {exit: 1}]}\noperator: "
    assert play(CHANGE, script + "[retry, retry]", rest=TESTED).reason == "invariant_breached"
    assert play(CHANGE, script + "[retry, {force: Known.}]", rest=TESTED).steps[-1] == "commit"


@pytest.mark.parametrize(
    ("invariant", "steps"),
    [
        ("{name: x, of: post, at_most: 1}", ["post", "judge"]),
        ("{name: x, after: judge, never: post}", ["post", "judge"]),
        ("{name: x, before: judge, requires: judge=break}", ["post"]),
    ],
)
def test_each_form_stops_before_the_step_that_would_break_it(play, invariant, steps):
    loop = "- {name: rounds, loop: [{post: Post.}, {judge: Judge., break: Fine.}]}"
    run = play(loop, rest=f"invariants: [{invariant}]")
    assert (run.reason, run.steps) == ("invariant_breached", steps)


def test_an_invariant_follows_the_task_through_a_handoff(play):
    rest = """#
          - {name: deploy, steps: [{roll: Roll.}]}
        invariants: [{name: x, workflows: [task], completes_with: test}]
    """.replace("#", "        #")
    steps = "- assess: {question: Risky?, positive: {steps: [{test: Test.}]}}\n"
    steps += "- {name: next, handoff_to: deploy}"
    run = play(steps, "agent: {assess: {outcome: negative}}", rest=rest)
    assert (run.reason, run.steps) == ("invariant_breached", ["assess", "roll"])
    assert play(steps, "agent: {assess: {outcome: positive}}", rest=rest).status == "completed"
