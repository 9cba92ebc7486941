"""Text for an agent to hand back."""

import json
from functools import cache
from typing import Any

from ww_spec.engine import defaults, forms
from ww_spec.language.plan import Variable
from ww_spec.verify.paths.confined import confined

AWKWARD = (
    "two words",
    "--force",
    'it\'s "quoted" \\ here',
    "$(echo a); `b` | c > d &",
    "{{not.a.value}}",
    "first line\nsecond line",
    " padded ",
    "naïve 日本語 🙂",
    "../elsewhere/*",
    "null",
    "x" * 2000,
)


@cache
def fitting(variable: Variable) -> str:
    """Return a value that the variable takes; or, if none can be found, a stand-in."""
    plain = defaults.placeholder(variable)
    if not isinstance(plain, forms.StandIn):
        return plain
    with confined():
        schema = _with_examples(json.loads(variable.schema))
    return defaults.placeholder(variable._replace(schema=json.dumps(schema)))


def _with_examples(schema: Any) -> Any:
    """Return the schema with an example beside each pattern."""
    if isinstance(schema, list):
        return [_with_examples(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if not isinstance(schema.get("pattern"), str):
        return {key: _with_examples(each) for key, each in schema.items()}
    from random import Random

    from hypothesis import Phase, errors, find, settings, strategies

    def fits(text: str) -> bool:
        return not forms.value_fault(Variable("", schema=json.dumps(schema)), text)

    printable = strategies.characters(min_codepoint=32, max_codepoint=126)
    quick = settings(database=None, max_examples=200, phases=[Phase.generate, Phase.shrink])
    try:
        matching = strategies.from_regex(schema["pattern"], alphabet=printable)
        return schema | {"examples": [find(matching, fits, settings=quick, random=Random(0))]}
    except errors.HypothesisException:
        return schema
