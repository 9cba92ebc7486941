"""Every key of `ww.yaml` and of a rule file: its shape and its meaning."""

from ww_spec.language import conflicts
from ww_spec.language.nodes import Pairs, Raw, Text, is_null, text_at
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import (
    Anything,
    Choice,
    Either,
    Flag,
    Keys,
    ListOf,
    MapOf,
    Matching,
    Null,
    Number,
    Prose,
    Record,
    Schema,
    Shape,
    Word,
)
from ww_spec.language.templates import NAME

PHASES = (
    "before_start_workflow",
    "before_start",
    "before_complete",
    "after_complete",
    "before_complete_workflow",
)
_A_NAME = "a name (letters, digits, `_`, `.` and `-`, starting with a letter or `_`)"


def maybe(shape: Shape) -> Shape:
    return Either(Null(), shape)


def _only(keys: Keys, *names: str) -> Keys:
    return {name: keys[name] for name in names}


def _without(keys: Keys, *names: str) -> Keys:
    return {name: key for name, key in keys.items() if name not in names}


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


class _Hook(Record):
    """A hook needs no name when it is a command, a group or a transition."""

    def pairs(self, node: Pairs, problems: Problems) -> list[tuple[Text, Raw]]:
        first = next((key for key in node if key not in self.not_names), "name")
        if first in self.keys or (len(node) == 1 and first == "handler"):
            named = text_at("name", node.at)
            return [(named if key == "handler" else key, value) for key, value in node.items()]
        return super().pairs(node, problems)

    def schema(self, definitions: Schema) -> Schema:
        return self.keys_schema(definitions)


