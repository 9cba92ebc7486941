"""The commands for a task's items and children."""

from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.cli.options import Options, Parser
from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Change, Records
from ww_spec.engine.requests import AgentWork, Item
from ww_spec.engine.values import item_value
from ww_spec.language.problems import unknown
from ww_spec.language.templates import ITEM_VALUES
from ww_spec.live import addressing
from ww_spec.live.pages import data
from ww_spec.live.pages.work import hanging
from ww_spec.live.runs import Run
from ww_spec.live.session import Session

_CONTEXT = "the `items` step that holds it; refused if not the open one"


def items(arguments: list[str]) -> int:
    options, _, run = shared.opened(_looking("items"), arguments)
    found = _all_items(run, options.context)
    lines = (line for _, each in found for line in _described(each))
    return common.emit(options, [_data(*each) for each in found], lines)


def item(arguments: list[str]) -> int:
    made = _looking("item")
    which = made.add_mutually_exclusive_group(required=True)
    which.add_argument("--id", help="the item's ID")
    which.add_argument("--by", type=shared.pair, metavar="NAME=VALUE", help="or one of its fields")
    made.add_argument("--get", metavar="NAME", help="print one value, such as text or field.url")
    options, _, run = shared.opened(made, arguments)
    context, found = _the_item(_all_items(run, options.context), options)
    if options.get is None:
        return common.emit(options, _data(context, found), _described(found))
    names = [*ITEM_VALUES, *(f"field.{name}" for name, _ in found.fields)]
    if options.get not in names:
        raise RefusedError(unknown("value", options.get, names))
    value = item_value(found, options.get)
    is_mark = options.get in ("resolved", "reported")
    return common.emit(options, value == "true" if is_mark else value, [value])


def _data(context: str, entry: Item) -> dict[str, Any]:
    known_as = {"item": entry.text, "reference_to_id": entry.refers_to or None, "notes": entry.why}
    return data.item(entry) | known_as | {"context": context}


def _the_item(known: list[tuple[str, Item]], options: Options) -> tuple[str, Item]:
    found = [(c, each) for c, each in known if each.id == options.id or options.by in each.fields]
    if len(found) == 1:
        return found[0]
    if options.by:
        raise RefusedError(f"{len(found)} items have `{'='.join(options.by)}`")
    if found:
        raise RefusedError(f"{len(found)} `items` steps hold `{options.id}`; give --context")
    raise RefusedError(unknown("item", options.id, [each.id for _, each in known]))


def add_item(arguments: list[str]) -> int:
    made = _adding("add-item")
    made.add_argument("--context", help=_CONTEXT)
    made.add_argument("--refers-to", default="", metavar="ID", help="the item that it repeats")
    options, session, run = shared.opened_now(made, arguments)
    added = _new(options)._replace(refers_to=options.refers_to)
    return _record(session, run, options, Records(items=(added,)), "")


def add_child(arguments: list[str]) -> int:
    made = _adding("add-child")
    made.add_argument("--project", default="", help="the project that it works in")
    options, session, run = shared.opened(made, arguments)
    added = _new(options)._replace(project=options.project)
    return _record(session, run, options, Records(children=(added,)), "")


def update_item(arguments: list[str]) -> int:
    made = _one("update-item")
    _add_entry(made, required=False)
    shared.add_item_change(made)
    common.left_out(made, "--notes", "keep them in a field: --field notes=TEXT")
    common.left_out(made, "--refers-to", "remove the item, and add it with --refers-to")
    options, session, run = shared.opened_now(made, arguments)
    depends_on = shared.listed(options.depends_on)
    change = shared.item_change(options, id=options.id, text=options.text, depends_on=depends_on)
    return _change(session, run, options, change)


def resolve_item(arguments: list[str]) -> int:
    made = _marking("resolve-item")
    shared.add_text(made, "actual-solution", "what was done about it")
    options, session, run = shared.opened_now(made, arguments)
    change = Change(options.id, actual_solution=options.actual_solution, resolved=True)
    if options.reopen:
        change = change._replace(resolved=False, reported=False)
    return _change(session, run, options, change)


