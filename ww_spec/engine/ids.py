"""The IDs that users give to tasks, children and items."""

import re
from collections.abc import Callable

from ww_spec.engine.answers import RefusedError

_TASK = re.compile(r"\w[\w.-]{0,99}")
_MAX_ITEM = 255


def check(given: str, what: str = "task") -> None:
    """Refuse an ID that could not be a folder's name or a part of a branch's."""
    if not _TASK.fullmatch(given) or ".." in given or len(given.encode()) > 200:
        raise RefusedError(
            f"{given[:60]!r} cannot be a {what} ID: use up to 100 letters, digits, `_`, `-` and "
            "single dots, and start with a letter or a digit"
        )


def check_item(given: str) -> None:
    """An item's ID may be a file's path, but never one that leaves the project."""
    leaves = given.startswith("/") or ".." in given.split("/")
    if (
        leaves
        or not (0 < len(given) <= _MAX_ITEM and given.isprintable())
        or given != given.strip()
    ):
        raise RefusedError(
            f"{given[:60]!r} cannot be an item ID: use one line of up to {_MAX_ITEM} characters, "
            "with no `..` segment, and no `/` or space at its start"
        )


def numbered(pattern: str, taken: Callable[[str], bool], first: int = 1) -> str:
    """Return the first free ID that a format gives when each placeholder is a number."""
    pattern = pattern if "{{" in pattern else pattern + "-{{digit}}"
    while taken(candidate := re.sub(r"\{\{.*?\}\}", str(first), pattern)):
        first += 1
    return candidate
