"""Calling git in one checkout, and the questions that several handlers ask it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ww_spec.extensions import Context, HandlerError
from ww_spec.extensions.git import names

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# No question that nobody can answer, and messages that we can recognise.
_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "en", "GIT_OPTIONAL_LOCKS": "0"}
_SHOWN = 20


class Repository:
    def __init__(self, context: Context, directory: str = ".") -> None:
        self.context = context
        self.directory = os.path.normpath(os.path.join(context.directory, directory))

    @classmethod
    def at_home(cls, context: Context) -> "Repository":
        return cls(context, os.path.join(context.root, names.home(context)))

    def attempt(self, *words: str, check: bool = False) -> "CompletedProcess[str]":
        return self.context.run(["git", *words], self.directory, env=_ENVIRONMENT, check=check)

    def git(self, *words: str) -> str:
        return self.attempt(*words, check=True).stdout.removesuffix("\n")

    def listed(self, command: str, *words: str) -> list[str]:
        return list(filter(None, self.git(command, "-z", *words).split("\0")))

    def holds(self, *words: str) -> bool:
        return self.attempt(*words).returncode == 0

    def same(self, *compared: str) -> bool:
        return self.holds("diff", "--quiet", "--no-relative", "--no-ext-diff", *compared, "--")

    @contextmanager
    def alone(self, in_all_checkouts: bool = False) -> Iterator[None]:
        """Wait for other tasks' handlers. Git's own locks fail at once, and span one command."""
        import fcntl

        folder = self.git("rev-parse", "--git-common-dir" if in_all_checkouts else "--git-dir")
        descriptor = os.open(os.path.join(self.directory, folder), os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def commit_of(self, revision: str) -> str:
        """Return a commit's hash, or nothing if there is no such commit."""
        found = self.attempt(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )
        return "" if found.returncode else found.stdout.strip()

    def tip(self, branch: str) -> str:
        found = self.attempt("show-ref", "--verify", "--hash", f"refs/heads/{branch}")
        return found.stdout.strip()

    def current_branch(self) -> str:
        """Return nothing for a detached HEAD."""
        return self.git("branch", "--show-current")

    def worktrees(self) -> dict[str, str]:
        """Return each checkout's branch by its folder. The main one is first."""
        found: dict[str, str] = {}
        for field in self.git("worktree", "list", "--porcelain").split("\n"):
            kind, _, value = field.partition(" ")
            if kind == "worktree":
                folder = os.path.realpath(value)
                found[folder] = ""
            elif kind == "branch":
                found[folder] = value.removeprefix("refs/heads/")
        return found

    def top(self) -> str:
        return os.path.realpath(self.git("rev-parse", "--show-toplevel"))

    def hide(self, folder: str) -> None:
        """Make the repository here, if there is one, ignore a folder. No tracked file changes."""
        prefix = self.attempt("rev-parse", "--show-prefix")
        if prefix.returncode or self.holds("check-ignore", "-q", f"./{folder}/"):
            return
        pattern = re.sub(r"[][*?\\ ]", r"\\\g<0>", prefix.stdout.removesuffix("\n") + folder)
        path = self.own_file("info/exclude")
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab") as file:
            file.write(os.fsencode(f"\n/{pattern}/\n"))

    def hide_worktrees(self) -> None:
        """One that ww did not make is no more a change than one that it did."""
        top = Repository(self.context, self.top())
        inner = [f":(literal){f}" for f in self.worktrees() if f.startswith(f"{top.directory}/")]
        if inner:
            for found in top.listed("ls-files", "--others", "--exclude-standard", "--", *inner):
                if found.endswith("/"):
                    top.hide(found.removesuffix("/"))

    def own_file(self, name: str) -> str:
        return os.path.join(self.directory, self.git("rev-parse", "--git-path", name))

    def require_clean(self, consequence: str = "", untracked: str = "normal") -> None:
        self.hide_worktrees()
        options = (f"--untracked-files={untracked}", "--no-renames")
        if changes := self.listed("status", "--porcelain", *options):
            files = few([change[3:] for change in changes])
            raise HandlerError(f"{self.directory} has uncommitted changes{consequence}: {files}")

    def require_nothing_under_way(self) -> None:
        folder = self.git("rev-parse", "--absolute-git-dir")
        # These two are asked of git, since with reftable they are no files.
        begun = [verb for verb in ("revert", "cherry-pick") if self.commit_of(_head_of(verb))]
        if any(os.path.isdir(f"{folder}/rebase-{backend}") for backend in ("apply", "merge")):
            begun = ["`git am`" if os.path.exists(f"{folder}/rebase-apply/applying") else "rebase"]
        if begun:
            raise HandlerError(f"a {begun[0]} is under way; finish it or abort it first")

    def conflicts(self) -> list[str]:
        return self.listed("diff", "--name-only", "--no-relative", "--diff-filter=U")


def few(files: list[str]) -> str:
    more = len(files) - _SHOWN
    return ", ".join(files[:_SHOWN]) + f" and {more} more" * (more > 0)


def _head_of(verb: str) -> str:
    """Return the ref that git keeps while a command waits for its conflicts to be resolved."""
    return f"{verb.replace('-', '_').upper()}_HEAD"
