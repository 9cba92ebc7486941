"""What is wrong with a replayed run, as data."""

from collections.abc import Sequence
from difflib import unified_diff
from typing import NamedTuple

from ww_spec.engine.requests import Label
from ww_spec.language.plan import Place
from ww_spec.verify.replay import Replay

_MAX_DIFF_LINES = 200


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
    lines = list(unified_diff(old, new, n=3, lineterm=""))[3:]
    shown = ["  ..." if line[0] == "@" else f"{line[0]} {line[1:]}".rstrip() for line in lines]
    if (more := len(shown) - _MAX_DIFF_LINES) > 0:
        shown[_MAX_DIFF_LINES:] = [f"  ... and {more:,} more lines"]
    return "\n".join([legend, *shown])
