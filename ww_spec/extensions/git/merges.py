"""Landing a branch, so that a failure leaves the checkout as it was."""

from functools import partial

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.context import failure
from ww_spec.extensions.git import commits, history
from ww_spec.extensions.git.repository import Repository, few

# Each overrules what `branch.NAME.mergeOptions` or `merge.*` may say.
_OPTIONS = ("--no-ff", "--commit", "--no-squash", "--no-edit", "--no-log", "--no-autostash")


def merge(context: Context) -> dict[str, str]:
    repository = Repository(context)
    with repository.alone():
        return _merge(context, repository, context.arguments["branch"])


def _merge(context: Context, repository: Repository, branch: str) -> dict[str, str]:
    repository.require_nothing_under_way()
    if not (current := repository.current_branch()):
        raise HandlerError("HEAD is detached, so the merge would land on no branch")
    if repository.commit_of("MERGE_HEAD"):
        _drop_half_made(repository)
    if made := history.already_made(repository):
        context.say(f"An earlier attempt merged {branch} as {made[:12]}.")
        return {"merge_commit": made}
    if not (tip := repository.tip(branch) or repository.commit_of(branch)):
        raise HandlerError(f"the branch `{branch}` does not exist")
    _drop_unfinished(repository, tip)
    repository.require_clean()
    if repository.holds("merge-base", "--is-ancestor", tip, "HEAD"):
        context.say(f"{current} already has all of {branch}.")
        return {"merge_commit": ""}
    text = commits.message(context, context.arguments["message"])
    undo = partial(_abort, repository)
    if (done := commits.signed(repository, "merge", text, *_OPTIONS, tip, undo=undo)).returncode:
        conflicts = repository.conflicts()
        undo()
        if conflicts:
            raise HandlerError(f"{branch} is not merged, since it conflicts in: {few(conflicts)}")
        raise failure(done)
    made = repository.commit_of("HEAD")
    context.say(f"Merged {branch} into {current} as {made[:12]}.")
    return {"merge_commit": made}


def stand_in(context: Context) -> dict[str, str]:
    from hashlib import sha256

    branch = context.arguments["branch"]
    return {"merge_commit": sha256(branch.encode(errors="replace")).hexdigest()[:40]}


def _abort(repository: Repository) -> None:
    if repository.commit_of("MERGE_HEAD"):
        repository.git("merge", "--abort")


def _drop_half_made(repository: Repository) -> None:
    """Abort the merge that an interrupted attempt left, unless somebody has worked on it."""
    advice = "conclude it with `git commit`, or drop it with `git merge --abort`"
    with open(repository.own_file("MERGE_MSG"), "rb") as file:
        if history.operation(repository.context).encode() not in file.read():
            raise HandlerError(f"another merge is under way; {advice}")
    # AUTO_MERGE is the tree that the merge left, with its conflict markers.
    if (
        repository.listed("ls-files", "--resolve-undo", ":/")
        or not repository.same("AUTO_MERGE")
        or not repository.same("--cached", "--diff-filter=u", "AUTO_MERGE")
    ):
        raise HandlerError(f"an earlier attempt's merge has been worked on since; {advice}")
    _abort(repository)


def _drop_unfinished(repository: Repository, tip: str) -> None:
    """Ended in its pre-merge-commit hook, git leaves the result staged and no merge under way."""
    if repository.same("--cached") or not repository.same():
        return
    result = repository.attempt("merge-tree", "--write-tree", "HEAD", tip)
    if not result.returncode and repository.same("--cached", result.stdout.strip()):
        repository.git("reset", "--quiet", "--merge")
