"""The files that a step has changed outside its `writes`, told apart from others' changes.

A check may leave files behind, and a branch beside the step may have finished. Each has an alibi
for those files, which holds unless they have changed again since.
"""

from typing import NamedTuple

from ww_spec.engine import values
from ww_spec.engine.answers import Surveyed
from ww_spec.engine.requests import Failure
from ww_spec.engine.run import Run
from ww_spec.engine.state import Scope
from ww_spec.language import globs
from ww_spec.language.plan import Node

_FILES_NAMED = 20


class Alibi(NamedTuple):
    tree: str = ""  # in which the files are as somebody else left them
    files: tuple[str, ...] = ()


class Settled(NamedTuple):
    """A branch that has ended while others are open."""

    tree: str
    directory: str
    writes: tuple[str, ...]
    foreign: tuple[str, ...]  # what work outside its `parallel` may still write


class Strays(NamedTuple):
    tree: str  # as it was handed in
    files: tuple[str, ...] = ()
    alibis: tuple[Alibi, ...] = ()  # still to be checked


def allowed(run: Run, node: Node, scope: Scope) -> tuple[str, ...] | None:
    writes: tuple[str, ...] | None = node.does.writes
    return writes and tuple(map(values.Reader(run, scope).describe, writes))


def outside(writes: tuple[str, ...], found: Surveyed) -> list[str]:
    return [path for path in found.files + found.deleted if not globs.matches(path, writes)]


def find(run: Run, node: Node, scope: Scope, found: Surveyed, litter: Alibi) -> Strays:
    changed = outside(allowed(run, node, scope) or (), found)
    littered = set(litter.files)
    alibis = [Alibi(litter.tree, tuple(path for path in changed if path in littered))]
    for ended in _settled(run, node, scope):
        theirs = (path for path in changed if globs.matches(path, ended.writes))
        alibis.append(
            Alibi(ended.tree, tuple(p for p in theirs if not globs.matches(p, ended.foreign)))
        )
    own = (p for p in changed if p not in littered and not globs.matches(p, scope.foreign))
    doubtful = (each for each in alibis if each.files and each.tree != found.tree)
    return Strays(found.tree, tuple(own), tuple(doubtful))


def _settled(run: Run, node: Node, scope: Scope) -> list[Settled]:
    if not scope.foreign:
        return []
    directory = values.Reader(run, scope, node.does.workdir).directory()
    outer = [scope.branch[:end] for end, char in enumerate(scope.branch) if char == "\n"]
    ended = (each for branch in outer for each in run.notes.get(settled_key(branch), ()))
    return [each for each in ended if each.directory == directory]


def settled_key(branch: str) -> str:
    return f"settled:{branch}"


def weigh_alibi(strays: Strays, since: Surveyed) -> Strays:
    """Take in what has changed since the first alibi's tree."""
    changed = {*since.files, *since.deleted}
    broken = (path for path in strays.alibis[0].files if path in changed)
    return Strays(strays.tree, tuple(dict.fromkeys((*strays.files, *broken))), strays.alibis[1:])


def litter(writes: tuple[str, ...], strays: Strays, left: Surveyed, before: Alibi) -> Alibi:
    """Return the alibi for what the checks have left, in this attempt and in earlier ones."""
    own = set(strays.files)
    files = dict.fromkeys((*before.files, *outside(writes, left)))
    return Alibi(left.tree, tuple(path for path in files if path not in own))


def failures(writes: tuple[str, ...], files: tuple[str, ...]) -> tuple[Failure, ...]:
    if not files:
        return ()
    more = len(files) - _FILES_NAMED
    named = ", ".join(files[:_FILES_NAMED]) + f" and {more} more" * (more > 0)
    limit = f"only {', '.join(writes)}" if writes else "no file"
    advice = f"This step may change {limit}; undo the rest."
    return (Failure("writes", f"changed {named}", advice, files=files),)
