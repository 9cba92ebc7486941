"""A step between its hooks.

When the step itself breaks, continues, repeats or asks for a goto, its closing hooks run first.
When a step further in does, they are passed over.
"""

from ww_spec.engine import values
from ww_spec.engine.run import Descend, Move, Run, holding
from ww_spec.engine.state import Exit, Frame
from ww_spec.language.plan import Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    if node.does.single and not frame.scope.span and run.task.runtime == "auto":
        frame = frame._replace(scope=frame.scope._replace(span=f"{node.path}@{frame.scope.item}"))
    if node.does.choices:
        given = (("ww.choices", values.choices_text(node.does.choices)), *frame.scope.given)
        frame = frame._replace(scope=frame.scope._replace(given=given))
    return Descend(frame, run.first_child(node, frame.scope), frame.scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if child.node == node.does.body:
        leaves = exit.how in ("break", "continue", "goto", "again") and exit.origin == node.path
        if not (exit.goes_on or leaves):
            return exit
        frame = holding(frame, exit if leaves or exit.detail else None)
    elif not exit.goes_on:
        return exit
    following = run.node(frame.scope, child.node).end
    return Descend(frame, following, frame.scope) if following < node.end else frame.data or exit
