"""How many hand-ins a run takes, if it completes with no stop."""

from collections import deque
from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from ww_spec.engine.requests import AgentWork, Label, Stop
from ww_spec.verify.paths.graph import OUTSIDE, Edge, Graph

StepId = tuple[str, int]  # a workflow, and a node of it


def agent_calls(graph: Graph) -> tuple[int, int | None] | None:
    """Return the fewest and the most, if there is such a run. With no bound, the most is None."""
    fewest, todo = {OUTSIDE: 0}, deque([OUTSIDE])
    while todo:
        for edge in filter(_needs_nobody, graph.after(todo.popleft())):
            calls = fewest[edge.source] + _hand_ins(edge)
            if calls < fewest.get(edge.target, calls + 1):
                fewest[edge.target] = calls
                (todo.append if _hand_ins(edge) else todo.appendleft)(edge.target)
    ends = [state for state in graph.ends if state in fewest]
    if not ends:
        return None
    least = min(fewest[state] for state in ends)
    edges = [edge for state in fewest for edge in graph.after(state) if _needs_nobody(edge)]
    try:
        most = _longest(edges, _at_worst(graph, edges))
    except CycleError:
        return least, None
    return least, max(most[state] for state in ends)


def _needs_nobody(edge: Edge) -> bool:
    request, move, *_ = edge.step
    return not (isinstance(request, Stop) or (move and getattr(move.answer, "interrupted", False)))


def _hand_ins(edge: Edge) -> int:
    return isinstance(edge.step.request, AgentWork)


def _longest(edges: Iterable[Edge], cost: Callable[[Edge], int]) -> dict[int, int]:
    into: dict[int, list[Edge]] = {}
    for edge in edges:
        into.setdefault(edge.target, []).append(edge)
    most: dict[int, int] = {}
    sources = {state: {edge.source for edge in edges} for state, edges in into.items()}
    for state in TopologicalSorter(sources).static_order():
        most[state] = max((most[e.source] + cost(e) for e in into.get(state, ())), default=0)
    return most


def _at_worst(graph: Graph, edges: list[Edge]) -> Callable[[Edge], int]:
    """A step's failures are walked in one visit only, so every visit counts as its longest."""
    parts = {
        (workflow, part): (workflow, owner.id)
        for (workflow, _), owner in graph.spared.items()
        for part in range(owner.id, owner.end)
    }

    def owner(label: Label | None) -> StepId | None:
        return label and parts.get((label.workflow, label.node))

    def asker(edge: Edge) -> StepId | None:
        return owner(getattr(edge.step.request, "label", None))

    def ends_visit(edge: Edge) -> bool:
        done = [(e.label.workflow, e.label.node) for e in edge.step.events if e.kind == "done"]
        return asker(edge) in done or any(e.kind == "set_aside" for e in edge.step.events)

    visits: dict[StepId | None, list[Edge]] = {}
    for edge in edges:
        if step := asker(edge):
            visits.setdefault(step, []).append(edge)
    worst: dict[StepId | None, int] = {}
    for step, own in visits.items():
        before = _longest((edge for edge in own if not ends_visit(edge)), _hand_ins)
        last = filter(ends_visit, own)
        worst[step] = max((before.get(e.source, 0) + _hand_ins(e) for e in last), default=0)
    return lambda edge: worst[step] * ends_visit(edge) if (step := asker(edge)) else _hand_ins(edge)
