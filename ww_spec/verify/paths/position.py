"""Where a walk stands: the engine's state, and the little of the outside that it depends on."""

from collections.abc import Iterator
from typing import NamedTuple

from rpds import HashTrieMap

from ww_spec.engine import State
from ww_spec.engine.requests import Label, StartChild
from ww_spec.engine.state import EMPTY, Frame, Value
from ww_spec.language.plan import Pairs


class Position(NamedTuple):
    state: State  # of the innermost task that is under way
    above: tuple[tuple[State, StartChild], ...] = ()  # the tasks that wait for it, outermost first
    project: "HashTrieMap[str, Value]" = EMPTY  # its metadata
    edits: int = 0  # how often files have changed, which is the name of the working tree
    written: "HashTrieMap[str, Pairs]" = EMPTY  # by visit of a step, the files that its rules see

    @property
    def completed(self) -> bool:
        return self.state.frame is None


def visit(label: Label) -> str:
    return f"{label.workflow} {label.node} {label.path} {label.scope}"


def leaves(state: State) -> list[Frame]:
    """Return the frames that hold the open requests, in the engine's order."""
    frame = state.frame
    while frame and len(frame.inner) == 1:
        frame = frame.inner[0]
    if frame and frame.request:
        return [frame]
    return [each for each in frames(frame) if each.request]


def frames(root: Frame | None) -> Iterator[Frame]:
    todo = [root] if root else []
    while todo:
        yield (frame := todo.pop())
        todo += reversed(frame.inner)
