"""A scenario as a player: its answers, fakes and decisions, handed out one for each visit."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ww_spec.engine import RefusedError, State, Task, defaults
from ww_spec.engine.answers import (
    Answer,
    Approved,
    Change,
    Chosen,
    Dispute,
    Force,
    GiveUp,
    HandIn,
    Ran,
    Records,
    Retry,
    Verdict,
)
from ww_spec.engine.requests import (
    AgentWork,
    Approve,
    Choose,
    Execute,
    Item,
    Request,
    Stop,
)
from ww_spec.engine.state import Value
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.nodes import Text, plain_data
from ww_spec.language.plan import Pairs, Place, Plan
from ww_spec.language.shapes import Entry
from ww_spec.verify.order import Order, names, rule_of
from ww_spec.verify.replay import PlayerError, Replay, replay
from ww_spec.verify.world import World

_RECORD_KEYS = frozenset(
    {"item", "items", "children", "remove_items", "update_items", "update_children", "only"}
)

# A callable is asked at each visit.
Scripted = Entry | None | Callable[[Any], Entry | None]


class UnscriptedError(PlayerError):
    """The run came to a decision that the scenario does not take."""

    def __init__(self, request: Request, what: str, lines: str) -> None:
        super().__init__(f"nobody scripted {what} of `{request.label.entry}`")
        self.request, self.lines = request, lines  # the lines to add to the scenario


class _Visits:
    def __init__(self, scripted: Mapping[Text, Scripted | list[Scripted]] | None) -> None:
        self.scripted = {k: v if isinstance(v, list) else [v] for k, v in (scripted or {}).items()}
        self.counts: dict[str, int] = dict.fromkeys(self.scripted, 0)

    def take(self, keys: Iterable[Any], request: Request) -> Entry | None:
        for key in keys:
            if values := self.scripted.get(key):
                self.counts[key] += 1
                value = values[min(self.counts[key], len(values)) - 1]
                found = value(request) if callable(value) else value
                return (
                    Entry(key.at if isinstance(key, Text) else Place()) if found is None else found
                )
        return None

    def unused(self, what: str) -> Iterator[tuple[Place, str]]:
        for key, values in self.scripted.items():
            if not self.counts[key]:
                yield key.at, f"the {what} for `{key}` was never used"
            elif (used := self.counts[key]) < len(values):
                at = getattr(values[used], "at", key.at)
                yield at, f"`{key}` has {len(values)} {what}s, and only {used} came to be used"


class Script:
    def __init__(self, scenario: Entry, improvise: bool = False) -> None:
        self._improvise = improvise  # take the plainest decision where the scenario takes none
        self.scenario = scenario
        self._plan: Plan | None = None
        self._answers = _Visits(scenario.get("agent"))
        self._fakes = _Visits(scenario.get("commands"))
        self._globs = [key for key in self._fakes.scripted if key.startswith("$ ")]
        self._order = Order(scenario.get("order", ()))
        self._ranks = {str(key): index for index, key in enumerate(self._fakes.scripted)}
        self._decisions: list[Text | Entry] = list(scenario.get("operator", ()))
        self._outcomes: dict[tuple[str, str], Text] = {}  # handed in, and not yet asked for
        self._verdicts: dict[str, Text | None] = {}  # None once a verifier has given it
        self._idle: dict[Place, str] = {}  # keys that meant nothing where they were used
        self._refusal = scenario.get("expect", {}).get("status") == "refused"
        self._taken = 0  # hand-ins and runs of commands so far

    def run(self, plan: Plan, extensions: Extensions, files: Files | None = None) -> Replay:
        """Replay the scenario. Raises UnscriptedError at a decision that it does not take."""
        scenario, self._plan = self.scenario, plan
        saved: dict[str, Value] = {
            "ww." + "metadata." * (not key.startswith("project_metadata.")) + key: (
                tuple(value) if isinstance(value, list) else value
            )
            for key, value in scenario.get("metadata", {}).items()
        }
        known = saved | dict(scenario.get("values", {}))
        own = [pair for pair in known.items() if not pair[0].startswith("ww.project_metadata.")]
        task = Task(
            workflow=str(scenario["workflow"]),
            id=str(scenario.get("task", "TASK-1") or ""),
            requirements=str(scenario.get("requirements", "Do the work.")),
            project=str(scenario.get("project", "")),
            runtime=str(scenario.get("runtime", "")),
            modes=tuple(scenario["modes"]) if scenario.get("modes") else None,
            values=(*_texts(scenario.get("inputs", {})), *own),
        )
        return replay(plan, task, self, World(extensions, known, files), self._order.pick)

    def unused(self, completed: bool) -> list[tuple[Place, str]]:
        """Return what was scripted to no purpose."""
        found = [*self._answers.unused("answer"), *self._fakes.unused("fake")]
        found += [*self._order.unused(), *self._idle.items()]
        found += [(each.at, "this decision was never asked for") for each in self._decisions]
        found += [(r.at, f"no verifier judged `{r}`") for r in self._verdicts.values() if r]
        if completed:
            found += [
                (o.at, f"nothing asked for the outcome `{o}`") for o in self._outcomes.values()
            ]
        return found

    def answers(self, request: Request, state: State, world: World) -> Iterable[Answer]:
        match request:
            case AgentWork():
                return self._work(request, state, world)
            case Execute():
                return [self._run(request, world)]
            case Choose():
                return [self._choose(request)]
        assert isinstance(request, Stop | Approve)
        return self._decide(request, world)

    def _choose(self, request: Choose) -> Chosen:
        outcome = self._outcomes.pop((request.label.path, request.label.scope), None)
        if outcome is None:
            labels = [label for label, _ in request.outcomes]
            if self._improvise:
                return Chosen(labels[0])
            others = f"  # or {', '.join(labels[1:])}" * (len(labels) > 1)
            lines = f"agent:\n  {request.label.entry}: {{outcome: {labels[0]}}}{others}"
            raise UnscriptedError(request, "the outcome", lines)
        return Chosen(str(outcome))

    def _work(self, work: AgentWork, state: State, world: World) -> Iterator[Answer]:
        label, form = work.label, work.form
        scripted = self._answers.take(names(label), work)
        given = scripted or Entry(label.at)
        # A scenario about a refusal must be able to leave a value out of the answer that ends it.
        bare = self._refusal and self._is_last(scripted is not None)
        self._taken += 1
        usual = defaults.hand_in(work, state)
        if "files" in given:
            world.write(given["files"])
        elif work.edits and "dispute" not in given:
            world.edit()
        if not (bare or given or form.collects or form.verdicts):
            yield usual
            return
        records = _records(given)
        if "fail" in given or "dispute" in given:
            if records != Records():
                yield records
            yield GiveUp(str(given["fail"])) if "fail" in given else _dispute(given["dispute"])
            return
        undecided = form.collects and form.first and form.collects not in given
        if undecided and self._improvise:
            new = defaults.entries(form, state, 1)
            records = records._replace(items=new.items, children=new.children)
        elif undecided:
            lines = (
                f"agent:\n  {label.entry}:\n    {form.collects}: [{{id: first, text: The first.}}]"
            )
            raise UnscriptedError(work, f"the {form.collects}", lines)
        if "outcome" in given:
            self._outcomes[label.path, label.scope] = given["outcome"]
        if "item" not in given and (work.item or not records.item_changes):
            recorded = usual.records.item_changes
            if bare:
                recorded = tuple(change._replace(fields=()) for change in recorded)
            records = records._replace(item_changes=recorded + records.item_changes)
        if bare:
            usual = usual._replace(variables=(), metadata=(), records=Records())
            absent = [path for path, _ in form.documents if world.content(path) is None]
            usual = usual._replace(unwritten=tuple(absent))
        choice = str(given.get("choice", usual.records.choice))
        selected = {step: tuple(rules) for step, rules in given.get("select_rules", {}).items()}
        yield HandIn(
            artifact=str(given.get("artifact", usual.artifact)),
            summary=str(given.get("summary", usual.summary)),
            variables=tuple(dict(usual.variables + _texts(given.get("variables", {}))).items()),
            metadata=_repeated(given["metadata"]) if "metadata" in given else usual.metadata,
            loop=str(given.get("loop", "")),
            verdicts=self._judge(work, given.get("verdicts", {})),
            selections=tuple((dict(usual.selections) | selected).items()),
            records=records._replace(choice=choice, talked=form.interactive),
            unwritten=usual.unwritten,
        )

    def _is_last(self, scripted: bool) -> bool:
        if (steps := self.scenario["expect"].get("steps")) is not None:
            return self._taken >= len(steps)
        left = self._decisions or any(self._answers.unused("")) or any(self._fakes.unused(""))
        return scripted and not left

    def _judge(self, work: AgentWork, verdicts: Mapping[Any, str]) -> tuple[Verdict, ...]:
        # One answer serves all of a step's verifiers, so it may name rules of another.
        for rule in verdicts:
            self._verdicts.setdefault(rule, rule)
        self._verdicts |= {rule.id: None for rule in work.form.verdicts}
        return tuple(Verdict(r.id, verdicts.get(r.id) != "fail") for r in work.form.verdicts)

    def _run(self, execute: Execute, world: World) -> Ran:
        label, line, handler = execute.label, execute.line, execute.program.handler
        self._taken += 1
        own = (label.name, label.path, "ext/" + handler.replace(":", "/handlers:"))
        keys = [name for name in own if name in self._ranks]
        keys += [key for key in self._globs if key == f"$ {line} *" or fnmatchcase(line, key[2:])]
        fuller = [rule_of(self._plan, label), *[label.entry] * bool(label.scope)]
        fake = self._fakes.take([*fuller, *sorted(keys, key=self._ranks.__getitem__)], execute)
        if fake is not None and "files" in fake:
            world.write(fake["files"])
        elif execute.edits:
            world.edit()
        usual = world.extensions.stand_in(execute) if handler else defaults.success(execute)
        if fake is None:
            if execute.must_print == "items" and not self._improvise:
                lines = f"commands:\n  {label.name}: {{stdout: '{usual.stdout}'}}"
                raise UnscriptedError(execute, "the items", lines)
            return usual
        if "values" in fake and not handler:
            self._idle[fake.place("values")] = (
                f"`{label.name}` is no extension's handler; it gives a value by its `stdout`"
            )
        if fake.get("stderr"):
            world.trace("stderr", fake["stderr"])
        error = f"timed out after {execute.program.timeout:g} s" if fake.get("timeout") else ""
        return Ran(
            exit=fake.get("exit", 0),
            stdout=str(fake.get("stdout", "")),
            values=tuple((dict(usual.values) | dict(_texts(fake.get("values", {})))).items()),
            error="it could not be started" if fake.get("unavailable") else error,
            unavailable=fake.get("unavailable", False),
            interrupted=fake.get("interrupted", False),
        )

    def _decide(self, request: Stop | Approve, world: World) -> Iterator[Answer]:
        if not self._decisions:
            return
        decision = self._decisions.pop(0)
        if decision == "approve":
            if isinstance(request, Stop):
                what = f"the run has stopped for {request.reason}: {request.message}"
                raise RefusedError(f"there is no gate to approve; {what}")
            yield Approved(world.tree)
            return
        if isinstance(decision, Entry) and (records := _records(decision)) != Records():
            yield records
        reason = decision.get("force") if isinstance(decision, Entry) else None
        yield Retry() if reason is None else Force(str(reason))


def _texts(values: Mapping[Any, Any]) -> Pairs:
    """Return values as text. A list or a mapping is a typed value, which travels as JSON."""
    return tuple(
        (str(name), str(value) if isinstance(value, str) else json.dumps(plain_data(value)))
        for name, value in values.items()
    )


def _repeated(values: Mapping[Any, Any]) -> Pairs:
    listed = [(key, value if isinstance(value, list) else [value]) for key, value in values.items()]
    return tuple((str(key), str(each)) for key, values in listed for each in values)


def _fields(entry: Mapping[str, Any]) -> dict[str, Any]:
    fields = {key: str(value) if isinstance(value, str) else value for key, value in entry.items()}
    if "fields" in entry:
        fields["fields"] = _texts(entry["fields"])
    if "depends_on" in entry:
        fields["depends_on"] = tuple(map(str, entry["depends_on"]))
    return fields


def _records(given: Entry) -> Records:
    if _RECORD_KEYS.isdisjoint(given):
        return Records()

    def changes(key: str) -> tuple[Change, ...]:
        return tuple(Change(str(key), **_fields(each)) for key, each in given.get(key, {}).items())

    own = (Change(**_fields(given["item"])),) if given.get("item") else ()
    return Records(
        items=tuple(Item(**_fields(item)) for item in given.get("items", ())),
        item_changes=own + changes("update_items"),
        removed=tuple(map(str, given.get("remove_items", ()))),
        children=tuple(Item(**_fields(child)) for child in given.get("children", ())),
        child_changes=changes("update_children"),
        only=tuple(map(str, given["only"])) if "only" in given else None,
    )


def _dispute(dispute: Entry) -> Dispute:
    rules = [dispute["rule"]] if isinstance(dispute["rule"], str) else dispute["rule"]
    return Dispute(tuple(map(str, rules)), str(dispute.get("reason", "The check is wrong here.")))
