"""Steps that run once over a whole collection, after which every item must be settled."""

from ww_spec.engine import agents, forms, records, values
from ww_spec.engine.answers import Answer, GiveUp, HandIn, RefusedError, Retry
from ww_spec.engine.requests import Form
from ww_spec.engine.run import Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    frame = Frame(node.id, frame.scope._replace(context=node.path))
    return Descend(frame, node.children[0], frame.scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if exit.goes_on or exit.how in ("stop", "handoff"):
        return _settle(run, node, holding(frame, DONE if exit.goes_on else exit))
    return exit


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    if isinstance(given, GiveUp):
        move = agents.give_up(run, frame, given)
        if isinstance(move, Frame):
            return move._replace(request=move.request._replace(force=""))
        return move
    if isinstance(given, HandIn):
        forms.accept(run, frame, given)
    elif not isinstance(given, Retry):
        raise RefusedError("there is no check to dispute here")
    return _settle(run, node, frame)


def _settle(run: Run, node: Node, frame: Frame) -> Move:
    scope = frame.scope
    items = run.collection(node.path)
    needs = ("resolved", "reported", *run.notes.get(f"owed:{node.path}", ()))
    gaps = records.gaps({i.id: records.lacks(items, i, needs, False) for i in items.listed()})
    if not gaps:
        run.note(f"owed:{node.path}", None)
        exit: Exit = frame.data
        return exit
    instruction = f"Settle every item of `{node.name}`: {gaps}."
    form = Form(needs=needs, context=node.path)
    label = run.label(node, scope)
    work = agents.request(run, scope, label, node.does.worker, instruction, form)
    return wait(frame, work._replace(directory=values.Reader(run, scope).directory(), edits=False))
