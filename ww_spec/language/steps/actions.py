"""One piece of work, as a step or a hook: an agent's, a command, a handler, or a group of those."""

from typing import Any

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder, Context, Source, within
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Command, Group, Program, Work, Worker
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import checks, parts

_CONTENT = ("description", *conflicts.ACTIONS, *conflicts.CONTROLS, "items", "children")
_REPLACED = (*conflicts.ACTIONS, *conflicts.COMMAND_KEYS, *conflicts.CONTROLS)
_GROUP_DEFAULTS = ("on_failure", "on_failure_instruction", "timeout", "writes")
_NEEDS = {
    "analyze": ("processed_item",),
    "resolve": ("actual_solution", "resolved"),
    "report": ("reported",),
    "whole": ("resolved", "reported"),
}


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
    if context.in_hook:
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


def compile_action(
    builder: Builder,
    name: str,
    entry: Entry,
    context: Context,
    fix_hooks: list[Entry],
    role: str = "step",
    **special: Any,
) -> Source:
    if not is_automatic(entry):
        refuse_repair_keys(builder, entry)
        return compile_work(builder, name, entry, context, fix_hooks, role, **special)
    if role == "step" and "assess" not in entry:
        for key in filter(entry.get, entry.given("role", "interactive", *conflicts.AGENT_KEYS)):
            tell = builder.problems.warn if key == "interactive" else builder.problems.error
            tell(entry.place(key), f"`{key}` is for agent work, and ww runs this step")
    with builder.node(name, context.under(name), entry.at, role) as index:
        if "handlers" in entry.places:
            builder.does(index, Group())
            for member, inside in members(
                builder, entry, context._replace(path=context.under(name))
            ):
                compile_action(builder, short_name(member), member, inside, [], role)
        else:
            builder.does(index, _command(builder, name, entry, context, role))
    return Source(index, "handlers" not in entry.places)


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


def _command(builder: Builder, name: str, entry: Entry, context: Context, role: str) -> Command:
    inputs, outputs = parts.variables(builder, entry, bare_is_output=True)
    if "/" in entry.get("name", ""):
        program, inputs = _handler(builder, entry, context)
    else:
        own = [variable.name for variable in inputs]
        program = parts.program(builder, entry, context, own)._replace(outputs=outputs)
    builder.known |= {*(variable.name for variable in inputs), *program.outputs}
    instruction = builder.reads(entry.get("on_failure_instruction"), context)
    builder.check_templates(entry.get("description"), context)
    saves = parts.saves(builder, entry, context, by_command=True)
    writes = tuple(builder.reads(glob, context) for glob in entry.get("writes", ()))
    if entry.get("on_failure") == "fix":
        with builder.node(name, context.under(name), entry.at, role) as repair:
            told = (
                builder.explains(instruction)
                or f"Fix what makes `{name}` fail; ww then runs it again."
            )
            work = Work(
                told,
                worker=_worker(context.worker),
                workdir=context.workdir,
                phase="repair",
                ordinary=False,
            )
            builder.does(repair, work._replace(**parts.writes(builder, context)))
    needs = _needs(context, role, saves, reporter=False)
    loads = isinstance(entry.get("items"), Entry) and entry["items"].get("from_output", False)
    return Command(
        program,
        context.workdir,
        inputs,
        saves,
        instruction,
        _worker(context.worker),
        writes,
        needs,
        loads,
    )


def _handler(builder: Builder, entry: Entry, context: Context) -> tuple[Program, Any]:
    args = tuple(builder.reads(word, context) for word in entry.get("args", ()))
    found = builder.shared.extension_part(entry["name"], "handlers")
    if found is None:
        return Program(), ()
    offer = builder.shared.catalog()[found[0]].handlers[found[1]]
    if len(args) != len(offer.arguments):
        wanted = f"these `args`: {', '.join(offer.arguments)}" if offer.arguments else "no `args`"
        builder.problems.error(entry.place("args"), f"`{found[1]}` takes {wanted}")
    program = Program(handler=":".join(found), args=args, outputs=offer.outputs)
    return program._replace(idempotent=offer.idempotent, commits=offer.commits), offer.inputs


