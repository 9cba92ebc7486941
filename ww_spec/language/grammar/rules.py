"""The keys of a step's rule, a rule file and a rule group."""

from ww_spec.language import conflicts
from ww_spec.language.grammar.actions import (
    PROGRAM,
)
from ww_spec.language.grammar.common import (
    FILTERS,
    MODEL,
    POSITIVE,
    SETTING,
    TEXT,
    TEXTS,
)
from ww_spec.language.shapes import (
    Keys,
    ListOf,
    Record,
)

_FILES: Keys = {"files": (ListOf(SETTING, empty=False), "The project's files that it needs.")}
_MAX_FIXES: Keys = {"max_fixes": (POSITIVE, "The failure at which the operator is asked.")}
RULE = Record(
    "rule",
    {"text": (TEXT, "The rule."), **PROGRAM, **_FILES, **_MAX_FIXES, **MODEL},
    check=conflicts.rule,
)
RULE_FILE = Record(
    "rule file",
    {
        "paths": (TEXTS, "The files that the rule is about."),
        "contains_in_file": (TEXTS, "Only files that hold one of these."),
        "contains_in_diff": (TEXTS, "Only files whose changed lines hold one of these."),
        "check": (
            Record("check", {**PROGRAM, **_FILES}, check=conflicts.check),
            "The command that checks it.",
        ),
        **_MAX_FIXES,
        **MODEL,
    },
    check=conflicts.rule_file,
    advice={"contains": "write `contains_in_file` or `contains_in_diff`"},
)
RULE_GROUP = Record(
    "rule group",
    {"rules": (TEXTS, "Groups, rule files and folders."), **FILTERS, **MODEL},
    ("rules",),
)
