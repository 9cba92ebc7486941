"""Who runs a command. "About to run" is committed first, and a lock shows that the runner lives."""

import os
import shlex
from typing import NamedTuple

from ww_spec.engine.requests import Execute, Request
from ww_spec.live import locks
from ww_spec.live.runs import Run
from ww_spec.live.store import remove


class Claim(NamedTuple):
    number: int
    stdout: str  # these two are relative to the root, and one file unless the engine reads stdout
    stderr: str
    owner: str  # locked by ww
    tag: str  # locked by the command


def find(run: Run, execute: Execute) -> Claim | None:
    query = "SELECT claim FROM running WHERE run = ? AND request = ?"
    number = run.store.one(query, run.id, execute.id)
    return None if number is None else _claim(run, execute, number)


def take(run: Run, execute: Execute) -> tuple[Claim, int] | None:
    """Return the right to run a command, with its lock, unless another call has or had it."""
    with run.store.writing():
        run.refresh()
        if execute not in run.pending() or find(run, execute):
            return None
        number = run.note("run", execute.id, step=execute.label.entry, line=typed(execute))
        run.store.insert("running", run=run.id, request=execute.id, claim=number)
        claim = _claim(run, execute, number)
        return claim, locks.hold(claim.owner)


def typed(execute: Execute) -> str:
    """Return a command as a person would type it."""
    return shlex.join(execute.program.argv) or execute.line


def is_orphan(run: Run, execute: Execute, claim: Claim) -> bool:
    # A runner that has just finished lets go of its lock too, but only after its claim is gone.
    return not locks.is_held(claim.owner) and find(run, execute) == claim


def standing(run: Run, request: Request) -> str:
    """Return `pending`, `running`, `interrupted`, or `surviving` if it has outlived its call."""
    if not (isinstance(request, Execute) and (claim := find(run, request))):
        return "pending"
    if not is_orphan(run, request, claim):
        return "running"
    return "surviving" if locks.is_held(claim.tag) else "interrupted"


def clear(claim: Claim) -> None:
    remove(claim.owner, claim.tag)


def output(run: Run, claim: Claim) -> list[str]:
    """Return the files that the command wrote something to."""
    paths = dict.fromkeys((claim.stdout, claim.stderr))
    for path in list(paths):
        full = os.path.join(run.store.root, path)
        if not (os.path.isfile(full) and os.path.getsize(full)):
            remove(full)
            del paths[path]
    return list(paths)


def _claim(run: Run, execute: Execute, number: int) -> Claim:
    stdout = run.file(number, execute, ".log")
    stderr = run.file(number, execute, ".err.log") if execute.reads_output else stdout
    return Claim(number, stdout, stderr, *lock_files(run, number))


def lock_files(run: Run, number: int) -> tuple[str, str]:
    stem = os.path.join(run.folder, str(number))
    return f"{stem}.owner", f"{stem}.group"
