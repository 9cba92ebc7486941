"""Parallel branches, dependent items and calls."""

from itertools import permutations

import pytest

from ww_spec import engine
from ww_spec.engine import Task, defaults
from ww_spec.engine.answers import HandIn, Records, Surveyed
from ww_spec.engine.requests import AgentWork, Item, Survey

REVIEWS = """
- name: reviews
  parallel:
    - {a: Review., writes: []}
    - {b: Review., writes: []}
    - {c: Review., writes: []}
- {merge: Merge., artifact_from: reviews}
"""
WAVES = "- {plan: Plan., items: {steps: [{build: Build., item_phase: resolve}]}}\n- ship: Ship."
PLANNED = """
agent:
  plan:
    items:
      - {id: ui, text: UI., depends_on: [api]}
      - {id: api, text: API., depends_on: [db]}
      - {id: db, text: DB.}
      - {id: docs, text: Docs.}
"""


def settled(plan, state):
    """Answer every look at the working tree."""
    while surveys := [request for request in engine.pending(state) if isinstance(request, Survey)]:
        state, _ = engine.answer(plan, state, surveys[0].id, Surveyed("tree"))
    return state


def open_work(state):
    return [request.label.entry for request in engine.pending(state)]


def hand_in(plan, state, entry, answer=None):
    work = next(request for request in engine.pending(state) if request.label.entry == entry)
    return settled(
        plan, engine.answer(plan, state, work.id, answer or defaults.hand_in(work, state))[0]
    )


def test_branches_are_open_together_and_meet_in_one_state(project):
    plan = project(REVIEWS).plan
    start = settled(plan, engine.start(plan, Task("task", "T-1"))[0])
    assert open_work(start) == ["a", "b", "c"]
    ends = set()
    for order in permutations("abc"):
        state = start
        for name in order:
            state = hand_in(plan, state, name)
        ends.add(state)
    (merge,) = engine.pending(ends.pop())
    assert not ends
    assert merge.artifacts == merge.handovers == ("reviews/a:1", "reviews/b:1", "reviews/c:1")


def test_a_failed_branch_loses_no_sibling(play):
    run = play(REVIEWS, "agent: {a: {fail: No access.}}")
    assert (run.reason, run.steps) == ("work_failed", ["a", "b", "c"])


def test_what_a_sibling_writes_is_not_held_against_a_branch(project):
    plan = project("- {name: both, parallel: [{a: A., writes: [a/]}, {b: B., writes: [b/]}]}").plan
    state = settled(plan, engine.start(plan, Task("task", "T-1"))[0])
    state, _ = engine.answer(plan, state, "both/a:1", HandIn("Done.", "Done."))
    survey = engine.pending(state)[0].id
    _, events = engine.answer(plan, state, survey, Surveyed("t", True, ("a/1", "b/1")))
    assert [event.kind for event in events] == ["done"]
    _, events = engine.answer(plan, state, survey, Surveyed("t", True, ("a/1", "c/1")))
    assert [event.kind for event in events] == ["rejected"]


def test_items_wait_for_what_they_depend_on(play):
    assert play(WAVES, PLANNED).steps == [
        "plan",
        *(f"build [{item}]" for item in ("db", "api", "ui", "docs")),
        "ship",
    ]


def test_a_failure_skips_its_dependants_and_no_others(play):
    run = play(WAVES, PLANNED + "  build [api]: {fail: No schema.}")
    assert run.steps == ["plan", "build [db]", "build [api]", "build [docs]"]
    assert run.reason == "items_unfinished"
    assert "`ui` skipped: It depends on `api`, which failed." in run.message


def test_a_retry_redoes_only_what_is_unfinished_and_says_why(play):
    run = play(WAVES, PLANNED + "  build [api]: [{fail: No schema.}, {}]\noperator: [retry]")
    assert run.steps[4:] == ["build [api]", "build [ui]", "ship"]
    redone = [t.request for t in run.turns if isinstance(t.request, AgentWork)][4]
    assert "No schema." in redone.notes[-1]


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("{id: a, text: A., depends_on: [b]}, {id: b, text: B., depends_on: [a]}", "wait for each"),
        ("{id: a, text: A., depends_on: [a]}", "a -> a"),
        ("{id: a, text: A., depends_on: [z]}", "unknown dependency `z`"),
        ("{id: ../a, text: A.}", "cannot be an item ID"),
    ],
)
def test_an_impossible_item_is_refused(play, items, message):
    run = play(WAVES, f"agent: {{plan: {{items: [{items}]}}}}")
    assert run.status == "refused"
    assert message in run.message


