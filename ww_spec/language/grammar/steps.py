"""The keys of a step and of a handler. Steps hold steps, so some records get theirs last."""

from ww_spec.language import conflicts
from ww_spec.language.grammar.actions import (
    ACTION,
    HANDOFF,
    HOOKS_KEY,
    IDEMPOTENT,
    PROGRAM,
    Nameless,
)
from ww_spec.language.grammar.common import (
    FLAG,
    NAME_KEYS,
    NAMED,
    POSITIVE,
    SETTING,
    TEXT,
    TEXTS,
    WORKER,
    maybe,
    only,
    without,
)
from ww_spec.language.grammar.rules import RULE
from ww_spec.language.nodes import Pairs, Raw, Text, is_null
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import (
    Choice,
    Either,
    Keys,
    ListOf,
    MapOf,
    Prose,
    Record,
    Schema,
    Word,
)


class _Named(Record):
    """An entry whose shorthand may hold a mapping of its keys in place of a description."""

    def __init__(self, what: str, keys: Keys, bodies: bool = False) -> None:
        super().__init__(what, keys, ("name",), named=True, check=conflicts.step, advice=_ADVICE)
        self.bodies = bodies

    def beside_name(self, name: Text, value: Raw, problems: Problems) -> list[tuple[Text, Raw]]:
        if name == "assess" and "assess" in self.keys and not is_null(value):
            return [(name, value)]
        if isinstance(value, Pairs) and (self.bodies or "workflow" in value):
            return [pair for pair in value.items() if pair[0] != "name"]
        return super().beside_name(name, value, problems)

    def beside_name_schema(self, definitions: Schema) -> Schema:
        body = self.keys_schema(definitions) | {"required": [] if self.bodies else ["workflow"]}
        return {"anyOf": [super().beside_name_schema(definitions), body]}