def report_item(arguments: list[str]) -> int:
    options, session, run = shared.opened_now(_marking("report-item"), arguments)
    return _change(session, run, options, Change(options.id, reported=not options.reopen))


def remove_item(arguments: list[str]) -> int:
    options, session, run = shared.opened_now(_one("remove-item"), arguments)
    return _record(session, run, options, Records(removed=(options.id,)), options.id)


def update_child(arguments: list[str]) -> int:
    made = shared.task_parser("update-child", step=True)
    made.add_argument("child", help="the child's ID")
    _add_entry(made, required=False)
    shared.add_pairs(made, "field", "one of its own fields")
    made.add_argument("--project", help="the project that it works in")
    options, session, run = shared.opened(made, arguments)
    key = options.child.removeprefix(f"{run.task}/")
    links = (shared.pairs(options.field), shared.listed(options.depends_on))
    change = Change(key, options.text, options.project, *links)
    return _record(session, run, options, Records(child_changes=(change,)), key)


def _looking(command: str) -> Parser:
    made = shared.task_parser(command)
    shared.add_run(made)
    made.add_argument("--context", help="the `items` step that holds them")
    return made


def _one(command: str) -> Parser:
    made = shared.task_parser(command, step=True)
    made.add_argument("--id", required=True, help="the item's ID")
    made.add_argument("--context", help=_CONTEXT)
    return made


def _marking(command: str) -> Parser:
    made = _one(command)
    made.add_argument("--reopen", action="store_true", help="take the mark back")
    return made


def _adding(command: str) -> Parser:
    made = shared.task_parser(command, step=True)
    made.add_argument(
        "--id", default="", type=shared.filled_in, help="its ID (default: a numbered one)"
    )
    _add_entry(made, required=True)
    shared.add_pairs(made, "field", "one of its own fields")
    return made


def _add_entry(made: Parser, required: bool) -> None:
    shared.add_text(made, "text", "what it is", required)
    shared.add_list(made, "depends-on", "those that must be done first")


def _new(options: Options) -> Item:
    depends_on = tuple(options.depends_on or ())
    return Item(options.id, options.text, shared.pairs(options.field), depends_on=depends_on)


def _change(session: Session, run: Run, options: Options, change: Change) -> int:
    if change == Change(options.id):
        raise RefusedError("there is nothing to change; `ww update-item --help` lists what can be")
    return _record(session, run, options, Records(item_changes=(change,)), options.id)


def _record(session: Session, run: Run, options: Options, records: Records, key: str) -> int:
    with session.changing():
        run.refresh()
        to = addressing.for_records(session, run, options.step, key)
        context = to.request.form.context if isinstance(to.request, AgentWork) else "items"
        if getattr(options, "context", None) not in (None, context):
            raise RefusedError(f"the open step works on the items of `{context}`")
        if options.assignment:
            shared.caller(options, run).check(to)
        session.submit(to, records)
    if not key:
        key = run.state.collections["children" if records.children else context].order[-1]
    return common.emit(options, {"task_id": run.task, "id": key}, [f"Recorded {key}."])


def _all_items(run: Run, context: str | None) -> list[tuple[str, Item]]:
    """Return the items of one `items` step; or of those that are open; or else of all."""
    collections = run.state.collections
    names = sorted(name for name in collections if name != "children")
    if context and context not in names:
        raise RefusedError(unknown("context", context, names))
    wanted = (
        {context}
        if context
        else {r.form.context for r in run.pending() if isinstance(r, AgentWork)}
    )
    names = [name for name in names if name in wanted] or names
    return [(name, each) for name in names for each in collections[name].listed()]


def _described(entry: Item) -> Iterator[str]:
    marks = [entry.status, *(name for name in ("resolved", "reported") if getattr(entry, name))]
    yield hanging(f"{entry.id} ({', '.join(marks)}): ", entry.text)
    told = ("refers_to", "processed_item", "proposed_solution", "actual_solution", "why")
    known = [(name, getattr(entry, name)) for name in told]
    known += [("depends_on", ", ".join(entry.depends_on)), *entry.fields]
    yield from (hanging(f"  {name}: ", value) for name, value in known if value)
