"""An assessment that is asked again after each outcome but the one that ends it."""

from ww_spec.engine.answers import Answer, Retry
from ww_spec.engine.run import Descend, Move, Run, holding
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Node

# The frame's data is the number of rounds so far.


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return Descend(holding(frame, 0), node.children[0], frame.scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if exit.how != "again":
        return exit
    frame = holding(frame, min(frame.data + 1, run.limits.assessments))
    if frame.data < run.limits.assessments:
        return _again(run, node, frame)
    message = f"`{node.name}` was not `{node.does.until}` in {frame.data} round(s)."
    return run.stop(frame, "assessment_limit", message, "allow one more round", "go on regardless")


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    return _again(run, node, holding(frame, frame.data)) if isinstance(given, Retry) else DONE


def _again(run: Run, node: Node, frame: Frame) -> Move:
    run.target = node.does.again
    return Descend(frame, node.children[0], frame.scope)
