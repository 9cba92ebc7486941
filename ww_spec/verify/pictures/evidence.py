"""What a report tells of a project: its scenarios are replayed, and its paths are walked."""

import os

from ww_spec.language.plan import Workflow
from ww_spec.verify import coverage
from ww_spec.verify.judge import check
from ww_spec.verify.paths.checking import Checker
from ww_spec.verify.pictures.marks import visits
from ww_spec.verify.pictures.page import Finding, Report
from ww_spec.verify.scenario import is_marked
from ww_spec.verify.suite import Suite


def gathered(suite: Suite, workflows: list[Workflow]) -> Report:
    findings, notes = _explored(suite, workflows)
    hit: set[coverage.Point] = set()
    for scenario in suite.unskipped:
        replay, faults = check(scenario, suite)
        hit |= coverage.hits(suite.plan, replay.turns)
        if faults and not is_marked(scenario, "xfail"):
            title = f'The scenario "{scenario["name"]}" fails'
            run = visits(suite.plan, replay.events)
            findings.append(Finding(scenario["workflow"], title, faults[0].message, run))
    measured = coverage.measure(suite.project, hit, suite.extensions) if suite.scenarios else None
    if not measured:
        notes.append(("", "There are no scenarios to measure. `ww scaffold` writes some."))
    findings.sort(key=lambda finding: not finding.grave)
    return Report(os.path.basename(suite.root), workflows, measured, (*findings,), None, (*notes,))


def _explored(
    suite: Suite, workflows: list[Workflow]
) -> tuple[list[Finding], list[tuple[str, str]]]:
    checker = Checker(suite)
    findings, notes = [], []
    for workflow in workflows:
        if workflow.unstartable:
            notes.append((workflow.name, f"Its paths were not checked: {workflow.unstartable}."))
            continue
        result = checker.workflow(workflow.name)
        notes.append((workflow.name, f"Checked: {result.summary}."))
        for found in result.findings:
            run = visits(suite.plan, (event for step in found.steps for event in step.events))
            title = f"`{found.code}` at {found.at.file}:{found.at.line}"
            grave = found.severity == "error"
            findings.append(
                Finding(workflow.name, title, found.message, run, found.scenario, grave)
            )
    if len(workflows) == len(suite.plan.workflows):
        notes += [("", f"{each.at}: {each.message}") for each in checker.project()]
    return findings, notes