_CHOICE = Record("choice", {**NAME_KEYS, "name": (Word(), "Its label.")}, ("name",), named=True)
_ADVICE = {
    "run": "write `shell` or `argv`",
    "command": "write `shell` or `argv`",
    "if": "a decision is an `assess` step",
    **dict.fromkeys(conflicts.BRANCH_KEYS, "it belongs further in, under `assess:`"),
    "prompt": "write `description`, or `kind: prompt`",
}
STEP = _Named("step", {})
STEPS = ListOf(STEP)
_OUTCOME = Record("step for an outcome", {}, check=conflicts.outcome, advice=_ADVICE)
_ASSESSMENT = Record("full assessment", {}, check=conflicts.assessment)
_REPAIR = Record("verification repair", {}, check=conflicts.outcome)
_CONVERSATION: Keys = {
    "interactive": (Either(FLAG, Choice("page")), "The step is a conversation with the operator."),
    "choices": (ListOf(_CHOICE, empty=False), "What the operator picks from."),
}
_PASS: Keys = {
    "description": (TEXT, "How to split the work."),
    "concurrency": (POSITIVE, "How many may be open at once."),
    "on_failure": (Choice("operator", "skip"), "`skip` sets one that fails aside, and goes on."),
}
_ITEMS = Record(
    "items mapping",
    {
        **_PASS,
        "steps": (maybe(STEPS), "The stages for each item."),
        "analyze": (TEXT, "How the built-in stage should analyze an item."),
        "resolve": (TEXT, "How the built-in stage should resolve an item."),
        "report": (TEXT, "How the built-in stage should report an item."),
        **only(ACTION, "variables", "saves"),
        **_CONVERSATION,
        "assignment": (Choice("together", "per_item", "per_step"), "What one worker is given."),
        "persistent": (FLAG, "The items outlive the run."),
        "identity": (NAMED, "The field that every new item needs."),
        "unique": (ListOf(NAMED), "Fields in which no value may come twice."),
        "from_output": (FLAG, "The step's command prints the items, as JSON."),
        "skip_resolved": (FLAG, "The stages leave out the items that are resolved."),
        **WORKER,
    },
    check=conflicts.items,
)
_CHILDREN = Record(
    "children mapping",
    {
        **_PASS,
        "workflow": (NAMED, "The workflow that each child runs."),
        "steps": (ListOf(STEP, empty=False), "The parent's stages for each child."),
        "assignment": (Choice("per_step"), "What one worker is given."),
    },
    check=conflicts.children,
)
_LAUNCH = Record(
    "start_child mapping",
    {
        key: (SETTING, f"The child's {key}; a template over its record.")
        for key in ("workflow", "runtime", "agent", "model", "reasoning")
    },
)
_UNTIL = Nameless(
    "loop condition",
    {**only(ACTION, "name", "description", "workdir"), **PROGRAM, **IDEMPOTENT},
    named=True,
    check=conflicts.action,
)
_VERIFICATION = Record(
    "verification mapping",
    {
        **without(WORKER, "role"),
        **only(ACTION, "workdir"),
        **HOOKS_KEY,
        "on_failure": (_REPAIR, "What a failing verdict leads to: a repair, or a `goto`."),
    },
)
_STEP: Keys = {
    **ACTION,
    **WORKER,
    **HOOKS_KEY,
    **HANDOFF,
    **_CONVERSATION,
    "handler": (NAMED, "The root handler that it copies."),
    "artifact": (FLAG, "Whether a hand-in needs an artifact."),
    "artifact_from": (maybe(NAMED), "The earlier step whose artifact it is given."),
    "learnable": (FLAG, "Accepted, and has no effect."),
    "rules": (ListOf(Either(TEXT, RULE)), "Rules, rule files and groups that it follows."),
    "select_rules_for": (TEXTS, "The later steps whose judged rules it chooses."),
    "verification": (_VERIFICATION, "How its rules are judged."),
    "steps": (maybe(STEPS), "Steps to do in order."),
    "parallel": (ListOf(STEP, empty=False), "Steps that are open together."),
    "loop": (ListOf(STEP, empty=False), "Steps to repeat."),
    "max_rounds": (POSITIVE, "The most rounds that the loop may have."),
    "assignment": (Choice("per_round", "per_step"), "What one worker is given of a loop."),
    "until": (
        ListOf(
            Either(Choice("items_resolved", otherwise="a handler as `NAME: ~`"), _UNTIL),
            empty=False,
        ),
        "The conditions that end the loop when all hold.",
    ),
    "break": (Prose("a sentence that says when"), "When its agent may end the loop."),
    "continue": (Prose("a sentence that says when"), "When its agent may start the next round."),
    "items": (maybe(Either(TEXT, _ITEMS)), "It collects items, and stages run for them."),
    "item_phase": (Choice("analyze", "resolve", "report"), "What it records on its item."),
    "children": (_CHILDREN, "It collects child tasks, and they are run."),
    "workflow": (NAMED, "In `children.steps`: the stage that runs the child in this workflow."),
    "start_child": (maybe(_LAUNCH), "ww starts the child by itself, with these settings."),
    "call": (NAMED, "The workflow that it runs."),
    "with": (MapOf(Word(), NAMED), "The inputs of the workflow that it calls."),
    "approval": (FLAG, "Only a person passes it, with `ww approve`."),
    "assess": (Either(TEXT, _ASSESSMENT), "A question whose outcome decides what follows."),
}
_BRANCHES: Keys = {
    "question": (TEXT, "The question."),
    "outcomes": (MapOf(_OUTCOME, NAMED), "Each label, and what it leads to."),
    **{label: (_OUTCOME, f"What `{label}` leads to.") for label in conflicts.STANDARD_OUTCOMES},
    "repeat_until": (NAMED, "The outcome that ends the asking."),
}
_GOTO: Keys = {
    "goto": (Either(SETTING, TEXTS), "The path of the step to go to, and what to tell it."),
}
STEP.keys = dict(_STEP)
_OUTCOME.keys = {
    **without(_STEP, "name"),
    **_GOTO,
    "stop_workflow": (FLAG, "The workflow completes here."),
}
_REPAIR.keys = {**without(_STEP, "name", "role"), **_GOTO}
_ASSESSMENT.keys = {
    "assess": (TEXT, "The question."),
    **_BRANCHES,
    **only(_STEP, *conflicts.ASSESSMENT_SETTINGS),
}

HANDLER = _Named("handler", without(_STEP, "handoff_to"), bodies=True)
