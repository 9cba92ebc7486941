"""The ways in which people break a workflow."""

import os
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from ww_spec.language.conflicts import STANDARD_OUTCOMES
from ww_spec.language.grammar import FILTERS, PHASES
from ww_spec.language.nodes import Text, text_at
from ww_spec.language.plan import Place
from ww_spec.language.project import Project
from ww_spec.language.shapes import Entry
from ww_spec.language.steps.actions import short_name
from ww_spec.verify.paths.handlers import is_hook
from ww_spec.verify.written import Route, Spot, spots, without

# The lists that can lose a member, and what a member is.
_LISTS = {
    "steps": "step",
    "loop": "step",
    "parallel": "branch",
    "handlers": "action",
    "rules": "rule",
    "until": "condition",
    **dict.fromkeys(PHASES, "hook"),
}
_ORDERED = frozenset({"steps", "loop", "handlers", *PHASES})
_NEVER_EMPTY = frozenset({"loop", "parallel", "handlers"})
_SHOWN = 40


class Edit(NamedTuple):
    at: Place
    what: str  # such as "drop the step `tests`"
    route: Route
    value: Any  # what stands there afterwards
    may_be_idle: bool = False  # as when a run stops where it would have ended anyway


def edits(project: Project) -> list[Edit]:
    """Return every edit, in the order of the files. Some will not compile, or change nothing."""
    config = project.config
    found = [
        edit
        for phase, hooks in config.hooks.items()
        for edit in _of_list(("hooks", phase), phase, hooks)
    ]
    for spot in spots(config):
        found += [*_of_lists(spot), *_of_keys(spot), *_of_filters(spot), *_of_outcomes(spot)]
        found += _of_rule_folders(spot, project)
    return sorted(found, key=lambda edit: edit.at)


def _has_filters(spot: Spot) -> bool:
    return spot.route[0] == "rules" or is_hook(spot)


def _called(member: Entry | Text) -> str:
    if isinstance(member, Entry) and not member.given("name", "argv", "shell", "mcp"):
        inside = ", ".join(map(short_name, member.get("handlers", ())))
        text = member.get("text") or inside or member.get("handoff_to") or short_name(member)
    else:
        text = short_name(member) if isinstance(member, Entry) else member
    text = " ".join(text.split())
    return f"`{text[:_SHOWN]}{'...' * (len(text) > _SHOWN)}`"


def _of_lists(spot: Spot) -> Iterator[Edit]:
    for key, members in spot.entry.items():
        is_filter = key in FILTERS and _has_filters(spot)
        if key in _LISTS and isinstance(members, list) and not is_filter:
            yield from _of_list((*spot.route, key), key, members)


def _of_list(route: Route, key: str, members: list[Any]) -> Iterator[Edit]:
    for index, member in enumerate(members if len(members) > (key in _NEVER_EMPTY) else ()):
        is_check = key == "before_complete" and member.get("on_failure") == "fix"
        what = f"drop the {'check' if is_check else _LISTS[key]} {_called(member)}"
        yield Edit(member.at, what, route, members[:index] + members[index + 1 :])
    for index, (first, second) in enumerate(pairwise(members) if key in _ORDERED else ()):
        swapped = [*members[:index], second, first, *members[index + 2 :]]
        what = f"move {_called(second)} before {_called(first)}"
        yield Edit(second.at, what, route, swapped)


def _of_rule_folders(spot: Spot, project: Project) -> Iterator[Edit]:
    """A folder of rules loses one when a file is deleted."""
    members, files = spot.entry.get("rules") or [], project.files
    for index, member in enumerate(members):
        if (
            not isinstance(member, Text)
            or member in project.config.rules
            or not member.isprintable()
        ):
            continue
        folder = files.beside(member.at, member)
        names = [name for name in files.names_in(folder) or () if name.endswith(".md")]
        for gone in names if len(names) > 1 else ():
            left = [
                text_at(os.path.join(member, name), member.at) for name in names if name != gone
            ]
            value = [*members[:index], *left, *members[index + 1 :]]
            what = f"delete the rule file `{os.path.join(folder, gone)}`"
            yield Edit(member.at, what, (*spot.route, "rules"), value)


def _of_keys(spot: Spot) -> Iterator[Edit]:
    entry = spot.entry
    for key in entry.given("assert", "break", "continue", "on_failure"):
        if key != "on_failure":
            what = f"drop `{key}`"
        elif entry[key] in ("fix", "skip"):
            what = f"drop `on_failure: {entry[key]}`"
        else:
            continue
        if entry.given("name", "argv", "shell"):
            what += f" from {_called(entry)}"
        yield Edit(entry.place(key), what, spot.route, without(entry, key))


def _of_filters(spot: Spot) -> Iterator[Edit]:
    entry = spot.entry
    for key in entry.given(*FILTERS) if _has_filters(spot) else ():
        owner = f"`{spot.route[1]}`" if spot.route[0] == "rules" else _called(entry)
        what = f"the `{key}` filter of {owner}"
        yield Edit(entry.place(key), f"drop {what}", spot.route, without(entry, key))
        names = entry[key] if isinstance(entry[key], list) and len(entry[key]) > 1 else []
        for name in names:
            others = [other for other in names if other is not name]
            yield Edit(name.at, f"take `{name}` out of {what}", (*spot.route, key), others)


def _of_outcomes(spot: Spot) -> Iterator[Edit]:
    if "assess" not in spot.entry or spot.route[-1] == "assess":
        return
    full, route = spot.entry["assess"], (*spot.route, "assess")
    if isinstance(full, Text):
        full = _written_out(full)
    if "outcomes" in full:
        declared = dict(full["outcomes"])
        places = {label: label.at for label in declared}
    else:
        declared = {label: full[label] for label in full.given(*STANDARD_OUTCOMES)}
        places = full.places

    def edit(what: str, outcomes: dict[Any, Entry], *labels: str) -> Edit:
        changed = without(full, *STANDARD_OUTCOMES)
        changed.put("outcomes", outcomes)
        touched = [declared[label] for label in labels if label in declared]
        alike = len(touched) > 1 and touched[0] == touched[1]
        idle = alike or any(
            each.given("stop_workflow", "goto") or each == {"steps": []} for each in touched
        )
        return Edit(places[labels[0]], what, route, changed, may_be_idle=idle)

    for label in declared:
        nothing = Entry(places[label])
        nothing.put("steps", [])
        yield edit(f"have the outcome `{label}` do nothing", declared | {label: nothing}, label)
    pairs = list(pairwise(declared))
    if len(declared) == 1:
        pairs = [(label, "positive" if label == "negative" else "negative") for label in declared]
    for one, other in pairs:
        swapped = {{one: other, other: one}.get(k, k): v for k, v in declared.items()}
        yield edit(f"swap the outcomes `{one}` and `{other}`", swapped, one, other)


def _written_out(question: Text) -> Entry:
    """Return the full form of an assessment that is only a question."""
    full, stop = Entry(question.at), Entry(question.at)
    stop.put("stop_workflow", True)
    full.put("question", question)
    full.put("negative", stop)
    return full
