"""Plans, states, requests and answers as JSON, and back.

A record is `{"@": "module.Class", field: value, ...}` without the fields that have their default,
so a field that is added later is simply absent from what was stored before. Every list is a tuple.
"""

import json
from functools import cache
from importlib import import_module
from typing import Any

from rpds import HashTrieMap, Queue

_PACKAGE = "ww_spec."
_MISSING = object()


def dumps(value: Any) -> str:
    return json.dumps(_plain(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    """Return what `dumps` was given. Raises ValueError if the text is anything else."""
    try:
        return _frozen(json.loads(text, object_hook=_revive))
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"not a stored value: {error!r}") from error


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) is tuple:
        return [_plain(each) for each in value]
    if isinstance(value, tuple):
        name, fields = _layout(type(value))
        record = {"@": name}
        for (field, default), each in zip(fields, value, strict=True):
            if each is not default and (each != default or type(each) is not type(default)):
                record[field] = _plain(each)
        return record
    if isinstance(value, HashTrieMap | dict):
        kind = "dict" if isinstance(value, dict) else "map"
        return {"@": kind, "keys": list(value), "values": [_plain(value[key]) for key in value]}
    return {"@": "queue" if isinstance(value, Queue) else "set", "values": list(value)}


@cache
def _layout(record: Any) -> tuple[str, list[tuple[str, Any]]]:
    name = f"{record.__module__.removeprefix(_PACKAGE)}.{record.__name__}"
    return name, [(field, record._field_defaults.get(field, _MISSING)) for field in record._fields]


@cache
def _record(name: str) -> Any:
    module, _, record = name.rpartition(".")
    if not module.startswith(("engine.", "language.plan")):
        raise KeyError(name)
    found = getattr(import_module(_PACKAGE + module), record)
    if not (isinstance(found, type) and issubclass(found, tuple)):
        raise KeyError(name)
    return found


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if type(value) is list else value


def _revive(data: dict[str, Any]) -> Any:
    name = data.pop("@")
    if "." in name:
        for field, value in data.items():
            if type(value) is list:
                data[field] = _frozen(value)
        return _record(name)(**data)
    values = _frozen(data["values"])
    if name in ("queue", "set"):
        return Queue(values) if name == "queue" else frozenset(values)
    pairs = dict(zip(data["keys"], values, strict=True))
    return pairs if name == "dict" else HashTrieMap(pairs)
