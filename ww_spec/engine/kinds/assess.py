"""An assessment: the work that asks, the outcome, and what that outcome leads to."""

from ww_spec.engine import forms, values
from ww_spec.engine.answers import Answer, Chosen, RefusedError
from ww_spec.engine.requests import Choose
from ww_spec.engine.run import Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language import templates
from ww_spec.language.plan import Assess, Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return Descend(frame, run.first_child(node, frame.scope), frame.scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    assess: Assess = node.does
    if not exit.goes_on:
        return exit
    if child.node in (node.children[0], assess.again):
        if exit.how == "skipped":
            return exit
        if exit.detail:
            return _follow(run, node, frame, exit.detail)
        label = run.label(node, frame.scope)
        question = values.Reader(run, frame.scope).describe(assess.question)
        return wait(frame, Choose(run.ticket(label, "outcome"), label, question, assess.offered))
    outcome = next(outcome for outcome in assess.outcomes if outcome.node == child.node)
    if assess.repeat_until in ("", outcome.label):
        return exit._replace(detail="")
    return Exit("again", node.path)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    assert isinstance(given, Chosen)
    if fault := forms.outcome_fault([label for label, _ in node.does.offered], given.outcome):
        raise RefusedError(fault)
    return _follow(run, node, holding(frame, None), given.outcome)


def _follow(run: Run, node: Node, frame: Frame, label: str) -> Move:
    outcome = next(outcome for outcome in node.does.outcomes if outcome.label == label)
    run.emit("chose", run.label(node, frame.scope), label)
    if outcome.stops:
        return Exit("stop")
    if outcome.goto:
        detail = templates.render(outcome.detail, lambda _: node.path)
        return Exit("goto", node.path, (outcome.goto, detail, node.id))
    return Descend(frame, outcome.node, frame.scope) if outcome.node else DONE
