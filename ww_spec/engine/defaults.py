"""The least answer that a request takes, for whoever has nothing to say but must get past it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import ceil, inf, isfinite
from typing import Any

from ww_spec.engine import forms, records
from ww_spec.engine.answers import Change, HandIn, Ran, Records, Verdict
from ww_spec.engine.requests import AgentWork, Execute, Form, Item
from ww_spec.engine.state import Collection, State
from ww_spec.language.plan import Pairs, Variable

_RECORDED: dict[str, Any] = {
    "processed_item": "Analyzed.",
    "actual_solution": "Resolved.",
    "resolved": True,
    "reported": True,
}


def hand_in(work: AgentWork, state: State) -> HandIn:
    """Return placeholders for all that the form demands. It takes no decision and adds nothing."""
    form = work.form
    return HandIn(
        artifact="Done.",
        summary="Done.",
        variables=tuple((variable.name, placeholder(variable)) for variable in form.variables),
        metadata=tuple(
            (save.key, placeholder(Variable(save.path, choices=save.choices)))
            for save in form.metadata
            if not save.append
        ),
        verdicts=tuple(Verdict(rule.id, True) for rule in form.verdicts),
        selections=tuple((step, tuple(r.id for r in rules)) for step, rules in form.selections),
        records=Records(
            item_changes=_item_changes(work, state),
            choice=form.choice or (form.choices[0][0] if form.choices else ""),
            talked=form.interactive,
        ),
    )


def entries(form: Form, state: State, count: int) -> Records:
    """Return new items or children for a step that collects them."""
    children = form.collects == "children"
    there = state.collections.get("children" if children else form.context, Collection())
    names = [f"{'child' if children else 'item'}-{len(there.order) + n + 1}" for n in range(count)]
    if children:
        made = [
            Item("" if form.names_itself else name, f"<{name}>", _fields(form.child_fields, name))
            for name in names
        ]
        return Records(children=tuple(made))
    wanted = (*(save.path for save in form.fields), *[form.identity] * bool(form.identity))
    return Records(items=tuple(Item(name, f"<{name}>", _fields(wanted, name)) for name in names))


def _fields(names: tuple[str, ...], owner: str) -> Pairs:
    return tuple((name, f"<{name} of {owner}>") for name in dict.fromkeys(names))


def _item_changes(work: AgentWork, state: State) -> tuple[Change, ...]:
    form = work.form
    needs = (*form.needs, *(f"field.{save.path}" for save in form.fields))
    if not needs:
        return ()
    collection = state.collections.get(form.context, Collection())
    changes = []
    for item in [work.item] if work.item else collection.listed():
        lacking = records.lacks(collection, item, needs, borrow=False)
        fields = _fields(tuple(need[6:] for need in lacking if need not in _RECORDED), item.id)
        recorded = {
            need: _RECORDED[need] for need in (needs if work.item else lacking) if need in _RECORDED
        }
        changes.append(Change(item.id, fields=fields, **recorded))
    return tuple(changes)


def success(execute: Execute) -> Ran:
    """Return a run of a command that meets all that is asked of its output."""
    program = execute.program
    bound = program.at_least if program.at_least is not None else program.at_most
    if program.empty or program.equals:
        return Ran(stdout="".join(program.equals[:1]))
    if bound is not None:
        return Ran(stdout=f"{bound:f}".rstrip("0").rstrip("."))
    if execute.must_print == "items":
        return Ran(stdout='[{"id": "item-1", "text": "<item-1>"}]')
    if execute.must_print:
        return Ran(stdout=f"<output of {execute.label.entry}>")
    return Ran(stdout="".join(execute.prints[:1]))


def placeholder(variable: Variable) -> str:
    """Return a value that the variable takes, as far as one can be worked out."""
    if variable.choices:
        return variable.choices[0]
    plain = "TASK-1" if variable.name == "task_id" else f"<{variable.name}>"
    if not variable.schema:
        return plain
    return _fitting(variable.schema, plain)


@lru_cache(maxsize=1024)
def _fitting(schema: str, plain: str) -> str:
    with suppress(ArithmeticError):  # a bound may be too large for a float
        for example in _examples(json.loads(schema), plain):
            text = example if isinstance(example, str) else json.dumps(example)
            if not forms.value_fault(Variable("", schema=schema), text):
                return text
    return forms.StandIn(plain)


def _examples(schema: Any, text: str) -> Iterator[Any]:
    """Yield values that are likely to fit, the plainest first."""
    if not isinstance(schema, dict):
        yield from (text, f"{text}2")
        return
    schema = _flat(schema)
    yield from (*schema.get("examples", ()), *schema.get("enum", ()))
    yield from (schema[key] for key in ("const", "default") if key in schema)
    if "enum" in schema or "const" in schema:
        return
    if options := schema.get("anyOf") or schema.get("oneOf"):
        rest = {key: each for key, each in schema.items() if key not in ("anyOf", "oneOf")}
        for option in options:
            yield from _examples({"allOf": [rest, option]}, text)
        return

    def first(inner: Any, name: str, taken: Sequence[Any] = ()) -> Any:
        return next((e for e in _examples(inner, name) if e not in taken), name)

    kinds = schema.get("type", "object" if "required" in schema else "string")
    for kind in kinds if isinstance(kinds, list) else [kinds]:
        match kind:
            case "object":
                known = schema.get("properties", {})
                keys = list(dict.fromkeys([*schema.get("required", ()), *known]))
                count = max(len(schema.get("required", ())), schema.get("minProperties", 0))
                yield {key: first(known.get(key), f"<{key}>") for key in keys[: int(count)]}
            case "array":
                leading, made = schema.get("prefixItems", []), list[Any]()
                for n in range(int(min(schema.get("minItems", "contains" in schema), 100))):
                    inner = schema.get("items", schema.get("contains"))
                    inner = leading[n] if n < len(leading) else inner
                    taken = made if schema.get("uniqueItems") else ()
                    made.append(first(inner, f"{text}{n}", taken))
                yield made
            case "integer" | "number":
                yield from _numbers(schema, kind == "integer")
            case "boolean":
                yield from (True, False)
            case "null":
                yield None
            case _:
                padded = text.ljust(int(min(schema.get("minLength", 0), 10_000)), "x")
                most = int(schema.get("maxLength", len(padded)))
                yield from (padded[:most], padded[::-1][:most])


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a schema with the keys of all its `allOf` parts."""
    flat = {key: each for key, each in schema.items() if key != "allOf"}
    for part in (_flat(each) for each in schema.get("allOf", ()) if isinstance(each, dict)):
        joined: dict[str, Any] = {}
        if "required" in part:
            joined["required"] = list(dict.fromkeys(flat.get("required", []) + part["required"]))
        if "properties" in part:
            joined["properties"] = part["properties"] | flat.get("properties", {})
        flat = part | flat | joined
    return flat


def _numbers(schema: dict[str, Any], whole: bool) -> Iterator[float]:
    above, below = schema.get("exclusiveMinimum", -inf), schema.get("exclusiveMaximum", inf)
    least, most = schema.get("minimum", -inf), schema.get("maximum", inf)
    low, high, step = max(above, least), min(below, most), schema.get("multipleOf", 1)
    start = ceil((low if low > -inf else min(high, 1)) / step)
    tried = [(start + n) * step for n in (0, 1, 2, 3, 4, -1, -2)]
    if not whole and "multipleOf" not in schema and isfinite(high - low):
        tried.append((low + high) / 2)
    return (n for n in tried if above < n < below and least <= n <= most)
