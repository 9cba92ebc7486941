"""What the settings call a task's branch, base and worktree. Nothing here asks git."""

import os
from typing import Any

from ww_spec.extensions import Context, HandlerError
from ww_spec.language import templates
from ww_spec.language.problems import unknown

BRANCH = "ww.git.branch"
BASE = "ww.git.base_branch"
STRATEGY = "ww.git.branch_strategy"
WORKSPACE = "ww.task.workspace_dir"
PARENT_BRANCH = "ww.parent.git.branch"


def render(context: Context, text: str, more: dict[str, str] | None = None) -> str:
    first_run = f"01-{context.values.get('ww.task.workflow')}"
    known = {"ww.task.run": first_run, **context.values, **(more or {})}
    return templates.render(text, lambda name: known.get(name, ""))


def has_branch(context: Context) -> bool:
    return bool(context.settings["separate_branch"] or context.settings["worktrees"])


def strategy(context: Context) -> str:
    formats, lane = context.settings["branch_name_formats"], context.values["ww.task.lane"]
    return context.values.get(STRATEGY) or (lane if lane in formats else "default")


def branch(context: Context) -> str:
    if PARENT_BRANCH in context.values:
        child = context.values["ww.task.id"].rpartition("/")[2]
        return f"{context.values[PARENT_BRANCH]}-{child.lower()}"
    formats = {"default": "{{ww.task.id}}", **context.settings["branch_name_formats"]}
    if (chosen := strategy(context)) not in formats:
        raise HandlerError(unknown("branch strategy", chosen, formats))
    return _flat(context, formats[chosen]).lower()


def configured_base(context: Context) -> Any:
    """Return a branch's name, a mapping with `argv`, or None."""
    bases = context.settings["base_branches"]
    base = bases.get(context.values["ww.task.lane"], bases.get("default"))
    return render(context, base) if isinstance(base, str) else base


def home(context: Context) -> str:
    """Return, from the root, the folder that the task would work in if it had no worktree."""
    project = context.values.get("ww.project.dir")
    if not project or context.directory == os.path.normpath(context.root):
        return "."
    root = context.values.get("ww.root", context.root)  # a replay has a made-up one
    return (
        os.path.relpath(project, root) if os.path.isabs(project) == os.path.isabs(root) else project
    )


def worktree(context: Context) -> str:
    """Return the worktree's folder as the settings spell it, from `home`."""
    name = _flat(context, context.settings["worktree_name_format"]).replace("/", "-")
    if name.strip() in ("", ".", "..") or not name.isprintable():
        raise HandlerError(f"`worktree_name_format` gives {name!r}, which cannot name a folder")
    return os.path.join(context.settings["worktree_dir"], name)


def _flat(context: Context, text: str) -> str:
    """Put a child beside its parent: git cannot have both `task` and `task/child`."""
    top, *below = context.values["ww.task.id"].split("/")
    return "-".join([render(context, text, {"ww.task.id": top, "ww.task.slug": top}), *below])
