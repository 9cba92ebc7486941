"""The keys at the top of `ww.yaml`, and those of its workflows, modes, documents and invariants."""

from ww_spec.language import conflicts
from ww_spec.language.grammar.actions import (
    ACTION,
    HOOKS,
    HOOKS_KEY,
    VARIABLE,
)
from ww_spec.language.grammar.common import (
    FILTERS,
    FLAG,
    NAME_KEYS,
    NAMED,
    REFERENCE,
    SETTING,
    TEXT,
    TEXTS,
    WORKER,
    maybe,
    only,
)
from ww_spec.language.grammar.rules import RULE_GROUP
from ww_spec.language.grammar.steps import HANDLER, STEPS
from ww_spec.language.shapes import (
    Choice,
    Either,
    Keys,
    ListOf,
    MapOf,
    Matching,
    Null,
    Number,
    Prose,
    Record,
)

PHASES = (
    "before_start_workflow",
    "before_start",
    "before_complete",
    "after_complete",
    "before_complete_workflow",
)
WORKFLOW = Record(
    "workflow",
    {
        **NAME_KEYS,
        "steps": (STEPS, "Its steps, in order."),
        **HOOKS_KEY,
        "modes": (ListOf(REFERENCE), "The modes that it has unless others are selected."),
        **WORKER,
        **only(ACTION, "writes"),
        "runtime": (Choice("single", "auto"), "Whether one session does it all, or delegates."),
        "inherit": (NAMED, "The workflow that it copies."),
        "hooks_from": (NAMED, "The workflow whose global hooks it gets too."),
        "needs_hooks_from": (FLAG, "It cannot start without `hooks_from`."),
        "restartable": (FLAG, "A new start abandons its unfinished run."),
        "manual": (FLAG, "It is started only when the operator names it."),
        "recommended_next_workflow": (maybe(NAMED), "What to offer when it completes."),
        "inputs": (ListOf(VARIABLE), "The values that a call gives it."),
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
        **NAME_KEYS,
        "description": (Either(Null(), Prose(blank=True), ListOf(TEXT)), "The guidance."),
        **FILTERS,
    },
    ("name",),
    named=True,
)
DOCUMENT = Record(
    "document",
    {
        **NAME_KEYS,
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
        "rules": (maybe(MapOf(Either(TEXTS, RULE_GROUP), NAMED)), "Groups of rule files."),
        **INVARIANTS,
    },
    advice={"task_format": "it belongs in ww.json", "projects": "it belongs in ww.json"},
)
