"""The commands for a task's items and children."""

from collections.abc import Iterator

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.cli.options import Options, Parser
from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Change, Records
from ww_spec.engine.requests import AgentWork, Item
from ww_spec.language.problems import unknown
from ww_spec.live import addressing
from ww_spec.live.pages import data
from ww_spec.live.pages.work import hanging
from ww_spec.live.runs import Run
from ww_spec.live.session import Session


def items(arguments: list[str]) -> int:
    made = shared.task_parser("items")
    shared.add_run(made)
    options, _, run = shared.opened(made, arguments)
    found = _all_items(run)
    lines = (line for each in found for line in _described(each))
    return common.emit(options, {"items": [data.item(each) for each in found]}, lines)


def item(arguments: list[str]) -> int:
    made = _one("item")
    shared.add_run(made)
    options, _, run = shared.opened(made, arguments)
    known = {each.id: each for each in _all_items(run)}
    if options.id not in known:
        raise RefusedError(unknown("item", options.id, known))
    return common.emit(options, data.item(known[options.id]), _described(known[options.id]))


def add_item(arguments: list[str]) -> int:
    made = _adding("add-item")
    made.add_argument("--refers-to", default="", metavar="ID", help="the item that it repeats")
    options, session, run = shared.opened(made, arguments)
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
    options, session, run = shared.opened(made, arguments)
    depends_on = shared.listed(options.depends_on)
    change = shared.item_change(options, id=options.id, text=options.text, depends_on=depends_on)
    return _change(session, run, options, change)


def resolve_item(arguments: list[str]) -> int:
    made = _marking("resolve-item")
    shared.add_text(made, "actual-solution", "what was done about it")
    options, session, run = shared.opened(made, arguments)
    change = Change(options.id, actual_solution=options.actual_solution, resolved=True)
    if options.reopen:
        change = change._replace(resolved=False, reported=False)
    return _change(session, run, options, change)


def report_item(arguments: list[str]) -> int:
    options, session, run = shared.opened(_marking("report-item"), arguments)
    return _change(session, run, options, Change(options.id, reported=not options.reopen))


def remove_item(arguments: list[str]) -> int:
    options, session, run = shared.opened(_one("remove-item"), arguments)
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


def _one(command: str) -> Parser:
    made = shared.task_parser(command, step=command != "item")
    made.add_argument("--id", required=True, help="the item's ID")
    return made


def _marking(command: str) -> Parser:
    made = _one(command)
    made.add_argument("--reopen", action="store_true", help="take the mark back")
    made.add_argument(
        "--context", help="the `items` step that holds it; refused if not the open one"
    )
    return made


def _adding(command: str) -> Parser:
    made = shared.task_parser(command, step=True)
    made.add_argument("--id", default="", help="its ID (default: a numbered one)")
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


def _all_items(run: Run) -> list[Item]:
    collections = run.state.collections
    contexts = {r.form.context for r in run.pending() if isinstance(r, AgentWork)} & set(
        collections
    )
    names = contexts or [name for name in collections if name != "children"]
    return [each for name in sorted(names) for each in collections[name].listed()]


def _described(entry: Item) -> Iterator[str]:
    marks = [entry.status, *(name for name in ("resolved", "reported") if getattr(entry, name))]
    yield hanging(f"{entry.id} ({', '.join(marks)}): ", entry.text)
    told = ("refers_to", "processed_item", "proposed_solution", "actual_solution", "why")
    known = [(name, getattr(entry, name)) for name in told]
    known += [("depends_on", ", ".join(entry.depends_on)), *entry.fields]
    yield from (hanging(f"  {name}: ", value) for name, value in known if value)
