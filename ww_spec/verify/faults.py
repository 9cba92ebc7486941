"""What is wrong with a replayed run, as data."""

from collections.abc import Sequence
from difflib import unified_diff
from typing import NamedTuple

from ww_spec.engine.requests import Label
from ww_spec.language.plan import Place
from ww_spec.verify.replay import Replay

_CONTEXT = 3
_WINDOW = 400  # lines of each side; difflib takes minutes on thousands that are alike


class Fault(NamedTuple):
    at: Place  # what was not met
    message: str
    kind: str = "expect"  # or invariant, unscripted, unused, refused, endless or stopped
    step: Label | None = None  # where the run was
    detail: str = ""


class Played(NamedTuple):
    replay: Replay
    faults: list[Fault]  # the one that explains the most comes first


def difference(old: Sequence[str], new: Sequence[str], legend: str) -> str:
    """Return the lines that differ, with a few around them."""
    start, end = (max(0, same - _CONTEXT) for same in _shared_ends(old, new))
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    lines = list(unified_diff(old[:_WINDOW], new[:_WINDOW], n=_CONTEXT, lineterm=""))[3:]
    shown = ["  ..." if line[0] == "@" else f"{line[0]} {line[1:]}".rstrip() for line in lines]
    if max(len(old), len(new)) > _WINDOW:
        # The last hunk may show only where the window was cut.
        last = max((i for i, line in enumerate(lines) if line[0] == "@"), default=len(lines))
        shown[min(last, _WINDOW // 2) :] = ["  ... and more, further on"]
    return "\n".join([legend, *shown])


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    start = shared_start(old, new)
    return start, shared_start(old[start:][::-1], new[start:][::-1])


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    """Return the index at which two lists first differ."""
    common = min(len(old), len(new))
    return next((index for index in range(common) if old[index] != new[index]), common)
