"""An extension as the compiler sees it, and holding it to what it declared."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ww_spec.engine.values import WORKSPACE
from ww_spec.extensions.api import Extension, Fault, Handler, Input, Settings
from ww_spec.extensions.crashes import crash, guarded
from ww_spec.language import schemas
from ww_spec.language.catalog import HandlerOffer, Offer
from ww_spec.language.plan import Place, Variable
from ww_spec.language.problems import unknown


def offer(extension: Extension, root: str) -> Offer:
    return Offer(
        {
            handler.name: HandlerOffer(
                tuple(handler.arguments),
                tuple(map(_variable, handler.inputs)),
                tuple(handler.outputs),
                handler.idempotent,
                handler.commits,
                partial(_isolates, extension, handler, root),
                handler.edits,
                handler.switches,
            )
            for handler in extension.handlers
        },
        extension.modes,
        {group: tuple(paths) for group, paths in extension.rules.items()},
        recorded(extension),
        tuple(value.name for value in extension.values),
        partial(_settings_faults, extension, root),
    )


def recorded(extension: Extension) -> tuple[str, ...]:
    names = {name for handler in extension.handlers for name in handler.records}
    return tuple(sorted(names - {WORKSPACE}))


def with_defaults(extension: Extension, section: Settings) -> Settings:
    known = extension.settings.get("properties", {})
    defaults = {k: v["default"] for k, v in known.items() if isinstance(v, dict) and "default" in v}
    return {**defaults, **section}


def returned_fault(handler: Handler, returned: Any) -> str:
    if not isinstance(returned, Mapping):
        return f"gave {returned!r:.80}, where a dict of values or None is expected"
    for name, value in returned.items():
        if name not in handler.outputs and name not in handler.records:
            return f"gave `{name}`, which is not among its `outputs` or `records`"
        if not isinstance(value, str) or "\0" in value:
            return f"gave {value!r:.80} for `{name}`, where text is expected"
    return ""


def _variable(given: Input) -> Variable:
    schema = json.dumps(given.schema) if given.schema else ""
    choices = given.choices or schemas.choices(given.schema)
    return Variable(given.name, given.description, schema, tuple(choices))


def _isolates(extension: Extension, handler: Handler, root: str, section: Settings) -> bool:
    if handler.isolates is None:
        return False
    at, what = Place(extension.name), f"`isolates` of `{handler.name}` failed"
    return bool(guarded(at, what, root, handler.isolates, with_defaults(extension, section)))


def _settings_faults(extension: Extension, root: str, section: Settings) -> list[Fault]:
    try:
        faults = list(_schema_faults(extension.settings, section))
        if not faults and extension.check_settings:
            faults = list(extension.check_settings(with_defaults(extension, section)))
        return [(_written(section, path), message) for path, message in faults]
    except Exception as error:
        return [((), f"its settings cannot be checked: {crash(error, root)}")]


def _schema_faults(schema: Mapping[str, Any], section: Settings) -> Iterator[Fault]:
    if not section and schema.keys() <= {"type", "properties", "additionalProperties"}:
        return
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # With a registry of our own, a `$ref` is never fetched.
    for error in Draft202012Validator(schema, registry=Registry()).iter_errors(section):
        path = tuple(error.absolute_path)
        part: Any = error.schema
        if error.validator == "additionalProperties" and "patternProperties" not in part:
            known = part.get("properties", {})
            for key in (key for key in error.instance if key not in known):
                yield (*path, key), unknown("setting", key, known)
        else:
            where = f"`{'.'.join(map(str, path))}`: " * bool(path)
            yield path, where + error.message[:300]


def _written(section: Any, path: tuple[str | int, ...]) -> tuple[str | int, ...]:
    """Return as much of a path as the file has: a mistake may be a key that is missing."""
    for depth, key in enumerate(path):
        try:
            section = section[key]
        except (LookupError, TypeError):
            return tuple(path[:depth])
    return tuple(path)
