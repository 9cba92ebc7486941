import re
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
GATED = """
    workflows:
      - name: release
        steps:
          - develop: Do the work.
          - tests: ~
            argv: [run-tests]
          - commit: ~
            argv: [git, commit]
"""
ALL_EDITS = [
    "ww.yaml:4: drop the step `develop`",
    "ww.yaml:5: drop the step `tests`",
    "ww.yaml:5: move `tests` before `develop`",
    "ww.yaml:7: drop the step `commit`",
    "ww.yaml:7: move `commit` before `tests`",
]


def unnoticed(project, *arguments):
    code, printed = project.ww("mutate", *arguments)
    found = re.findall(r"^(.*): unnoticed$", printed, re.M)
    assert code == bool(found), printed
    return found


def expecting(project, expect, more=""):
    project.write(
        "a.ww.yaml", f"scenarios: [{{name: a, workflow: release, expect: {expect}{more}}}]"
    )


def test_with_no_test_every_edit_is_listed_with_its_line(project):
    project.write("ww.yaml", GATED)
    before = (project.path / "ww.yaml").read_bytes()
    assert unnoticed(project) == ALL_EDITS
    assert (project.path / "ww.yaml").read_bytes() == before


def test_an_unused_answer_notices_nothing(project):
    project.write("ww.yaml", GATED)
    expecting(project, "{status: completed}", ", commands: {tests: {exit: 0}}")
    assert unnoticed(project) == ALL_EDITS


def test_an_expectation_notices_only_what_it_is_about(project):
    project.write("ww.yaml", GATED)
    expecting(project, "{ran: [tests, commit]}")
    assert unnoticed(project) == [ALL_EDITS[0], ALL_EDITS[2]]
    expecting(project, "{steps: [develop, tests, commit]}")
    assert project.ww("mutate") == (0, "5 of 5 edits are noticed.\n")


@pytest.mark.parametrize("file", ["ww.yaml", "a.ww.yaml"])
def test_an_invariant_notices_with_no_scenario(project, file):
    project.write("ww.yaml", GATED)
    with open(project.path / file, "a") as opened:
        opened.write("invariants: [{name: tested, before: commit, requires: tests, since: edits}]")
    assert unnoticed(project) == [ALL_EDITS[0]]
    assert f'{ALL_EDITS[2]}: noticed by the invariant "tested"' in project.ww("mutate", "--all")[1]


def test_an_invariant_notices_that_its_step_cannot_be_reached(project):
    project.write(
        "ww.yaml",
        """
        workflows:
          - name: release
            steps:
              - rounds:
                loop:
                  - review: Review.
                    break: It is fine.
              - ship: Ship.
        invariants: [{name: once, of: ship, at_most: 1}, {name: left, of: review, at_most: 3}]
        """,
    )
    project.write(
        "b.ww.yaml", "invariants: [{name: reviewed, before: ship, requires: review=break}]"
    )
    assert unnoticed(project) == []


@pytest.mark.parametrize(
    "tests",
    [
        "scenarios: [{name: a, workflow: release, expect: {status: stopped}}]",
        "invariants: [{name: a, before: tests, requires: commit}]",
    ],
)
def test_a_test_that_fails_already_is_not_taken_for_noticing(project, tests):
    project.write("ww.yaml", GATED)
    project.write("a.ww.yaml", tests)
    code, printed = project.ww("mutate")
    assert code == 2 and "mend that first" in printed and "noticed" not in printed


def test_hooks_checks_rules_filters_and_outcomes(project):
    project.write(
        "ww.yaml",
        """
        rules:
          house: {rules: [rules/], steps: [write]}
        hooks:
          before_complete:
            - steps: [write, polish]
              argv: [lint]
              assert: [empty]
              on_failure: fix
        workflows:
          - name: release
            steps:
              - write: Write.
              - polish: Polish.
              - assess: Ready?
              - ship: Ship.
        """,
    )
    project.write("rules/a.md", "Be brief.")
    project.write("rules/b.md", "Be kind.")
    assert unnoticed(project) == [
        "ww.yaml:2: drop the rule `rules/`",
        "ww.yaml:2: delete the rule file `rules/a.md`",
        "ww.yaml:2: delete the rule file `rules/b.md`",
        "ww.yaml:2: drop the `steps` filter of `house`",
        "ww.yaml:5: drop the check `lint`",
        "ww.yaml:5: drop the `steps` filter of `lint`",
        "ww.yaml:5: take `write` out of the `steps` filter of `lint`",
        "ww.yaml:5: take `polish` out of the `steps` filter of `lint`",
        "ww.yaml:7: drop `assert` from `lint`",
        "ww.yaml:8: drop `on_failure: fix` from `lint`",
        # Without `write` or `polish`, the filters would not compile.
        "ww.yaml:13: move `polish` before `write`",
        "ww.yaml:14: drop the step `assess`",
        "ww.yaml:14: move `assess` before `polish`",
        "ww.yaml:14: have the outcome `negative` do nothing",
        "ww.yaml:14: swap the outcomes `negative` and `positive`",
        "ww.yaml:15: drop the step `ship`",
        "ww.yaml:15: move `ship` before `assess`",
    ]
    project.ww("scaffold")
    assert unnoticed(project) == []