@pytest.mark.parametrize(
    ("only", "built"), [("[3]", ["db"]), ("[3..4]", ["db", "docs"]), ("[2, docs]", ["docs"])]
)
def test_a_selection_runs_and_leaves_the_rest_to_the_operator(play, only, built):
    run = play(WAVES, f"{PLANNED}    only: {only}")
    assert run.steps[1:] == [f"build [{item}]" for item in built]
    assert run.reason == "items_unfinished"


def test_a_mistaken_early_selection_runs_nothing_and_is_named(play):
    steps = f"- first: Begin.\n{WAVES}"
    run = play(steps, f"{PLANNED}  first: {{only: [3, 7]}}")
    assert (run.reason, run.steps) == ("items_unfinished", ["first", "plan"])
    assert "The selection has `7`" in run.message


def test_as_many_items_are_open_as_the_limit_allows(project):
    plan = project(
        """
        - list: List.
          items:
            concurrency: 2
            steps:
              - {write: Write., writes: ["{{ww.item.id}}.md"], variables: [{n: N.}]}
              - {check: "Check {{n}}.", writes: []}
        """
    ).plan
    state, _ = engine.start(plan, Task("task", "T-1"))
    items = tuple(Item(name, name) for name in "xyz")
    state = hand_in(plan, state, "list", HandIn(summary="Done.", records=Records(items)))
    assert open_work(state) == ["write [x]", "write [y]"]
    for item in "xy":
        state = hand_in(plan, state, f"write [{item}]", HandIn("Done.", "Done.", (("n", item),)))
    assert [work.instruction for work in engine.pending(state)] == ["Check x.", "Check y."]
    assert open_work(hand_in(plan, state, "check [y]")) == ["check [x]", "write [z]"]


def test_the_step_after_concurrent_items_gets_every_handover(play):
    steps = "- {list: List., items: {concurrency: 2, steps: [{judge: Judge., writes: []}]}}"
    script = "agent: {list: {items: [{id: a, text: A., depends_on: [b]}, {id: b, text: B.}]}}"
    run = play(f"{steps}\n- sum: Sum up.", script)
    assert run.turns[-1].request.handovers == ("list/judge@a:1", "list/judge@b:1")


def test_a_command_can_load_the_items(play):
    run = play(
        """
        - name: load
          argv: [list]
          items: {from_output: true, steps: [{name: run, argv: [run, "{{ww.item.field.size}}"]}]}
        """,
        """commands: {load: {stdout: '[{"id": 2, "size": 9, "depends_on": [1]}, {"id": 1}]'}}""",
    )
    assert run.commands == [["list"], ["run", ""], ["run", "9"]]


def test_a_failed_child_skips_the_children_that_need_it(play):
    run = play(
        "- {split: Split., children: {workflow: part}}",
        """
        agent:
          split:
            children: [{id: a, text: A.}, {id: b, text: B., depends_on: [a]}, {id: c, text: C.}]
          build [a]: {fail: No.}
        """,
        rest="#\n  - {name: part, steps: [{build: Build.}]}",
    )
    assert (run.reason, run.steps) == ("children_unfinished", ["split", "build [a]", "build [c]"])


CALLED = """#
  - name: measure
    inputs: [{topic: What to measure.}]
    outputs: [size]
    steps:
      - weigh: Weigh {{topic}}.
        variables: [{size: The size., schema: {type: integer, minimum: 1}}, {note: A note.}]
"""
CALLER = """
- {pick: Pick., variables: [{note: A note.}]}
- {name: first, call: measure, with: {topic: "the {{note}}"}}
- {name: log, argv: [log, "{{size}}", "{{note}}"]}
"""


def test_a_call_sees_its_inputs_and_gives_back_only_its_outputs(play):
    script = "agent: {pick: {variables: {note: cat}}, weigh: {variables: {size: 4, note: inner}}}"
    run = play(CALLER, script, rest=CALLED)
    assert run.turns[2].request.instruction == "Weigh the cat."
    assert run.commands == [["log", "4", "cat"]]


@pytest.mark.parametrize("size", ["0", "many", "1.5"])
def test_a_value_must_fit_its_schema(play, size):
    run = play(CALLER, f"agent: {{weigh: {{variables: {{size: {size}, note: x}}}}}}", rest=CALLED)
    assert run.status == "refused"
    assert "`size` does not fit its schema" in run.message


def test_calls_nest_to_a_stated_depth(play):
    run = play("- dig: Dig.\n- {name: deeper, call: task}", settings='{"limits": {"depth": 2}}')
    assert (run.reason, run.steps) == ("call_limit", ["dig"] * 3)


def test_unscripted_work_succeeds_whatever_its_schema(play):
    steps = "- {tag: Tag., variables: [{version: V., schema: {pattern: '^v[0-9]+$'}}]}"
    assert play(steps).status == "completed"
    assert play(steps, "agent: {tag: {variables: {version: <version>}}}").status == "refused"
