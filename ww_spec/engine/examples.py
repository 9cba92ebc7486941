"""A value that a JSON Schema takes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from math import ceil, inf, isfinite
from typing import Any

from ww_spec.engine import forms
from ww_spec.language.plan import Variable


@lru_cache(maxsize=1024)
def fitting(schema: str, plain: str) -> str:
    """Return a value as text; or if none is found, `plain` as a stand-in."""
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
