"""An action as written: its name, the handler that it copies, and the members of its group."""

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder, Context, within
from ww_spec.language.shapes import Entry

_CONTENT = ("description", *conflicts.ACTIONS, *conflicts.CONTROLS, "items", "children")
_REPLACED = (*conflicts.ACTIONS, *conflicts.COMMAND_KEYS, *conflicts.CONTROLS)
_GROUP_DEFAULTS = ("on_failure", "on_failure_instruction", "timeout", "writes", "workdir")


def short_name(entry: Entry) -> str:
    """Return what an entry is called: an inline command goes by its program."""
    if "name" in entry:
        return str(entry["name"].rpartition(":")[2])
    words = entry.get("argv") or entry.get("shell", "").split() or [entry.get("mcp") or "hook"]
    return str(words[0])


def is_automatic(entry: Entry) -> bool:
    return bool(entry.given("argv", "shell", "handlers")) or "/" in entry.get("name", "")


def with_handler(builder: Builder, entry: Entry, context: Context) -> tuple[Entry, Context]:
    """Return an entry with the root handler that it names, or is named after, under it."""
    handlers = builder.config.handlers
    name = entry.get("handler")
    if name is None:
        name = entry.get("name")
        if name not in handlers or entry.given(*_CONTENT, "handler") or name == "assess":
            return entry, context
    if name not in handlers:
        builder.shared.unknown("handler", name, handlers)
        return entry, context
    if name in context.handlers:
        # Within itself, a bare name is plain work, as `review` is inside a handler `review`.
        if "handler" in entry or is_automatic(handlers[name]):
            builder.problems.error(name.at, f"handler `{name}` includes itself")
        return entry, context
    context = context._replace(handlers=(*context.handlers, name))
    handler = handlers[name]
    if "handler" in handler:
        handler, context = with_handler(builder, handler, context)
    replaced: tuple[str, ...] = (
        _REPLACED if entry.given(*conflicts.ACTIONS, *conflicts.CONTROLS) else ()
    )
    if context.hook:
        # Whether a hook is a check is for the hook to say, not for a handler that steps use too.
        replaced = (*replaced, "on_failure")
    merged = entry.over(handler, without=replaced)
    merged.pop("handler", None)
    merged.places.pop("handler", None)
    merged["copies"] = handler.get("copies", name)
    conflicts.combination(merged, builder.problems)
    return merged, context


def note_handoff(builder: Builder, entry: Entry, allowed: bool) -> None:
    if not allowed or builder.handoff:
        message = (
            "nothing can follow a handoff: put it on the last top-level step, "
            "or on its last `after_complete` hook"
        )
        builder.problems.error(entry.place("handoff_to"), message)
    builder.handoff = entry


def refuse_repair_keys(builder: Builder, entry: Entry) -> None:
    for key in entry.given("on_failure", "on_failure_instruction"):
        if entry.get(key) != "operator":
            builder.problems.error(entry.place(key), f"`{key}` needs a command: `argv` or `shell`")


def members(
    builder: Builder, group: Entry, context: Context, agents: bool = False
) -> list[tuple[Entry, Context]]:
    """Return a group's members, each with its handler and the group's defaults under it."""
    found = []
    for written in group.get("handlers", ()):
        member, inside = with_handler(builder, written, context)
        defaults = Entry(group.at)
        if is_automatic(member):
            for key in group.keys() & _GROUP_DEFAULTS:
                defaults.put(key, group[key], group.place(key))
        elif not agents and written.get("name") not in context.handlers:
            message = "`handlers` holds only what ww runs by itself; for agent work, write `steps`"
            builder.problems.error(written.at, message)
            continue
        if not agents and any(isinstance(v, Entry) for v in member.get("variables") or ()):
            builder.problems.error(
                written.at, "a member of `handlers` cannot take an agent's values"
            )
        member = member.over(defaults)
        found.append((member, within(builder, member, inside)))
    return found
