"""The scenario file: its keys, and a file read into scenarios and invariants."""

import re
import zlib
from typing import NamedTuple

from ww_spec.language.files import Source
from ww_spec.language.grammar import FLAG, INVARIANTS, NAMED, SETTING, maybe
from ww_spec.language.nodes import Raw, Text, is_null, parse_yaml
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
    Record,
    Shape,
    Word,
)


class _Given(Word):
    """Text. Whoever writes `~` for it means none, not that character."""

    def fits(self, node: Raw) -> bool:
        return super().fits(node) and not (node == "~" and is_null(node))


_WORD = _Given()
_WORDS = ListOf(_WORD)
# With nothing in them, these would hold of any run.
_SOME = ListOf(_WORD, empty=False)
_TYPED = Either(_WORD, ListOf(Anything()), MapOf(Anything()))
_VALUES = MapOf(_WORD)
_METADATA = MapOf(Either(_WORD, _WORDS))
_ENTRY: Keys = {
    "text": (_WORD, "What it is."),
    "fields": (_VALUES, "Its own fields."),
    "depends_on": (_WORDS, "The IDs of those that must be done first."),
}
_ID: Keys = {"id": (_WORD, "Its ID.")}
_PROJECT: Keys = {"project": (_WORD, "The project that it works in.")}
_ITEM = Record("item", {**_ID, **_ENTRY, "refers_to": (_WORD, "The item that it repeats.")})
_CHILD = Record("child", {**_ID, **_ENTRY, **_PROJECT})
_ITEM_CHANGE = Record(
    "change to an item",
    {
        **_ENTRY,
        "processed_item": (_WORD, "The analysis."),
        "proposed_solution": (_WORD, "The proposed solution."),
        "actual_solution": (_WORD, "The solution."),
        "resolved": (FLAG, "Whether it is resolved."),
        "reported": (FLAG, "Whether it is reported."),
        "rejected": (_WORD, "Why it has to be done again."),
    },
)
_UPDATES: Keys = {
    "update_items": (MapOf(_ITEM_CHANGE), "Changes to items, by ID."),
    "update_children": (
        MapOf(Record("change to a child", {**_ENTRY, **_PROJECT})),
        "Changes to children, by ID.",
    ),
    "only": (_WORDS, "The items or children to run: IDs, positions, or ranges such as `3..5`."),
}
_DISPUTE = Record(
    "dispute",
    {"rule": (Either(_WORD, _WORDS), "The failed check."), "reason": (_WORD, "Why it is wrong.")},
    ("rule",),
)
ANSWER = Record(
    "answer",
    {
        "artifact": (_WORD, "The result."),
        "summary": (_WORD, "The handover."),
        "variables": (MapOf(_TYPED), "The values that it hands back."),
        "metadata": (_METADATA, "The metadata that it saves; a list for an `append` path."),
        "outcome": (_WORD, "The outcome of an assessment."),
        "loop": (Choice("break", "continue"), "How it leaves the round."),
        "choice": (_WORD, "The operator's pick."),
        "items": (ListOf(_ITEM), "Items to add."),
        "item": (_ITEM_CHANGE, "Changes to the current item."),
        "remove_items": (_WORDS, "The IDs of items to remove."),
        "children": (ListOf(_CHILD), "Children to add."),
        **_UPDATES,
        "files": (MapOf(maybe(_WORD)), "What it wrote; `~` deletes, and `{}` changes nothing."),
        "verdicts": (MapOf(Choice("pass", "fail")), "A verifier's verdicts; the others pass."),
        "select_rules": (MapOf(_WORDS), "The judged rules that each later step gets."),
        "dispute": (_DISPUTE, "It disputes a failed check, in place of handing in."),
        "fail": (_WORD, "It gives up, with this reason."),
    },
)
FAKE = Record(
    "fake",
    {
        "exit": (Number(), "The exit code."),
        "stdout": (_WORD, "What it prints."),
        "stderr": (_WORD, "What it prints as errors."),
        "values": (_VALUES, "What an extension's handler returns."),
        "files": ANSWER.keys["files"],
        "interrupted": (FLAG, "ww is killed while it runs."),
        "timeout": (FLAG, "It runs out of time."),
        "unavailable": (FLAG, "Its program cannot be started."),
    },
)
DECISION = Either(
    Choice("retry", "approve"),
    Record("decision", {"force": (_WORD, "Go on regardless, for this reason."), **_UPDATES}),
)


def per_visit(shape: Shape) -> Shape:
    return maybe(Either(shape, ListOf(maybe(shape), empty=False)))


