"""What there is to choose from: `ww discover`, the lists that it is made of, and `ww docs`."""

import argparse
import os
from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common, status
from ww_spec.language.plan import Plan
from ww_spec.language.problems import unknown
from ww_spec.live import library
from ww_spec.live.pages.work import hanging
from ww_spec.live.plans import compile_project
from ww_spec.live.roles import RUNTIMES

Entries = list[dict[str, Any]]

_LEVELS = ("local", "project", "global")
_TASKS_SHOWN = 10
_OFF = "ww is turned off for this project. Do the work without it."


def discover(arguments: list[str]) -> int:
    options = common.json_parser("discover").parse_args(arguments)
    session = common.session(options)
    plan = compile_project(session.root).plan
    settings = plan.settings
    if settings.enabled == "false":
        return common.emit(options, {"enabled": False, "workflows": []}, [_OFF])
    found = {
        "enabled": settings.enabled == "true" or settings.enabled,
        "workflows": [
            each for each in _workflows(plan) if each["startable"] and not each["manual"]
        ],
        "modes": _modes(plan),
        "projects": _projects(plan),
        "explicit_task_id": settings.task_format == "explicit",
        "unfinished_tasks": [task for task in status.listing(session) if task["step"]],
    }
    return common.emit(options, found, _discovered(found, settings.executable))


def workflows(arguments: list[str]) -> int:
    options = common.json_parser("workflows").parse_args(arguments)
    found = _workflows(common.project(options).plan)
    return common.emit(options, {"workflows": found}, map(_listed, found))


def modes(arguments: list[str]) -> int:
    options = common.json_parser("modes").parse_args(arguments)
    return _list("modes", options, _modes(common.project(options).plan))


def projects(arguments: list[str]) -> int:
    options = common.json_parser("projects").parse_args(arguments)
    return _list("projects", options, _projects(common.project(options).plan))


def runtimes(arguments: list[str]) -> int:
    options = common.json_parser("runtimes").parse_args(arguments)
    found = [{"name": name, "instructions": [text]} for name, text in RUNTIMES.items()]
    return _list("runtimes", options, found, "instructions")


def agents(arguments: list[str]) -> int:
    found = [{"name": name, "directory": folder} for name, folder in library.FOLDERS.items()]
    return _list("agents", common.json_parser("agents").parse_args(arguments), found, "directory")


def docs(arguments: list[str]) -> int:
    made = common.parser("docs", "Print a page of the manual, or list the pages.")
    made.add_argument("page", nargs="?")
    page = made.parse_args(arguments).page
    package = os.path.dirname(os.path.dirname(__file__))
    # A wheel holds the manual inside the package, and a checkout beside it.
    folder = next(filter(os.path.isdir, (f"{package}/docs", f"{package}/../docs")), package)
    pages = sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".md"))
    if page and page not in pages:
        raise common.UsageError(unknown("page", page, pages))
    for name in [page] if page else pages:
        with open(f"{folder}/{name}.md", encoding="utf-8") as file:
            print(
                file.read().rstrip() if page else f"{name:16}{file.readline().strip('# ').strip()}"
            )
    return 0


def _modes(plan: Plan) -> Entries:
    return [{"name": name, "description": text.splitlines()} for name, text in plan.modes]


def _projects(plan: Plan) -> Entries:
    return [{"name": p.name, "path": p.path, "description": p.description} for p in plan.projects]


def _list(kind: str, options: argparse.Namespace, found: Entries, told: str = "description") -> int:
    return common.emit(options, {kind: found}, (_entry(each, told) for each in found))


def _entry(entry: dict[str, Any], told: str = "description") -> str:
    text = entry[told] if isinstance(entry[told], str) else "\n".join(entry[told])
    return hanging(f"- {entry['name']}: ", text).removesuffix(": ")


def _workflows(plan: Plan) -> Entries:
    return [
        {
            "name": each.name,
            "description": each.description,
            "source": each.at.file,
            "source_level": each.level,
            "modes": each.modes,
            "runtime": each.runtime or None,
            "inputs": [variable.name for variable in each.inputs],
            "manual": each.manual,
            "startable": not each.unstartable,
        }
        for each in sorted(plan.workflows.values(), key=lambda each: _LEVELS.index(each.level))
    ]


def _listed(workflow: dict[str, Any]) -> str:
    marks = [workflow["source_level"]] * (workflow["source_level"] != "project")
    marks += ["manual"] * workflow["manual"]
    marks += [f"{key}: {', '.join(workflow[key])}" for key in ("modes", "inputs") if workflow[key]]
    title = workflow["name"] + f" ({'; '.join(marks)})" * bool(marks)
    return hanging(f"- {title}: ", workflow["description"]).removesuffix(": ")


def _discovered(found: dict[str, Any], ww: str) -> Iterator[str]:
    if found["enabled"] == "on_request":
        yield "Use ww here only when the operator asks for it."
    yield "Workflows (take the first that fits the request; in doubt, ask the operator):"
    yield from map(_listed, found["workflows"])
    for kind in ("modes", "projects"):
        if found[kind]:
            yield f"{kind.capitalize()} (--{kind[:-1]} NAME):"
        yield from map(_entry, found[kind])
    task = "<task>" if found["explicit_task_id"] else "[<task>]"
    yield f'Start: {ww} run {task} --workflow <name> --requirements "<the request, in full>"'
    yield "If the request names a ticket, that is the task's ID. Then do as each page says."
    if unfinished := found["unfinished_tasks"]:
        yield f"Unfinished tasks (`{ww} run <task>` resumes one):"
        yield from (f"- {status.row(task)}" for task in unfinished[:_TASKS_SHOWN])
    if len(unfinished) > _TASKS_SHOWN:
        yield f"- and {len(unfinished) - _TASKS_SHOWN} more, which `{ww} status` lists"
