"""Edits that compile to something else and still change no run, so that no test could tell."""

from collections.abc import Hashable

from ww_spec.engine.requests import AgentWork, Execute
from ww_spec.verify.paths.graph import Edge, Graph


def runs_alike(old: Graph, new: Graph) -> bool:
    """Say whether each path of the old graph is a path of the new one too."""
    if not (old.exhaustive and new.exhaustive):
        return False
    todo, seen = [(old.starts, new.starts)], set()
    while todo:
        before, after = todo.pop()
        targets = {_seen_from_outside(edge): edge.target for edge in after}
        if bool(before) != bool(after):
            return False
        for edge in before:
            pair = (edge.target, targets.get(_seen_from_outside(edge), -1))
            if pair[1] < 0:
                return False
            if pair not in seen:
                seen.add(pair)
                todo.append((old.after(pair[0]), new.after(pair[1])))
    return True


def _seen_from_outside(edge: Edge) -> Hashable:
    request, move = edge.step.request, edge.step.move
    asked: Hashable = None
    if isinstance(request, AgentWork):
        asked = (request.instruction, request.worker, request.writes)
    elif isinstance(request, Execute):
        asked = request.program
    # Work shows as what is asked, and a group that merely starts and is done does not show at all.
    told = tuple(
        (event.kind, event.label.entry, event.detail)
        for event in edge.step.events
        if event.kind not in ("started", "done")
    )
    return (asked, move and (move.answer, move.files), told)
