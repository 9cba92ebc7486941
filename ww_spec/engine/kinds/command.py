"""A command or an extension's handler: its inputs, its retries and repairs, and what it saves."""

import json
from typing import Any, NamedTuple

from ww_spec.engine import agents, forms, programs, records, values
from ww_spec.engine.answers import (
    Answer,
    Change,
    Force,
    GiveUp,
    HandIn,
    Ran,
    Records,
    RefusedError,
    Retry,
)
from ww_spec.engine.kinds import approval
from ww_spec.engine.requests import Execute, Item
from ww_spec.engine.run import Ask, Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, SKIPPED, Exit, Frame, Scope
from ww_spec.language.plan import Command, Node


class Attempts(NamedTuple):
    operation: str = ""
    failures: int = 0
    retries: int = 0  # by ww itself, since the last repair or decision


def enter(run: Run, node: Node, frame: Frame) -> Move:
    reader = values.Reader(run, frame.scope)
    frame = holding(frame, Attempts())
    if wanted := tuple(each for each in node.does.inputs if not reader.has(each.name)):
        return wait(frame, agents.inputs(run, node, frame.scope, wanted, node.does.worker))
    return _execute(run, node, frame)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    attempts: Attempts = frame.data
    match given:
        case Ran(interrupted=True):
            return programs.interrupted(run, frame)
        case Ran():
            return _judge(run, node, frame, given)
        case GiveUp():
            return agents.give_up(run, frame, given)
        case Force():
            run.emit("skipped", frame.request.label)
            return SKIPPED
        case Retry() if frame.request.reason == "handler_interrupted":
            return _execute(run, node, frame)
        case Retry():
            return _anew(run, node, holding(frame, Attempts(attempts.operation)))
        case HandIn():
            forms.accept(run, frame, given)
            values.set_variables(run, frame.scope, given.variables)
            return _execute(run, node, frame)
    raise RefusedError("there is no check to dispute here")


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    return _anew(run, node, frame) if exit.how == "done" else exit


def _anew(run: Run, node: Node, frame: Frame) -> Move:
    """Run the command, with fresh values if it takes any: the old ones may be why it failed."""
    command: Command = node.does
    if command.inputs:
        return wait(frame, agents.inputs(run, node, frame.scope, command.inputs, command.worker))
    return _execute(run, node, frame)


def _execute(run: Run, node: Node, frame: Frame) -> Move:
    command: Command = node.does
    execute = programs.request(run, node, frame.scope, command.program, command.workdir)
    operation = frame.data.operation or execute.id
    reader = values.Reader(run, frame.scope)
    given = tuple((v.name, reader.text(v.name)) for v in command.inputs if command.program.handler)
    fills_fields = frame.scope.item and any(save.store == "item.field" for save in command.saves)
    returns_output = command.program.outputs and not command.program.handler
    keeps_output = bool(command.saves or command.loads_items or returns_output)
    execute = execute._replace(
        operation=operation,
        edits=command.edits,
        prints=command.prints,
        values=execute.values + given,
        reads_output=execute.reads_output or keeps_output,
        must_print="items" if command.loads_items else "text" if fills_fields else "",
    )
    return Ask(holding(frame, frame.data._replace(operation=operation)), execute)


