"""The task's worktree: making it, and removing it."""

import os

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git import branches, names
from ww_spec.extensions.git.names import BRANCH, WORKSPACE
from ww_spec.extensions.git.repository import Repository


def create(context: Context) -> dict[str, str]:
    if not context.settings["worktrees"]:
        context.say("No worktree: `worktrees` is off.")
        return {}
    repository = Repository.at_home(context)
    with repository.alone(in_all_checkouts=True):
        recorded = branches.ensure(repository)
        folder = _holding(repository, recorded[BRANCH]) or _add(repository, recorded[BRANCH])
    # A project may be a folder within its repository.
    workspace = os.path.join(folder, repository.git("rev-parse", "--show-prefix"))
    os.makedirs(workspace, exist_ok=True)
    context.say(f"Working in {os.path.normpath(workspace)}.")
    return {**recorded, WORKSPACE: _from_root(context, workspace)}


def create_stand_in(context: Context) -> dict[str, str]:
    if not context.settings["worktrees"]:
        return {}
    workspace = os.path.normpath(os.path.join(names.home(context), names.worktree(context)))
    return {**branches.start_stand_in(context), WORKSPACE: workspace}


def remove(context: Context) -> dict[str, str]:
    if not (back := remove_stand_in(context)):
        context.say("The task has no worktree.")
        return {}
    repository = Repository.at_home(context)
    with repository.alone(in_all_checkouts=True):
        _remove(context, repository)
    return back


def _remove(context: Context, repository: Repository) -> None:
    checkouts = repository.worktrees()
    kept = (next(iter(checkouts)), repository.top())
    branch, workspace = context.values[BRANCH], os.path.realpath(context.directory)
    # The agent may have moved the worktree to another branch.
    folder = _holding(repository, branch) or (workspace if workspace in checkouts else "")
    if not os.path.isdir(folder) or folder in kept:
        context.say("The task has no worktree.")
        return
    worktree = Repository(context, folder)
    worktree.require_clean(", so it is kept")
    worktree.require_nothing_under_way()
    if not worktree.git("for-each-ref", "--count=1", "--contains=HEAD"):
        raise HandlerError(f"{folder} has commits that are on no branch, so it is kept")
    if inner := [other for other in checkouts if other.startswith(os.path.join(folder, ""))]:
        raise HandlerError(f"{folder} holds the worktree {inner[0]}, so it is kept")
    repository.git("worktree", "remove", "--", folder)
    context.say(f"Removed {folder}. The branch {branch} stays.")


def remove_stand_in(context: Context) -> dict[str, str]:
    if not (context.settings["worktrees"] and BRANCH in context.values):
        return {}
    return {WORKSPACE: names.home(context)}


def is_taken(context: Context) -> bool:
    if not names.has_branch(context):
        return False
    repository = Repository.at_home(context)
    if context.settings["worktrees"] and os.path.lexists(_configured(repository)):
        return True
    return bool(repository.tip(names.branch(context)))


def _holding(repository: Repository, branch: str) -> str:
    """Return the checkout that is on a branch. One whose folder is gone is forgotten."""
    for folder, held in repository.worktrees().items():
        if held != branch:
            continue
        if not os.path.isdir(folder):
            repository.git("worktree", "remove", "--", folder)
            return ""
        # Until its files are all there, git gives a new worktree no index.
        if os.path.isfile(os.path.join(folder, ".git")):
            worktree = Repository(repository.context, folder)
            if not os.path.exists(worktree.own_file("index")):
                advice = "look at it, then remove it with `git worktree remove -f -f`"
                raise HandlerError(f"{folder} is only half checked out; {advice}")
        return folder
    return ""


def _add(repository: Repository, branch: str) -> str:
    context = repository.context
    folder = _configured(repository)
    held = repository.worktrees().get(os.path.realpath(folder)) if os.path.isdir(folder) else None
    if held and branches.owner(repository, held) == context.values["ww.task.id"]:
        # An earlier run of this task had a branch of another name.
        branches.switch(Repository(context, folder), branch)
        return folder
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise HandlerError(f"{folder} is in the way: it is not a worktree on {branch}")
    try:
        os.makedirs(os.path.dirname(folder), exist_ok=True)
        Repository(context, os.path.dirname(folder)).hide(os.path.basename(folder))
    except OSError as error:
        raise HandlerError(f"cannot make a place for {folder}: {error}") from None
    repository.git("worktree", "add", "--quiet", "--", folder, branch)
    return folder


def _configured(repository: Repository) -> str:
    written = os.path.expanduser(names.worktree(repository.context))
    return os.path.normpath(os.path.join(repository.directory, written))


def _from_root(context: Context, folder: str) -> str:
    """Git gives real paths, and the root's may go through a link."""
    folder = os.path.realpath(folder)
    within = os.path.relpath(folder, os.path.realpath(context.root))
    return os.path.relpath(folder, context.root) if within.startswith("..") else within
