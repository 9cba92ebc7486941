"""Steps that hold or lead to others: groups, loops, branches, calls, gates and handoffs."""

from collections.abc import Callable
from typing import Any

from ww_spec.language.builder import Builder, Context, Source
from ww_spec.language.plan import Approval, Call, Group, Loop, Parallel, RunChild
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, checks

# Each adds the nodes inside its step, and returns its kind and whether it can have an artifact.
Compiled = tuple[Any, bool]


def sequence(builder: Builder, steps: list[Entry], context: Context) -> bool:
    """Add steps in order, and say whether one of them can save an artifact."""
    earlier: dict[str, Source] = {}
    context = context._replace(sources=(earlier, *context.sources))
    for step in steps:
        earlier[step["name"]] = builder.step(step, context)
        if "workflow" in step and context.child:
            context = context._replace(child="ran")
    return any(source.saves for source in earlier.values())


def _group(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    if entry.get("saves"):
        builder.problems.error(entry.place("saves"), "`saves` belongs on a step inside the group")
    return Group(), sequence(
        builder, entry["steps"] or [], context._replace(path=context.under(name))
    )


def _loop(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    path = context.under(name)
    inside = context._replace(path=path, can_break=True, can_continue=True)
    with builder.node(name, path, entry.at, "") as body:
        builder.does(body, Group())
        saves = sequence(builder, entry["loop"], inside)
    conditions = entry.get("until", ())
    for condition in conditions:
        if isinstance(condition, Entry):
            checks.compile_condition(builder, name, condition, inside)
        else:
            builder.links.append(lambda at=condition.at: _needs_items(builder, at))  # type: ignore[misc]
    rounds = entry.get("max_rounds", builder.limits.rounds)
    loop = Loop(rounds, entry.get("assignment") != "per_step", "items_resolved" in conditions)
    return loop, saves and entry.get("artifact", True)


def _needs_items(builder: Builder, at: Any) -> None:
    if "items" not in builder.pools:
        builder.problems.error(at, "`items_resolved` needs an `items` step that runs for each item")


def _parallel(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    steps = entry["parallel"]
    before, after, saves = builder.known, set(), False
    for step in steps:
        builder.known = set(before)
        inside = context._replace(path=context.under(name), fence=len(builder.nodes))
        saves |= builder.step(step, inside).saves
        after |= builder.known
    builder.known = after
    return Parallel(), saves


def _call(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    target, given = entry["call"], entry.get("with", {})
    arguments = tuple((str(key), builder.reads(value, context)) for key, value in given.items())
    called = builder.shared.workflows.get(target)
    if called is None:
        builder.shared.unknown("workflow", target, builder.shared.workflows)
        return Group(), True
    inputs = [variable["name"] for variable in called.get("inputs", ())]
    for key in given:
        if key not in inputs:
            builder.problems.unknown(key.at, f"input of `{target}`:", key, inputs)
    for missing in (wanted for wanted in inputs if wanted not in given):
        builder.problems.error(target.at, f"`{target}` needs the input `{missing}` under `with`")
    builder.known |= set(called.get("outputs", ()))
    return Call(str(target), arguments), True


def _approval(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    text = builder.reads(entry.get("description"), context) or f"Approve `{name}`."
    return Approval(text, context.workdir), False


def _handoff(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    actions.note_handoff(builder, entry, allowed=builder.is_last(entry) and not context.path)
    # The transition itself comes after the workflow's closing hooks.
    return Group(), False


def _child(builder: Builder, name: str, entry: Entry, context: Context) -> Compiled:
    if entry is not builder.child_stage:
        message = (
            "`workflow` belongs on one stage of `children.steps`; here write `handoff_to` or `call`"
        )
        builder.problems.error(entry.place("workflow"), message)
    launch = entry.get("start_child") or {}
    overrides = tuple((str(key), builder.reads(value, context)) for key, value in launch.items())
    return RunChild(str(entry["workflow"]), overrides, "start_child" in entry.places), True


KINDS: dict[str, Callable[[Builder, str, Entry, Context], Compiled]] = {
    "steps": _group,
    "loop": _loop,
    "parallel": _parallel,
    "call": _call,
    "approval": _approval,
    "handoff_to": _handoff,
    "workflow": _child,
}
