"""A configuration as its author wrote it: every mapping in it, and copies with one changed."""

from collections.abc import Iterator
from copy import copy
from typing import Any, NamedTuple

from ww_spec.language.config import Config
from ww_spec.language.plan import Place
from ww_spec.language.shapes import Entry

Route = tuple[Any, ...]  # an attribute of Config, then keys and indexes

# What is under these keys is data, whatever it looks like.
_DATA = frozenset({"variables", "inputs", "saves", "choices", "env", "with", "profile", "assert"})


class Spot(NamedTuple):
    route: Route
    entry: Entry
    at: Place  # of its key, if it stands under one: that is where an outcome's step begins


def spots(config: Config) -> Iterator[Spot]:
    """Yield the mappings of the workflows, handlers, hooks and rule groups, outer ones first."""
    for part in ("workflows", "handlers", "hooks", "rules"):
        yield from _under((part,), getattr(config, part), None)


def _under(route: Route, value: Any, at: Place | None) -> Iterator[Spot]:
    if isinstance(value, Entry):
        yield Spot(route, value, at if at and len(route) > 2 else value.at)
    if isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _under((*route, index), inner, None)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if not isinstance(value, Entry):
                yield from _under((*route, key), inner, getattr(key, "at", None))
            elif key not in _DATA:
                yield from _under((*route, key), inner, value.place(key))


def replaced(config: Config, route: Route, value: Any) -> Config:
    """Return the configuration with another value at one place. It shares all else with it."""
    changed = copy(config)
    setattr(changed, route[0], _with(getattr(config, route[0]), route[1:], value))
    return changed


def _with(holder: Any, route: Route, value: Any) -> Any:
    if not route:
        return value
    changed = without(holder) if isinstance(holder, Entry) else holder.copy()
    changed[route[0]] = _with(holder[route[0]], route[1:], value)
    return changed


def without(entry: Entry, *keys: str) -> Entry:
    return Entry(entry.at).over(entry, without=keys)
