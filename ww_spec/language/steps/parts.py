"""The pieces that agent work, commands and checks are made of."""

import json
import re
import shlex
from collections.abc import Collection
from typing import Any

from ww_spec.language import schemas, templates
from ww_spec.language.builder import Builder, Context
from ww_spec.language.nodes import plain_data
from ww_spec.language.plan import Program, Save, Variable, Worker
from ww_spec.language.shapes import Entry

_NEEDS = {
    "analyze": ("processed_item",),
    "resolve": ("actual_solution", "resolved"),
    "report": ("reported",),
    "whole": ("resolved", "reported"),
}
_WORD = r"""(?:[^\s'"]|'[^']*+'|"[^"]*+")++"""  # as a shell reads one
_GIT_OPTION = rf"(?:-[cC]|--git-dir|--work-tree)\s++{_WORD}|(?=['\"]?-){_WORD}"
_GIT = rf"(?<![\w-])git\s++(?:(?:{_GIT_OPTION})\s++)*+"
_GIT_COMMIT = re.compile(rf"{_GIT}(?:commit|merge|push)(?![\w-])")
_GIT_SWITCH = re.compile(rf"{_GIT}(?:switch|checkout)(?![\w-])(?![^;&|\n]*\s--\s)")


def variables(
    builder: Builder, entry: Entry, bare_is_output: bool, key: str = "variables"
) -> tuple[tuple[Variable, ...], tuple[str, ...]]:
    """Return the values that an agent supplies, and those that a command returns."""
    supplied, returned = [], []
    for written in entry.get(key) or ():
        if isinstance(written, Entry):
            description = builder.explains(written.get("description"))
            supplied.append(Variable(str(written["name"]), description, *_schema(builder, written)))
        elif bare_is_output:
            returned.append(str(written))
        else:
            supplied.append(Variable(str(written)))
    return tuple(supplied), tuple(returned)


def _schema(builder: Builder, variable: Entry) -> tuple[str, tuple[str, ...]]:
    if "schema" not in variable:
        return "", ()
    schema = plain_data(variable["schema"])
    if fault := schemas.fault(schema):
        builder.problems.error(variable["schema"].at, fault)
        return "", ()
    for slip in schemas.misspelt(schema):
        builder.problems.warn(variable["schema"].at, slip)
    return json.dumps(schema), schemas.choices(schema)


def saves(
    builder: Builder, entry: Entry, context: Context, by_command: bool, collects: bool = False
) -> tuple[Save, ...]:
    found = []
    for written in entry.get("saves") or ():
        name = written["name"]
        store = "item.field" if name.startswith("item.") else name.partition(".")[0]
        path = name[len(store) + 1 :]
        if store == "documents" and by_command:
            builder.problems.error(name.at, "only an agent can save a document")
        elif store == "documents" and path not in builder.config.documents:
            builder.problems.unknown(name.at, "document", path, builder.config.documents)
        elif store == "item.field" and not (
            context.items or (collects and "items" in entry.places)
        ):
            where = "an item's stage" if by_command else "an `items` step or an item's stage"
            builder.problems.error(name.at, f"`{name}` can be saved only by {where}")
        description = builder.explains(written.get("description"))
        found.append(Save(store, path, description, written.get("append", False)))
    return tuple(found)


def program(builder: Builder, entry: Entry, context: Context, own: Collection[str] = ()) -> Program:
    def word(text: Any) -> str:
        if context.items == "once" and any(
            n.startswith("ww.item.") for n in templates.names_in(text)
        ):
            message = 'with `"items": "once"`, a command has no one item whose values it could read'
            builder.problems.error(text.at, message)
        return builder.reads(text, context, own)

    conditions = entry.get("assert") or ()
    bounds = [condition for condition in conditions if isinstance(condition, Entry)]
    argv, shell = tuple(map(word, entry.get("argv", ()))), str(entry.get("shell", ""))
    lines = (shell.replace("\\\n", " "), shlex.join(argv), *argv)
    return Program(
        argv=argv,
        shell=shell,
        args=tuple(map(word, entry.get("args", ()))),
        env=tuple((str(name), word(value)) for name, value in entry.get("env", {}).items()),
        empty="empty" in conditions,
        equals=tuple(builder.explains(bound["equals"]) for bound in bounds if "equals" in bound),
        at_least=max((b["at_least"] for b in bounds if "at_least" in b), default=None),
        at_most=min((b["at_most"] for b in bounds if "at_most" in b), default=None),
        timeout=entry.get("timeout", 0),
        idempotent=entry.get("idempotent", False),
        commits=any(map(_GIT_COMMIT.search, lines)),
        switches=any(map(_GIT_SWITCH.search, lines)),
        files=tuple(map(str, entry.get("files", ()))),
    )


def writes(builder: Builder, context: Context) -> dict[str, Any]:
    globs: Any = context.writes
    if globs is None:
        return {}
    return {"writes": tuple(builder.reads(glob, context) for glob in globs), "edits": bool(globs)}


def worker(given: Worker, interactive: bool = False) -> Worker:
    """The manager works in its own session, so nothing about another one applies."""
    if given.role == "manager" or interactive:
        return Worker(role="manager", subagents=given.subagents, explicit=given.explicit)
    return given


def needs(context: Context, role: str, saves: Any, reporter: bool) -> tuple[str, ...]:
    fields = tuple(f"field.{save.path}" for save in saves if save.store == "item.field")
    if context.items == "once":
        return fields
    if role != "step" or not context.phase:
        return ()
    return (_NEEDS[context.phase] if reporter or context.phase != "report" else ()) + fields


def applies_to(entry: Entry, workflows: Collection[str]) -> bool:
    """Say whether a `workflows` filter lets one of a workflow's names through."""
    named = entry.get("workflows")
    return not named or named == "*" or any(name in workflows for name in named)


def modes(builder: Builder, name: str, path: str) -> tuple[str, ...]:
    """Return the modes that apply to a step without being selected."""
    return tuple(
        str(mode["name"])
        for mode in builder.config.modes.values()
        if ("workflows" in mode or "steps" in mode)
        and applies_to(mode, builder.lineage)
        and builder.admits(mode, name, path)
    )
