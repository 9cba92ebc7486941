"""The JSON Schemas that users write: for a variable, or for an extension's settings."""

import json
import re
from typing import Any

from ww_spec.language.problems import nearest, unknown


def fault(schema: Any, of_variable: bool = True) -> str:
    """Say why a schema cannot be used, if it cannot."""
    from jsonschema import Draft202012Validator, SchemaError

    try:
        text = json.dumps(schema)
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return f"not a JSON Schema: {error.message[:200]}"
    except (TypeError, ValueError) as error:
        return f"not JSON: {error}"
    # Following one could mean fetching it, and the engine touches nothing.
    if of_variable and re.search(r'(?<!\\)"\$(ref|dynamicRef)":', text):
        return "a variable's schema cannot use `$ref`"
    return ""


def misspelt(schema: Any) -> list[str]:
    """Tell of each keyword at the top that is nearly a known one. JSON Schema would ignore it."""
    from jsonschema import Draft202012Validator

    known = [*Draft202012Validator.VALIDATORS, "then", "else", "minContains", "maxContains"]
    odd = [key for key in schema if key not in known] if isinstance(schema, dict) else []
    return [unknown("keyword", key, known) for key in odd if nearest(key, known, 0.75)]


def choices(schema: Any) -> tuple[str, ...]:
    """Return the values of a sound schema's `enum` that it accepts, as an agent types them."""
    if not (isinstance(schema, dict) and "enum" in schema):
        return ()
    from jsonschema import Draft202012Validator

    allowed = filter(Draft202012Validator(schema).is_valid, schema["enum"])
    return tuple(value if isinstance(value, str) else json.dumps(value) for value in allowed)
