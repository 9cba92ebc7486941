"""Which project a folder belongs to. `ww guard` uses this, so it imports only `os`."""

import os

STORE = ".ww/ww-spec.sqlite3"
# In a worktree's own git folder, so that it goes when the worktree does.
_POINTER = "ww-root"


def here() -> str:
    """Return the current folder, or nothing if it is gone, as a task's worktree may be."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""


def task_root(folder: str) -> str | None:
    """Return the root whose tasks are worked on in a folder. A task's worktree leads back to it."""
    for each in _upwards(folder):
        if os.path.isfile(os.path.join(each, STORE)):
            return nearest_root(folder) or each
        if (root := _pointed_at(each)) is not None:
            return root
    return nearest_root(folder)


def nearest_root(folder: str) -> str | None:
    """Return the nearest folder with a ww.yaml."""
    found = (each for each in _upwards(folder) if os.path.isfile(os.path.join(each, "ww.yaml")))
    return next(found, None)


def point_back(workspace: str, root: str) -> None:
    """If a task works in a worktree, have `task_root` find the project from there."""
    git_folder = next(filter(None, map(_linked_git_folder, _upwards(workspace))), None)
    if git_folder and os.path.isdir(git_folder):
        with open(os.path.join(git_folder, _POINTER), "wb") as file:
            file.write(os.fsencode(os.path.relpath(root, git_folder)))


def _pointed_at(folder: str) -> str | None:
    git_folder = _linked_git_folder(folder)
    if not (git_folder and os.path.isfile(pointer := os.path.join(git_folder, _POINTER))):
        return None
    root = os.path.normpath(os.path.join(git_folder, _path_in(pointer)))
    return root if os.path.isfile(os.path.join(root, STORE)) else None


def _linked_git_folder(folder: str) -> str | None:
    link = os.path.join(folder, ".git")
    if not os.path.isfile(link):
        return None
    return os.path.realpath(os.path.join(folder, _path_in(link).removeprefix("gitdir: ")))


def _path_in(file: str) -> str:
    with open(file, "rb") as opened:
        return os.fsdecode(opened.read().rstrip(b"\r\n"))


def _upwards(folder: str) -> list[str]:
    if not (os.path.isabs(folder) or here()):
        raise FileNotFoundError("the current folder is gone; `cd` to the project, or give --root")
    folders = [os.path.abspath(folder)]
    while (above := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(above)
    return folders
