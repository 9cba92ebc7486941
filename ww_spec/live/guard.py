"""Whether an agent's tool call may write what it is about to.

This is on the path of every edit, so it imports neither `typing` nor the engine.
"""

from __future__ import annotations

import json
import os

from ww_spec.live.roots import STORE, task_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Row
    from typing import Any

# In lower case, as Claude Code, Codex, Gemini, Cursor, opencode and pi call them.
_WRITERS = ("write", "write_file", "edit", "multiedit", "notebookedit", "replace", "delete")
_PATCHERS = ("apply_patch", "patch")
_SHELLS = ("bash", "shell", "run_shell_command")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_PATCH_LINES = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def objection(call: dict[str, Any]) -> str:
    """Return why a pre-tool-use hook's call is denied, or nothing if it may go ahead."""
    tool = call["tool_name"].lower()
    if tool not in _WRITERS + _PATCHERS + _SHELLS:
        return ""
    cwd = call.get("cwd") or os.getcwd()
    launched_in = os.environ.get("WW_ROOT") if "WW_REQUEST" in os.environ else None
    try:
        names = _written(tool, call["tool_input"], cwd)
    except (LookupError, TypeError, AttributeError):
        # A client whose calls have changed shape must not be locked out between tasks.
        if any(map(_open_work, _real(launched_in, task_root(cwd)))):
            raise
        return ""
    paths = [os.path.realpath(os.path.join(cwd, os.path.expanduser(name))) for name in names]
    # A project may lie inside another, and then both have a say.
    roots = _real(launched_in, task_root(cwd), *map(task_root, paths)) if paths else []
    for root in roots:
        rows = _open_work(root)
        for path in paths if rows else ():
            if reason := _judge(path, root, rows, tool in _SHELLS):
                return reason
    return ""


def _real(*folders: str | None) -> list[str]:
    return sorted({os.path.realpath(folder) for folder in folders if folder})


def _written(tool: str, given: dict[str, Any], cwd: str) -> list[str]:
    if tool in _WRITERS:
        if paths := [given[key] for key in _PATH_KEYS if given.get(key)]:
            return paths
        raise LookupError(f"`{tool}` names no file")
    text = given["patchText"] if "patchText" in given else given["command"]
    patched = [
        line.partition(":")[2].strip()
        for line in (text.split("\n") if tool in _PATCHERS or "apply_patch" in text else ())
        if line.lstrip().startswith(_PATCH_LINES)
    ]
    if tool in _PATCHERS:
        return patched
    from ww_spec.live import shell_writes

    folder = os.path.join(cwd, given.get("workdir") or given.get("dir_path") or "")
    return [os.path.join(folder, path) for path in patched] + shell_writes.targets(text, folder)


def _open_work(root: str) -> list[Row]:
    path = os.path.join(root, STORE)
    if not os.path.exists(path):
        return []
    import sqlite3

    store = sqlite3.connect(path)
    try:
        store.row_factory = sqlite3.Row
        return store.execute("SELECT * FROM open_work").fetchall()
    finally:
        store.close()


def _judge(path: str, root: str, rows: list[Row], by_shell: bool) -> str:
    def resolved(name: str) -> str:
        return os.path.realpath(os.path.join(root, name))

    # A launched agent has one piece of work. One that calls ww may be doing any that is open.
    own = (os.environ.get("WW_TASK_ID"), os.environ.get("WW_REQUEST"))
    steps = [row for row in rows if row["agent"]]
    steps = [row for row in steps if (row["task"], row["request"]) == own] or steps
    if any(path == resolved(name) for row in steps for name in json.loads(row["documents"])):
        return ""
    folders = [resolved(row["directory"]) for row in steps]
    nearest = max((folder for folder in folders if _within(path, folder)), key=len, default="")
    store = resolved(os.path.dirname(STORE))
    if _within(path, store) and not _within(nearest, store):
        return f"ww denies this write: {path} belongs to the task's store, which only `ww` changes."
    if by_shell and not (nearest or _within(path, root)):
        return ""  # /dev/null, and scratch files
    refusals = []
    for row, folder in zip(steps, folders, strict=True):
        if nearest and not _within(path, folder):
            continue
        if row["writes"] is None:
            return ""
        from ww_spec.language import globs

        writes = json.loads(row["writes"])
        if nearest and globs.matches(os.path.relpath(path, folder), writes):
            return ""
        allowed = f"only {', '.join(writes)}, in {folder}" if writes else "no file"
        refusals.append(f"step `{row['step']}` of {row['task']} may change {allowed}")
    return f"ww denies this write to {path}: {'; '.join(refusals)}." if refusals else ""


def _within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
