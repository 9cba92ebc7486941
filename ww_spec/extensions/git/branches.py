"""The task's branch: starting it, and leaving it."""

from collections.abc import Sequence
from typing import NamedTuple

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git import holders, names
from ww_spec.extensions.git.names import BASE, BRANCH, PARENT_BRANCH
from ww_spec.extensions.git.repository import Repository

_USUAL_BASE = "main"
_NOTE = "ww: created for "


class Origin(NamedTuple):
    task: str = ""
    base: str = ""


def start(context: Context) -> dict[str, str]:
    repository = Repository.at_home(context)
    if not names.has_branch(context):
        current = repository.current_branch()
        context.say(f"Working on {current or 'a detached HEAD'}: `separate_branch` is off.")
        return {}
    with repository.alone(in_all_checkouts=True):
        recorded = ensure(repository)
        if not context.settings["worktrees"]:
            switch(repository, recorded[BRANCH])
    return recorded


def start_stand_in(context: Context) -> dict[str, str]:
    if not names.has_branch(context):
        return {}
    known = _recorded_base(context) or context.values.get(PARENT_BRANCH)
    base = known or names.configured_base(context)
    return {BRANCH: names.branch(context), BASE: base if isinstance(base, str) else _USUAL_BASE}


def return_to_base(context: Context) -> None:
    repository = Repository.at_home(context)
    branch = context.values.get(BRANCH)
    if not branch or (context.settings["worktrees"] and repository.current_branch() != branch):
        context.say("The task has not moved this checkout, so it stays where it is.")
        return
    base = context.values[BASE]
    if base != repository.current_branch():
        repository.require_clean(f", which would be carried to {base}", untracked="no")
        switch(repository, base)
    context.say(f"On {base}.")


def ensure(repository: Repository) -> dict[str, str]:
    """See that the task's branch exists, and return what to record."""
    context = repository.context
    branch = names.branch(context)
    current = repository.current_branch()
    if repository.attempt("check-ref-format", "--branch", branch).stdout != f"{branch}\n":
        raise HandlerError(f"git does not take `{branch}` as the name of a branch")
    exists = current == branch or bool(repository.tip(branch))
    if exists and (task := owner(repository, branch)) not in ("", context.values["ww.task.id"]):
        holders.require_released(repository, branch, task)
    base = (_recorded_base(context) or origin(repository, branch).base) if exists else ""
    base = base or _base(repository) or current or repository.commit_of("HEAD")
    if exists:
        context.say(f"Took up the branch {branch}.")
    else:
        _create(repository, branch, base)
        context.say(f"Created the branch {branch} from {base}.")
    holders.hold(repository, branch)
    return {BRANCH: branch, BASE: base}


def owner(repository: Repository, branch: str) -> str:
    return holders.holder(repository, branch) or origin(repository, branch).task


def origin(repository: Repository, branch: str) -> Origin:
    """Return what ww noted when it made a branch. An interrupted handler has recorded nothing."""
    log = ("log", "--walk-reflogs", "--no-show-signature", "--format=%gs")
    entries = repository.attempt(*log, f"refs/heads/{branch}", "--").stdout.splitlines()
    if not (entries and entries[-1].startswith(_NOTE)):
        return Origin()
    task, _, base = entries[-1].removeprefix(_NOTE).partition(" from ")
    return Origin(task, base)


def listing(context: Context, words: Sequence[str]) -> None:
    repository = Repository(context)
    folders = {branch: folder for folder, branch in repository.worktrees().items()}
    for branch in repository.git(
        "for-each-ref", "--format=%(refname:strip=2)", "refs/heads"
    ).split():
        task, base = origin(repository, branch)
        if task and (not words or task in words):
            context.say(f"{task}  {branch}  (from {base})  {folders.get(branch, '')}".rstrip())


def _create(repository: Repository, branch: str, base: str) -> None:
    start_point = repository.tip(base) or repository.commit_of(base)
    start_point = start_point or repository.commit_of(f"refs/remotes/origin/{base}")
    if not start_point:
        if not repository.commit_of("HEAD"):
            raise HandlerError(f"{branch} cannot start from {base}: make a first commit there")
        raise HandlerError(f"the base branch `{base}` does not exist")
    note = f"{_NOTE}{repository.context.values['ww.task.id']} from {base}"
    ref = f"refs/heads/{branch}"
    repository.git("update-ref", "--create-reflog", "-m", note, ref, start_point, "")


def _recorded_base(context: Context) -> str:
    """An earlier run of the task may have had another branch."""
    return context.values[BASE] if context.values.get(BRANCH) == names.branch(context) else ""


def _base(repository: Repository) -> str:
    context = repository.context
    # A child in another repository than its parent's has no such branch to start from.
    if (parent := context.values.get(PARENT_BRANCH)) and repository.tip(parent):
        return parent
    base = names.configured_base(context)
    if not isinstance(base, dict):
        return base or ""
    argv = [names.render(context, word) for word in base["argv"]]
    lines = context.run(argv, context.root).stdout.strip().splitlines()
    if len(lines) != 1:
        raise HandlerError(
            f"`{argv[0]}` must print one base branch, and printed {len(lines)} lines"
        )
    return lines[0]


def switch(repository: Repository, target: str) -> None:
    """Switch to a branch. A base may also be a tag, a commit or a remote's branch."""
    detach = not repository.tip(target) and bool(repository.commit_of(target))
    repository.git("switch", "--quiet", *["--detach"] * detach, "--", target)
