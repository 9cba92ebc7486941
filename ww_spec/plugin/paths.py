"""The tests that walk every path: one for each workflow, and one for what is no one workflow's."""

import os
import warnings
from textwrap import indent

import pytest

from ww_spec.engine import RefusedError
from ww_spec.language.plan import Place, Workflow
from ww_spec.language.problems import InvalidFileError, printable
from ww_spec.plugin.items import fail, make_item
from ww_spec.verify.paths import counterexamples
from ww_spec.verify.paths.checking import Checker
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.suite import Suite, located

_CHECKERS = pytest.StashKey[dict[int, Checker]]()
_COVERED = "ww_paths"
_IN_FULL = 5


class WorkflowWarning(UserWarning):
    """A finding that fails a test only under --ww-strict."""


def pytest_ww_workflow_item(
    collector: pytest.Collector, suite: Suite, workflow: Workflow
) -> pytest.Item | None:
    def run(request: pytest.FixtureRequest) -> None:
        try:
            result = _checker(request.config, suite).workflow(workflow.name)
        except RefusedError as refusal:
            fail(suite.show(workflow.at, f"`{workflow.name}` cannot be started: {refusal}"))
        except InvalidFileError as error:
            fail(located(error.problems, suite.root))
        request.node.user_properties.append((_COVERED, result.summary))
        _judge(request.config, suite, result.findings, f"Checked {result.summary}.")

    # One that cannot be started is there to be inherited from, and is checked in its heirs.
    if workflow.unstartable:
        return None
    name = f"{workflow.name}[paths]"
    return make_item(collector, name, workflow.at, suite.root, run, [pytest.mark.ww_paths])


@pytest.hookimpl(specname="pytest_ww_workflow_item", trylast=True)
def pytest_ww_project_item(
    collector: pytest.Collector, suite: Suite, workflow: Workflow
) -> pytest.Item | None:
    def run(request: pytest.FixtureRequest) -> None:
        try:
            found = _checker(request.config, suite).project()
        except (RefusedError, InvalidFileError):
            pytest.skip("a workflow could not be explored; its own test says why")
        _judge(request.config, suite, found, "")

    if workflow.name != suite.plan.names[-1] or not _checker(collector.config, suite).has_more:
        return None
    at = Place(workflow.at.file)
    return make_item(collector, "project[findings]", at, suite.root, run, [pytest.mark.ww_paths])


def _checker(config: pytest.Config, suite: Suite) -> Checker:
    checkers = config.stash.setdefault(_CHECKERS, {})
    if id(suite) not in checkers:
        seed = getattr(config.option, "hypothesis_seed", None) or 0
        checkers[id(suite)] = Checker(suite, config.option.ww_states, seed=seed)
    return checkers[id(suite)]


def _judge(config: pytest.Config, suite: Suite, findings: list[Finding], closing: str) -> None:
    failing = [f for f in findings if f.severity == "error" or config.option.ww_strict]
    for finding in findings:
        if finding not in failing:
            text = printable("\n".join([f"{finding.message} [{finding.code}]", *_path(finding)]))
            file = os.path.join(suite.root, finding.at.file)
            warnings.warn_explicit(text, WorkflowWarning, file, finding.at.line)
    if failing:
        told = [_told(suite, each, index < _IN_FULL) for index, each in enumerate(failing)]
        fail("\n\n".join([*told, closing]).rstrip())


def _told(suite: Suite, finding: Finding, in_full: bool) -> str:
    parts = [suite.show(finding.at, f"{finding.message} [{finding.code}]", finding.severity)]
    if finding.code == "invariant":
        stated = next(each for each in suite.plan.invariants if each.name == finding.subject)
        parts[0] += "\n" + suite.show(stated.at, "the invariant is stated here")
    if in_full and finding.scenario:
        parts += ["\n".join(_path(finding))] * bool(_path(finding))
        parts.append(f"As a scenario, for a *.ww.yaml file:\n{finding.scenario.rstrip()}")
    return printable("\n\n".join(parts))


def _path(finding: Finding) -> list[str]:
    lines = counterexamples.lines(finding.steps)
    return ["The path to it:", *(indent(line, "    ") for line in lines)] if lines else []


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:  # from 8.4
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    covered = sorted(
        (report.nodeid, str(value))
        for report in reports
        for name, value in getattr(report, "user_properties", ())
        if name == _COVERED
    )
    if not covered or terminalreporter.verbosity < 0:
        return
    terminalreporter.write_sep("-", "ww paths")
    whole = [nodeid for nodeid, summary in covered if summary.startswith("every path,")]
    brief = terminalreporter.verbosity == 0 and len(covered) > 10
    for nodeid, summary in covered:
        if not (brief and summary.startswith("every path,")):
            terminalreporter.write_line(f"{nodeid}: {summary}")
    if brief:
        terminalreporter.write_line(f"every path of {len(whole)} workflows; -v gives their states")
