"""A report stage in which ww runs something: when its last part succeeds, the item is reported."""

from ww_spec.engine import records
from ww_spec.engine.run import Descend, Move, Run
from ww_spec.engine.state import Exit, Frame
from ww_spec.language.plan import Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return Descend(frame, node.children[0], frame.scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if exit.how == "done":
        records.put(run, "items", frame.scope.item, reported=True)
    return exit
