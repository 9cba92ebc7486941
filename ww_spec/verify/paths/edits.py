"""The files that an agent may write, as far as its step's rules can tell them apart."""

import posixpath
from functools import cache

from ww_spec.language import globs
from ww_spec.language.plan import Pairs, Selector


@cache
def choices(selectors: tuple[Selector, ...], writes: tuple[str, ...] | None) -> tuple[Pairs, ...]:
    """Return sets of files, with content: one for each selector alone, and one for all."""
    alone = [found for selector in selectors if (found := selected_file(selector, writes))]
    together: dict[str, str] = {}
    for path, content in alone:
        together[path] = together.get(path, "") + content
    return tuple(
        dict.fromkeys([*((one,) for one in alone), *[tuple(together.items())] * bool(alone)])
    )


def selected_file(selector: Selector, writes: tuple[str, ...] | None) -> tuple[str, str] | None:
    """Return a file that the step may write and that the selector takes, if one can be found."""
    allowed = ("**",) if writes is None else writes
    wanted = selector.paths or ("**",)
    examples = [globs.example(glob) for glob in (*wanted, *allowed)]
    # One glob may give the folder and the other the name, or a part of it.
    names = [posixpath.basename(path) for path in examples]
    names += [one.replace("any", other, 1) for one in names for other in names]
    names += [one.removesuffix("any") + other for one in names for other in names[: len(examples)]]
    mixed = [posixpath.join(posixpath.dirname(path), name) for path in examples for name in names]
    for path in (*examples, *mixed):
        if globs.matches(path, wanted) and globs.matches(path, allowed):
            return path, " ".join([*selector.in_file[:1], *selector.in_diff[:1], ""])
    return None
