"""Every key of `ww.yaml` and of a rule file: its shape and its meaning."""

from ww_spec.language.grammar.common import FILTERS, FLAG, NAMED, POSITIVE, SECONDS, SETTING, maybe
from ww_spec.language.grammar.root import INVARIANTS, PHASES, ROOT, WORKFLOW
from ww_spec.language.grammar.rules import RULE_FILE
from ww_spec.language.grammar.steps import STEP

__all__ = [
    "FILTERS",
    "FLAG",
    "INVARIANTS",
    "NAMED",
    "PHASES",
    "POSITIVE",
    "ROOT",
    "RULE_FILE",
    "SECONDS",
    "SETTING",
    "STEP",
    "WORKFLOW",
    "maybe",
]