def _judge(run: Run, node: Node, frame: Frame, ran: Ran) -> Move:
    command: Command = node.does
    execute: Execute = frame.request
    why = programs.fault(execute.program, ran) or _save(run, node, frame.scope, execute, ran)
    run.emit("ran", execute.label, why)
    if execute.edits:
        run.emit("edited", execute.label)
    if not why:
        records.owe(run, frame.scope, command.needs)
        approval.after(run, execute)
        if node.is_source:
            run.note(frame.scope.feeds[-1], (execute.id,))
        run.emit("done", execute.label)
        return DONE
    attempts: Attempts = frame.data
    if attempts.retries < run.limits.auto_retries and not command.inputs:
        return _execute(run, node, holding(frame, attempts._replace(retries=attempts.retries + 1)))
    guidance = values.Reader(run, frame.scope, command.workdir).describe(command.instruction)
    failure = programs.failure(execute, node.name, why, guidance)
    if not node.children:
        message = f"`{execute.label.entry}` failed."
        return run.stop(frame, "handler_failed", message, "run it again", failures=(failure,))
    attempts = Attempts(attempts.operation, attempts.failures + 1)
    frame = holding(frame, attempts)
    if attempts.failures >= run.limits.fixes:
        message = f"`{execute.label.entry}` has failed {attempts.failures} time(s)."
        retry = "run it again, with a fresh budget of repairs"
        return run.stop(frame, "fix_limit", message, retry, failures=(failure,))
    notes = (*frame.scope.notes, f"Attempts left: {run.limits.fixes - attempts.failures}.")
    scope = frame.scope._replace(failures=(failure._replace(text=""),), notes=notes)
    return Descend(frame, node.children[0], scope)


def _save(run: Run, node: Node, scope: Scope, execute: Execute, ran: Ran) -> str:
    """Keep what a successful run gave, or say why that cannot be done."""
    command: Command = node.does
    output = ran.stdout.strip()
    program = execute.program
    returned = dict(ran.values) if program.handler else dict.fromkeys(program.outputs, output)
    if absent := [name for name in program.outputs if name not in returned]:
        return f"it returned no `{absent[0]}`"
    if execute.must_print and not output:
        return "it printed nothing to save"
    if (command.saves or returned) and "\0" in output:
        return "its output holds a NUL character, so it cannot be saved as a value"
    if clash := next(filter(None, (forms.collision(run, save) for save in command.saves)), ""):
        return clash
    try:
        if command.loads_items:
            _load_items(run, scope, output)
        elif execute.must_print:
            fields = tuple((s.path, output) for s in command.saves if s.store == "item.field")
            records.change_items(run, scope, Records(item_changes=(Change(fields=fields),)), False)
    except RefusedError as refusal:
        return str(refusal)
    values.set_variables(run, scope, tuple(returned.items()))
    saved = tuple(
        (f"ww.{save.store}.{save.path}", (output,) if save.append else output)
        for save in command.saves
        if save.store.endswith("metadata")
    )
    values.save_metadata(run, node, scope, saved)
    return ""


def _load_items(run: Run, scope: Scope, output: str) -> None:
    """Add the items of a JSON list; those that are there already are brought up to date."""
    try:
        listed = json.loads(output)
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"its output is not JSON: {error}") from None
    if not isinstance(listed, list):
        raise RefusedError("its output is not a JSON list")
    before = run.collections
    known = run.collection(scope.context).records
    items = [_item(entry, position) for position, entry in enumerate(listed, 1)]
    changes = tuple(
        Change(item.id, item.text, fields=item.fields, depends_on=item.depends_on)
        for item in items
        if item.id in known
    )
    new = tuple(item for item in items if item.id not in known)
    try:
        records.change_items(run, scope, Records(new, changes), collecting=True)
        records.close(run, scope.context)
    except RefusedError:
        run.collections = before
        raise


def _item(entry: Any, position: int) -> Item:
    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    if isinstance(entry, str):
        return Item(entry, entry)
    if not isinstance(entry, dict) or entry.get("id") is None:
        raise RefusedError(
            f"entry {position} of its output is neither text nor an object with `id`"
        )
    depends_on, fields = entry.get("depends_on") or [], entry.get("fields") or {}
    if not (isinstance(depends_on, list) and isinstance(fields, dict)):
        raise RefusedError(f"in entry {position}, `depends_on` is a list and `fields` an object")
    own = ("id", "text", "depends_on", "refers_to", "fields")
    fields = {name: value for name, value in entry.items() if name not in own} | fields
    return Item(
        text(entry["id"]),
        text(entry.get("text") or entry["id"]),
        tuple((name, text(value)) for name, value in fields.items() if value not in (None, "")),
        text(entry.get("refers_to") or ""),
        tuple(map(text, depends_on)),
    )
