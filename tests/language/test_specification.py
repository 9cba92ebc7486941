import re
from pathlib import Path

from ww_spec.language import grammar, settings
from ww_spec.language.shapes import json_schema

DOCS = Path(__file__).parents[2] / "docs"
ELSEWHERE = {"debug-section", "feedback-section", "hook-section", "rules-section"}
ELSEWHERE |= {"builtins-section", "invariant"}


def test_the_specification_names_every_key():
    code = " ".join(re.findall(r"`([^`\n]+)`", (DOCS / "specification.md").read_text()))
    named = set(re.findall(r"[\w$]+", code))
    keys = {
        key
        for shape in (grammar.ROOT, grammar.RULE_FILE, settings.SETTINGS)
        for name, record in json_schema(shape)["$defs"].items()
        if name not in ELSEWHERE
        for key in record.get("properties", ())
    }
    assert len(keys) > 100
    assert keys - named == set()
