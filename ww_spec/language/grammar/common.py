"""The values and keys that many mappings share."""

from ww_spec.language import conflicts
from ww_spec.language.shapes import (
    Choice,
    Either,
    Flag,
    Keys,
    ListOf,
    Matching,
    Null,
    Number,
    Prose,
    Record,
    Shape,
)
from ww_spec.language.templates import NAME

_A_NAME = "a name (letters, digits, `_`, `.` and `-`, starting with a letter or `_`)"


def maybe(shape: Shape) -> Shape:
    return Either(Null(), shape)


def only(keys: Keys, *names: str) -> Keys:
    return {name: keys[name] for name in names}


def without(keys: Keys, *names: str) -> Keys:
    return {name: key for name, key in keys.items() if name not in names}


NAMED = Matching(NAME, _A_NAME)
FLAG = Flag()
POSITIVE = Number(1)
SECONDS = Number(0.001, whole=False)
TEXT = Prose()
DESCRIPTION = maybe(Prose(blank=True))
SETTING = Matching(r"\s*\S[\s\S]*", "text")
REFERENCE = Matching(rf"{NAME}|ext/[\w.-]+/[\w.-]+/(handlers|modes):[\w.-]+", _A_NAME)
_FILTER = Either(Matching(r"\*", 'a list of names or "*"'), ListOf(Matching(r"[^*]+", "a name")))
_FILTER.expected = 'a list of names or "*"'
TEXTS = ListOf(SETTING, empty=False)
_ROLE = Choice("manager", "worker")
NAME_KEYS: Keys = {
    "name": (NAMED, "Its name."),
    "description": (DESCRIPTION, "What it is for."),
}
FILTERS: Keys = {
    "workflows": (_FILTER, "The workflows that it applies to."),
    "steps": (_FILTER, "The steps that it applies to, by name or path."),
}
MODEL: Keys = {
    "agent": (Matching(r"(?!auto$)\S.*", "an agent's name"), "The agent that should do the work."),
    "model": (SETTING, "The model that should do the work; `auto` inherits none."),
    "reasoning": (SETTING, "The reasoning effort; `auto` inherits none."),
    "fallback_models": (ListOf(SETTING), "Models to try, in order, if `model` fails."),
}
_PROFILE = Record("profile", NAME_KEYS, check=conflicts.profile)
WORKER: Keys = {
    **MODEL,
    "profile": (maybe(Either(NAMED, _PROFILE)), "How the agent should behave."),
    "role": (_ROLE, "`manager` keeps the work in the managing session."),
    "subagents": (FLAG, "`false` forbids whoever does the work to start subagents."),
    "explicit": (FLAG, "The agent announces each operation and shows each edit."),
}
