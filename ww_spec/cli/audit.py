"""`ww audit`: the commits that came from no task, from the history alone."""

import argparse
import json
import os
import sys

from ww_spec.cli import common
from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git import history
from ww_spec.extensions.git.repository import Repository
from ww_spec.language.problems import printable


def main(arguments: list[str]) -> int:
    parser = common.parser("audit", "List the commits that came from no task. Exit 1 if any did.")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--since", metavar="REV", help="leave out this commit and those before it")
    scope.add_argument("--message", metavar="FILE", help="check one message, as a commit-msg hook")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    options = parser.parse_args(arguments)
    repository = Repository(Context(os.path.abspath(options.root or ".")))
    try:
        if options.message is not None:
            return _check_message(repository, os.path.abspath(options.message))
        return _audit(repository, options)
    except HandlerError as error:
        # Not 1, which says that the history was read and has such commits.
        print(printable(f"ww audit: {error}"), file=sys.stderr)
        return 2


def _check_message(repository: Repository, path: str) -> int:
    if history.task_in(repository, path):
        return 0
    print(
        f"ww audit: this commit comes from no task: its message has no {history.TASK} trailer.\n"
        "Do the work in a task whose workflow commits it.",
        file=sys.stderr,
    )
    return 1


def _audit(repository: Repository, options: argparse.Namespace) -> int:
    commits = _commits(repository, options.since)
    strays = [commit for commit in commits if not commit.task.strip()]
    if options.json:
        listed = [{"commit": commit.hash, "subject": commit.subject} for commit in strays]
        print(json.dumps({"checked": len(commits), "without_task": listed}))
    else:
        for commit in strays:
            subject = os.fsencode(commit.subject).decode(errors="replace")
            print(commit.hash[:12], printable(subject))
        print(f"{len(strays)} of {len(commits)} commit(s) came from no task.")
    return int(bool(strays))


def _commits(repository: Repository, since: str | None) -> list[history.Commit]:
    shallow = repository.git("rev-parse", "--is-shallow-repository") == "true"
    selection = ["--ignore-missing", "HEAD"]
    if since is not None:
        if not (start := repository.commit_of(since)):
            raise HandlerError(f"there is no commit `{since}`")
        selection.append(f"^{start}")
    if shallow and repository.git("rev-list", "--max-parents=0", *selection, "--"):
        raise HandlerError("this clone lacks part of that history; run `git fetch --unshallow`")
    return list(history.commits(repository, *selection))
