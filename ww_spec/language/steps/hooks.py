"""Which hooks a step has, and their nodes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder, Context, within
from ww_spec.language.plan import Hooked
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, idle, selection

BOUNDARIES = ("before_start_workflow", "before_complete_workflow")
STEP_PHASES = ("before_start", "before_complete", "after_complete")


class Around(NamedTuple):
    before_start: list[Entry]
    checks: list[Entry]
    before_complete: list[Entry]
    after_complete: list[Entry]


def check_scope(hooks: dict[str, list[Entry]], scope: str, problems: Problems) -> None:
    """Refuse what hooks cannot have where they stand: `global`, `workflow` or `step`."""
    for phase, entries in hooks.items():
        if scope == "step" and phase in BOUNDARIES and isinstance(hooks, Entry):
            problems.error(hooks.place(phase), f"`{phase}` belongs to a workflow, not to a step")
        for hook in entries:
            if "workflows" in hook.places and scope != "global":
                problems.error(
                    hook.place("workflows"), "only a global hook can filter by `workflows`"
                )
            if "steps" in hook.places and (scope == "step" or phase in BOUNDARIES):
                owner = "a step's own hook" if scope == "step" else f"`{phase}`"
                problems.error(hook.place("steps"), f"{owner} cannot filter by `steps`")
            if "handoff_to" in hook.places and scope != "step":
                problems.error(
                    hook.place("handoff_to"), "a handoff belongs on the last step's hooks"
                )
                del hook.places["handoff_to"]
            for part in (hook, *hook.get("handlers", ())):
                if part.get("on_failure") == "fix" and phase != "before_complete":
                    message = "a hook can have `on_failure: fix` only under `before_complete`"
                    problems.error(part.place("on_failure"), message)


def flatten(builder: Builder, hooks: list[Entry], phase: str) -> list[Entry]:
    """Return the single actions of some hooks, with handlers copied in and groups written out."""
    found: list[Entry] = []

    def add(entry: Entry, context: Context, agents: bool) -> None:
        builder.shared.grow(entry.at)
        idle.in_action(builder, entry, "a hook")
        if containers := entry.given(
            *conflicts.CONTAINERS, "items", "children", "call", "approval"
        ):
            message = f"a hook cannot run a handler that has `{containers[0]}`; make that a step"
            builder.problems.error(entry.at, message)
        elif "handlers" in entry.places:
            for member, inside in actions.members(builder, entry, context, agents):
                add(member, inside, agents and "name" not in member)
        else:
            found.append(entry)

    for hook in hooks:
        unfiltered = Entry(hook.at).over(hook, without=("workflows", "steps"))
        entry, context = actions.with_handler(builder, unfiltered, Context(hook=phase))
        if "handlers" in entry and "name" not in entry and entry.get("on_failure") == "fix":
            for member in entry["handlers"]:
                if not actions.is_automatic(actions.with_handler(builder, member, context)[0]):
                    builder.problems.error(member.at, "`on_failure: fix` needs a command here")
        add(entry, context, agents="name" not in entry)
    return found


def around(builder: Builder, name: str, entry: Entry, context: Context) -> Around:
    own = entry.get("hooks") or {}
    if not (own or any(builder.hooks.values())):
        return Around([], [], [], [])
    check_scope(own, "step", builder.problems)
    path = context.under(name)

    def phase(key: str) -> list[Entry]:
        outer = [hook for hook in builder.hooks[key] if builder.admits(hook, name, path)]
        return flatten(builder, [*outer, *own.get(key, ())], key)

    closing = phase("before_complete")
    by_agent = not (actions.is_automatic(entry) or entry.given(*conflicts.CONTROLS))
    checks = [hook for hook in closing if by_agent and hook.get("on_failure") == "fix"]
    plain = [hook for hook in closing if not any(hook is check for check in checks)]
    return Around(phase("before_start"), checks, plain, phase("after_complete"))


def runs_command(builder: Builder, name: str, entry: Entry, context: Context) -> bool:
    """Say whether ww runs something for a step, other than a check."""
    hooks = around(builder, name, entry, context)
    parts = [entry, *hooks.before_start, *hooks.before_complete, *hooks.after_complete]
    return any(map(actions.is_automatic, parts))


def compile_hooks(builder: Builder, hooks: list[Entry], phase: str, context: Context) -> None:
    outer = Context(
        context.path,
        context.worker._replace(explicit=False),
        writes=context.writes,
        items=context.items,
        child=context.child,
        hook=phase,
    )
    for hook in hooks:
        if "handoff_to" not in hook.places:
            builder.step(hook, within(builder, hook, outer))


@contextmanager
def wrapped(
    builder: Builder, name: str, entry: Entry, context: Context, hooks: Around
) -> Iterator[None]:
    """Put hooks around the one node that the block adds."""
    if not (
        hooks.before_start
        or hooks.before_complete
        or hooks.after_complete
        or "select_rules_for" in entry
    ):
        yield
        return
    path = context.under(name)
    inside = context._replace(path=path)
    closing = [*hooks.before_complete, *hooks.after_complete]
    for hook in [*hooks.before_start, *closing]:
        if "handoff_to" in hook.places:
            is_last = builder.is_last(entry) and not context.path
            last_hook = bool(hooks.after_complete) and hook is hooks.after_complete[-1]
            actions.note_handoff(builder, hook, allowed=is_last and last_hook)
    if closing and "handoff_to" in entry.places:
        message = f"the hook at {closing[0].at} would follow this handoff; filter it by `steps`"
        builder.problems.error(entry.place("handoff_to"), message)
    with builder.node(name, path, entry.at, "") as index:
        compile_hooks(builder, hooks.before_start, "before_start", inside)
        single = not entry.given(*conflicts.CONTAINERS, "items", "children", "call")
        choices = tuple((str(choice["name"]), "") for choice in entry.get("choices", ()) if single)
        builder.does(index, Hooked(len(builder.nodes), single, choices))
        yield
        if "workflow" in entry and context.child:
            inside = inside._replace(child="ran")
        compile_hooks(builder, hooks.before_complete, "before_complete", inside)
        if "select_rules_for" in entry:
            selection.compile_selection(builder, entry, inside)
        compile_hooks(builder, hooks.after_complete, "after_complete", inside)
