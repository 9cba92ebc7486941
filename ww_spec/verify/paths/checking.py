"""A project's findings, workflow by workflow, with its waivers applied."""

from collections.abc import Iterator, Set
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple

from ww_spec.engine.requests import Stop
from ww_spec.engine.state import Value
from ww_spec.language import invariants
from ww_spec.language.plan import Plan, RunChild
from ww_spec.verify.garbage import without_collection
from ww_spec.verify.paths import beyond, comments, findings, slips, uses, waivers
from ww_spec.verify.paths.entries import SIZES
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.graph import MAX_STATES, Graph, walk
from ww_spec.verify.paths.homes import Homes
from ww_spec.verify.paths.stepping import Stepper
from ww_spec.verify.suite import Suite
from ww_spec.verify.written import spots


class Result(NamedTuple):
    findings: list[Finding]
    waived: list[Finding]
    states: int
    exhaustive: bool
    runs: int  # that were sampled
    happenings: set[str] | None  # None if some may be hidden

    @property
    def summary(self) -> str:
        if not self.exhaustive:
            told = [f"sampled: the first {self.states:,} states"]
        else:
            which = "every path" if self.happenings is not None else "every path up to its findings"
            told = [f"{which}, with up to {max(SIZES)} items or children: {self.states:,} states"]
        told += [f"{self.runs} random runs"] * bool(self.runs)
        return ", ".join(told + [f"{len(self.waived)} waived"] * bool(self.waived))


