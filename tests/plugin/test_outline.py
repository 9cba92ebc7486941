"""The compiled plan as text: any edit that changes behaviour changes it."""

import pytest

from ww_spec.language.outline import outline

STEPS = """
- plan: Plan.
  variables: [{size: How big.}]
  saves: [{metadata.owner: Who.}]
  items: {concurrency: 1, steps: [{build: Build., item_phase: resolve, writes: []}]}
- name: polish
  max_rounds: 2
  loop:
    - {review: Review., break: Clean., artifact_from: plan, model: small}
    - {lint: ~, shell: lint, args: [a b], env: {CI: 1}, timeout: 5, assert: [empty]}
- assess:
    question: Ship?
    outcomes:
      positive: {steps: [{ship: Ship., rules: [Be kind.]}]}
      negative: {stop_workflow: true}
"""
REST = "hooks: {before_start: [{name: beep, argv: [beep], steps: [ship]}]}"
INVARIANT = "invariants: [{name: asked, before: ship, requires: assess, since: edits}]"


def text(suite):
    return outline(suite.plan, "task")


def test_an_outline(suite_of):
    assert text(suite_of(STEPS[STEPS.index("- assess") :], rest=REST)).splitlines() == [
        "workflow task",
        "",
        "assess (agent)",
        "    question: Ship?",
        "    if positive:",
        "        beep (command, before_start)",
        "            $ beep",
        "        ship (agent)",
        "            | Ship.",
        "            rule: ship/1 (3 fixes): Be kind.",
        "            ship (verifier, check)",
        "                judges: ship/1",
        "    if negative: stop",
        "    if mixed: go on",
    ]


def test_an_invariant_is_shown_with_its_author_s_keys(suite_of):
    wording = "invariant: asked (before: ship, requires: assess, since: edits)"
    assert wording in text(suite_of(STEPS, rest=INVARIANT))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Plan.", "Plan well."),
        ("How big.", "How small."),
        ("Who.}", "Who., append: true}"),
        ("concurrency: 1", "concurrency: 2"),
        ("concurrency: 1", "on_failure: skip"),
        ("resolve", "analyze"),
        ("writes: []", "writes: [src/]"),
        ("max_rounds: 2", "max_rounds: 4"),
        ("break:", "continue:"),
        (", artifact_from: plan", ""),
        ("small", "large"),
        ("model: small", "kind: skill"),
        ("a b", "a, b"),
        ("CI: 1", "CI: 0"),
        ("timeout: 5", "timeout: 6"),
        ("[empty]", "[{equals: ok}]"),
        ("[empty]", "[empty], on_failure: fix"),
        ("Ship?", "Ship now?"),
        ("Be kind.", "Be brief."),
        ("{stop_workflow: true}", "{steps: [{wait: Wait.}]}"),
        ("steps: [ship]", "steps: [review]"),
        ("before_start", "after_complete"),
    ],
)
def test_an_edit_shows(suite_of, old, new):
    edited = suite_of(STEPS.replace(old, new), rest=REST.replace(old, new))
    assert text(edited) != text(suite_of(STEPS, rest=REST))
