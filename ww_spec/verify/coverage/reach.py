"""Where the points that are still uncovered can be reached, if anywhere."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from ww_spec.extensions.registry import Extensions
from ww_spec.language.plan import Plan
from ww_spec.verify.coverage.branches import Point, all_points, hits
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.graph import Graph, explore


class Search(NamedTuple):
    graph: Graph
    points: set[Point]  # those to look for in it
    forced: bool


def searches(plan: Plan, extensions: Extensions, wanted: Set[Point]) -> Iterator[Search]:
    """Yield graphs for as long as anything is wanted; the caller takes out what it finds.

    The plainest ways come first: a workflow's own paths, then those that lead into it from another,
    and last those that take a force.
    """
    own = {name: all_points([workflow]).keys() for name, workflow in plan.workflows.items()}
    startable = uses.startable(plan)
    for way in ("own", "others", "forced"):
        for name in startable if wanted else ():
            reached = uses.reach(plan, name)
            among = {"own": reached[:1], "others": reached[1:], "forced": reached}[way]
            if points := {point for each in among for point in own[each] if point in wanted}:
                forces = (lambda _: True) if way == "forced" else None
                yield Search(explore(plan, name, extensions, forces=forces), points, bool(forces))


def unreachable(plan: Plan, extensions: Extensions, hit: Set[Point]) -> set[Point]:
    """Return the points that no path has. In a workflow too large to walk, there are none."""
    wanted = all_points(plan.workflows.values()).keys() - hit
    for graph, points, forced in searches(plan, extensions, wanted):
        if not (graph.exhaustive or forced):
            wanted -= points
            continue
        for edge in graph.edges():
            found = hits(plan, edge.step.turns)
            wanted -= found
            points -= found
            if not points:
                break
    return wanted
