"""A path as a scenario, which says only what differs from a replay's defaults."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from ww_spec.engine import Task
from ww_spec.engine.answers import Approved, Chosen, Force, GiveUp, HandIn, Ran, Retry
from ww_spec.engine.forms import StandIn
from ww_spec.engine.requests import AgentWork, Execute, Label
from ww_spec.engine.state import Value
from ww_spec.verify.order import turn_names
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.entries import described
from ww_spec.verify.paths.moves import Move
from ww_spec.verify.paths.stepping import Step

Data = dict[str, Any]


class _Visits:
    def __init__(self) -> None:
        self._said: dict[str, list[Data]] = {}
        self._fallbacks: dict[str, str] = {}
        self.needed: set[str] = set()

    def add(self, label: Label, said: Data) -> None:
        self._said.setdefault(label.entry, []).append(said)
        self._fallbacks[label.entry] = label.title

    def data(self) -> Data:
        found: Data = {}
        for entry, visits in self._said.items():
            # A key without a scope would answer for the entries that have one, too.
            if entry in self.needed or self._fallbacks[entry] in self.needed:
                while visits[-2:-1] == visits[-1:]:
                    visits.pop()
                found[entry] = visits if len(visits) > 1 else visits[0]
        return found


def scenario(name: str, steps: Iterable[Step], presumed: Mapping[str, Value]) -> Data:
    """Return the scenario of a path from the start, without its `expect`."""
    start, *rest = steps
    assert isinstance(start.request, Task)
    data: Data = {"name": name, "workflow": start.request.workflow}
    if not start.request.id:
        data["task"] = None
    if start.request.project:
        data["project"] = start.request.project
    for key, value in presumed.items():
        saved = key.startswith(uses.METADATA)
        path = key.removeprefix("ww.").removeprefix("metadata.") if saved else key
        given = value if isinstance(value, str) else list(value)
        data.setdefault("metadata" if saved else "values", {})[path] = given
    agent, commands = _Visits(), _Visits()
    asked: dict[tuple[str, str], tuple[str, Data]] = {}
    operator: list[Any] = []
    for number, (request, move, *_) in enumerate(rest):
        assert move and not isinstance(request, Task)
        label, answer = request.label, move.answer
        if isinstance(request, AgentWork):
            agent.add(label, said := _answer(request, move, number))
            agent.needed |= {label.entry} if said else set()
            if request.form.outcomes:
                asked[label.path, label.scope] = (label.entry, said)
        elif isinstance(request, Execute):
            commands.add(label, _fake(request, move))
            if answer != move.usual or request.must_print == "items":
                commands.needed.add(label.entry)
        elif isinstance(answer, Chosen):
            entry, said = asked[label.path, label.scope]
            said["outcome"] = answer.outcome
            agent.needed.add(entry)
        elif isinstance(answer, Force):
            operator.append({"force": answer.reason})
        elif isinstance(answer, Retry | Approved):
            operator.append("retry" if isinstance(answer, Retry) else "approve")
    parts = {"agent": agent.data(), "commands": commands.data(), "operator": operator}
    order = _order(rest, namesakes([start, *rest]))
    return data | {key: part for key, part in (parts | {"order": order}).items() if part}


def namesakes(steps: Iterable[Step]) -> set[str]:
    """Return the names that several steps on a path have, which must go by their paths."""
    paths: dict[str, set[str]] = {}
    for step in steps:
        asked = [] if isinstance(step.request, Task) else [step.request.label]
        for label in (*asked, *(event.label for event in step.events if event.label.role)):
            paths.setdefault(label.name, set()).add(label.path)
    return {name for name, found in paths.items() if len(found) > 1}


def _order(steps: list[Step], vague: set[str]) -> list[str]:
    """Return the order of all that was done while open requests were taken out of turn."""
    unusual = [index for index, step in enumerate(steps) if step.place]
    if not unusual:
        return []
    entries = [
        turn_names(request)[request.label.name in vague]
        for request, *_ in steps[: unusual[-1] + 1]
        if not isinstance(request, Task)
    ]
    # An earlier visit of a step would use up its turn.
    first = next(index for index, step in enumerate(steps) if step.place is not None)
    while (earlier := min(map(entries.index, set(entries[first:])))) < first:
        first = earlier
    return entries[first:]


def _answer(work: AgentWork, move: Move, number: int) -> Data:
    given, usual, form = move.answer, move.usual, work.form
    if isinstance(given, GiveUp):
        return {"fail": given.reason}
    assert isinstance(given, HandIn) and isinstance(usual, HandIn)
    said: Data = {}
    if given.variables != usual.variables:
        # Written down, a stand-in would be a value like any other, and be refused.
        said["variables"] = {k: v for k, v in given.variables if not isinstance(v, StandIn)}
    if given.metadata != usual.metadata:
        said["metadata"] = dict(given.metadata)
    if given.loop:
        said["loop"] = given.loop
    if given.records.choice:
        said["choice"] = given.records.choice
    entries = given.records.items or given.records.children
    if form.collects and (entries or form.first):
        said[form.collects] = [described(entry) for entry in entries]
    if failed := {verdict.rule: "fail" for verdict in given.verdicts if not verdict.passed}:
        said["verdicts"] = failed
    if given.selections != usual.selections:
        said["select_rules"] = {step: list(rules) for step, rules in given.selections}
    if move.files is not None:
        # The number makes a file differ from what an earlier visit wrote.
        said["files"] = {path: f"{content}change {number}" for path, content in move.files}
    return said


def _fake(execute: Execute, move: Move) -> Data:
    ran = move.answer
    assert isinstance(ran, Ran)
    if ran.interrupted:
        return {"interrupted": True}
    said: Data = {"exit": ran.exit}
    if ran.stdout and execute.reads_output:
        said["stdout"] = ran.stdout
    if ran.values and ran != move.usual:
        said["values"] = dict(ran.values)
    return said


class _Writer(yaml.SafeDumper):
    """Writes as a person would: no anchors, indented lists, and what is small on one line."""

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            quote = '"' if re.search(r"[^ -~]", data) else None
            return self.represent_scalar(self.DEFAULT_SCALAR_TAG, str(data), quote)
        self.alias_key = None
        self.represented_objects.clear()
        if isinstance(data, _Flow):
            return self.represent_mapping(self.DEFAULT_MAPPING_TAG, data, flow_style=True)
        if isinstance(data, list):
            plain = not any(isinstance(each, dict | list) for each in data)
            short = sum(len(str(each)) + 2 for each in data) < 76
            return self.represent_sequence(self.DEFAULT_SEQUENCE_TAG, data, plain and short)
        return super().represent_data(data)

    def expect_block_sequence(self) -> None:
        self.mapping_context = False  # or its dashes would stand flush with its key
        super().expect_block_sequence()


class _Flow(dict[str, Any]):
    """A mapping that is written on one line."""


def text(scenarios: Iterable[Data]) -> str:
    """Return a scenario file."""

    def compact(visits: Any) -> Any:
        return [_Flow(visit) for visit in visits] if isinstance(visits, list) else _Flow(visits)

    listed = [
        {
            key: {entry: compact(visits) for entry, visits in part.items()}
            if key in ("agent", "commands")
            else part
            for key, part in each.items()
        }
        for each in scenarios
    ]
    return yaml.dump(
        {"scenarios": listed},
        Dumper=_Writer,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=1 << 30,  # a folded line could break within a step's name
    )
