"""What holds on all of a workflow's paths: what comes before what, and how many agent calls."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from ww_spec.engine import Event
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
from ww_spec.verify.paths.graph import OUTSIDE, Graph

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
        for edge in graph.after(state):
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


class _Beside:
    """Parallel branches are walked in one order, which says nothing of the order in a real run."""

    def __init__(self, plan: Plan, start: str, names: Names) -> None:
        self.others: dict[str, set[str]] = {}  # the steps that may come before or after each
        self.edits: set[str] = set()  # the steps beside which files may change
        owners = {id(n): each.name for each in uses.reached(plan, start) for n in each.nodes}

        def named(nodes: Iterable[Node]) -> set[str]:
            return {names.of(owners[id(node)], node) for node in nodes}

        for workflow in uses.reach(plan, start):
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
        always, maybe = (
            frozenset(each for each in part if each.partition("=")[0] not in others)
            for part in (past.always, past.maybe)
        )
        return Past(always, frozenset() if name in self.edits else past.fresh & always, maybe)