def _worker(worker: Worker, interactive: bool = False) -> Worker:
    """The manager works in its own session, so nothing about another one applies."""
    if worker.role == "manager" or interactive:
        return Worker(role="manager", subagents=worker.subagents, explicit=worker.explicit)
    return worker


def _needs(context: Context, role: str, saves: Any, reporter: bool) -> tuple[str, ...]:
    fields = tuple(f"field.{save.path}" for save in saves if save.store == "item.field")
    if context.items == "once":
        return fields
    if role != "step" or not context.phase:
        return ()
    return (_NEEDS[context.phase] if reporter or context.phase != "report" else ()) + fields


def compile_work(
    builder: Builder,
    name: str,
    entry: Entry,
    context: Context,
    fix_hooks: list[Entry],
    role: str = "step",
    **special: Any,
) -> Source:
    """Add agent work. `special` is what its kind of step adds: a question, or a collection."""
    path = context.under(name)
    with builder.node(name, path, entry.at, role) as index:
        variables, _ = parts.variables(builder, entry, bare_is_output=False)
        builder.known |= {variable.name for variable in variables}
        kind = entry.get("kind") or ("mcp" if entry.get("mcp") else "auto")
        target = builder.reads(entry.get("mcp"), context) or entry.get("copies", name)
        instruction = builder.reads(entry.get("description"), context)
        if "question" in special:
            special["question"] = builder.reads(special["question"], context)
        builder.explains(special.get("guidance"))
        saves = parts.saves(
            builder, entry, context, by_command=False, collects="collects" in special
        )
        ordinary = role in ("step", "")
        work = Work(
            instruction=instruction,
            action=str(kind),
            target="" if kind == "prompt" else str(target),
            worker=_worker(context.worker, bool(entry.get("interactive"))),
            workdir=context.workdir,
            ordinary=ordinary,
            modes=parts.modes(builder, name, path) if ordinary else (),
            artifact=entry.get("artifact", True),
            variables=variables,
            saves=saves,
            needs=_needs(
                context,
                "" if "question" in special and not instruction else role,
                saves,
                reporter=True,
            ),
            timeout=entry.get("timeout", 0),
            **parts.writes(builder, context),
        )
        if ordinary:
            work = work._replace(**_decisions(builder, entry, context))
            work = checks.with_rules(builder, name, entry, context, fix_hooks, work)
        builder.does(index, work._replace(**special))
    return Source(index, work.artifact)


def _decisions(builder: Builder, entry: Entry, context: Context) -> dict[str, Any]:
    if entry.keys() <= {"name", "description"}:
        return {"artifact_from": context.artifact_from}
    for key, allowed in (("break", context.can_break), ("continue", context.can_continue)):
        if key in entry.places and not allowed:
            builder.problems.error(entry.place(key), f"`{key}` needs a `loop` around its step")
    if entry.get("interactive") == "page" and not context.items:
        builder.problems.error(entry.place("interactive"), "`page` belongs in the steps of `items`")
    choices = [
        (str(c["name"]), builder.explains(c.get("description"))) for c in entry.get("choices", ())
    ]
    return {
        "interactive": bool(entry.get("interactive")),
        "choices": tuple((label, text) for label, text in choices),
        "breaks": builder.explains(entry.get("break")),
        "continues": builder.explains(entry.get("continue")),
        "artifact_from": context.artifact_from,
    }


def artifact_source(builder: Builder, name: Text, context: Context) -> int:
    source = next((level[name] for level in context.sources if name in level), None)
    if source is None:
        earlier = [known for level in context.sources for known in level]
        builder.problems.unknown(name.at, "earlier step", name, earlier)
        return 0
    if not source.saves:
        builder.problems.error(name.at, f"`{name}` saves no artifact")
    builder.nodes[source.node] = builder.nodes[source.node]._replace(is_source=True)
    return source.node
