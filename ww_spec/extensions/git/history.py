"""The trailers that tie a commit to its task: writing them, and reading them back."""

from collections.abc import Iterator
from typing import NamedTuple

from ww_spec.extensions import Context
from ww_spec.extensions.git.repository import Repository

TASK, STEP, OPERATION = "WW-Task", "WW-Step", "WW-Operation"
_RECENT = 200  # how far back a retry looks for its own commit


class Commit(NamedTuple):
    hash: str
    subject: str
    task: str
    step: str
    operation: str


def operation(context: Context) -> str:
    from hashlib import sha256

    return sha256(context.operation.encode(errors="replace")).hexdigest()[:20]


def trailers(context: Context) -> str:
    told = {TASK: context.values["ww.task.id"], STEP: context.step, OPERATION: operation(context)}
    return "\n".join(f"{key}: {' '.join(value.split())}" for key, value in told.items())


def commits(repository: Repository, *selection: str) -> Iterator[Commit]:
    wanted = (
        f"%(trailers:key={k},valueonly,unfold,separator=%x2C)" for k in (TASK, STEP, OPERATION)
    )
    layout = "%n".join(("%H", "%s", *wanted))
    options = ("--no-show-signature", "--encoding=UTF-8", f"--format={layout}")
    for entry in repository.listed("log", *options, *selection, "--"):
        yield Commit(*entry.split("\n"))


def already_made(repository: Repository) -> str:
    """Return the commit that an earlier attempt at this operation made, if any."""
    own = operation(repository.context)
    recent = commits(repository, "--ignore-missing", "--first-parent", f"-{_RECENT}", "HEAD")
    return next((commit.hash for commit in recent if own in commit.operation), "")


def task_in(repository: Repository, message_file: str) -> str:
    """Return the task that a message names, as git will read it once it is committed."""
    parsed = repository.git("interpret-trailers", "--parse", "--no-divider", "--", message_file)
    pairs = (line.partition(":") for line in parsed.splitlines())
    return next((value.strip() for key, _, value in pairs if key.lower() == TASK.lower()), "")
