"""Globs over paths with `/`.

`*` and `?` stay within a segment, `**` spans segments, a glob without `/` matches a file's name in
any folder, and one that ends in `/` matches all that is under that folder.
"""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache

TYPE_CHECKING = False  # `ww guard` imports this module, and has no time for `typing`
if TYPE_CHECKING:
    from ww_spec.language.plan import Selector


@cache
def _segments(glob: str) -> tuple[str, ...]:
    if "/" not in glob:
        return ("**", glob)
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return (*parts, "**") if glob.endswith("/") else tuple(parts)


def matches(path: str, globs: Iterable[str]) -> bool:
    names = tuple(path.split("/"))
    return any(_meet(names, _segments(glob), fnmatchcase) for glob in globs)


def overlap(first: str, second: str) -> bool:
    """Say whether some path may match both globs. In doubt, it may."""
    return _meet(_segments(first), _segments(second), _names_overlap, both=True)


def _meet(
    left: tuple[str, ...],
    right: tuple[str, ...],
    same: Callable[[str, str], bool],
    both: bool = False,
) -> bool:
    todo, seen = [(0, 0)], set()
    while todo:
        position = i, j = todo.pop()
        if position in seen:
            continue
        seen.add(position)
        more_left, more_right = i < len(left), j < len(right)
        if not (more_left or more_right):
            return True
        if (more_right and right[j] == "**") or (both and more_left and left[i] == "**"):
            todo += [(i + 1, j)] * more_left + [(i, j + 1)] * more_right
        elif more_left and more_right and same(left[i], right[j]):
            todo.append((i + 1, j + 1))
    return False


def _names_overlap(first: str, second: str) -> bool:
    one, two = (re.split(r"\*|\?|\[.+?\]", name) for name in (first, second))
    if len(one) == 1 or len(two) == 1:
        return fnmatchcase(first, second) or fnmatchcase(second, first)
    starts = one[0].startswith(two[0]) or two[0].startswith(one[0])
    return starts and (one[-1].endswith(two[-1]) or two[-1].endswith(one[-1]))


def example(glob: str) -> str:
    """Return a path that the glob matches."""
    *folders, name = _segments(glob)
    path = "/".join([*(folder for folder in folders if folder != "**"), name])
    path = re.sub(r"\[(!?)(.).*?\]", lambda found: "_" if found[1] else found[2], path)
    return re.sub(r"\*+", "any", path).replace("?", "x")


def select(
    selector: "Selector",
    paths: Iterable[str],
    content: Callable[[str], str],
    changed_lines: Callable[[str], str],
) -> tuple[str, ...]:
    """Return those of the changed files that a rule is about."""

    def holds(needles: tuple[str, ...], read: Callable[[str], str], path: str) -> bool:
        return not needles or any(map(read(path).__contains__, needles))

    return tuple(
        path
        for path in paths
        if (not selector.paths or matches(path, selector.paths))
        and holds(selector.in_file, content, path)
        and holds(selector.in_diff, changed_lines, path)
    )
