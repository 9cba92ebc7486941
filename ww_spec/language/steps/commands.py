"""A command or an extension's handler, with its repair."""

from typing import Any

from ww_spec.language.builder import Builder, Context
from ww_spec.language.plan import Command, Program, Work
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import parts


def compile_command(
    builder: Builder, name: str, entry: Entry, context: Context, role: str
) -> Command:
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
                worker=parts.worker(context.worker),
                workdir=context.workdir,
                phase="repair",
                ordinary=False,
            )
            builder.does(repair, work._replace(**parts.writes(builder, context)))
    needs = parts.needs(context, role, saves, reporter=False)
    loads = isinstance(entry.get("items"), Entry) and entry["items"].get("from_output", False)
    return Command(
        program,
        context.workdir,
        inputs,
        saves,
        instruction,
        parts.worker(context.worker),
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
    declared = program._replace(idempotent=offer.idempotent, commits=offer.commits)
    return declared._replace(edits=offer.edits, switches=offer.switches), offer.inputs
