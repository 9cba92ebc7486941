"""What holds on all of a workflow's paths: what comes before what, and how many agent calls."""

from collections import deque
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ww_spec.engine import Event
from ww_spec.engine.requests import AgentWork, Stop
from ww_spec.language.plan import (
    Approval,
    Call,
    Check,
    Command,
    Node,
    Parallel,
    Plan,
    RunChild,
    Work,
)
from ww_spec.verify.diff.steps import Names
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.graph import OUTSIDE, Edge, Graph

END = ""  # the run's completion, among the names of steps

_GATES = (Command, Check)  # not an approval, which ww asks for again after an edit
_NAMED = (*_GATES, Approval, Work, Call, RunChild)


class Past(NamedTuple):
    """What lies behind a moment of a run, over all the paths to it."""

    always: frozenset[str]  # the steps that are done and the decisions that are taken
    fresh: frozenset[str]  # the commands among those, with no edit since
    maybe: frozenset[str]  # the decisions that some path took

    def meet(self, other: "Past") -> "Past":
        if other is self:
            return self
        return Past(self.always & other.always, self.fresh & other.fresh, self.maybe | other.maybe)


_NOTHING = Past(frozenset(), frozenset(), frozenset())


def pasts(graph: Graph, names: Names) -> dict[str, Past]:
    """Return what lies behind the start of each step that some path reaches."""
    plan = graph.stepper.plan
    beside = _Beside(plan, graph.stepper.workflow, names)
    found: dict[str, Past] = {}

    def after(event: Event, past: Past) -> Past:
        label = event.label
        node = plan.workflows[label.workflow].nodes[label.node]
        if event.kind == "edited":
            return past._replace(fresh=frozenset()) if past.fresh else past
        if event.kind == "chose":
            taken = {f"{names.of(label.workflow, node)}={event.detail}"}
            return Past(past.always | taken, past.fresh, past.maybe | taken)
        if label.phase or not isinstance(node.does, _NAMED):
            return past
        name = names.of(label.workflow, node)
        if event.kind == "started":
            found[name] = past.meet(found.get(name, past))
        elif event.kind == "done":
            holds = isinstance(node.does, _GATES) and name not in beside.edits
            return Past(
                past.always | {name}, past.fresh | {name} if holds else past.fresh, past.maybe
            )
        return past

    known, todo, queued = {OUTSIDE: _NOTHING}, deque([OUTSIDE]), {OUTSIDE}
    while todo:
        queued.remove(state := todo.popleft())
        for edge in _leaving(graph, state):
            past = known[state]
            for event in edge.step.events:
                past = after(event, past)
            before = known.get(edge.target)
            known[edge.target] = past = past.meet(before or past)
            if past != before and edge.target not in queued:
                queued.add(edge.target)
                todo.append(edge.target)
    for state in graph.ends:
        found[END] = known[state].meet(found.get(END, known[state]))
    return {name: beside.corrected(name, past) for name, past in found.items()}


def _leaving(graph: Graph, state: int) -> list[Edge]:
    return graph.starts if state == OUTSIDE else graph.after(state)


class _Beside:
    """Parallel branches are walked in one order, which says nothing of the order in a real run."""

    def __init__(self, plan: Plan, start: str, names: Names) -> None:
        self.others: dict[str, set[str]] = {}  # the steps that may come before or after each
        self.edits: set[str] = set()  # the steps beside which files may change
        owners = {id(n): name for name in plan.reach(start) for n in plan.workflows[name].nodes}

        def named(nodes: Iterable[Node]) -> set[str]:
            return {names.of(owners[id(node)], node) for node in nodes}

        for workflow in plan.reach(start):
            nodes = plan.workflows[workflow].nodes
            for node in (node for node in nodes if isinstance(node.does, Parallel)):
                branches = [uses.with_calls(plan, workflow, child) for child in node.children]
                earlier = named(nodes[: node.id])
                for branch in branches:
                    rest = [each for other in branches if other is not branch for each in other]
                    own = named(branch)
                    for name in own:
                        self.others.setdefault(name, set()).update(named(rest) - own - earlier)
                    if any(map(uses.edits, rest)):
                        self.edits |= own

    def corrected(self, name: str, past: Past) -> Past:
        others = self.others.get(name, ())
        always = frozenset(each for each in past.always if each.partition("=")[0] not in others)
        return Past(always, frozenset() if name in self.edits else past.fresh & always, past.maybe)


def agent_calls(graph: Graph) -> tuple[int, int | None] | None:
    """Return the fewest and the most hand-ins of a run that completes with no stop, if one does.

    The most is None if there is no bound.
    """

    def onward(state: int) -> Iterator[Edge]:
        for edge in _leaving(graph, state):
            repeats = edge.step.move and getattr(edge.step.move.answer, "interrupted", False)
            if not (repeats or isinstance(edge.step.request, Stop)):
                yield edge

    def cost(edge: Edge) -> int:
        return isinstance(edge.step.request, AgentWork)

    fewest, todo = {OUTSIDE: 0}, deque([OUTSIDE])
    into: dict[int, list[Edge]] = {}
    while todo:
        for edge in onward(todo.popleft()):
            calls = fewest[edge.source] + cost(edge)
            into.setdefault(edge.target, []).append(edge)
            if calls < fewest.get(edge.target, calls + 1):
                fewest[edge.target] = calls
                (todo.append if cost(edge) else todo.appendleft)(edge.target)
    ends = [state for state in graph.ends if state in fewest]
    if not ends:
        return None
    least = min(fewest[state] for state in ends)
    most: dict[int, int] = {}
    sources = {state: {edge.source for edge in edges} for state, edges in into.items()}
    try:
        for state in TopologicalSorter(sources).static_order():
            most[state] = max((most[e.source] + cost(e) for e in into.get(state, ())), default=0)
    except CycleError:
        return least, None
    return least, max(most[state] for state in ends)
