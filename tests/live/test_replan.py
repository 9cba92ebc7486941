"""A workflow that is edited in the middle of a run."""

import pytest

from .conftest import at_terminal

STEPS = """
- one: One.
- count: ~
  shell: echo old >> runs
- two: Two.
- three: Three.
"""


@pytest.fixture
def midway(project):
    project.steps(STEPS)
    project.start()
    project.complete()
    return project


def test_an_edit_that_leaves_the_run_alone_is_taken_silently(midway):
    midway.steps("# A comment.\n" + STEPS, "#\n  - name: other\n    steps: [{x: X.}]")
    assert "Three." in midway.complete()


def test_a_broken_file_stops_nothing(midway):
    midway.write({"ww.yaml": "workflows: ["})
    page = midway.complete()
    assert "Three." in page and "keeps its saved plan" in page


def test_the_hand_in_is_kept_and_the_difference_shown(midway):
    midway.steps(STEPS.replace("Three.", "Drei.") + "- four: Four.")
    page = midway.complete(code=1)
    assert "plan_changed" in page and "'Three.' -> 'Drei.'" in page and "+ four" in page
    assert midway.json("status", "T")["operator_reason"] == "plan_changed"
    assert "Drei." in midway.call("next", "T", "--replan")
    assert "Four." in midway.complete()
    assert midway.lines("runs") == ["old"]


def test_keeping_the_plan_is_asked_once(midway):
    edited = STEPS.replace("Three.", "Drei.")
    midway.steps(edited)
    assert "Two." in midway.call("next", "T", "--keep-plan")
    midway.steps(edited + "# A comment.")
    assert "Three." in midway.complete()
    assert "has not changed" in midway.call("next", "T", "--replan", code=1)


def test_reworded_and_removed_steps_need_no_rerun(midway):
    midway.steps("- one: Eins.\n- two: Two.")
    assert "Two." in midway.call("next", "T", "--replan")


@pytest.mark.parametrize(
    ("edited", "runs"),
    [
        (STEPS.replace("old", "new"), ["old", "new"]),
        (STEPS.replace("- count", "- early: ~\n  argv: ['true']\n- count"), ["old", "old"]),
    ],
)
def test_nothing_is_rerun_without_confirmation(midway, edited, runs):
    midway.steps(edited)
    assert "done again: count" in midway.call("next", "T", "--replan", code=1)
    assert midway.lines("runs") == ["old"]
    assert "Two." in midway.call("next", "T", "--replan", "--yes")
    assert midway.lines("runs") == runs
    assert "left out by a replan" in midway.call("log", "T")


def test_a_corrected_command_is_offered_before_the_old_one_runs_again(project):
    project.steps("- build: ~\n  shell: echo old >> runs; false")
    project.start(code=1)
    project.steps("- build: ~\n  shell: echo new >> runs")
    assert "plan_changed" in project.call("next", "T", "--retry", "--yes", code=1)
    assert "completed" in project.call("next", "T", "--replan", "--yes")
    assert project.lines("runs") == ["old", "new"]


def test_a_child_is_replanned_through_its_parent(project):
    def define(text):
        part = f"#\n  - name: part\n    steps: [{{build: {text}}}]"
        project.steps("- split: Split.\n  children: {workflow: part}", part)

    define("Build.")
    project.start()
    project.complete("--child=a=A", "--child=b=B")
    project.call("run", "T")
    define("Construct.")
    assert "T/a" in project.call("run", "T", code=1)
    assert "Construct." in project.call("next", "T", "--replan")
    project.complete(task="T/a")
    assert "Construct." in project.call("run", "T")


def test_a_renamed_command_is_not_rerun_without_confirmation(midway):
    midway.steps(STEPS.replace("- count", "- tally"))
    assert "done again: count" in midway.call("next", "T", "--replan", code=1)
    assert midway.lines("runs") == ["old"]


GATE, SHIP = "- gate: Ship it?\n  approval: true\n", "- ship: ~\n  argv: [touch, shipped]\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [(GATE + SHIP, SHIP), (GATE + SHIP, SHIP + GATE), ("- one: One.\n" + GATE + SHIP, SHIP)],
)
def test_only_a_person_lets_an_edit_lift_a_gate(project, before, after):
    project.steps(before)
    project.start(code=None)
    project.steps(after)
    assert "Only a person" in project.call("next", "T", "--replan", "--yes", code=1)
    assert at_terminal(project, "next", "T", "--replan", "--yes", typed="n\n")[0] == 1
    assert not (project.root / "shipped").exists()
    at_terminal(project, "next", "T", "--replan", typed="y\n")
    assert (project.root / "shipped").exists()


@pytest.mark.parametrize(
    "way", ["{name: go, handoff_to: later}", "{split: Split., children: {workflow: later}}"]
)
def test_nor_does_a_workflow_lose_a_gate_before_it_is_entered(project, way):
    def define(approval):
        later = f"#\n  - name: later\n    steps: [{{gate: Ship it., approval: {approval}}}]"
        project.steps(f"- one: One.\n- {way}", later)

    define("true")
    project.start()
    define("false")
    assert "an approval gate of later" in project.call("next", "T", code=1)
    assert "Only a person" in project.call("next", "T", "--replan", "--yes", code=1)


def test_a_step_that_comes_back_is_not_rerun_unasked(midway):
    midway.steps("- one: One.\n- two: Two.\n- three: Three.")
    midway.call("next", "T", "--replan")
    midway.steps(STEPS)
    assert "may be done again: count" in midway.call("next", "T", "--replan", code=1)
    assert midway.lines("runs") == ["old"]
