"""Where the order of work that is open at the same time can make a difference.

That is so for the events of an invariant that lie in more than one branch, and for a value that one
branch saves and another reads. All else is taken in one order.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ww_spec.engine import Event
from ww_spec.language.plan import Each, Invariant, Node, Parallel, Place, Plan
from ww_spec.verify.paths import uses


class Races(NamedTuple):
    names: frozenset[str]  # of steps
    edits: bool
    branches: frozenset[Place]  # of every node in a branch that holds one of those steps

    def shows_in(self, events: Iterable[Event]) -> bool:
        return any(
            self.edits if event.kind == "edited" else event.label.name in self.names
            for event in events
            if event.kind in ("started", "done", "chose", "edited")
        )


def find(plan: Plan, start: str) -> Races:
    names: set[str] = set()
    edits = False
    regions: list[list[Node]] = []
    for workflow in uses.reach(plan, start):
        for node in plan.workflows[workflow].nodes:
            if not (roots := _branches(node)):
                continue
            branches = [uses.with_calls(plan, workflow, root) for root in roots]
            regions += branches
            names |= _sharing_values(branches)
            for invariant in plan.invariants:
                held = [named(invariant) & {each.name for each in nodes} for nodes in branches]
                if sum(map(bool, held)) > 1:
                    names.update(*held)
                if invariant.since_edits and _edited_beside(held, branches):
                    names.update(*held)
                    edits = True
    racing = (nodes for nodes in regions if any(node.name in names for node in nodes))
    return Races(frozenset(names), edits, frozenset(n.at for nodes in racing for n in nodes))


def _branches(node: Node) -> tuple[int, ...]:
    if isinstance(node.does, Each) and node.does.concurrency > 1:
        return node.children * 2
    return node.children if isinstance(node.does, Parallel) else ()


def named(invariant: Invariant) -> set[str]:
    """Return the names of the steps whose order an invariant is about."""
    if invariant.form == "completes_with":
        return set()
    return {
        uses.step_of(word) for word in (invariant.event, invariant.other, *invariant.since) if word
    }


def _edited_beside(held: list[set[str]], branches: list[list[Node]]) -> bool:
    editing = [index for index, nodes in enumerate(branches) if any(map(uses.edits, nodes))]
    return any(other != index for index, own in enumerate(held) if own for other in editing)


def _sharing_values(branches: list[list[Node]]) -> set[str]:
    """Return the steps that save what another branch reads."""
    reads = [{name for node in nodes for name in node.reads} for nodes in branches]
    return {
        node.name
        for index, nodes in enumerate(branches)
        for node in nodes
        for name in uses.saved(node)
        if name.startswith(uses.METADATA)
        and any(name in read for other, read in enumerate(reads) if other != index)
    }
