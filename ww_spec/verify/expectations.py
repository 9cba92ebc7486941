"""A scenario's `expect` against a replay: one comparison for each key."""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ww_spec.engine.requests import Item, Label, StartChild
from ww_spec.engine.state import Event, Value
from ww_spec.language.nodes import Text, plain_data
from ww_spec.language.plan import Place
from ww_spec.language.problems import unknown
from ww_spec.language.shapes import Entry
from ww_spec.verify.faults import Fault, difference, shared_start
from ww_spec.verify.order import names, only_begins, rule_of, short
from ww_spec.verify.replay import Replay
from ww_spec.verify.transcript import briefings, cause, ending

Faults = Iterator[Fault]


def compare(expect: Entry, replay: Replay) -> list[Fault]:
    return [
        fault
        for key, comparison in _COMPARISONS.items()
        if key in expect
        for fault in comparison(expect[key], expect.place(key), replay)
    ]


def _sequence(
    what: str, wanted: Sequence[tuple[str, Place]], at: Place, found: Sequence[tuple[str, Label]]
) -> Faults:
    """Tell where two lists first differ."""
    old, new = [text for text, _ in wanted], [text for text, _ in found]
    if old == new:
        return
    index = shared_start(old, new)
    after = f"after `{new[index - 1]}`" if index else "at the start"
    expected = f"the {what} `{old[index]}`" if index < len(old) else f"no further {what}"
    actual = f"came to `{new[index]}`" if index < len(new) else f"had no further {what}"
    yield Fault(
        wanted[index][1] if index < len(old) else at,
        f"expected {expected} {after}, but the run {actual}",
        step=found[index][1] if index < len(new) else None,
        detail=difference(old, new, f"The {what}s (- only expected, + only in the run):"),
    )


def _listed(
    what: str, *kinds: str, text: Callable[[Event], str] = lambda event: event.label.entry
) -> Callable[[Any, Place, Replay], Faults]:
    def comparison(wanted: list[Text], at: Place, replay: Replay) -> Faults:
        found = [(text(event), event.label) for event in replay.of(*kinds)]
        return _sequence(what, [(each, each.at) for each in wanted], at, found)

    return comparison


def _commands(wanted: list[Any], at: Place, replay: Replay) -> Faults:
    found = [(shlex.join(each.program.argv), each.label) for each in replay.executed]
    return _sequence("command", [(shlex.join(argv), argv.at) for argv in wanted], at, found)


def _ended_otherwise(at: Place, expected: str, replay: Replay) -> Fault:
    step = replay.open.label if replay.open else None
    return Fault(at, f"expected {expected}, but the run {ending(replay)}", step=step)


def _status(wanted: Text, at: Place, replay: Replay) -> Faults:
    if wanted != replay.status:
        yield _ended_otherwise(wanted.at, f"the status `{wanted}`", replay)


def _reason(wanted: Text, at: Place, replay: Replay) -> Faults:
    if wanted != replay.reason:
        yield _ended_otherwise(wanted.at, f"a stop for `{wanted}`", replay)


def _message(wanted: Text, at: Place, replay: Replay) -> Faults:
    causes = "\n".join(map(cause, getattr(replay.open, "failures", ())))
    if not _holds(f"{replay.message}\n{causes}", wanted):
        fault = _ended_otherwise(wanted.at, f'a message with "{wanted}"', replay)
        yield fault._replace(detail=causes and f"Its causes:\n{causes}")


def _ran(wanted: list[Text], at: Place, replay: Replay) -> Faults:
    reached, previous = -1, ""
    for name, visits in _visits(wanted, replay):
        following = next((position for position in visits if position > reached), None)
        if following is None:
            where = f" after `{previous}`" if previous else ""
            actual = "it did not run after that" if visits else "it never ran"
            step = visits[max(visits)] if visits else None
            yield Fault(name.at, f"expected `{name}` to run{where}, but {actual}", step=step)
            return
        reached, previous = following, name