def test_an_edit_that_changes_nothing_is_passed_over(project):
    project.write(
        "ww.yaml",
        """
        hooks:
          before_start_workflow:
            - {workflows: [release], argv: [log]}
            - {argv: [log]}
        workflows: [{name: release, steps: []}]
        """,
    )
    assert unnoticed(project) == [f"ww.yaml:{line}: drop the hook `log`" for line in (3, 4)]


def test_stopping_after_the_last_step_is_no_different_from_going_on(project):
    outcomes = "{question: Ready, positive: {argv: [ship]}, negative: {stop_workflow: true}}"
    steps = "workflows: [{name: release, steps: [{assess: %s}%s]}]"
    idle = "ww.yaml:1: have the outcome `negative` do nothing"
    project.write("ww.yaml", steps % (outcomes, ""))
    assert idle not in unnoticed(project)
    assert "ww.yaml:1: swap the outcomes `positive` and `negative`" in unnoticed(project)
    project.write("ww.yaml", steps % (outcomes, ", {tell: Tell.}"))
    assert idle in unnoticed(project)


def test_an_edit_that_leads_to_an_unscripted_decision(project):
    swap = "ww.yaml:4: swap the outcomes `negative` and `positive`"
    project.write(
        "ww.yaml",
        """
        workflows:
          - name: release
            steps:
              - assess: Go on?
              - plan: List the work.
                items: ~
        """,
    )
    stops = ", agent: {assess: {outcome: negative}}"
    expecting(project, "{status: completed}", stops)
    assert swap in unnoticed(project)
    expecting(project, "{steps: [assess]}", stops)
    assert swap not in unnoticed(project)


def test_one_workflow_can_be_chosen(project):
    project.write("ww.yaml", GATED + "      - {name: other, steps: [{note: Note it.}]}\n")
    assert unnoticed(project, "other") == ["ww.yaml:9: drop the step `note`"]
    assert "did you mean `other`?" in project.ww("mutate", "othr")[1]


def test_every_conformance_project_can_be_mutated(project):
    for name in ("conformance", "conformance-later"):
        for root in sorted((FIXTURES / name).iterdir()):
            code, printed = project.ww("mutate", "--root", root)
            assert code in (0, 1) and re.search(r"^[1-9]\d* of \d+ edits", printed, re.M), root


def test_scaffolded_scenarios_notice_edits_to_the_newer_keys(project):
    shutil.copy(FIXTURES / "cover/newer/ww.yaml", project.path)
    before = unnoticed(project)
    assert {
        "ww.yaml:10: drop the branch `security`",
        "ww.yaml:17: drop the step `sign-off`",
        "ww.yaml:34: drop the condition `items_resolved`",
        "ww.yaml:41: drop `on_failure: skip`",
    } <= set(before)
    project.ww("scaffold")
    # An approval is no entry of `steps`, so only an invariant can tie it to its place.
    assert unnoticed(project) == ["ww.yaml:17: move `sign-off` before `summary`"]


@pytest.mark.parametrize(
    ("mark", "steps"),
    [("{skip: why}", "develop, tests, commit"), ("skip", "nope"), ("{xfail: why}", "nope")],
)
def test_a_scenario_that_is_skipped_or_known_to_fail_notices_nothing(project, mark, steps):
    project.write("ww.yaml", GATED)
    expecting(project, f"{{steps: [{steps}]}}", f", marks: [{mark}]")
    assert unnoticed(project) == ALL_EDITS


def test_the_advice_on_a_moved_gate_works(project):
    steps = "[{name: gate, approval: true}, {name: push, argv: [push]}]"
    project.write("ww.yaml", f"workflows: [{{name: release, steps: {steps}}}]")
    assert "`ran` takes one" in project.ww("mutate")[1]
    expecting(project, "{ran: [gate, push]}", ", operator: [approve]")
    assert unnoticed(project) == []