NAMED = Matching(NAME, _A_NAME)
FLAG = Flag()
POSITIVE = Number(1)
SECONDS = Number(0.001, whole=False)
TEXT = Prose()
DESCRIPTION = maybe(Prose(blank=True))
SETTING = Matching(r"\s*\S[\s\S]*", "text")
_REFERENCE = Matching(rf"{NAME}|ext/[\w.-]+/[\w.-]+/(handlers|modes):[\w.-]+", _A_NAME)
_FILTER = Either(Matching(r"\*", 'a list of names or "*"'), ListOf(Matching(r"[^*]+", "a name")))
_FILTER.expected = 'a list of names or "*"'
_GLOBS = ListOf(SETTING)
_ROLE = Choice("manager", "worker")
_NAME: Keys = {
    "name": (NAMED, "Its name."),
    "description": (DESCRIPTION, "What it is for."),
}
FILTERS: Keys = {
    "workflows": (_FILTER, "The workflows that it applies to."),
    "steps": (_FILTER, "The steps that it applies to, by name or path."),
}
_MODEL: Keys = {
    "agent": (Matching(r"(?!auto$)\S.*", "an agent's name"), "The agent that should do the work."),
    "model": (SETTING, "The model that should do the work; `auto` inherits none."),
    "reasoning": (SETTING, "The reasoning effort; `auto` inherits none."),
    "fallback_models": (ListOf(SETTING), "Models to try, in order, if `model` fails."),
}
_PROFILE = Record("profile", _NAME, check=conflicts.profile)
_WORKER: Keys = {
    **_MODEL,
    "profile": (maybe(Either(NAMED, _PROFILE)), "How the agent should behave."),
    "role": (_ROLE, "`manager` keeps the work in the managing session."),
    "subagents": (FLAG, "`false` forbids whoever does the work to start subagents."),
    "explicit": (FLAG, "The agent announces each operation and shows each edit."),
}
_VARIABLE = Record(
    "variable",
    {
        **_NAME,
        "name": (Matching(rf"(?!ww(\.|$)|__){NAME}", "a name outside `ww.` and `__`"), "Its name."),
        "schema": (Anything(), "A JSON Schema that the value must fit."),
    },
    ("name",),
    named=True,
)
_VARIABLES = maybe(ListOf(Either(_VARIABLE, _VARIABLE.keys["name"][0])))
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
_CHOICE = Record("choice", {**_NAME, "name": (Word(), "Its label.")}, ("name",), named=True)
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
_IDEMPOTENT: Keys = {"idempotent": (FLAG, "It may be run again after an interruption.")}
_MCP: Keys = {"mcp": (maybe(SETTING), "The MCP connection that the agent uses.")}
_REGISTRY = Record(
    "action",
    {
        "type": (Choice("cli", "prompt", "skill", "slash_command", "mcp"), "The kind of action."),
        **PROGRAM,
        **_IDEMPOTENT,
        **_MCP,
    },
    ("type",),
)
_MEMBER = _Hook("group member", {}, named=True, check=conflicts.action)
_ACTION: Keys = {
    "name": (_REFERENCE, "Its name, or an extension's handler."),
    "description": (DESCRIPTION, "The instruction for the agent."),
    "kind": (Choice("skill", "slash_command", "prompt"), "What kind of agent work it is."),
    **_MCP,
    **PROGRAM,
    **_IDEMPOTENT,
    "action": (_REGISTRY, "The action, by its type."),
    "handlers": (ListOf(_MEMBER, empty=False), "Actions to run in order."),
    "on_failure": (Choice("fix", "operator"), "Who deals with a failed command."),
    "on_failure_instruction": (TEXT, "What to tell whoever deals with a failed command."),
    "variables": (_VARIABLES, "The values that it hands back, or that its command needs."),
    "saves": (maybe(ListOf(_SAVE)), "The metadata, documents and item fields that it saves."),
    **_MODEL,
    "workdir": (Choice("task", "project", "root"), "Where it works."),
    "writes": (_GLOBS, "The files that it may change; `[]` for none."),
}
_MEMBER.keys = dict(_ACTION)
_HANDOFF: Keys = {"handoff_to": (SETTING, "The workflow that takes the task over.")}
_HOOK = _Hook(
    "hook",
    {**_ACTION, **FILTERS, **_HANDOFF},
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
_HOOKS: Keys = {"hooks": (maybe(HOOKS), "What runs around it.")}

_FILES: Keys = {"files": (ListOf(SETTING, empty=False), "The project's files that it needs.")}
_MAX_FIXES: Keys = {"max_fixes": (POSITIVE, "The failure at which the operator is asked.")}
_RULE = Record(
    "rule",
    {"text": (TEXT, "The rule."), **PROGRAM, **_FILES, **_MAX_FIXES, **_MODEL},
    check=conflicts.rule,
)
_NEEDLES = ListOf(SETTING, empty=False)
RULE_FILE = Record(
    "rule file",
    {
        "paths": (_NEEDLES, "The files that the rule is about."),
        "contains_in_file": (_NEEDLES, "Only files that hold one of these."),
        "contains_in_diff": (_NEEDLES, "Only files whose changed lines hold one of these."),
        "check": (
            Record("check", {**PROGRAM, **_FILES}, check=conflicts.check),
            "The command that checks it.",
        ),
        **_MAX_FIXES,
        **_MODEL,
    },
    advice={"contains": "write `contains_in_file` or `contains_in_diff`"},
)
_RULE_GROUP = Record(
    "rule group",
    {"rules": (_NEEDLES, "Groups, rule files and folders."), **FILTERS, **_MODEL},
    ("rules",),
)

_ADVICE = {
    "run": "write `shell` or `argv`",
    "command": "write `shell` or `argv`",
    "if": "a decision is an `assess` step",
    **dict.fromkeys(conflicts.BRANCH_KEYS, "it belongs further in, under `assess:`"),
    "prompt": "write `description`, or `kind: prompt`",
}
STEP = _Named("step", {})
_STEPS = ListOf(STEP)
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
        "steps": (maybe(_STEPS), "The stages for each item."),
        "analyze": (TEXT, "How the built-in stage should analyze an item."),
        "resolve": (TEXT, "How the built-in stage should resolve an item."),
        "report": (TEXT, "How the built-in stage should report an item."),
        **_only(_ACTION, "variables", "saves"),
        **_CONVERSATION,
        "assignment": (Choice("together", "per_item", "per_step"), "What one worker is given."),
        "persistent": (FLAG, "The items outlive the run."),
        "identity": (NAMED, "The field that every new item needs."),
        "unique": (ListOf(NAMED), "Fields in which no value may come twice."),
        "from_output": (FLAG, "The step's command prints the items, as JSON."),
        "skip_resolved": (FLAG, "The stages leave out the items that are resolved."),
        **_WORKER,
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
_UNTIL = _Hook(
    "loop condition",
    {**_only(_ACTION, "name", "description", "workdir"), **PROGRAM, **_IDEMPOTENT},
    named=True,
    check=conflicts.action,
)
_VERIFICATION = Record(
    "verification mapping",
    {
        **_without(_WORKER, "role"),
        **_only(_ACTION, "workdir"),
        **_HOOKS,
        "on_failure": (_REPAIR, "What a failing verdict leads to: a repair, or a `goto`."),
    },
)
_STEP: Keys = {
    **_ACTION,
    **_WORKER,
    **_HOOKS,
    **_HANDOFF,
    **_CONVERSATION,
    "handler": (NAMED, "The root handler that it copies."),
    "artifact": (FLAG, "Whether a hand-in needs an artifact."),
    "artifact_from": (maybe(NAMED), "The earlier step whose artifact it is given."),
    "learnable": (FLAG, "Accepted, and has no effect."),
    "rules": (ListOf(Either(TEXT, _RULE)), "Rules, rule files and groups that it follows."),
    "select_rules_for": (_NEEDLES, "The later steps whose judged rules it chooses."),
    "verification": (_VERIFICATION, "How its rules are judged."),
    "steps": (maybe(_STEPS), "Steps to do in order."),
    "parallel": (ListOf(STEP, empty=False), "Steps that are open together."),
    "loop": (ListOf(STEP, empty=False), "Steps to repeat."),
    "max_rounds": (POSITIVE, "The most rounds that the loop may have."),
    "assignment": (Choice("per_round", "per_step"), "What one worker is given of a loop."),
    "until": (
        ListOf(Either(Choice("items_resolved"), _UNTIL), empty=False),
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
    "goto": (Either(SETTING, _NEEDLES), "The path of the step to go to, and what to tell it."),
}
STEP.keys = dict(_STEP)
_OUTCOME.keys = {
    **_without(_STEP, "name"),
    **_GOTO,
    "stop_workflow": (FLAG, "The workflow completes here."),
}
_REPAIR.keys = {**_without(_STEP, "name", "role"), **_GOTO}
_ASSESSMENT.keys = {
    "assess": (TEXT, "The question."),
    **_BRANCHES,
    **_only(_STEP, *conflicts.ASSESSMENT_SETTINGS),
}

HANDLER = _Named("handler", _without(_STEP, "handoff_to"), bodies=True)
WORKFLOW = Record(
    "workflow",
    {
        **_NAME,
        "steps": (_STEPS, "Its steps, in order."),
        **_HOOKS,
        "modes": (ListOf(_REFERENCE), "The modes that it has unless others are selected."),
        **_WORKER,
        **_only(_ACTION, "writes"),
        "runtime": (Choice("single", "auto"), "Whether one session does it all, or delegates."),
        "inherit": (NAMED, "The workflow that it copies."),
        "hooks_from": (NAMED, "The workflow whose global hooks it gets too."),
        "needs_hooks_from": (FLAG, "It cannot start without `hooks_from`."),
        "restartable": (FLAG, "A new start abandons its unfinished run."),
        "manual": (FLAG, "It is started only when the operator names it."),
        "recommended_next_workflow": (maybe(NAMED), "What to offer when it completes."),
        "inputs": (ListOf(_VARIABLE), "The values that a call gives it."),
        "outputs": (ListOf(NAMED), "The variables that a call gets back."),
    },
    ("name",),
    named=True,
    check=conflicts.workflow,
    advice={"handoff": "end the workflow with a step that has `handoff_to`"},
)
MODE = Record(
    "mode",
    {
        **_NAME,
        "description": (Either(Null(), Prose(blank=True), ListOf(TEXT)), "The guidance."),
        **FILTERS,
    },
    ("name",),
    named=True,
)
DOCUMENT = Record(
    "document",
    {
        **_NAME,
        "name": (Matching(r"[A-Za-z_][\w-]*", "a name without dots"), "Its name."),
        "scope": (Choice("task", "project", "user"), "Who shares it."),
        "path": (SETTING, "Where it is kept, if not under `.ww`."),
    },
    ("name",),
    named=True,
    check=conflicts.document,
)
_EVENT = Matching(r"[^\s=]+(=.+)?", "a step's name or path, or `name=label`")
INVARIANT = Record(
    "invariant",
    {
        "name": (SETTING, "The promise, in words."),
        "workflows": (ListOf(NAMED, empty=False), "The workflows that it is about."),
        "before": (_EVENT, "Each time that this starts, `requires` is done."),
        "requires": (_EVENT, "What `before` needs."),
        "since": (
            Either(Choice("edits"), ListOf(_EVENT, empty=False)),
            "What `requires` must come after.",
        ),
        "completes_with": (_EVENT, "Every run that completes has done this."),
        "after": (_EVENT, "Once this is done, `never` does not start."),
        "never": (_EVENT, "What does not come `after`."),
        "of": (_EVENT, "This is done `at_most` so many times."),
        "at_most": (Number(0), "How often `of` may be done."),
    },
    ("name",),
    check=conflicts.invariant,
)
INVARIANTS: Keys = {"invariants": (ListOf(INVARIANT), "Promises about every run.")}
ROOT = Record(
    "ww.yaml",
    {
        "extends": (FLAG, "`false` leaves out the levels above."),
        "imports": (ListOf(SETTING), "Files whose definitions come before this one's."),
        "workflows": (ListOf(WORKFLOW), "The workflows."),
        "handlers": (maybe(ListOf(HANDLER)), "Actions and steps to use by name."),
        "hooks": (maybe(HOOKS), "Hooks for every workflow."),
        "modes": (ListOf(MODE), "Guidance that can be selected."),
        "profiles": (maybe(MapOf(maybe(TEXT), NAMED)), "How agents should behave, by name."),
        "documents": (maybe(ListOf(DOCUMENT)), "Files that outlast a run."),
        "rules": (maybe(MapOf(Either(_NEEDLES, _RULE_GROUP), NAMED)), "Groups of rule files."),
        **INVARIANTS,
    },
    advice={"task_format": "it belongs in ww.json", "projects": "it belongs in ww.json"},
)
