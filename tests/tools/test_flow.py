"""The picture is drawn apart from the engine, so these hold the two together."""

import pytest

from tests.projects import compiled, replayed
from tests.tools.corpus import FIXTURES, FOLDERS
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.verify.default_run import default_run
from ww_spec.verify.judge import play
from ww_spec.verify.pictures import marks
from ww_spec.verify.pictures.flow import flow_of
from ww_spec.verify.pictures.tree import tree
from ww_spec.verify.suite import load_suite


def suite_of(folder):
    return load_suite(Files(str(folder)), Extensions(str(folder)))


def arrows(flow, only=None):
    return {
        (flow.boxes[arrow.source].title, arrow.label, flow.boxes[arrow.target].title)
        for arrow in flow.arrows
        if arrow.kind != "order" and (only is None or arrow.id in only)
    }


@pytest.mark.parametrize(
    "folder", FOLDERS, ids=lambda folder: f"{folder.parent.name}/{folder.name}"
)
def test_each_step_of_each_run_is_reached_by_an_arrow(folder):
    suite = suite_of(folder)
    flows = {name: flow_of(workflow) for name, workflow in suite.plan.workflows.items()}
    runs = [play(each, suite.plan, suite.extensions).replay for each in suite.scenarios]
    runs += [default_run(suite.plan, name, suite.extensions).replay for name in flows]
    unreached = []
    for run in runs:
        if run.of("forced", "retried", "set_aside"):
            continue  # those are not drawn
        visits = marks.visits(
            suite.plan, run.of("started", "handed_in", "ran", "approved", "chose")
        )
        for name in {visit.workflow for visit in visits}:
            flow = flows[name]
            path = marks.path_marks(flow, visits)
            own = [
                n for n, visit in enumerate(visits, 1) if visit.workflow == name and visit.nodes[0]
            ]
            assert sorted({n for numbers in path.values() for n in numbers}) == own
            entered = {arrow.target for arrow in flow.arrows if arrow.id in path}
            unreached += [(name, flow.boxes[b].title) for b in path if path[b] and b not in entered]
    assert unreached == []
    for flow in flows.values():
        shown = tree(flow)
        steps = [box for box in flow.boxes.values() if box.kind not in ("junction", "terminal")]
        assert [box.title for box in steps if box.title not in shown] == []


def test_jumps_lead_where_the_engine_goes():
    workflows = suite_of(FIXTURES / "tools" / "every-kind").plan.workflows
    assert arrows(flow_of(workflows["feature"])) >= {
        ("assess", "duplicate", "end"),
        ("assess", "clear", "design"),
        ("all at once", "", "manual"),
        ("make", "fails", "code"),
        ("code (verify)", "", "all done"),
        ("tests", "fails", "tests (repair)"),
        ("tests (repair)", "", "tests"),
        ("look", "break", "assess-risk"),
        ("mend", "", "each item"),
        ("each item", "no item left", "round, at most 2"),
        ("log-risk (after)", "after negative", "all at once"),
    }
    assert arrows(flow_of(workflows["release"])) >= {
        ("negative", "", "notes"),
        ("flaky", "continue", "tests"),
        ("record (verify)", "fails", "fix-rule-violations"),
        ("fix-rule-violations", "", "record (verify)"),
        ("clean", "all met", "tag"),
        ("clean", "not all met", "round, at most 3"),
    }


def test_a_path_marks_only_the_arrows_that_the_run_took(tmp_path):
    project = compiled(
        tmp_path,
        """
        workflows:
          - name: task
            steps:
              - polish:
                loop:
                  - look: Look.
                    break: It is fine.
                  - mend: Mend.
              - ship: Ship.
        """,
    )
    flow = flow_of(project.plan.workflows["task"])
    run = replayed(project, "agent: {look: {loop: break}}")
    path = marks.path_marks(flow, marks.visits(project.plan, run.events))
    assert arrows(flow, path) == {
        ("start", "", "round, at most 3"),
        ("round, at most 3", "", "look"),
        ("look", "break", "ship"),
    }
    assert {flow.boxes[box].title: numbers for box, numbers in path.items() if numbers} == {
        "look": [1],
        "ship": [2],
    }


def test_a_stop_is_not_another_round(tmp_path):
    steps = "[{polish: ~, loop: [{tests: ~, argv: [make]}]}]"
    project = compiled(tmp_path, f"workflows: [{{name: task, steps: {steps}}}]")
    flow = flow_of(project.plan.workflows["task"])
    run = replayed(project, "commands: {tests: {exit: 1}}")
    path = marks.path_marks(flow, marks.visits(project.plan, run.events))
    assert arrows(flow, path) == {
        ("start", "", "round, at most 3"),
        ("round, at most 3", "", "tests"),
    }
