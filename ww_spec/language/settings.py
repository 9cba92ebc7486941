"""`ww.json`: its keys, and its levels merged into the Plan's settings."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ww_spec.language import conflicts
from ww_spec.language.catalog import Catalog, Offer
from ww_spec.language.files import Files
from ww_spec.language.grammar import FLAG, NAMED, POSITIVE, SECONDS, SETTING, maybe
from ww_spec.language.nodes import Pairs, Raw, pairs_at, parse_json, plain_data
from ww_spec.language.plan import Limits, Place, Settings, Subproject
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import (
    INVALID,
    Anything,
    Choice,
    Either,
    Entry,
    Keys,
    ListOf,
    MapOf,
    Matching,
    Number,
    Prose,
    Record,
    Shape,
)

_PREDECESSOR = "ww-agentic-workflows"
_BUILT_IN_WORKFLOWS = (
    *("catchall", "ww-learn-project", "ww-suggest", "ww-solve", "ww-rules-from-artifacts"),
    *("ww-automate", "ww-scriptize-rules", "ww-debug-report", "ww-feedback-report"),
)


def _section(what: str, **shapes: Shape) -> Record:
    return Record(what, {key: (shape, "Accepted.") for key, shape in shapes.items()})


_TASK_FORMAT: Keys = {
    "task_format": (
        maybe(
            Matching(
                r"([^{}]|\{\{(digit|uuid|timestamp)\}\})+",
                "`explicit`, or text with {{digit}}, {{uuid}} or {{timestamp}}",
            )
        ),
        "How new tasks are named.",
    ),
    "extensions": (MapOf(MapOf(Anything())), "Each extension's settings."),
}
_EFFORT = _section("built-in action", model=SETTING, reasoning=SETTING)
_WITHOUT_EFFECT: Keys = {
    key: (shape, "Accepted, and has no effect.")
    for key, shape in {
        "update_check": FLAG,
        "feedback_learning": FLAG,
        "config_ref": Matching(r"(?!true$).+", "a Git ref or `false`"),
        "debug": maybe(_section("debug section", collect=FLAG, report=FLAG)),
        "feedback": maybe(_section("feedback section", collect=FLAG)),
        "agent_hooks": maybe(_section("hook section", check_unfinished=FLAG, recent_days=POSITIVE)),
        "rules": maybe(_section("rules section", check_guidance=maybe(Prose(blank=True)))),
        "builtins": _section("builtins section", init=_EFFORT, workflow_summary=_EFFORT),
        "workflows": maybe(MapOf(_section("switch", enabled=FLAG), Choice(*_BUILT_IN_WORKFLOWS))),
    }.items()
}
_LIMITS = Record(
    "limits section",
    {
        "rounds": (POSITIVE, "The most rounds of a loop."),
        "fixes": (POSITIVE, "The failure of a check or command at which the operator is asked."),
        "auto_retries": (Number(0), "How often ww reruns a failed command by itself."),
        "handoffs": (POSITIVE, "The most handoffs in a run."),
        "gotos": (POSITIVE, "How often one `goto` is taken."),
        "assessments": (POSITIVE, "The most rounds of a `repeat_until`."),
        "depth": (POSITIVE, "How deep calls may nest."),
        "timeout": (SECONDS, "The most seconds for a command."),
        "agent_timeout": (SECONDS, "The most seconds for a launched agent's step."),
    },
)
_PROJECT = Record(
    "project",
    {
        "name": (NAMED, "What `--project` calls it."),
        "path": (SETTING, "Its folder, relative to the root."),
        "description": (Prose(blank=True), "What is in it."),
    },
    ("name", "path"),
)
SETTINGS = Record(
    "ww.json",
    {
        "$schema": (SETTING, "For editors."),
        "enabled": (Either(FLAG, Choice("on_request")), "Whether agents are to use ww."),
        "runtime": (Choice("single", "auto"), "For workflows that name none."),
        "executable": (maybe(SETTING), "How printed commands call ww."),
        "items": (Choice("each", "once"), "Whether `items.steps` run for each item, or once."),
        "limits": (maybe(_LIMITS), "Where a run stops for the operator."),
        "pages": (
            maybe(_section("pages section", worker_requirements=Choice("full", "pointer"))),
            "Whether a delegated worker's first page has the requirements in full.",
        ),
        "projects": (maybe(ListOf(_PROJECT)), "The folders that a task may work in."),
        **_TASK_FORMAT,
        **_WITHOUT_EFFECT,
    },
)
_PROJECT_SETTINGS = Record("project's ww.json", _TASK_FORMAT)


class SettingsReader:
    def __init__(self, files: Files, problems: Problems, catalog: Catalog) -> None:
        self.files, self.problems, self.catalog = files, problems, catalog
        self.read_files: list[str] = []
        self.configured: dict[str, Offer] = {}  # the extensions that the root lists
        self.states_items = False

    def read(self, paths: Iterable[str], local: bool) -> tuple[Settings, tuple[Subproject, ...]]:
        entry = self._entry(SETTINGS, self._merged(paths))
        for key in entry.given(*_WITHOUT_EFFECT):
            self.problems.notice(entry.place(key), f"`{key}` has no effect in ww-spec")
        if entry.get("executable") == _PREDECESSOR:
            message = "`executable` names another tool, so printed commands call `ww`"
            self.problems.notice(entry.place("executable"), message)
            del entry["executable"]
        sections = self._sections(entry.get("extensions", {}), {})
        self.configured = {name: self.catalog()[name] for name in sections}
        self.states_items = "items" in entry
        plain = ("runtime", "executable", "task_format", "items")
        chosen: dict[str, Any] = {key: str(entry[key]) for key in plain if entry.get(key)}
        settings = Settings(
            Limits(**(entry.get("limits") or {})),
            str(entry.get("enabled", True)).lower(),
            **chosen,
            **(entry.get("pages") or {}),
            extensions=_as_json(sections),
        )
        projects = entry.get("projects") or []
        conflicts.repeated([project["name"] for project in projects], "project", self.problems)
        return settings, tuple(self._project(project, sections, local) for project in projects)

    def _project(self, project: Entry, root: dict[str, Raw], local: bool) -> Subproject:
        names = ["ww.json", "ww.local.json"][: 1 + local]
        merged = self._merged(os.path.normpath(os.path.join(project["path"], n)) for n in names)
        if isinstance(merged, Pairs):
            # The other keys describe that folder as a root of its own.
            merged = pairs_at((p for p in merged.items() if p[0] in _TASK_FORMAT), merged.at)
        own = self._entry(_PROJECT_SETTINGS, merged)
        sections = _as_json(self._sections(own.get("extensions", {}), root))
        described = (project["name"], project["path"], project.get("description", ""))
        return Subproject(*described, own.get("task_format") or "", sections)

    def _entry(self, record: Record, node: Raw) -> Entry:
        entry = record.read(node, "the file", self.problems)
        return Entry(node.at) if entry is INVALID else entry

    def _merged(self, paths: Iterable[str]) -> Raw:
        merged: Raw = pairs_at((), Place("ww.json"))
        for path in paths:
            source = self.files.open(path, self.problems)
            text = source and source.text(self.problems)
            if source and text is not None:
                self.read_files += [path] * (path not in self.read_files)
                if (
                    node := parse_json(text, source.name, self.problems, source.first_line)
                ) is not None:
                    merged = _merge(merged, node)
        return merged

    def _sections(self, written: Mapping[Any, Raw], base: dict[str, Raw]) -> dict[str, Raw]:
        """Return each extension's settings by its full name, checked by that extension."""
        sections = dict(base)
        for key, section in written.items():
            offers = self.catalog()
            # Going through all the offers would load them all.
            bundled = f"ww/{key.removeprefix('ww/')}"
            found = [bundled] if bundled in offers else []
            found = found or [name for name in offers if key in (name, name.partition("/")[2])]
            if len(found) != 1:
                self.problems.unknown(key.at, "extension", key, offers)
                continue
            sections[found[0]] = merged = _merge(sections.get(found[0]), section)
            for path, message in offers[found[0]].faults(plain_data(merged)):
                self.problems.error(_place(merged, path), f"{found[0]}: {message}")
        return sections


def _merge(base: Raw | None, over: Raw) -> Raw:
    if not (isinstance(base, Pairs) and isinstance(over, Pairs)):
        return over
    kept = [pair for pair in base.items() if pair[0] not in over]
    return pairs_at([*kept, *((k, _merge(base.get(k), v)) for k, v in over.items())], over.at)


def _place(node: Any, path: tuple[str | int, ...]) -> Place:
    for part in path:
        node = node[part]
    place: Place = node.at
    return place


def _as_json(sections: dict[str, Raw]) -> str:
    return json.dumps({name: plain_data(node) for name, node in sections.items()}, sort_keys=True)
