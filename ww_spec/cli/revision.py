"""A project's files as they were at a git revision. Nothing is checked out."""

import os
import subprocess

from ww_spec.cli.common import UsageError
from ww_spec.language.files import Files


def _git(root: str, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(["git", *arguments], cwd=root, input=given, capture_output=True)
    except FileNotFoundError:
        raise UsageError("git is needed to read a revision, and is not on PATH") from None


def is_private(root: str, path: str) -> bool:
    """Say whether a file is in a repository that does not track it."""
    listed = _git(root, "ls-files", "--", path)
    return not (listed.returncode or listed.stdout)


class RevisionFiles(Files):
    def __init__(self, root: str, revision: str) -> None:
        super().__init__(root)
        top = _git(self.root, "rev-parse", "--show-toplevel")
        if top.returncode:
            why = top.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise UsageError(f"there is no revision to compare with: {why}")
        self._top = os.fsdecode(top.stdout.removesuffix(b"\n"))
        # In two steps, since `:/text` would take a suffix as part of its text.
        named = self._resolve(revision)
        self._tree = named and self._resolve(f"{named}^{{tree}}")
        # Before the first commit, HEAD has no files.
        if not self._tree and revision != "HEAD":
            raise UsageError(f"git knows no revision `{revision}`")

    def _resolve(self, name: str) -> str:
        found = _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
        return "" if found.returncode else found.stdout.decode().strip()

    def content(self, path: str) -> bytes | None:
        inside = os.path.relpath(os.path.join(os.path.realpath(self.root), path), self._top)
        if inside.split(os.sep)[0] == os.pardir:
            return super().content(path)
        kind, name, data = self._object(inside)
        if kind == b"symlink":  # that leads out of the repository
            return super().content(path)
        if not path.endswith("/"):
            return data if kind == b"blob" else None
        if kind != b"tree":
            return None
        listing = _git(self._top, "ls-tree", "--name-only", "-z", name.decode()).stdout
        return b"\0".join(sorted(filter(None, listing.split(b"\0"))))

    def _object(self, path: str) -> tuple[bytes, bytes, bytes]:
        """Return the kind, the name and the content of what is at a path."""
        if not self._tree or "\n" in path:
            return b"", b"", b""
        asked = os.fsencode(f"{self._tree}:{'' if path == os.curdir else path}\n")
        form = "--batch=%(objecttype) %(objectname)"
        found = _git(self._top, "cat-file", form, "--follow-symlinks", given=asked)
        header, _, data = found.stdout.partition(b"\n")
        kind, _, name = header.partition(b" ")
        return kind, name, data[:-1]
