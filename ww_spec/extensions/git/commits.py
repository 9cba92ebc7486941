"""Committing the task's work."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.context import failure
from ww_spec.extensions.git import history, names
from ww_spec.extensions.git.repository import Repository, few

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def is_clean(context: Context) -> None:
    Repository(context).require_clean()
    context.say("Everything is committed.")


def commit(context: Context) -> None:
    repository = Repository(context)
    with repository.alone():
        _commit(context, repository)


def _commit(context: Context, repository: Repository) -> None:
    repository.require_nothing_under_way()
    if made := history.already_made(repository):
        context.say(f"An earlier attempt committed {made[:12]}.")
        return
    if conflicts := repository.conflicts():
        raise HandlerError(f"these conflicts are not resolved: {few(conflicts)}")
    text = message(context, context.values["commit_message"])
    repository.hide_worktrees()
    repository.git("add", "--all", "--", ":/")
    if repository.same("--cached") and not repository.commit_of("MERGE_HEAD"):
        context.say("There is nothing to commit.")
        return
    if (done := signed(repository, "commit", text)).returncode:
        raise failure(done)
    context.say(f"Committed {repository.commit_of('HEAD')[:12]}: {text.splitlines()[0]}")


def listing(context: Context, words: Sequence[str]) -> None:
    for made in history.commits(Repository(context), "--branches", f"--grep={history.TASK}"):
        if made.task and (not words or made.task in words):
            context.say(f"{made.hash[:12]}  {made.task}  {made.step}  {made.subject}")


def message(context: Context, given: str) -> str:
    """The first line goes through `commit_format`, and any others are the body."""
    first, _, body = given.strip().partition("\n")
    if not first:
        raise HandlerError("the commit message is empty")
    more = {"commit_message": first.strip()}
    subject = names.render(context, context.settings["commit_format"], more)
    return "\n\n".join(filter(None, (subject, body.strip("\r\n"), history.trailers(context))))


def signed(
    repository: Repository,
    command: str,
    text: str,
    *words: str,
    undo: Callable[[], None] = lambda: None,
) -> "CompletedProcess[str]":
    """Run a command that commits. If only the signing fails, follow `on_signing_failure`."""
    context = repository.context
    # Git's own clean-up would drop a subject such as `#12: ...`.
    options = (command, "--quiet", "--cleanup=whitespace", f"--message={text}")
    done = repository.attempt(*options, *words)
    if not done.returncode or "failed to write commit object" not in done.stderr:
        return done
    if repository.attempt("config", "--type=bool", "commit.gpgSign").stdout != "true\n":
        return done
    undo()
    if context.settings["on_signing_failure"] != "unsigned":
        raise HandlerError(f"git could not sign the commit: {done.stderr.strip()}")
    context.say("Git could not sign, so the commit is unsigned.")
    return repository.attempt(*options, "--no-gpg-sign", *words)
