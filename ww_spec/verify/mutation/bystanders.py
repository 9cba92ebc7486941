"""Edits that no invariant can notice, so that no path has to be walked to find that out.

Such an edit keeps to a stretch that no invariant names, that no run leaves early, and that gains no
work which changes files. It may well leave a value unset, but a run that stops breaks no promise.
"""

from collections import Counter
from collections.abc import Sequence, Set

from ww_spec.language.plan import (
    Assess,
    Call,
    Each,
    Handoff,
    Loop,
    Node,
    Once,
    Plan,
    RunChild,
    Workflow,
)
from ww_spec.verify.paths import uses

_STEERING = ("breaks", "continues", "sets_aside", "until_resolved", "program")


def only_bystanders(old: Plan, new: Plan, changed: Set[str]) -> bool:
    words = (word for each in new.invariants for word in (each.event, each.other, *each.since))
    named = set(map(uses.step_of, words)) - {""}
    for name in changed:
        sides = old.workflows[name], new.workflows[name]
        one, other = ([_shape(workflow, node) for node in workflow.nodes] for workflow in sides)
        start = _shared(one, other)
        end = _shared(one[start:][::-1], other[start:][::-1])
        stretches = [each.nodes[start : len(each.nodes) - end] for each in sides]
        before, after = (Counter(n.at for n in nodes if uses.edits(n)) for nodes in stretches)
        if after - before or any(map(_matters, sides, stretches, [named] * 2)):
            return False
    return True


def _shape(workflow: Workflow, node: Node) -> object:
    """Return what an edit can change of a node, without the numbers that any edit shifts."""
    does = node.does
    ways = tuple(
        (each.label, each.stops, workflow.nodes[each.goto].at, workflow.nodes[each.node].at)
        for each in (does.outcomes if isinstance(does, Assess) else ())
    )
    steering = tuple(getattr(does, key, None) for key in _STEERING)
    return (node.at, node.path, type(does), uses.has_conditions(node), ways, steering)


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _matters(workflow: Workflow, stretch: Sequence[Node], named: Set[str]) -> bool:
    def shows(node: Node) -> bool:
        """Say whether an invariant can tell if, or how often, this and what is in it runs."""
        return any(
            each.name in named or _leads_away(each) for each in workflow.nodes[node.id : node.end]
        )

    repeating = [n for n in workflow.nodes if isinstance(n.does, Loop | Each | Once) and shows(n)]
    counts_items = any(getattr(node.does, "until_resolved", True) for node in repeating)
    for node in stretch:
        if shows(node) or (counts_items and _has(node, "collects", "loads_items", "needs")):
            return True
        if _has(node, "breaks", "continues") and any(n.id < node.id < n.end for n in repeating):
            return True
    # A rule that is dropped takes with it the goto that its failure leads to.
    return any(_has(node, "escape") for node in workflow.nodes)


def _has(node: Node, *keys: str) -> bool:
    return any(getattr(node.does, key, None) for key in keys)


def _leads_away(node: Node) -> bool:
    if isinstance(node.does, Assess):
        return any(outcome.stops or outcome.goto for outcome in node.does.outcomes)
    return isinstance(node.does, Call | Handoff | RunChild)
