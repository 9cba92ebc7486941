"""Replay for Python callers: a scenario from plain values, and a result that holds plain values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ww_spec.engine.requests import AgentWork, Item
from ww_spec.engine.state import Value
from ww_spec.language.nodes import Raw, items_at, pairs_at, text_at
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import Entry, Shape
from ww_spec.verify.order import names
from ww_spec.verify.replay import Replay
from ww_spec.verify.scenario import ANSWER, FAKE, SCENARIO
from ww_spec.verify.spelling import no_such_step
from ww_spec.verify.transcript import transcript


@dataclass(frozen=True)
class Result:
    """How a run went. The fields mean what the keys of `expect` do."""

    status: str
    reason: str
    message: str
    steps: list[str]
    commands: list[list[str]] = field(repr=False)
    variables: dict[str, Value] = field(repr=False)
    metadata: dict[str, Value] = field(repr=False)
    items: dict[str, Item] = field(repr=False)
    children: dict[str, Item] = field(repr=False)
    replay: Replay = field(repr=False, compare=False)  # every request, answer and event

    @property
    def transcript(self) -> str:
        return transcript(self.replay)

    def work(self, step: str) -> list[AgentWork]:
        """Return what the agent was asked at each visit of a step, which must exist."""
        asked = [turn.request for turn in self.replay.turns]
        visits = [r for r in asked if isinstance(r, AgentWork) and step in names(r.label)]
        if not visits and self.replay.plan and (fault := no_such_step(step, self.replay.plan)):
            raise LookupError(fault)
        return list({(each.id, each.label.scope): each for each in visits}.values())


def result_of(run: Replay) -> Result:
    course = (run.status, run.reason, run.message, run.steps, run.commands)
    return Result(*course, run.variables, run.metadata, run.entries(), run.entries(True), run)


def scenario_of(keys: Mapping[str, Any], at: Place) -> Entry:
    """Check values as a file's are, or raise InvalidFileError; a function's, as it returns."""
    scenario: Entry = _read(SCENARIO, "the scenario", keys, at)
    for key, shape in (("agent", ANSWER), ("commands", FAKE)):
        script = scenario.get(key) or {}
        written = {str(name): given for name, given in (keys.get(key) or {}).items()}
        for name, read in script.items():
            given = written[name]
            pairs = zip(given, read, strict=True) if isinstance(read, list) else [(given, read)]
            script[name] = [
                partial(_ask, each, shape, f"`{name}`", at) if callable(each) else entry
                for each, entry in pairs
            ]
    return scenario


def _ask(function: Callable[[Any], Any], shape: Shape, key: str, at: Place, request: Any) -> Any:
    given = function(request)
    return None if given is None else _read(shape, key, given, at)


def _read(shape: Shape, key: str, given: Any, at: Place) -> Any:
    problems = Problems()
    read = shape.read(_node(given, at), key, problems)
    problems.raise_errors()
    return read


def _node(value: Any, at: Place) -> Raw:
    if isinstance(value, Mapping):
        return pairs_at(((text_at(str(k), at), _node(v, at)) for k, v in value.items()), at)
    if isinstance(value, list | tuple):
        return items_at((_node(each, at) for each in value), at)
    if value is None or callable(value):
        return text_at("~", at, plain=True)
    if isinstance(value, bool | int | float):
        return text_at(str(value).lower(), at, plain=True)
    return text_at(str(value), at)
