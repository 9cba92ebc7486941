"""The keys of one piece of work, and of hooks."""

from ww_spec.language import conflicts
from ww_spec.language.grammar.common import (
    DESCRIPTION,
    FILTERS,
    FLAG,
    MODEL,
    NAME_KEYS,
    REFERENCE,
    SECONDS,
    SETTING,
    TEXT,
    maybe,
)
from ww_spec.language.nodes import Pairs, Raw, Text, text_at
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import (
    Anything,
    Choice,
    Either,
    Keys,
    ListOf,
    MapOf,
    Matching,
    Number,
    Record,
    Schema,
    Word,
)
from ww_spec.language.templates import NAME


class Nameless(Record):
    """A hook needs no name when it is a command, a group or a transition."""

    def pairs(self, node: Pairs, problems: Problems) -> list[tuple[Text, Raw]]:
        first = next((key for key in node if key not in self.not_names), "name")
        if first in self.keys or (len(node) == 1 and first == "handler"):
            named = text_at("name", node.at)
            return [(named if key == "handler" else key, value) for key, value in node.items()]
        return super().pairs(node, problems)

    def schema(self, definitions: Schema) -> Schema:
        return self.keys_schema(definitions)


VARIABLE = Record(
    "variable",
    {
        **NAME_KEYS,
        "name": (Matching(rf"(?!ww(\.|$)|__){NAME}", "a name outside `ww.` and `__`"), "Its name."),
        "schema": (Anything(), "A JSON Schema that the value must fit."),
    },
    ("name",),
    named=True,
)
_VARIABLES = maybe(ListOf(Either(VARIABLE, VARIABLE.keys["name"][0])))
_SAVE = Record(
    "saved value",
    {
        "name": (
            Matching(
                r"(metadata|project_metadata(?!\.ww(\.|$))|documents|item\.field)(\.[\w-]+)+",
                "`metadata.PATH`, `project_metadata.PATH`, `documents.NAME` or `item.field.NAME`",
            ),
            "Where the value goes.",
        ),
        "description": (DESCRIPTION, "What to save."),
        "append": (FLAG, "The path holds a list, which grows."),
    },
    ("name",),
    named=True,
)
_CONDITION = Record(
    "condition",
    {
        "equals": (SETTING, "The whole output, without the space around it."),
        "at_least": (Number(whole=False), "The least that the printed number may be."),
        "at_most": (Number(whole=False), "The most that the printed number may be."),
    },
    check=conflicts.condition,
)
PROGRAM: Keys = {
    "argv": (ListOf(Word(), empty=False), "A program and its arguments, run with no shell."),
    "shell": (SETTING, "Shell source. Values reach it through `args` and `env`."),
    "args": (ListOf(Word()), "Arguments for `shell`, or for an extension's handler."),
    "env": (
        MapOf(Word(), Matching(r"[A-Za-z_]\w*", "a variable's name")),
        "Environment variables for `shell`.",
    ),
    "assert": (
        maybe(ListOf(Either(Choice("empty"), _CONDITION), empty=False)),
        "What the output must be like.",
    ),
    "timeout": (SECONDS, "The most seconds that it may take."),
}
IDEMPOTENT: Keys = {"idempotent": (FLAG, "It may be run again after an interruption.")}
_MCP: Keys = {"mcp": (maybe(SETTING), "The MCP connection that the agent uses.")}
_REGISTRY = Record(
    "action",
    {
        "type": (Choice("cli", "prompt", "skill", "slash_command", "mcp"), "The kind of action."),
        **PROGRAM,
        **IDEMPOTENT,
        **_MCP,
    },
    ("type",),
)
_MEMBER = Nameless("group member", {}, named=True, check=conflicts.action)
ACTION: Keys = {
    "name": (REFERENCE, "Its name, or an extension's handler."),
    "description": (DESCRIPTION, "The instruction for the agent."),
    "kind": (Choice("skill", "slash_command", "prompt"), "What kind of agent work it is."),
    **_MCP,
    **PROGRAM,
    **IDEMPOTENT,
    "action": (_REGISTRY, "The action, by its type."),
    "handlers": (ListOf(_MEMBER, empty=False), "Actions to run in order."),
    "on_failure": (Choice("fix", "operator"), "Who deals with a failed command."),
    "on_failure_instruction": (TEXT, "What to tell whoever deals with a failed command."),
    "variables": (_VARIABLES, "The values that it hands back, or that its command needs."),
    "saves": (maybe(ListOf(_SAVE)), "The metadata, documents and item fields that it saves."),
    **MODEL,
    "workdir": (Choice("task", "project", "root"), "Where it works."),
    "writes": (ListOf(SETTING), "The files that it may change; `[]` for none."),
}
_MEMBER.keys = dict(ACTION)
HANDOFF: Keys = {"handoff_to": (SETTING, "The workflow that takes the task over.")}
_HOOK = Nameless(
    "hook",
    {**ACTION, **FILTERS, **HANDOFF},
    named=True,
    not_names=("workflows", "steps", "on_failure", "on_failure_instruction"),
    check=conflicts.hook,
)
HOOKS = Record(
    "hooks mapping",
    {
        "before_start_workflow": (ListOf(_HOOK), "Once, before the first step."),
        "before_start": (ListOf(_HOOK), "Before a step."),
        "before_complete": (ListOf(_HOOK), "After a step's work; with `fix`, as its check."),
        "after_complete": (ListOf(_HOOK), "After a step."),
        "before_complete_workflow": (ListOf(_HOOK), "Once, after the last step."),
    },
)
HOOKS_KEY: Keys = {"hooks": (maybe(HOOKS), "What runs around it.")}