def _never(wanted: list[Text], at: Place, replay: Replay) -> Faults:
    for name, visits in _visits(wanted, replay):
        if visits:
            yield Fault(
                name.at, f"expected `{name}` never to run, but it did", step=visits[min(visits)]
            )


def _times(wanted: Mapping[Text, int], at: Place, replay: Replay) -> Faults:
    for name, visits in _visits(wanted, replay):
        if len(visits) != (count := wanted[name]):
            message = f"expected `{name}` to run {count} time(s), but it ran {len(visits)} time(s)"
            yield Fault(name.at, message, step=visits[max(visits)] if visits else None)


def _visits(wanted: Iterable[Text], replay: Replay) -> Iterator[tuple[Text, dict[int, Label]]]:
    """Yield each name, with each time that its step was done by its position in the run.

    A group, or the like, counts as it begins, unless some work has the same name.
    """
    plan = replay.plan
    work: defaultdict[str, dict[int, Label]] = defaultdict(dict)
    begun: defaultdict[str, dict[int, Label]] = defaultdict(dict)
    for position, (kind, label, *_) in enumerate(replay.of("handed_in", "ran", "started")):
        if kind != "started":
            for title in (*names(label), rule_of(plan, label)):
                work[title][position] = label
        elif plan and only_begins(plan.workflows[label.workflow].nodes[label.node]):
            for title in names(label):
                begun[title][position] = label
    return ((name, work[short(name)] or begun[short(name)]) for name in wanted)


def _together(wanted: list[Text], at: Place, replay: Replay) -> Faults:
    titles = [short(name) for name in wanted]
    # A replay runs each child in one go, so an open child stands for any one of its own steps.
    inside: defaultdict[str, set[str]] = defaultdict(set)
    for label in replay.labels:
        if not label.child:
            inside[label.scope.partition("/")[0]].update(set(names(label)) & set(titles))
    stages = {
        (t.request.label.workflow, t.request.label.node)
        for t in replay.turns
        if isinstance(t.request, StartChild)
    }
    for turn in replay.turns:
        labels = (turn.request.label, *turn.beside) if turn.request else ()
        offers = [
            {*names(each), *(inside[each.child] if (each.workflow, each.node) in stages else ())}
            for each in labels
        ]
        if _can_share_out(titles, offers):
            return
    yield Fault(at, "expected these to be open at the same time, but they never were")


def _can_share_out(wanted: Sequence[str], offers: list[set[str]]) -> bool:
    """Say whether each name can have an offer to itself."""
    holders: dict[int, str] = {}

    def place(name: str, tried: set[int]) -> bool:
        for index, offer in enumerate(offers):
            if name in offer and index not in tried:
                tried.add(index)
                if index not in holders or place(holders[index], tried):
                    holders[index] = name
                    return True
        return False

    return all(place(name, set()) for name in wanted)


def _instructions(wanted: Mapping[Text, Any], at: Place, replay: Replay) -> Faults:
    told = list(briefings(replay))
    for name, parts in wanted.items():
        visits = [(label, text) for label, text in told if name in names(label)]
        if not visits:
            yield Fault(name.at, f"expected an instruction for `{name}`, but nobody was given one")
            continue
        texts = [text for _, text in visits]
        for part in parts if isinstance(parts, list) else [parts]:
            if not any(_holds(text, part) for text in texts):
                message = f'expected the instruction of `{name}` to contain "{part}"'
                detail = f"It reads:\n{texts[-1]}"
                yield Fault(part.at, message, step=visits[-1][0], detail=detail)


def _holds(text: str, part: str) -> bool:
    """Say whether text holds a part, however each is wrapped."""
    return " ".join(part.split()) in " ".join(text.split())


