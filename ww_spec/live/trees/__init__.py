"""Surveys of a working tree: a name for its content, and how that differs from an earlier one.

In a git repository, what git ignores is left out. Elsewhere every file counts.
"""

import os

from ww_spec.engine.answers import Surveyed
from ww_spec.engine.requests import Survey
from ww_spec.language import globs
from ww_spec.live.trees.git import GitTree
from ww_spec.live.trees.plain import PlainTree

_MAX_SEARCHED = 64 * 1024 * 1024


def survey(root: str, request: Survey) -> Surveyed:
    folder, cache = _folders(root, request.directory)
    tree = GitTree.of(folder, cache) or PlainTree(folder, cache)
    if request.since in ("", tree.name):
        return Surveyed(tree.name, selected=((),) * len(request.selectors))
    files, deleted = tree.changes(request.since)

    def content(path: str) -> str:
        full = os.path.join(folder, path)
        if not os.path.isfile(full):
            return ""
        with open(full, "rb") as file:
            return file.read(_MAX_SEARCHED).decode(errors="replace")

    def changed_lines(path: str) -> str:
        # Where the old text is unknown, any line may have changed.
        lines = tree.changed_lines(request.since, path)
        return content(path) if lines is None else lines

    selected = [globs.select(each, files, content, changed_lines) for each in request.selectors]
    return Surveyed(tree.name, bool(files or deleted), files, deleted, tuple(selected))


def last_commit(root: str, directory: str) -> str:
    """Return a tree to measure from. Outside git it is one that has no file."""
    tree = GitTree.of(*_folders(root, directory))
    return tree.last_commit() if tree else "none"


def _folders(root: str, directory: str) -> tuple[str, str]:
    cache = os.path.join(root, ".ww", "trees")
    os.makedirs(cache, exist_ok=True)
    return os.path.normpath(os.path.join(root, directory)), cache


def overview(root: str, directory: str) -> str:
    """Tell a person which files they are looking at."""
    folder, cache = _folders(root, directory)
    tree = GitTree.of(folder, cache)
    return f"The files in {folder}" + (f"\n{tree.uncommitted()}" if tree else "")
