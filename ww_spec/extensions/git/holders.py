"""Which task a branch belongs to. Two IDs can give one name, as `API/v2` and `api-v2` do."""

import json
import os
import sys

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git.repository import Repository


def holder(repository: Repository, branch: str) -> str:
    """Return the task that last made the branch or took it up."""
    return repository.attempt("config", "--local", _key(branch)).stdout.strip()


def hold(repository: Repository, branch: str) -> None:
    """Git moves this note with the branch, and deletes it with it."""
    repository.git("config", "--local", _key(branch), repository.context.values["ww.task.id"])


def require_released(repository: Repository, branch: str, task: str) -> None:
    """Fail unless another task is done with its branch, and has left no work in a worktree."""
    if _is_open(repository.context, task):
        advice = "finish or reset that one, or use another ID"
        raise HandlerError(f"the branch {branch} belongs to the open task {task}; {advice}")
    for folder, held in list(repository.worktrees().items())[1:]:
        if held == branch and os.path.isdir(folder):
            Repository(repository.context, folder).require_clean(f" of the task {task}")


def _key(branch: str) -> str:
    return f"branch.{branch}.ww-task"


def _is_open(context: Context, task: str) -> bool:
    """A child counts until its parent has ended, which may still have to merge it."""
    status = (sys.executable, "-P", "-m", "ww_spec.cli", "status", "--json", "--root", context.root)
    return any(
        each["task_id"] == task.partition("/")[0] and each["status"] in ("open", "waiting")
        for each in json.loads(context.run(status, context.root).stdout)["tasks"]
    )
