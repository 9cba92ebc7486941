"""Other IDs for the items that a command printed as plain texts, since each text is its ID."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from typing import Any

from ww_spec.engine.requests import Label

# Where a scenario names items, or their steps: in the keys below these, and in these values.
_BY_NAME = ("agent", "commands", "update_items")
_NAMING = ("id", "text", "refers_to", "depends_on", "only", "remove_items", "order", "steps")


def entries(printed: str) -> list[Any]:
    """Return the list that a command printed, if it did."""
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(printed), list):
            return found
    return []


def neutral_ids(texts: Iterable[str], taken: set[str]) -> dict[str, str]:
    free = (name for number in count(1) if (name := f"item-{number}") not in taken)
    return dict(zip(texts, free, strict=False))


class Disguise:
    def __init__(self, ids: dict[str, str], labels: Iterable[Label]) -> None:
        self._ids = ids | {f"<{old}>": f"<{new}>" for old, new in ids.items()}
        self._scopes = {
            label.scope: label.scope.removesuffix(label.item) + ids[label.item]
            for label in labels
            if label.item in ids
        }

    def over(self, data: Any, key: str = "") -> Any:
        """Return a part of a scenario with the other IDs, and with only what YAML can hold."""
        if isinstance(data, dict):
            spelt = self._name if key in _BY_NAME else _encodable
            return {spelt(name): self.over(value, name) for name, value in data.items()}
        if isinstance(data, list):
            return [self.over(each, key) for each in data]
        if not isinstance(data, str):
            return data
        if key == "stdout":
            return self._output(data)
        return self._name(data) if key in _NAMING else _encodable(data)

    def _name(self, name: str) -> str:
        step, _, scope = name.removesuffix("]").partition(" [")
        own = f"{step} [{self._scopes[scope]}]" if scope in self._scopes else name
        return self._ids.get(name, own)

    def _output(self, printed: str) -> str:
        listed = entries(printed)
        if (renamed := self.over(listed, "id")) != listed:
            return json.dumps(renamed)
        if printed.startswith("<output of "):
            return f"{self._name(printed.removesuffix('>'))}>"
        return self._ids.get(printed, printed)


def _encodable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()
