"""Each edit against the scenarios' expectations and the invariants."""

from collections.abc import Iterable, Iterator, Set
from math import inf
from typing import NamedTuple

from ww_spec.language.invariants import events, with_invariants
from ww_spec.language.plan import Place, Plan
from ww_spec.language.problems import InvalidFileError, Problems
from ww_spec.language.shapes import Entry
from ww_spec.verify.coverage import hits
from ww_spec.verify.expectations import compare
from ww_spec.verify.judge import check, play
from ww_spec.verify.mutation.alike import runs_alike
from ww_spec.verify.mutation.bystanders import only_bystanders
from ww_spec.verify.mutation.edits import Edit, edits
from ww_spec.verify.mutation.straying import strays
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.checking import Checker
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.graph import Graph, explore
from ww_spec.verify.sameness import changed_workflows
from ww_spec.verify.scenario import is_marked
from ww_spec.verify.suite import Suite
from ww_spec.verify.written import replaced


class AlreadyFailingError(Exception):
    """A test that fails without any edit would seem to notice them all."""

    def __init__(self, at: Place, message: str) -> None:
        super().__init__(message)
        self.at = at


class Verdict(NamedTuple):
    edit: Edit
    noticed_by: str  # the scenario or the invariant; empty if there is none
    certain: bool = True  # False if it was let through on the paths of a workflow too large to walk


def verdicts(suite: Suite, workflows: Set[str] = frozenset()) -> Iterator[Verdict]:
    """Judge each edit that compiles and changes a workflow, or one of those that are given."""
    trial = _Trial(suite)
    project = suite.project
    for edit in edits(project):
        config = replaced(project.config, edit.route, edit.value)
        # That an invariant names a step which is gone is no mistake in the edit.
        config.invariants = []
        try:
            plan = project.compile(config)
        except InvalidFileError:
            continue
        changed = changed_workflows(project.plan, plan)
        if not (changed & workflows if workflows else changed):
            continue
        verdict = trial.judge(edit, plan, changed)
        if verdict.noticed_by or not (edit.may_be_idle and trial.changes_no_run(plan, changed)):
            yield verdict


class _Run(NamedTuple):
    """A scenario, and where it goes when nothing is edited."""

    scenario: Entry
    workflows: set[str]  # a change in any other cannot show in it
    places: dict[Place, int]  # each with the first turn that comes to it
    length: int


class _Trial:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.graphs: dict[str, Graph] = {}
        self.invariants = [
            *suite.project.config.invariants,
            *(entry for file in suite.files.values() for entry in file.invariants),
        ]
        self.runs: list[_Run] = []
        for scenario in suite.unskipped:
            if is_marked(scenario, "xfail"):
                continue  # that it fails tells nobody anything
            replay, faults = check(scenario, suite)
            if faults:
                message = f'the scenario "{scenario["name"]}" fails: {faults[0].message}'
                raise AlreadyFailingError(faults[0].at, message)
            workflows = {event.label.workflow for event in replay.events}
            turns = reversed(list(enumerate(replay.turns)))
            places = {p.at: number for number, turn in turns for p in hits(suite.plan, [turn])}
            self.runs.append(_Run(scenario, workflows, places, len(replay.turns)))
        self.watched = _watched(suite.plan, suite.plan.workflows.keys())
        if self.invariants:
            self.checker = Checker(suite, sample=False)
            if broken := _broken(self.checker, self.watched)[0]:
                raise AlreadyFailingError(broken.at, broken.message)

    def judge(self, edit: Edit, plan: Plan, changed: set[str]) -> Verdict:
        problems = Problems()
        plan = with_invariants(plan, self.invariants, problems)
        if problems.errors:
            return Verdict(edit, f"the invariant at {problems.of('error')[0].at}")
        runs = [run for run in self.runs if run.workflows & changed]
        # The likeliest to notice, and the quickest, come first.
        for run in sorted(runs, key=lambda run: (run.places.get(edit.at, inf), run.length)):
            if self._notices(run.scenario, plan):
                return Verdict(edit, f'the scenario "{run.scenario["name"]}"')
        if not self.invariants:
            return Verdict(edit, "")
        watched = self.watched | _watched(plan, changed)
        affected = [name for name, reached in watched.items() if reached & changed]
        # Behind a fault that stops the run, any edit may bring a breach to light.
        whole = all(self.checker.workflow(name).happenings is not None for name in affected)
        if whole and only_bystanders(self.suite.plan, plan, changed):
            return Verdict(edit, "")
        broken, exhaustive = _broken(self.checker.on(plan, changed), affected)
        if broken:
            return Verdict(edit, f'the invariant "{broken.subject}"')
        return Verdict(edit, "", exhaustive)

    def _notices(self, scenario: Entry, plan: Plan) -> bool:
        suite = self.suite
        if strays(scenario, plan, suite):
            return True
        # That the edit leads to a decision which nobody scripted is no reason to stop looking.
        replay, faults = play(scenario, plan, suite.extensions, suite.project.files, improvise=True)
        kinds = {fault.kind for fault in faults}
        if kinds & {"expect", "invariant"}:
            return True
        # A run that was cut short was not compared with what is expected.
        cut_short = kinds & {"refused", "endless"} and "expect" in scenario
        return bool(cut_short and compare(scenario["expect"], replay))

    def changes_no_run(self, plan: Plan, changed: set[str]) -> bool:
        old, extensions = self.suite.project.plan._replace(invariants=()), self.suite.extensions
        for name in (name for name in changed if not plan.workflows[name].unstartable):
            if name not in self.graphs:
                self.graphs[name] = explore(old, name, extensions)
            if not runs_alike(self.graphs[name], explore(plan, name, extensions)):
                return False
        return True


def _broken(checker: Checker, workflows: Iterable[str]) -> tuple[Finding | None, bool]:
    """Return an invariant that fails or promises nothing, and whether all paths were walked."""
    exhaustive = True
    for result in map(checker.workflow, workflows):
        if found := [finding for finding in result.findings if finding.code == "invariant"]:
            return found[0], True
        exhaustive &= result.exhaustive
    return next(iter(checker.idle_invariants()), None), exhaustive


def _watched(plan: Plan, among: Set[str]) -> dict[str, set[str]]:
    """Return the workflows in whose runs an invariant can fail, each with all that it leads to."""
    subjects = {invariant.event for invariant in plan.invariants}
    named = {name for invariant in plan.invariants for name in invariant.workflows}
    found = {}
    for name in sorted(among) if subjects else ():
        reached = set(uses.reach(plan, name))
        held = (event for each in reached for event in events(plan.workflows[each], plan.names))
        if not plan.workflows[name].unstartable and (
            named & reached or subjects.intersection(held)
        ):
            found[name] = reached
    return found
