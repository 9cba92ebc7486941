"""The nodes of one action: agent work, a command, or a group of commands."""

from typing import Any

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder, Context, Source
from ww_spec.language.plan import Group, Work
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, checks, commands, idle, parts


def compile_action(
    builder: Builder,
    name: str,
    entry: Entry,
    context: Context,
    fix_hooks: list[Entry],
    role: str = "step",
    **special: Any,
) -> Source:
    if not actions.is_automatic(entry):
        actions.refuse_repair_keys(builder, entry)
        return compile_work(builder, name, entry, context, fix_hooks, role, **special)
    if role == "step" and "assess" not in entry:
        for key in filter(entry.get, entry.given("role", "interactive", *conflicts.AGENT_KEYS)):
            tell = builder.problems.warn if key == "interactive" else builder.problems.error
            tell(entry.place(key), f"`{key}` is for agent work, and ww runs this step")
    with builder.node(name, context.under(name), entry.at, role) as index:
        if "handlers" in entry.places:
            builder.does(index, Group())
            for member, inside in actions.members(
                builder, entry, context._replace(path=context.under(name))
            ):
                idle.in_action(builder, member, "a member of `handlers`")
                compile_action(builder, actions.short_name(member), member, inside, [], role)
        else:
            builder.does(index, commands.compile_command(builder, name, entry, context, role))
    return Source(index, "handlers" not in entry.places)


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
            worker=parts.worker(context.worker, bool(entry.get("interactive"))),
            workdir=context.workdir,
            ordinary=ordinary,
            modes=parts.modes(builder, name, path) if ordinary else (),
            artifact=entry.get("artifact", True),
            variables=variables,
            saves=saves,
            needs=parts.needs(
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
