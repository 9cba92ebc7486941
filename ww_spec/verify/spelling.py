"""Names in a scenario that nothing would check: misspelt, they would let it pass on any run."""

import re
from collections.abc import Collection, Iterable, Iterator

from ww_spec.engine.requests import Item
from ww_spec.language.nodes import Text, text_at
from ww_spec.language.plan import Call, Check, Command, Loop, Node, Place, Plan, Verify, Work
from ww_spec.language.problems import nearest, unknown
from ww_spec.language.shapes import Entry
from ww_spec.verify.faults import Fault
from ww_spec.verify.order import only_begins, short
from ww_spec.verify.replay import Replay

_SCOPE = re.compile(r" \[(.*)\]$")


def misspelt(scenario: Entry, plan: Plan) -> Iterator[Fault]:
    """Yield each name that is given, or expected to be absent, and that the plan does not have."""
    expect = scenario.get("expect", {})
    if steps := _absent_steps(scenario):
        yield from _unknown_steps("step", steps, plan, _titles(plan))
    if loops := [name for name, endings in expect.get("loops", {}).items() if not endings]:
        known = {n for node in _nodes(plan) if isinstance(node.does, Loop) for n in _names(node)}
        yield from _unknown_steps("loop", loops, plan, known)
    for key, what, declared in (
        ("variables", "variable", _variables),
        ("metadata", "metadata", _metadata),
    ):
        if unset := [name for name, value in expect.get(key, {}).items() if value is None]:
            yield from _unknown(what, unset, {*declared(plan), *scenario.get(key, ())})
    # A scenario that expects a refusal would get one for this.
    yield from _unknown("workflow", [scenario["workflow"]], plan.workflows)
    if workflow := plan.workflows.get(scenario["workflow"]):
        inputs = [variable.name for variable in workflow.inputs]
        yield from _unknown("input", scenario.get("inputs", ()), inputs)
    yield from _unread(scenario, plan)


def strangers(scenario: Entry, replay: Replay) -> Iterator[Fault]:
    """Yield each item or child for which a step is to be absent, and that the run never had."""
    scoped = [
        (name, found[1]) for name in _absent_steps(scenario) if (found := _SCOPE.search(name))
    ]
    known = sorted(_entry_ids(replay)) if scoped else []
    for name, scope in scoped:
        for part in scope.split("/") if scope not in known else ():
            if part not in known:
                yield Fault(name.at, unknown("item or child", part, known))


def no_such_step(name: str, plan: Plan) -> str:
    """Say why a name is that of no step, if it is not."""
    faults = _unknown_steps("step", [text_at(name, Place())], plan, _titles(plan))
    return next((fault.message for fault in faults), "")


def _absent_steps(scenario: Entry) -> list[Text]:
    expect = scenario.get("expect", {})
    return [
        *expect.get("never", ()),
        *(n for n, count in expect.get("times", {}).items() if not count),
    ]


def _unknown(what: str, names: Iterable[Text], known: Collection[str]) -> Iterator[Fault]:
    return (Fault(n.at, unknown(what, n, sorted(known))) for n in names if n not in known)


def _unknown_steps(what: str, names: list[Text], plan: Plan, known: set[str]) -> Iterator[Fault]:
    calls = {f"{node.path}>" for node in _nodes(plan) if isinstance(node.does, Call)}
    for name in names:
        title = _SCOPE.sub("", short(name))
        # Inside a called workflow, a path starts with that of the call.
        rests = [title]
        for rest in rests:
            rests += {rest.removeprefix(call) for call in calls}.difference(rests)
        if title in plan.workflows and title not in known:
            yield Fault(name.at, f"`{title}` is a workflow, not a {what}; expect `workflows`")
        elif known.isdisjoint(rests):
            call = next((call for call in sorted(calls) if title.startswith(f"{call[:-1]}/")), "")
            hint = f"; inside a call, write `{call}{title[len(call) :]}`" if call else ""
            yield Fault(name.at, unknown(what, title, () if call else sorted(known)) + hint)


def _unread(scenario: Entry, plan: Plan) -> Iterator[Fault]:
    """Yield the values to start with that nothing in the plan reads or saves."""
    for key, what, declared in (("metadata", "metadata", _metadata), ("values", "value", _read)):
        if given := scenario.get(key):
            known = set(declared(plan))
            kept = {*known, *scenario.get("expect", {}).get(key, ())}
            strange = [n for n in given if not any(_overlap(n, other) for other in kept)]
            # An extension may read a value that no template does, so only a close spelling tells.
            if strange and any(map(_asks_extension, _nodes(plan))):
                strange = [name for name in strange if nearest(name, known, 0.9)]
            yield from _unknown(what, strange, known)


def _overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")


def _asks_extension(node: Node) -> bool:
    handled = isinstance(node.does, Command | Check) and node.does.program.handler
    return bool(handled) or any(not n.startswith("ww.project_metadata.") for n in node.lookups)


def _nodes(plan: Plan) -> Iterator[Node]:
    return (node for workflow in plan.workflows.values() for node in workflow.nodes)


def _names(node: Node) -> set[str]:
    return {node.name, node.path} - {""}


def _titles(plan: Plan) -> set[str]:
    """Return all that a run can list as done."""
    titles = {f"{name} (input)" for name, workflow in plan.workflows.items() if workflow.inputs}
    for node in _nodes(plan):
        match node.does:
            case Work(phase="repair"):
                phases = [" (repair)"]
            case Verify():
                phases = [" (verify)"]
            case Command(inputs=inputs) if inputs:
                phases = ["", " (input)"]
            case Check(rule=rule):
                phases = [""]
                titles.add(rule.id)
            case Work() | Command():
                phases = [""]
            case _:
                phases = [""] if only_begins(node) else []
        titles.update(name + phase for name in _names(node) for phase in phases)
    return titles


def _variables(plan: Plan) -> Iterator[str]:
    yield from (each.name for workflow in plan.workflows.values() for each in workflow.inputs)
    for node in _nodes(plan):
        if isinstance(node.does, Work):
            yield from (variable.name for variable in node.does.variables)
        elif isinstance(node.does, Command):
            yield from (variable.name for variable in node.does.inputs)
            yield from node.does.program.outputs


def _read(plan: Plan) -> Iterator[str]:
    return (name for node in _nodes(plan) for name in node.reads)


def _metadata(plan: Plan) -> Iterator[str]:
    yield from (save.key for node in _nodes(plan) for save in getattr(node.does, "saves", ()))
    for name in _read(plan):
        if name.startswith(("ww.metadata.", "ww.project_metadata.")):
            yield name.removeprefix("ww.").removeprefix("metadata.")


def _entry_ids(replay: Replay) -> set[str]:
    ids = {*replay.entries(), *replay.entries(children=True)}
    ids.update(part for event in replay.events for part in event.label.scope.split("/"))
    for turn in replay.turns:
        records = getattr(turn.answer, "records", turn.answer)
        added: tuple[Item, ...] = getattr(records, "items", ()) + getattr(records, "children", ())
        ids.update(entry.id for entry in added)
    return ids - {""}
