"""Checking what a plugin declares, before anything relies on it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ww_spec.engine.values import WORKSPACE
from ww_spec.extensions.api import Command, Extension, Handler, Input, Value
from ww_spec.extensions.offers import recorded, returned_fault
from ww_spec.language import schemas

_WORD = r"[A-Za-z_][A-Za-z0-9_-]*"
_TAKEN = (
    *("task", "project", "documents", "metadata", "project_metadata", "item", "child", "parent"),
    *("root", "executable", "choices"),
)
Check = tuple[str, Callable[[Any], object]]  # what is expected, and whether a thing is that


def _matching(what: str, pattern: str) -> Check:
    return what, lambda given: isinstance(given, str) and re.fullmatch(pattern, given)


def _of(kind: type) -> Check:
    return kind.__name__, lambda given: isinstance(given, kind)


def _list(each: Check) -> Check:
    return (
        f"a list, each {each[0]}",
        lambda given: type(given) in (list, tuple) and all(map(each[1], given)),
    )


def _by_name(each: Check) -> Check:
    return (
        f"a dict from names to {each[0]}",
        lambda given: (
            isinstance(given, Mapping) and all(_NAME[1](k) and each[1](v) for k, v in given.items())
        ),
    )


def _either(*checks: Check) -> Check:
    return " or ".join(what for what, _ in checks), lambda given: any(c(given) for _, c in checks)


_NAME = _matching("a name of letters, digits, `_` and `-`", _WORD)
_TEXT = _of(str)
_NONE: Check = ("None", lambda given: given is None)
_FUNCTION: Check = ("a function", callable)
_PATH: Check = ("a path", lambda given: isinstance(given, str | os.PathLike))
_FIELDS: dict[type, dict[str, Check]] = {
    Extension: {
        "name": _matching("`vendor/name`", f"{_WORD}/{_WORD}"),
        "description": _TEXT,
        "handlers": _list(_of(Handler)),
        "modes": _by_name(_TEXT),
        "values": _list(_of(Value)),
        "rules": _by_name(_list(_PATH)),
        "commands": _list(_of(Command)),
        "settings": _of(dict),
        "check_settings": _either(_FUNCTION, _NONE),
        "claims": _either(_FUNCTION, _NONE),
    },
    Handler: {
        "name": _NAME,
        "run": _FUNCTION,
        "description": _TEXT,
        "arguments": _list(_NAME),
        "inputs": _list(_of(Input)),
        "outputs": _list(_NAME),
        "records": _list(_TEXT),
        "stand_in": _either(_of(dict), _FUNCTION, _NONE),
        "idempotent": _of(bool),
        "commits": _of(bool),
        "edits": _of(bool),
        "switches": _of(bool),
        "isolates": _either(_FUNCTION, _NONE),
    },
    Command: {"name": _NAME, "run": _FUNCTION, "description": _TEXT},
    Input: {
        "name": _NAME,
        "description": _TEXT,
        "choices": _list(_TEXT),
        "schema": _either(_of(dict), _NONE),
    },
    Value: {"name": _TEXT, "compute": _FUNCTION, "stand_in": _either(_TEXT, _FUNCTION, _NONE)},
}


def faults(extension: Any, others: Mapping[str, Extension]) -> Iterator[str]:
    if not isinstance(extension, Extension):
        yield f"ww_extensions must give Extension objects, and gave {extension!r:.80}"
        return
    for fault in list(_types(extension)) or _meanings(extension, others):
        yield f"{extension.name}: {fault}"


def _types(declared: Any) -> Iterator[str]:
    for field, (expected, fits) in _FIELDS[type(declared)].items():
        given = getattr(declared, field)
        if not fits(given):
            yield f"`{field}` must be {expected}, not {given!r:.80}"
        elif field in ("handlers", "inputs", "values", "commands"):
            for part in given:
                yield from (f"{field[:-1]} `{part.name}`: {fault}" for fault in _types(part))


def _meanings(extension: Extension, others: Mapping[str, Extension]) -> Iterator[str]:
    if extension.name.startswith("ww/"):
        yield "the vendor `ww` is for bundled extensions"
    elif extension.name in others:
        yield "another plugin has an extension of this name"
    yield from _repeated("handler", (handler.name for handler in extension.handlers))
    yield from _repeated("command", ("settings", *(each.name for each in extension.commands)))
    is_own = extension.settings is not Extension._field_defaults["settings"]
    if is_own and (fault := schemas.fault(extension.settings, of_variable=False)):
        yield f"`settings`: {fault}"
    yield from _template_names(extension, others)
    for handler in extension.handlers:
        yield from (f"handler `{handler.name}`: {fault}" for fault in _handler(handler))


def _handler(handler: Handler) -> Iterator[str]:
    yield from _repeated("argument", handler.arguments)
    yield from _repeated("variable", (*(each.name for each in handler.inputs), *handler.outputs))
    for each in handler.inputs:
        if each.schema and (fault := schemas.fault(each.schema)):
            yield f"input `{each.name}`: {fault}"
    if isinstance(handler.stand_in, dict) and (fault := returned_fault(handler, handler.stand_in)):
        yield f"its stand-in {fault}"


def _values(extension: Extension) -> list[str]:
    return [*recorded(extension), *(value.name for value in extension.values)]


def _template_names(extension: Extension, others: Mapping[str, Extension]) -> Iterator[str]:
    names, space = _values(extension), extension.name.partition("/")[2]
    yield from _repeated("value", names)
    for name in names:
        if not re.fullmatch(rf"ww\.{space}\.{_WORD}", name):
            yield f"`{name}` must be named `ww.{space}.NAME`; a handler may also record {WORKSPACE}"
    owners = dict.fromkeys(_TAKEN, "ww itself")
    owners |= {name.partition("/")[2]: name for name, other in others.items() if _values(other)}
    if names and space in owners:
        yield f"the values `ww.{space}.*` belong to {owners[space]}"


def _repeated(what: str, names: Iterable[str]) -> Iterator[str]:
    listed = list(names)
    for name in sorted({name for name in listed if listed.count(name) > 1}):
        yield f"the {what} `{name}` is declared twice"