def _values(what: str, wanted: Mapping[Text, Any], found: Mapping[str, Value]) -> Faults:
    for name, value in wanted.items():
        actual = found.get(name)
        if not _same(value, actual):
            expected = _shown(
                value if value is None or isinstance(value, str) else plain_data(value)
            )
            yield Fault(name.at, f"expected {what} `{name}` to be {expected}, not {_shown(actual)}")


def _same(wanted: Any, actual: Value | None) -> bool:
    if wanted is None or actual is None or isinstance(wanted, str):
        return bool(wanted == actual)
    if isinstance(actual, tuple):
        return bool(wanted == list(actual))
    with suppress(ValueError):
        return bool(plain_data(wanted) == json.loads(actual))
    return False


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def _standings(what: str, wanted: Mapping[Text, Entry], found: Mapping[str, Item]) -> Faults:
    for key, standing in wanted.items():
        if key not in found:
            yield Fault(key.at, unknown(what, key, found))
            continue
        for name, value in standing.items():
            actual = getattr(found[key], name)
            if name == "fields":
                yield from _values(f"{what} `{key}`'s field", value, dict(actual))
            elif not (
                _holds(actual, value)
                if name == "why"
                else actual == (tuple(value) if isinstance(value, list) else value)
            ):
                message = f"expected `{name}` of {what} `{key}` to be {_shown(value)}"
                yield Fault(standing.place(name), f"{message}, not {_shown(actual)}")


def _set_aside(wanted: Mapping[Text, Text], at: Place, replay: Replay) -> Faults:
    events = {event.label.scope: event for event in replay.of("set_aside")}
    for key, how in wanted.items():
        if key not in events:
            yield Fault(key.at, f"expected `{key}` to be set aside, but it was not")
        elif not events[key].detail.startswith(how):
            message = f"expected `{key}` to be set aside as {how}, not as {events[key].detail}"
            yield Fault(how.at, message, step=events[key].label)
    for scope, event in events.items():
        if scope not in wanted:
            yield Fault(at, f"`{scope}` was set aside too, as {event.detail}", step=event.label)


def _loops(wanted: Mapping[Text, Any], at: Place, replay: Replay) -> Faults:
    for name, endings in wanted.items():
        events = [event for event in replay.of("loop_ended") if name in names(event.label)]
        found = [event.detail for event in events]
        listed = endings if isinstance(endings, list) else [endings]
        if listed != found:
            expected = f"end as {', '.join(listed)}" if listed else "come to no end"
            actual = f"it ended as {', '.join(found)}" if found else "no such loop came to an end"
            step = events[-1].label if events else None
            yield Fault(name.at, f"expected `{name}` to {expected}, but {actual}", step=step)


def _breached(wanted: list[Text], at: Place, replay: Replay) -> Faults:
    found = {event.detail for event in replay.of("breached")}
    for name in wanted:
        if name not in found:
            yield Fault(name.at, f'expected a breach of "{name}", but there was none')


# The course of a run comes before its end, since that is where it first went another way.
_COMPARISONS: dict[str, Callable[[Any, Place, Replay], Faults]] = {
    "steps": _listed("step", "handed_in", "ran"),
    "ran": _ran,
    "never": _never,
    "times": _times,
    "together": _together,
    "workflows": _listed("workflow", "began", text=lambda event: event.detail),
    "commands": _commands,
    "instructions": _instructions,
    "loops": _loops,
    "set_aside": _set_aside,
    "approvals": _listed("approval", "approved"),
    "stops": _listed("stop", "stopped", text=lambda event: event.detail),
    "breached": _breached,
    "status": _status,
    "reason": _reason,
    "message": _message,
    "variables": lambda wanted, _, replay: _values("the variable", wanted, replay.variables),
    "metadata": lambda wanted, _, replay: _values("the metadata", wanted, replay.metadata),
    "items": lambda wanted, _, replay: _standings("item", wanted, replay.entries()),
    "children": lambda wanted, _, replay: _standings("child", wanted, replay.entries(True)),
}
