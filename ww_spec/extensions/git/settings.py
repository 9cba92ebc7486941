"""The `ww/git` section of ww.json."""

from collections.abc import Iterator
from typing import Any

from ww_spec.extensions.api import Fault, Settings
from ww_spec.language import templates
from ww_spec.language.problems import unknown

TASK_VALUES = (
    *("ww.task.id", "ww.task.slug", "ww.task.workflow", "ww.task.lane", "ww.task.run"),
    "ww.project.name",
)
_TEXT = {"type": "string", "minLength": 1}
_BRANCH_OR_COMMAND = {
    "type": ["string", "object"],
    "minLength": 1,
    "properties": {"argv": {"type": "array", "items": {"type": "string"}, "minItems": 1}},
    "required": ["argv"],
    "additionalProperties": False,
}
SCHEMA: dict[str, Any] = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "commit_format": {
            **_TEXT,
            "default": "{{ww.task.id}}: {{commit_message}}",
            "description": "The subject of a commit or a merge.",
        },
        "on_signing_failure": {
            "enum": ["operator", "unsigned"],
            "default": "operator",
            "description": "Whether to stop or to go on unsigned when git cannot sign a commit.",
        },
        "separate_branch": {
            "type": "boolean",
            "default": False,
            "description": "Whether each task gets a branch.",
        },
        "base_branches": {
            "type": "object",
            "additionalProperties": _BRANCH_OR_COMMAND,
            "default": {},
            "description": "Where a task's branch starts, by workflow or `default`.",
        },
        "branch_name_formats": {
            "type": "object",
            "additionalProperties": _TEXT,
            "default": {},
            "description": "What a task's branch is called, by strategy, workflow or `default`.",
        },
        "worktrees": {
            "type": "boolean",
            "default": False,
            "description": "Whether each task gets a branch and a worktree.",
        },
        "worktree_dir": {
            "type": ["string", "null"],
            "description": "The folder of the worktrees, relative to the project.",
        },
        "worktree_name_format": {
            **_TEXT,
            "default": "{{ww.task.id}}",
            "description": "What a task's worktree is called.",
        },
    },
}


def faults(settings: Settings) -> Iterator[Fault]:
    if settings["worktrees"] and not settings.get("worktree_dir"):
        yield ("worktrees",), "`worktrees` needs `worktree_dir`"
    subject = settings["commit_format"]
    if templates.names_in(subject).count("commit_message") != 1:
        yield ("commit_format",), "`commit_format` needs {{commit_message}}, once"
    yield from _unknown_values(("commit_format",), subject, "commit_message")
    yield from _unknown_values(("worktree_name_format",), settings["worktree_name_format"])
    for key, name in settings["branch_name_formats"].items():
        yield from _unknown_values(("branch_name_formats", key), name)
    for key, base in settings["base_branches"].items():
        for word in [base] if isinstance(base, str) else base["argv"]:
            yield from _unknown_values(("base_branches", key), word)


def _unknown_values(path: tuple[str, ...], text: str, *more: str) -> Iterator[Fault]:
    known = (*TASK_VALUES, *more)
    for name in templates.names_in(text):
        if name not in known:
            yield path, unknown("value", name, known)