class Checker:
    def __init__(
        self, suite: Suite, max_states: int | None = None, sample: bool = True, seed: object = 0
    ) -> None:
        self.suite, self.plan = suite, suite.plan
        self.max_states, self.sample, self.seed = max_states or MAX_STATES, sample, seed
        self._results: dict[str, Result] = {}
        self._spots = list(spots(suite.project.config))
        self._comments = list(comments.of_suite(suite))
        self._homes = Homes(suite.project)
        starts = [spot.entry.at for spot in self._spots] + [i.at for i in self.plan.invariants]
        self._waivers, self._bad_waivers = waivers.read(self._comments, sorted(starts))

    def workflow(self, name: str) -> Result:
        """Raises RefusedError if it cannot be started."""
        if name not in self._results:
            self._results[name] = self._check(name)
        return self._results[name]

    def on(self, plan: Plan, changed: Set[str]) -> "Checker":
        """Return a checker of an edited plan, which keeps what it knows of untouched workflows."""
        other = copy(self)
        other.plan, other._slips = plan, self._slips
        other._results = {
            name: result
            for name, result in self._results.items()
            if name in plan.workflows and changed.isdisjoint(uses.reach(plan, name))
        }
        return other

    @property
    def has_more(self) -> bool:
        """Whether there is anything to check that is no one workflow's."""
        return bool(self.plan.invariants or self._waivers or self._bad_waivers or self._slips[""])

    def project(self) -> list[Finding]:
        """Return the findings that are no one workflow's."""
        found = [*self._slips[""], *self._idle_invariants()]
        standing = [finding for finding in found if not self._is_waived(finding)]
        return [*self._bad_waivers, *standing, *self._idle_waivers(found)]

    def idle_invariants(self) -> list[Finding]:
        return [finding for finding in self._idle_invariants() if not self._is_waived(finding)]

    def _is_waived(self, finding: Finding) -> bool:
        return any(waiver.covers(finding) for waiver in self._waivers)

    @without_collection()
    def _check(self, name: str) -> Result:
        graph, found, passed, whole = self._past_waivers(name)
        every, runs = list(found.values()), 0
        if self.sample:
            sized = partial(self._stepper, name, passed)
            drawn, runs = beyond.search(graph, sized, found, f"{self.seed} {name}")
            every += drawn
        if not graph.exhaustive:
            message = (
                f"`{name}` has more than {self.max_states:,} states, so its paths were only "
                "sampled; raise --ww-states, or split it"
            )
            every.append(Finding("sampled", self.plan.workflows[name].at, message))
        every = [self._advised(name, finding) for finding in every]
        every.sort(key=lambda finding: (finding.severity, finding.at))
        return Result(
            [finding for finding in every if not self._is_waived(finding)],
            [finding for finding in every if self._is_waived(finding)],
            min(len(graph.positions), self.max_states),
            graph.exhaustive,
            runs,
            findings.happenings(graph) if whole else None,
        )

    def _past_waivers(self, name: str) -> tuple[Graph, dict[object, Finding], list[Stop], bool]:
        """Walk again until nothing lies hidden behind a waived finding.

        Return the last graph, all findings, the stops that were passed, and whether that was all.
        """
        found: dict[object, Finding] = {each.identity: each for each in self._slips[name]}
        passed: list[Stop] = []
        while True:
            graph = walk(self._stepper(name, passed), self.max_states)
            latest = findings.of(graph)
            new = {each.identity: each for each in latest if each.identity not in found}
            found.update(new.items())
            if not (waived := [f.stop for f in new.values() if f.stop and self._is_waived(f)]):
                return graph, found, passed, findings.is_whole(graph, latest)
            passed += waived

    def _advised(self, name: str, finding: Finding) -> Finding:
        """Any workflow can be started directly, though its author may never mean to."""
        unscoped = {each.name for each in self.plan.invariants if not each.workflows}
        if finding.code != "invariant" or finding.subject not in unscoped:
            return finding
        earlier = [each for each in uses.predecessors(self.plan, name) if not each.unstartable]
        nodes = uses.nodes_of(earlier)
        # A child is checked on its own, so it would no longer be checked at all.
        if not earlier or any(type(n.does) is RunChild and n.does.workflow == name for n in nodes):
            return finding
        names = ", ".join(each.name for each in earlier)
        advice = f"If nobody starts `{name}` directly, give it `workflows: [{names}]`"
        return finding._replace(message=f"{finding.message}. {advice}")

    def _stepper(self, name: str, passed: list[Stop], sizes: tuple[int, ...] = SIZES) -> Stepper:
        """Waived metadata is taken to be there, and any other waived stop is forced."""
        missing = [stop.missing for stop in passed if stop.missing.startswith(uses.METADATA)]
        given: dict[str, Value] = {value: f"<{value[3:]}>" for value in missing}
        forced = {(stop.label.at, stop.reason, stop.missing) for stop in passed}
        nodes = self.plan.workflows[name].nodes
        # A workflow that is called from an item's stage has an item only then.
        reads_item = any(read.startswith("ww.item.") for node in nodes for read in node.reads)
        borrows = reads_item and bool(uses.callers(self.plan, name))

        def forces(stop: Stop) -> bool:
            if borrows and stop.missing.startswith("ww.item."):
                return True
            return (stop.label.at, stop.reason, stop.missing) in forced

        needed = forces if forced or borrows else None
        return Stepper(self.plan, name, self.suite.extensions, needed, sizes, given)

    def _idle_invariants(self) -> Iterator[Finding]:
        plan = self.plan
        startable = uses.startable(plan)
        for invariant in plan.invariants:
            if invariant.form == "completes_with":
                continue
            about = [name for name in invariant.workflows or startable if name in startable]
            about.sort(
                key=lambda name: (
                    invariant.event not in invariants.events(plan.workflows[name], plan.names)
                )
            )
            seen = (self.workflow(name).happenings for name in about)
            if about and not any(each is None or invariant.event in each for each in seen):
                message = (
                    f'no path reaches `{invariant.event}`, so "{invariant.name}" promises nothing'
                )
                yield Finding("idle-invariant", invariant.at, message, invariant.name)

    def _idle_waivers(self, own: list[Finding]) -> Iterator[Finding]:
        static = [*own, *(finding for found in self._slips.values() for finding in found)]
        startable = uses.startable(self.plan)
        imported = set(self.suite.project.config.read_files) - {"ww.yaml", "ww.local.yaml"}
        for waiver in self._waivers:
            # Another project that reads the same file may need it.
            shared = waiver.at.file in imported or slips.is_outside(waiver.at.file)
            if shared or any(map(waiver.covers, static)):
                continue
            home = self._homes.of(waiver.at._replace(line=waiver.lines[0] + 1, column=0))
            results = map(self.workflow, sorted(startable, key=lambda name: name != home))
            # In doubt, it may waive something that is hidden.
            if not any(r.happenings is None or any(map(waiver.covers, r.waived)) for r in results):
                message = f"there is no `{waiver.code}` here to waive; remove the comment"
                yield Finding("idle-waiver", waiver.at, message)

    @cached_property
    def _slips(self) -> dict[str, list[Finding]]:
        """By the workflow in whose lines they are, or by no name."""
        found: dict[str, list[Finding]] = {name: [] for name in ("", *self.plan.workflows)}
        for finding in slips.find(self.suite.project, self._spots, self._comments):
            found[self._homes.of(finding.at)].append(finding)
        return found