_ENDING = Choice("satisfied", "bound", "stuck", "blocked", "break")
_STANDING: Keys = {
    "status": (Choice("pending", "in_progress", "completed", "failed", "skipped"), "Its status."),
    "why": (_WORD, "Part of the reason why it failed, was skipped or was rejected."),
    **_PROJECT,
    **{key: meaning for key, meaning in _ITEM_CHANGE.keys.items() if key != "rejected"},
}
_STANDINGS = MapOf(Record("state of an item or child", _STANDING))
_MARK = Either(
    Matching(r"[A-Za-z]\w*", "the name of a pytest mark"),
    Record(
        "mark",
        {
            "skip": (_WORD, "Why it is skipped."),
            "xfail": (_WORD, "Why it is known to fail."),
            "usefixtures": (_WORDS, "The pytest fixtures that it needs."),
        },
    ),
)
EXPECT = Record(
    "expectation",
    {
        "status": (Choice("completed", "stopped", "refused"), "How the run ends."),
        "reason": (_WORD, "Why it stopped."),
        "steps": (_WORDS, "Everything that was done, in order."),
        "commands": (ListOf(ListOf(Word())), "Every `argv` command, in order."),
        "message": (SETTING, "Part of the message of the stop or the refusal that ends it."),
        "ran": (_SOME, "Steps that ran in this order, among others."),
        "never": (_SOME, "Steps that never ran."),
        "times": (MapOf(Number(0)), "How often steps ran."),
        "together": (_SOME, "Steps that were open at the same time."),
        "instructions": (
            MapOf(Either(SETTING, ListOf(SETTING, empty=False))),
            "Text that a step's agent was given.",
        ),
        "variables": (MapOf(maybe(_TYPED)), "Final values; `~` for none."),
        "metadata": (MapOf(maybe(Either(_WORD, _WORDS))), "Final metadata; `~` for none."),
        "items": (_STANDINGS, "How items were left, by ID."),
        "children": (_STANDINGS, "How children were left, by ID."),
        "set_aside": (MapOf(Choice("failed", "skipped")), "All that was set aside, by ID."),
        "loops": (MapOf(Either(_ENDING, ListOf(_ENDING))), "How a loop ended, each time."),
        "stops": (_WORDS, "The reason of every stop, in order."),
        "approvals": (_WORDS, "Every gate that was approved, in order."),
        "workflows": (_WORDS, "Every workflow that the task or a child entered, in order."),
        "breached": (_WORDS, "The name of every invariant that was breached."),
        "findings": (_WORDS, "The code of every finding that the run shows without stopping."),
    },
)
SCENARIO = Record(
    "scenario",
    {
        "name": (SETTING, "What it shows."),
        "workflow": (NAMED, "The workflow to run."),
        "task": (maybe(_WORD), "The task's ID; `~` for none."),
        "requirements": (_WORD, "The task's requirements."),
        "modes": (_WORDS, "The selected modes."),
        **_PROJECT,
        "runtime": (Choice("single", "auto"), "The runtime."),
        "inputs": (MapOf(_TYPED), "The workflow's inputs."),
        "metadata": (_METADATA, "What earlier runs have saved."),
        "values": (_VALUES, "Extensions' values, by template name."),
        "agent": (maybe(MapOf(per_visit(ANSWER))), "The agent's answers, by step."),
        "commands": (maybe(MapOf(per_visit(FAKE))), "How commands end, by name or `$ glob`."),
        "operator": (ListOf(DECISION), "The decisions at stops, in order."),
        "order": (_WORDS, "The order in which work that is open together is finished."),
        "marks": (ListOf(_MARK), "pytest marks."),
        "expect": (EXPECT, "What must come of it."),
    },
    ("name", "workflow"),
)
FILE = Record("scenario file", {"scenarios": (ListOf(SCENARIO), "The scenarios."), **INVARIANTS})


class ScenarioFile(NamedTuple):
    scenarios: list[Entry]
    invariants: list[Entry]
    problems: Problems  # has the source lines


def is_marked(scenario: Entry, *names: str) -> bool:
    marks = ([mark] if isinstance(mark, str) else mark for mark in scenario.get("marks", ()))
    return any(name in mark for mark in marks for name in names)


def slug(name: str) -> str:
    """Return a name as a file name that any file system takes."""
    words = re.sub(r"\W+", "-", name.lower()).strip("-")
    short = words.encode()[:100].decode(errors="ignore")
    return words if words and short == words else f"{short}-{checksum(name)}".lstrip("-")


def checksum(name: str) -> str:
    return f"{zlib.crc32(name.encode()):08x}"


def read(source: Source) -> ScenarioFile:
    """Read a scenario file, or raise InvalidFileError with all its mistakes."""
    problems = Problems()
    text = source.text(problems)
    node = None if text is None else parse_yaml(text, source.name, problems, source.first_line)
    entry = INVALID if node is None else FILE.read(node, "the file", problems)
    scenarios = [] if entry is INVALID else entry.get("scenarios", [])
    taken: dict[str, Text] = {}
    for name in (scenario["name"] for scenario in scenarios):
        if (first := taken.setdefault(slug(name), name)) is not name:
            alike = "the same name" if first == name else "a name that gives the same snapshot file"
            problems.error(name.at, f"the scenario on line {first.at.line} has {alike}")
    problems.raise_errors()
    return ScenarioFile(scenarios, entry.get("invariants", []), problems)
