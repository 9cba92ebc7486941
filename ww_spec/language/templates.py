"""Templates: `{{name}}` is a value, `{{'text'}}` is that text, and the rest is left as it is."""

import re
from collections.abc import Callable

NAME = r"[A-Za-z_][A-Za-z0-9_.-]*"
ITEM_VALUES = (
    "id",
    "text",
    "processed_item",
    "proposed_solution",
    "actual_solution",
    "resolved",
    "reported",
    "reference_to_id",
    "notes",
)
_TEMPLATE = re.compile(r"\{\{\s*+(?:(" + NAME + r")|'([^']*+)'|\"([^\"]*+)\")\s*+\}\}")
_FOREIGN = re.compile(r"\{\{(?:[^{}]{0,200}[ (])?[.$][^{}]{0,200}\}\}")


def names_in(text: str) -> list[str]:
    return [found[1] for found in _TEMPLATE.finditer(text) if found[1]] if "{{" in text else []


def malformed(text: str) -> str:
    """Return the first thing that looks like a mistyped template. Go's `{{.Name}}` does not."""
    rest = _FOREIGN.sub("", _TEMPLATE.sub("", text))
    if "{{" in rest:
        return re.split(r"(?<=\}\})|\n", rest[rest.index("{{") :])[0][:40]
    if "}}" in rest and rest.count("}") > rest.count("{"):
        return rest[: rest.index("}}") + 2].split()[-1][-40:]
    return ""


def render(text: str, value: Callable[[str], str]) -> str:
    """Fill in the templates. What is filled in is never looked at again."""
    if "{{" not in text:
        return text
    return _TEMPLATE.sub(lambda m: value(m[1]) if m[1] else m[2] or m[3] or "", text)
