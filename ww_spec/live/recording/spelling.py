"""One answer, as a scenario spells it."""

import json
from typing import Any

from ww_spec.engine.answers import Change, Dispute, GiveUp, HandIn, Ran, Records
from ww_spec.engine.requests import AgentWork, Item

Data = dict[str, Any]
REASON = "As in the real run."


def said_by(work: AgentWork, answer: HandIn | GiveUp | Dispute, said: Data) -> Data:
    said |= {"files": {}} if work.edits else {}
    if isinstance(answer, GiveUp):
        return said | {"fail": REASON}
    if isinstance(answer, Dispute):
        return said | {"dispute": {"rule": list(answer.rules)}}
    note(said, answer.records, work.label.item)
    if work.item:
        said.setdefault("item", {})
    if work.form.collects and work.form.first:
        said.setdefault(work.form.collects, [])
    metadata: Data = {}
    for save in work.form.metadata:
        if given := [value for key, value in answer.metadata if key == save.key]:
            metadata[save.key] = given if save.append else given[0]
    more = {
        "variables": dict(answer.variables),
        "metadata": metadata,
        "outcome": answer.outcome,
        "loop": answer.loop,
        "verdicts": {verdict.rule: "fail" for verdict in answer.verdicts if not verdict.passed},
        "select_rules": {step: list(rules) for step, rules in answer.selections},
    }
    return said | {key: value for key, value in more.items() if value}


def note(said: Data, records: Records, current: str) -> None:
    for key in records.removed:
        said.get("update_items", {}).pop(key, None)
        if any(item.get("id") == key for item in said.get("items", ())):
            said["items"] = [item for item in said["items"] if item.get("id") != key]
        else:
            said.setdefault("remove_items", []).append(key)
    for name, added in (("items", records.items), ("children", records.children)):
        for entry in added:
            said.setdefault(name, []).append(listed(entry))
    for name, changes in (("items", records.item_changes), ("children", records.child_changes)):
        for change in changes:
            own = name == "items" and change.id in ("", current)
            holder = said if own else said.setdefault(f"update_{name}", {})
            _merge(holder.setdefault("item" if own else change.id, {}), change)
    said |= {"choice": records.choice} if records.choice else {}
    said |= {"only": list(records.only)} if records.only else {}


def listed(entry: Item) -> Data:
    said = {"id": entry.id, "text": f"<{entry.id or 'text'}>", "fields": dict(entry.fields)}
    said |= {"refers_to": entry.refers_to, "project": entry.project}
    return {k: v for k, v in (said | {"depends_on": list(entry.depends_on)}).items() if v}


def bare_items(printed: str) -> tuple[str, str]:
    """Return a command's items as their IDs and links; and the same with placeholder fields."""
    links = ("id", "depends_on", "refers_to")
    bare, with_fields = [], []
    for number, each in enumerate(json.loads(printed), 1):
        entry = each if isinstance(each, dict) else {"id": each}
        names = [name for name in entry if name not in (*links, "text", "fields")]
        fields = {name: f"<{name} {number}>" for name in (*names, *(entry.get("fields") or ()))}
        bare.append({key: value for key, value in entry.items() if key in links})
        with_fields.append(bare[-1] | ({"fields": fields} if fields else {}))
    return json.dumps(bare), json.dumps(with_fields)


def _merge(said: Data, change: Change) -> None:
    for name, value in change._asdict().items():
        if name == "fields" and value:
            said.setdefault("fields", {}).update(value)
        elif name == "depends_on" and value is not None:
            said[name] = list(value)
        elif name not in ("id", "fields") and value is not None:
            said[name] = (
                f"<{name}>" if value and isinstance(value, str) and name != "project" else value
            )


def fake(ran: Ran) -> Data:
    if ran.interrupted or ran.unavailable:
        return {"interrupted" if ran.interrupted else "unavailable": True}
    if ran.error.startswith("timed out"):
        return {"timeout": True}
    said = {
        "exit": ran.exit or int(bool(ran.error)),
        "stdout": ran.stdout,
        "values": dict(ran.values),
    }
    return {key: value for key, value in said.items() if value}
