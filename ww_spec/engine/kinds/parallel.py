"""Branches that are open together. All of them end before anything follows, whatever one asks."""

from typing import NamedTuple

from ww_spec.engine import strays, values
from ww_spec.engine.answers import Answer, Surveyed
from ww_spec.engine.requests import Survey
from ww_spec.engine.run import Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Node


class Branches(NamedTuple):
    started: int = 0
    # Each by its branch's node, so that the order in which they end makes no difference.
    results: tuple[tuple[int, tuple[str, ...], tuple[str, ...]], ...] = ()
    leaving: tuple[tuple[int, Exit], ...] = ()


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return fill(run, node, holding(frame, Branches()))


def fill(run: Run, node: Node, frame: Frame) -> Move:
    branches: Branches = frame.data
    index, outer = branches.started, frame.scope
    if index == len(node.children):
        return frame if frame.inner else _join(run, frame)
    child = node.children[index]
    branch = f"{outer.branch}\n{run.node(outer, child).path}"
    others = [g for other, globs in enumerate(node.does.writes) if other != index for g in globs]
    scope = outer._replace(
        branch=branch, feeds=(f"joined:{branch}",), span="", foreign=(*outer.foreign, *others)
    )
    return Descend(holding(frame, branches._replace(started=index + 1)), child, scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if child.node == node.id:  # no branch, but the survey after one
        return fill(run, node, frame)
    branches: Branches = frame.data
    notes = values.close_branch(run, child.scope)
    result = (child.node, notes.get("handover", ()), notes.get("joined", ()))
    leaving = branches.leaving if exit.goes_on else (*branches.leaving, (child.node, exit))
    branches = Branches(
        branches.started, tuple(sorted((*branches.results, result))), tuple(sorted(leaving))
    )
    frame = holding(frame, branches)
    if frame.inner and (writes := node.does.writes[node.children.index(child.node)]):
        frame = frame._replace(inner=(_survey(run, node, frame, writes), *frame.inner))
    return fill(run, node, frame)


def _survey(run: Run, node: Node, frame: Frame, writes: tuple[str, ...]) -> Frame:
    """Note how a branch has left its files, so that the others answer for what happens to them."""
    label, directory = run.label(node, frame.scope), values.Reader(run, frame.scope).directory()
    settled = strays.Settled("", directory, writes, frame.scope.foreign)
    survey = Survey(run.ticket(label, "survey"), label, directory)
    return wait(Frame(node.id, frame.scope, settled), survey)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    assert isinstance(given, Surveyed)
    key = strays.settled_key(frame.scope.branch)
    run.note(key, (*run.notes.get(key, ()), frame.data._replace(tree=given.tree)))
    return Exit("settled")  # not `done`, which would say that of the whole step


def _join(run: Run, frame: Frame) -> Exit:
    branches: Branches = frame.data
    run.note(strays.settled_key(frame.scope.branch), None)
    if handovers := tuple(ticket for _, found, _ in branches.results for ticket in found):
        run.note(f"handover:{frame.scope.branch}", handovers)
    if artifacts := tuple(ticket for _, _, found in branches.results for ticket in found):
        for key in frame.scope.feeds:
            run.note(key, artifacts)
    return branches.leaving[0][1] if branches.leaving else DONE
