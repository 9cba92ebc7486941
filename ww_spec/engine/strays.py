"""The files that a step has changed outside its `writes`, told apart from others' changes.

A check may leave files behind, and a branch beside the step may have finished. Each has an alibi
for those files, which holds unless they have changed again since.
"""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ww_spec.engine import values
from ww_spec.engine.answers import Surveyed
from ww_spec.engine.requests import Failure
from ww_spec.engine.run import Run
from ww_spec.engine.state import Scope
from ww_spec.language import globs
from ww_spec.language.plan import Node

_FILES_NAMED = 20


class Litter(NamedTuple):
    """What a step's checks have left."""

    tree: str = ""
    files: tuple[str, ...] = ()

    def covers(self, changed: tuple[str, ...]) -> Iterable[str]:
        return filter(set(self.files).__contains__, changed)


class Settled(NamedTuple):
    """A branch that has ended while others are open."""

    tree: str
    directory: str
    writes: tuple[str, ...]
    foreign: tuple[str, ...]  # what work outside its `parallel` may still write

    def covers(self, changed: tuple[str, ...]) -> Iterable[str]:
        own = (path for path in changed if globs.matches(path, self.writes))
        return (path for path in own if not globs.matches(path, self.foreign))


class Strays(NamedTuple):
    tree: str  # as it was handed in
    files: tuple[str, ...] = ()
    alibis: tuple[Litter | Settled, ...] = ()  # still to be checked


def allowed(run: Run, node: Node, scope: Scope) -> tuple[str, ...] | None:
    writes: tuple[str, ...] | None = node.does.writes
    return writes and tuple(map(values.Reader(run, scope).describe, writes))


def outside(writes: tuple[str, ...], found: Surveyed) -> list[str]:
    return [path for path in found.files + found.deleted if not globs.matches(path, writes)]


def find(run: Run, node: Node, scope: Scope, found: Surveyed, litter: Litter) -> Strays:
    changed = tuple(outside(allowed(run, node, scope) or (), found))
    littered = litter._replace(files=tuple(litter.covers(changed)))
    excused = {*littered.files, *_documents(run, node, scope)}
    own = (p for p in changed if p not in excused and not globs.matches(p, scope.foreign))
    # A sibling's files are looked at even if they seem unchanged: they may have been put back.
    alibis: list[Litter | Settled] = [littered] if littered.files else []
    alibis += _settled(run, node, scope)
    return Strays(found.tree, tuple(own), tuple(a for a in alibis if a.tree != found.tree))


def _documents(run: Run, node: Node, scope: Scope) -> Iterator[str]:
    """Yield the documents that the step is to write, as a survey of its directory names them."""
    reader = values.Reader(run, scope, node.does.workdir)
    folder = posixpath.normpath(posixpath.join(run.task.root, reader.directory()))
    saved = (save.path for save in node.does.saves if save.store == "documents")
    return (reader.document(name).removeprefix(f"{folder}/") for name in saved)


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
    broken = strays.alibis[0].covers(since.files + since.deleted)
    return Strays(strays.tree, tuple(dict.fromkeys((*strays.files, *broken))), strays.alibis[1:])


def litter(writes: tuple[str, ...], strays: Strays, left: Surveyed, before: Litter) -> Litter:
    """Return the alibi for what the checks have left, in this attempt and in earlier ones."""
    own = set(strays.files)
    files = dict.fromkeys((*before.files, *outside(writes, left)))
    return Litter(left.tree, tuple(path for path in files if path not in own))


def failures(writes: tuple[str, ...], files: tuple[str, ...], scope: Scope) -> tuple[Failure, ...]:
    if not files:
        return ()
    more = len(files) - _FILES_NAMED
    named = ", ".join(files[:_FILES_NAMED]) + f" and {more} more" * (more > 0)
    limit = f"only {', '.join(writes)}" if writes else "no file"
    advice = f"This step may change {limit}; undo the rest."
    if scope.branch:
        advice += " If a command beside it writes them, have git ignore them."
    return (Failure("writes", f"changed {named}", advice, files=files),)
