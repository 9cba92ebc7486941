"""The task's branch: starting it, and leaving it."""

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git import names
from ww_spec.extensions.git.names import BASE, BRANCH, PARENT_BRANCH
from ww_spec.extensions.git.repository import Repository

_USUAL_BASE = "main"


def start(context: Context) -> dict[str, str]:
    repository = Repository(context, names.home(context))
    if not names.has_branch(context):
        current = repository.current_branch()
        context.say(f"Working on {current or 'a detached HEAD'}: `separate_branch` is off.")
        return {}
    recorded = ensure(repository)
    if not context.settings["worktrees"]:
        _switch(repository, recorded[BRANCH])
    return recorded


def start_stand_in(context: Context) -> dict[str, str]:
    if not names.has_branch(context):
        return {}
    known = context.values.get(BASE) or context.values.get(PARENT_BRANCH)
    base = known or names.configured_base(context)
    return {BRANCH: names.branch(context), BASE: base if isinstance(base, str) else _USUAL_BASE}


def return_to_base(context: Context) -> None:
    repository = Repository(context, names.home(context))
    branch = context.values.get(BRANCH)
    if not branch or (context.settings["worktrees"] and repository.current_branch() != branch):
        context.say("The task has not moved this checkout, so it stays where it is.")
        return
    base = context.values[BASE]
    if base != repository.current_branch():
        repository.require_clean(f", which would be carried to {base}", untracked="no")
        _switch(repository, base)
    context.say(f"On {base}.")


def ensure(repository: Repository) -> dict[str, str]:
    """See that the task's branch exists, and return what to record."""
    context = repository.context
    branch = names.branch(context)
    current = repository.current_branch()
    if repository.attempt("check-ref-format", "--branch", branch).stdout != f"{branch}\n":
        raise HandlerError(f"git does not take `{branch}` as the name of a branch")
    exists = bool(repository.tip(branch))
    # The engine's record comes only after the handler, so a retry needs git to remember.
    memory = f"branch.{branch}.wwBase"
    base = context.values.get(BASE, "")
    if not base and (exists or current == branch):
        base = repository.attempt("config", "--get", memory).stdout.strip()
    base = base or _base(repository) or current or repository.commit_of("HEAD")
    if exists or current == branch:
        context.say(f"Took up the branch {branch}.")
        return {BRANCH: branch, BASE: base}
    start_point = repository.tip(base) or repository.commit_of(base)
    start_point = start_point or repository.commit_of(f"refs/remotes/origin/{base}")
    if not start_point:
        if not repository.commit_of("HEAD"):
            raise HandlerError(f"{branch} cannot start from {base}: make a first commit there")
        raise HandlerError(f"the base branch `{base}` does not exist")
    repository.git("config", "--", memory, base)
    repository.git("branch", "--no-track", "--", branch, start_point)
    context.say(f"Created the branch {branch} from {base}.")
    return {BRANCH: branch, BASE: base}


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


def _switch(repository: Repository, target: str) -> None:
    """Switch to a branch. A base may also be a tag, a commit or a remote's branch."""
    detach = not repository.tip(target) and bool(repository.commit_of(target))
    repository.git("switch", "--quiet", *["--detach"] * detach, "--", target)
