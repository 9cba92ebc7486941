"""The commands for what a task holds: requirements, artifacts, metadata and documents."""

import os
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.engine import RefusedError, State, Task, values
from ww_spec.engine.answers import HandIn
from ww_spec.engine.run import Run
from ww_spec.engine.state import Scope
from ww_spec.language.files import user_folder
from ww_spec.live.pages.work import Writer, hanging
from ww_spec.live.plans import compile_project

MAX_AMENDMENT = 1000  # characters; every later page repeats it


def requirements(arguments: list[str]) -> int:
    made = shared.task_parser("requirements")
    shared.add_run(made)
    options, _, run = shared.opened(made, arguments)
    text = run.state.task.requirements
    told = {"requirements": text, "amendments": [entry.data for entry in run.journal("amend")]}
    return common.emit(options, told, [text, *Writer(run, False).requirements(in_full=False)])


def amend(arguments: list[str]) -> int:
    made = shared.task_parser("amend")
    shared.add_text(made, "requirements", "what to add", required=True)
    options, _, run = shared.opened(made, arguments)
    text = options.requirements.strip()
    if run.status != "open":
        raise RefusedError(f"`{run.task}` is {run.status}, so there is nothing to amend")
    if not 0 < len(text) <= MAX_AMENDMENT:
        raise RefusedError(f"an amendment has 1 to {MAX_AMENDMENT} characters, not {len(text)}")
    if all(entry.data["text"] != text for entry in run.journal("amend")[-1:]):
        run.note("amend", text=text, by=options.role or "operator")
    return common.emit(options, {"task_id": run.task}, ["Amended."])


def artifacts(arguments: list[str]) -> int:
    made = shared.task_parser("artifacts")
    shared.add_run(made)
    options, session, run = shared.opened(made, arguments)
    found = [
        {
            "task_id": each.task,
            "step": entry.step,
            "artifact" if isinstance(entry.answer, HandIn) else "command_output": file,
            "path": os.path.join(session.root, file),
        }
        for each in session.family(run)
        for entry in each.journal()
        for file in entry.data.get("files", ())
    ]
    return common.emit(options, found, (f"{each['step']}: {each['path']}" for each in found))


def metadata(arguments: list[str]) -> int:
    made = shared.task_parser("metadata", optional=True)
    made.add_argument("--project", action="store_true", help="what all tasks share")
    options = made.parse_args(arguments)
    if options.project == bool(options.task):
        made.error("name a task, or give --project")
    session = common.session(options)
    prefix = "ww.project_metadata." if options.project else "ww.metadata."
    held = (
        session.project_metadata() if options.project else session.find(options.task).state.values
    )
    found: dict[str, Any] = {
        name.removeprefix(prefix): held[name] for name in sorted(held) if name.startswith(prefix)
    }
    lines = (hanging(f"{k}: ", v if isinstance(v, str) else ", ".join(v)) for k, v in found.items())
    return common.emit(options, _nested(found), lines)


def _nested(flat: dict[str, Any]) -> dict[str, Any]:
    """Return `{"a.b": 1}` as `{"a": {"b": 1}}`. Below a value, the rest of a path stays whole."""
    tree: dict[str, Any] = {}
    for path, value in flat.items():
        holder, names = tree, path.split(".")
        while len(names) > 1 and isinstance(holder.setdefault(names[0], {}), dict):
            holder = holder[names.pop(0)]
        holder[".".join(names)] = value
    return tree


def documents(arguments: list[str]) -> int:
    options = shared.task_parser("documents", optional=True).parse_args(arguments)
    session = common.session(options)
    if options.task:
        run = session.find(options.task)
        plan, state = run.plan, run.state
    else:
        plan = compile_project(session.root).plan
        state = State(Task("", "<task>", session.root, user_folder=user_folder()))
    reader = values.Reader(Run(plan, state), Scope(state.task.workflow))
    paths = [(document, reader.document(document.name)) for document in plan.documents]
    found = [
        {**each._asdict(), "path": path, "exists": os.path.isfile(path)} for each, path in paths
    ]
    return common.emit(options, found, map(_document, found))


def _document(found: dict[str, Any]) -> str:
    where = found["path"] + " (not written)" * (not found["exists"])
    return hanging(f"{found['name']} ({found['scope']}): ", f"{where}\n{found['description']}")
