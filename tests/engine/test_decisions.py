"""What the engine decides in the corners of single steps."""

import pytest

from ww_spec import engine
from ww_spec.engine import RefusedError, Task
from ww_spec.engine.answers import HandIn
from ww_spec.engine.requests import AgentWork

DONE = HandIn("Done.", "Done.")


def work_of(run):
    return [turn.request for turn in run.turns if isinstance(turn.request, AgentWork)]


def test_a_failing_command_runs_once_for_the_manager(play):
    run = play(
        "- {plan: Plan., role: manager}\n- {name: push, argv: [push]}",
        "runtime: auto\ncommands: {push: {exit: 1}}",
    )
    assert (run.reason, run.steps) == ("handler_failed", ["plan", "push"])


def test_a_command_whose_assert_failed_runs_again_after_its_repair(play):
    run = play(
        "- {name: diff, argv: [diff], assert: [empty], on_failure: fix}",
        "commands: {diff: [{stdout: changed}, {}]}",
    )
    assert (run.status, run.steps) == ("completed", ["diff", "diff (repair)", "diff"])


def test_a_repair_is_shown_the_command_as_a_shell_would_take_it(play):
    steps = "- {name: test, argv: [test, -k, a or b], on_failure: fix}"
    (repair,) = work_of(play(steps, "commands: {test: [{exit: 1}, {}]}"))
    assert repair.failures[0].command == "test -k 'a or b'"


def test_an_assessment_inside_an_outcome_runs_one_branch(play):
    run = play(
        """
        - assess:
            question: Broken?
            positive:
              steps:
                - assess:
                    question: Badly?
                    positive: {steps: [{replace: Replace it.}]}
                    negative: {steps: [{mend: Mend it.}]}
        """,
        "agent: {assess: [{outcome: positive}, {outcome: negative}]}",
    )
    assert run.steps == ["assess", "assess", "mend"]


def test_an_assessment_works_among_a_childs_stages(play):
    run = play(
        """
        - split: Split.
          children:
            steps:
              - build: {workflow: part}
              - assess: {question: Good?, negative: {steps: [{redo: Redo it.}]}}
        """,
        """
        agent:
          split: {children: [{id: a, text: A.}, {id: b, text: B.}]}
          assess: [{outcome: positive}, {outcome: negative}]
        """,
        rest="#\n  - {name: part, steps: []}",
    )
    assert run.steps == ["split", "assess [a]", "assess [b]", "redo [b]"]


def test_handoffs_chain_up_to_their_limit(play):
    steps = "- write: Write.\n- {name: again, handoff_to: task}"
    run = play(steps, settings='{"limits": {"handoffs": 2}}')
    assert (run.reason, run.steps) == ("handoff_limit", ["write"] * 3)


def test_an_agent_is_never_shown_a_raw_template(play):
    run = play("- tell: Tell {{ww.metadata.owner}}.")
    assert (run.reason, run.open.missing, run.steps) == (
        "value_unavailable",
        "ww.metadata.owner",
        [],
    )


def test_a_value_is_never_expanded_again(play):
    run = play(
        "- {ask: Ask., variables: [{word: A word.}]}\n- {name: say, argv: [say, '{{word}}']}",
        "agent: {ask: {variables: {word: '{{ww.task.id}}'}}}",
    )
    assert run.commands == [["say", "{{ww.task.id}}"]]


def test_a_stale_answer_is_refused(project):
    plan = project("- first: One.\n- second: Two.").plan
    state, _ = engine.start(plan, Task("task", "T-1"))
    state, _ = engine.answer(plan, state, "first:1", DONE)
    with pytest.raises(RefusedError, match="`first:1` is not open"):
        engine.answer(plan, state, "first:1", DONE)
    assert [request.id for request in engine.pending(state)] == ["second:1"]


def test_request_ids_do_not_depend_on_position(play):
    stage = "- {list: List., items: {steps: [{fix: Fix.}]}}"
    script = "agent: {list: {items: [{id: a, text: A.}]}}"
    before = [work.id for work in work_of(play(stage, script))]
    after = [work.id for work in work_of(play(f"- new: New.\n{stage}", script))]
    assert before == after[1:] == ["list:1", "list/fix@a:1"]


def test_a_step_is_given_the_artifact_of_this_round_only(play):
    run = play(
        """
        - name: rounds
          loop:
            - name: study
              steps:
                - assess: {question: New?, artifact: false, positive: {steps: [{read: Read.}]}}
            - {apply: Apply., artifact_from: study, break: Done.}
        """,
        """
        agent:
          assess: [{outcome: positive}, {outcome: negative}]
          apply: [{}, {loop: break}]
        """,
    )
    given = [work.artifacts for work in work_of(run) if work.label.name == "apply"]
    assert given == [("rounds/study/assess/positive/read:1",), ()]


def test_one_worker_keeps_a_round_until_the_model_changes(play):
    run = play(
        """
        - name: polish
          loop:
            - draft: Draft.
            - trim: Trim.
            - {judge: Judge., model: large, break: Fine.}
        """,
        "runtime: auto\nagent: {judge: [{}, {loop: break}]}",
    )
    tokens = [work.assignment for work in work_of(run)]
    assert [tokens.index(token) for token in tokens] == [0, 0, 2, 3, 3, 5]


def test_a_step_may_change_only_what_it_declares(play):
    run = play(
        "- {document: Document., writes: [docs/]}",
        "agent: {document: [{files: {docs/a.md: A, app.py: B}}, {files: {app.py: ~}}]}",
    )
    assert run.status == "completed"
    assert [failure.why for failure in work_of(run)[1].failures] == ["changed app.py"]


def test_a_dispute_can_waive_one_check(play):
    run = play(
        "- {code: Code., rules: [{argv: [lint]}, {argv: [test]}]}",
        """
        agent: {code: [{}, {dispute: {rule: code/1}}, {}]}
        commands: {lint: {exit: 1}}
        operator: [{force: The linter is wrong.}]
        """,
    )
    assert (run.status, run.steps) == ("completed", ["code", "lint", "test", "code", "test"])


@pytest.mark.parametrize(
    ("idempotent", "ending"),
    [("true", ("", ["send", "send"])), ("false", ("handler_interrupted", ["send"]))],
)
def test_only_an_idempotent_command_is_replayed(play, idempotent, ending):
    fakes = "[{interrupted: true}, {}]" if idempotent == "true" else "{interrupted: true}"
    run = play(
        f"- {{name: send, argv: [send], idempotent: {idempotent}}}", f"commands: {{send: {fakes}}}"
    )
    assert (run.reason, run.steps) == ending


def test_a_selection_leaves_the_other_rules_unjudged(play):
    run = play(
        """
        - {design: Design., select_rules_for: [code]}
        - {code: Code., rules: [Keep it short., Keep it kind.]}
        """,
        "agent: {select-rules: {select_rules: {code: [code/2]}}}",
    )
    assert [rule.id for rule in work_of(run)[-1].form.verdicts] == ["code/2"]


def test_a_failing_verdict_can_be_repaired_while_the_hand_in_is_held(play):
    run = play(
        "- {code: Code., rules: [Keep it short.], verification: {}}",
        "agent: {code (verify): [{verdicts: {code/1: fail}}, {}]}",
    )
    assert run.steps == ["code", "code (verify)", "fix-rule-violations", "code (verify)"]
