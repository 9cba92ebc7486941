"""Few walks through a graph that between them cover the wanted points."""

from collections.abc import Callable, Iterator

from ww_spec.engine.requests import Stop
from ww_spec.verify.coverage import Point, hits
from ww_spec.verify.paths.graph import OUTSIDE, Edge, Graph
from ww_spec.verify.paths.position import Position
from ww_spec.verify.paths.stepping import Refusal

Walk = list[Edge]

# More than this in one run, and nobody can say what its scenario is about.
_MOST_MISHAPS = 3
_MOST_STEPS = 10_000


def is_mishap(edge: Edge) -> bool:
    return bool(edge.step.move and edge.step.move.mishap)


def part(graph: Graph, keep: Callable[[Edge], bool]) -> Graph:
    """Return the graph with only some of its edges."""
    kept = Graph(graph.stepper)
    kept.positions, kept.first = graph.positions, graph.first
    kept.starts = list(filter(keep, graph.starts))
    kept.out = [list(filter(keep, edges)) for edges in graph.out]
    return kept


class Walker:
    def __init__(self, graph: Graph) -> None:
        # A path that breaks an invariant is a fault to mend, and no behaviour to write down.
        self.graph = part(graph, lambda edge: all(e.kind != "breached" for e in edge.step.events))
        self.calm = part(self.graph, lambda edge: not is_mishap(edge))
        self._hits: dict[int, set[Point]] = {}

    def covered_by(self, edge: Edge) -> set[Point]:
        if id(edge) not in self._hits:
            self._hits[id(edge)] = hits(self.graph.stepper.plan, edge.step.turns)
        return self._hits[id(edge)]

    def walks(self, wanted: set[Point]) -> Iterator[Walk]:
        """Yield the runs in which all goes well, then those with failures, then those that stop.

        Takes out of `wanted` what each was meant to cover.
        """
        for graph, completes in ((self.calm, True), (self.graph, True), (self.graph, False)):
            for start in graph.starts:
                while wanted and (walk := self._walk(graph, start, wanted, completes)):
                    yield walk

    def direct(self, point: Point) -> Walk:
        """Return the shortest run that covers one point, or nothing if there is none."""
        for start in self.graph.starts:
            if walk := self._walk(self.graph, start, {point}, completes=False):
                return walk
        return []

    def _walk(self, graph: Graph, start: Edge, wanted: set[Point], completes: bool) -> Walk:
        def gains(edge: Edge) -> bool:
            usable = not completes or edge.target in graph.onward
            return usable and not wanted.isdisjoint(self.covered_by(edge))

        def stays(edge: Edge) -> bool:
            return gains(edge) and all(event.kind != "loop_ended" for event in edge.step.events)

        def nearest(state: int) -> Walk:
            # What else a loop has to show comes before the way out of it.
            return graph.path_from(state, stays) or graph.path_from(state, gains) or []

        walk, mishaps = [], 0
        more = [] if gains(start) else nearest(start.target)
        more = [start, *more] if more or gains(start) else []
        while more:
            walk += more
            for edge in more:
                wanted -= self.covered_by(edge)
            mishaps += is_mishap(more[-1])
            more = nearest(walk[-1].target) if wanted and mishaps < _MOST_MISHAPS else []
        return walk and walk + self._ending(walk[-1].target)

    def _ending(self, state: int) -> Walk:
        """Return a way to complete, with no failure if it can be; or else a way to a stop."""
        for graph in (self.calm, self.graph):
            if state in graph.onward:
                return graph.path_to_end(state)
        return self._onwards(self.graph.positions[state])

    def _onwards(self, position: Position) -> Walk:
        """Get on with the work until it ends or stops, which may be beyond what was explored."""
        walk: Walk = []
        while not position.completed and len(walk) < _MOST_STEPS:
            following = self.graph.stepper.successors(position, None)
            if isinstance(following, Refusal) or not following:
                break
            step, position = following[0]
            if isinstance(step.request, Stop):
                break
            walk.append(Edge(OUTSIDE, OUTSIDE, step))
        return walk
