"""Scenarios for what no written one covers. Each is replayed, and expects what it then did."""

from collections.abc import Set
from itertools import count
from typing import NamedTuple

from ww_spec.engine import programs
from ww_spec.engine.answers import Ran
from ww_spec.engine.requests import Execute
from ww_spec.language.files import Source
from ww_spec.verify import scenario
from ww_spec.verify.coverage import Coverage, Point, hits, measure
from ww_spec.verify.coverage.branches import all_points
from ww_spec.verify.coverage.reach import searches
from ww_spec.verify.judge import check
from ww_spec.verify.paths import scenarios
from ww_spec.verify.paths.graph import Edge, Graph
from ww_spec.verify.paths.scenarios import Data
from ww_spec.verify.paths.stepping import Step
from ww_spec.verify.replay import Replay
from ww_spec.verify.scaffold import naming
from ww_spec.verify.scaffold.walks import Walk, Walker
from ww_spec.verify.suite import Suite


class Scaffold(NamedTuple):
    scenarios: list[Data]
    coverage: Coverage  # with them


def scaffold(suite: Suite) -> Scaffold:
    hit: set[Point] = set()
    for written in suite.unskipped:
        hit |= hits(suite.plan, check(written, suite).replay.turns)
    writer = _Writer(suite, hit)
    for graph, points, _ in searches(suite.plan, suite.extensions, writer.wanted):
        walker, meant = Walker(graph), set(points)
        for walk in walker.walks(points):
            writer.add(graph, walk)
        # States are merged, so a long walk may replay otherwise. A shortest one never does.
        for point in sorted(meant - points):
            if point in writer.wanted and (walk := walker.direct(point)):
                writer.add(graph, walk)
    hit |= writer.words.keys() - writer.wanted
    return Scaffold(writer.written, measure(suite.project, hit, suite.extensions))


class _Writer:
    def __init__(self, suite: Suite, hit: Set[Point]) -> None:
        self.suite = suite
        self.words = all_points(suite.plan.workflows.values())
        self.wanted = self.words.keys() - hit
        self.written: list[Data] = []
        self.slugs = {scenario.slug(each["name"]) for each in suite.scenarios}

    def add(self, graph: Graph, walk: Walk) -> None:
        """Keep a walk's scenario if, read back from its text, it passes and covers something."""
        plan = self.suite.plan
        data = scenarios.scenario("draft", map(_telling, walk), graph.stepper.presumed)
        [read] = scenario.read(Source("draft", scenarios.text([data]).encode())).scenarios
        replay, faults = check(read, self.suite)
        new = hits(plan, replay.turns) & self.wanted
        if new and not faults:
            name = naming.name(data["workflow"], plan, replay, new, self.words)
            self.written.append(data | {"name": self._unique(name), "expect": _expect(replay)})
            self.wanted -= new

    def _unique(self, name: str) -> str:
        names = (f"{name} ({number})" if number > 1 else name for number in count(1))
        free = next(each for each in names if scenario.slug(each) not in self.slugs)
        self.slugs.add(scenario.slug(free))
        return free


def _telling(edge: Edge) -> Step:
    """Have a command with an `assert` fail by that, so that the scenario would miss it."""
    request, move = edge.step.request, edge.step.move
    if isinstance(request, Execute) and move and move.answer == Ran(exit=1):
        wrong = Ran(stdout="something else")
        if programs.fault(request.program, wrong):
            return edge.step._replace(move=move._replace(answer=wrong))
    return edge.step


def _expect(replay: Replay) -> Data:
    loops: dict[str, list[str]] = {}
    for event in replay.of("loop_ended"):
        loops.setdefault(event.label.path, []).append(event.detail)
    found = {
        "status": replay.status,
        "reason": replay.reason,
        "steps": replay.steps,
        "commands": replay.commands,
        "stops": [event.detail for event in replay.of("stopped")],
        "loops": {path: ends if ends[1:] else ends[0] for path, ends in loops.items()},
        "approvals": [event.label.entry for event in replay.of("approved")],
    }
    return {key: value for key, value in found.items() if value or key == "steps"}
