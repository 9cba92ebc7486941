"""From what an agent answered to an answer for the engine. No client's own check is relied on."""

import json
import re
from typing import Any

from jsonschema import Draft202012Validator

from ww_spec.engine.answers import (
    Change,
    Dispute,
    GiveUp,
    HandIn,
    Records,
    RefusedError,
    Verdict,
)
from ww_spec.engine.requests import Item
from ww_spec.language.plan import Pairs
from ww_spec.live.launch.schema import Schema

_INSTEAD = ("fail", "dispute")  # each makes the rest of an answer void
_FAULTS_TOLD = 10


def checked(given: Any, schema: Schema) -> dict[str, Any]:
    """Return an answer that fits the schema, or raise RefusedError with all that does not."""
    if isinstance(given, str):
        given = _last_object(given)
    if not isinstance(given, dict):
        raise RefusedError("the answer is not a JSON object")
    if isinstance(variables := given.get("variables"), dict):
        texts = {name: as_text(value) for name, value in variables.items() if value is not None}
        given = {**given, "variables": texts}
    # JSON can spell half of a character, which no file or command would take.
    data: dict[str, Any] = _without_nulls(json.loads(as_text(given).encode(errors="replace")))
    if instead := next((key for key in _INSTEAD if data.get(key)), None):
        data, schema = {instead: data[instead]}, {**schema, "required": []}
    errors = Draft202012Validator(schema).iter_errors(data)
    if faults := [f"{error.json_path}: {error.message[:300]}" for error in errors]:
        raise RefusedError("; ".join(faults[:_FAULTS_TOLD]))
    return data


def as_text(given: Any) -> str:
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


def _last_object(text: str) -> Any:
    """Return the last JSON object that starts a line, which a model may have put in a fence."""
    found, end = None, 0
    for start in re.finditer(r"(?m)^[ \t]*(?:```\w*[ \t]*)?(?=\{)", text):
        if start.end() >= end:
            try:
                found, end = json.JSONDecoder().raw_decode(text, start.end())
            except (ValueError, RecursionError):
                continue
    return found


def _without_nulls(value: Any) -> Any:
    """Strict output has to name every field, and says null for those that it leaves out."""
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(inner) for inner in value] if isinstance(value, list) else value


def answer(data: dict[str, Any]) -> HandIn | GiveUp | Dispute:
    if data.get("fail"):
        return GiveUp(data["fail"])
    if "dispute" in data:
        return Dispute(tuple(data["dispute"]["rules"]), data["dispute"]["reason"])
    return HandIn(
        artifact=data.get("artifact", ""),
        summary=data.get("summary", ""),
        variables=tuple(data.get("variables", {}).items()),
        metadata=tuple(
            (key, value)
            for key, saved in data.get("metadata", {}).items()
            for value in (saved if isinstance(saved, list) else [saved])
        ),
        outcome=data.get("outcome", ""),
        loop=data.get("loop", ""),
        verdicts=tuple(Verdict(rule, **v) for rule, v in data.get("verdicts", {}).items()),
        selections=tuple((step, tuple(ids)) for step, ids in data.get("selections", {}).items()),
        records=_records(data),
    )


def _records(data: dict[str, Any]) -> Records:
    def each(key: str) -> list[dict[str, Any]]:
        entries = data.get(key, [])
        return [_frozen(entry) for entry in ([entries] if key == "item" and entries else entries)]

    return Records(
        items=tuple(Item(**entry) for entry in each("items")),
        item_changes=tuple(Change(**entry) for entry in each("item") + each("update_items")),
        removed=tuple(data.get("remove_items", ())),
        children=tuple(Item(**entry) for entry in each("children")),
        child_changes=tuple(Change(**entry) for entry in each("update_children")),
    )


def _frozen(entry: dict[str, Any]) -> dict[str, Any]:
    fields: Pairs = tuple((field["name"], field["value"]) for field in entry.get("fields", ()))
    # Models fill optional text with "" as often as with null, and an empty `rejected` would count.
    frozen = {key: value for key, value in entry.items() if value != ""} | {"fields": fields}
    return frozen | {"depends_on": tuple(entry["depends_on"])} if "depends_on" in entry else frozen
