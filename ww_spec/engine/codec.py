"""Plans, states, requests and answers as JSON, and back.

A record is `{"@": "module.Class", field: value, ...}` without the fields that have their default,
so a field that is added later is simply absent from what was stored before. Every list is a tuple.
"""

import json
from functools import cache
from importlib import import_module
from itertools import compress, count
from operator import ne
from typing import Any

from rpds import HashTrieMap, Queue

_PACKAGE = "ww_spec."
_MISSING = object()
_SCALARS = frozenset({type(None), bool, int, float})


def dumps(value: Any) -> str:
    return json.dumps(_plain(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    """Return what `dumps` was given. Raises ValueError if the text is anything else."""
    try:
        return _frozen(json.loads(text, object_hook=_revive))
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"not a stored value: {error!r}") from error


def _plain(value: Any) -> Any:
    kind: Any = type(value)
    if kind in _SCALARS or isinstance(value, str):
        return value
    if kind is tuple:
        return [each if type(each) is str else _plain(each) for each in value]
    if isinstance(value, tuple):
        name, fields, defaults = _layout(kind)
        record = {"@": name}
        for index in compress(count(), map(ne, value, defaults)):
            each = value[index]
            record[fields[index]] = each if type(each) is str else _plain(each)
        return record
    if kind is HashTrieMap or kind is dict:
        keys, values = tuple(zip(*value.items(), strict=True)) or ((), ())
        return {"@": "dict" if kind is dict else "map", "keys": keys, "values": _plain(values)}
    return {"@": "queue" if kind is Queue else "set", "values": list(value)}


@cache
def _layout(record: Any) -> tuple[str, tuple[str, ...], list[Any]]:
    name = f"{record.__module__.removeprefix(_PACKAGE)}.{record.__name__}"
    return name, record._fields, [record._field_defaults.get(f, _MISSING) for f in record._fields]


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
    if type(value) is not list:
        return value
    return tuple([_frozen(each) if type(each) is list else each for each in value])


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
