"""The tests of a project: one for each workflow, and one for each scenario."""

import os
from collections.abc import Iterator

import pytest

from ww_spec.engine.requests import Stop
from ww_spec.language.outline import outline
from ww_spec.language.plan import Place, Workflow
from ww_spec.language.problems import InvalidFileError
from ww_spec.language.shapes import Entry
from ww_spec.plugin import snapshots
from ww_spec.plugin.items import fail, make_item
from ww_spec.plugin.projects import Loaded, announce, on_disk
from ww_spec.verify.default_run import default_run
from ww_spec.verify.faults import Played
from ww_spec.verify.judge import check, report
from ww_spec.verify.scenario import slug
from ww_spec.verify.suite import Suite, located, shown
from ww_spec.verify.transcript import transcript

_TOLD = pytest.StashKey[set[str]]()  # the broken projects whose mistakes a scenario has shown


def workflow_items(parent: pytest.Collector, suite: Suite) -> Iterator[pytest.Item]:
    for workflow in suite.plan.workflows.values():
        yield _workflow_item(parent, suite, workflow)
        yield from parent.config.hook.pytest_ww_workflow_item(
            collector=parent, suite=suite, workflow=workflow
        )


def invalid_item(
    parent: pytest.Collector, at: Place, root: str, error: InvalidFileError
) -> pytest.Item:
    return make_item(parent, "compile", at, root, lambda _: fail(located(error.problems, root)))


def _workflow_item(parent: pytest.Collector, suite: Suite, workflow: Workflow) -> pytest.Item:
    name = workflow.name

    def text(of: Suite) -> str:
        return outline(of.project.plan, name) if name in of.plan.workflows else ""

    def run(request: pytest.FixtureRequest) -> None:
        # One that cannot be started is there only to be inherited from.
        if not workflow.unstartable:
            played = default_run(suite.plan, name, suite.extensions)
            if played.faults and not _is_waived(played, suite, name):
                fail(report(played, suite))
        if on_disk(suite) and workflow.level != "global":
            subject = snapshots.Subject(snapshots.plan_name(name), workflow.at, "plan", text)
            snapshots.check(request, suite, subject, lambda: text(suite))

    return make_item(parent, name, workflow.at, suite.root, run, [pytest.mark.ww_default])


def _is_waived(played: Played, suite: Suite, workflow: str) -> bool:
    """Say whether the run ended at a stop that the author has waived in place."""
    from ww_spec.verify.paths.checking import Checker

    stop = played.replay.open
    if not isinstance(stop, Stop):
        return False
    waived = Checker(suite, sample=False).workflow(workflow).waived
    stops = [(each.stop.label.at, each.stop.reason) for each in waived if each.stop]
    return (stop.label.at, stop.reason) in stops


def scenario_item(
    parent: pytest.Collector, suite: Loaded, root: str, scenario: Entry, name: str = ""
) -> pytest.Item:
    def run(request: pytest.FixtureRequest) -> None:
        if isinstance(suite, Suite):
            _check_scenario(request, suite, scenario)
        elif root in (told := request.config.stash.setdefault(_TOLD, set())):
            fail(f"{shown(os.path.join(root, suite.problems[0].at.file))} does not compile")
        else:
            told.add(root)
            fail(located(suite.problems, root))

    marks = [pytest.mark.ww_scenario, *_marks(scenario)]
    return make_item(parent, name or scenario["name"], scenario.at, root, run, marks)


def _check_scenario(request: pytest.FixtureRequest, suite: Suite, scenario: Entry) -> None:
    played = check(scenario, suite)
    announce(request.node, suite, played.replay)
    if played.faults:
        fail(report(played, suite))

    def text(of: Suite) -> str:
        return transcript(check(scenario, of).replay)

    subject = snapshots.Subject(slug(scenario["name"]), scenario.at, "transcript", text)
    compared = on_disk(suite) and snapshots.check(
        request, suite, subject, lambda: transcript(played.replay)
    )
    if not (compared or scenario.get("expect")):
        advice = ", or record its transcript with `pytest --ww --snapshot-update`" * on_disk(suite)
        message = f"this scenario checks nothing: give it an `expect`{advice}"
        fail(f"{suite.show(scenario.at, message)}\n\n{transcript(played.replay)}")


def _marks(scenario: Entry) -> Iterator[pytest.MarkDecorator]:
    for mark in scenario.get("marks", ()):
        if isinstance(mark, str):
            yield getattr(pytest.mark, str(mark))
            continue
        for name, given in mark.items():
            if name == "usefixtures":
                yield pytest.mark.usefixtures(*map(str, given))
            else:
                yield getattr(pytest.mark, str(name))(reason=str(given))
