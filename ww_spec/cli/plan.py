"""`ww plan`: what a workflow compiles to, with its handlers, hooks and rules written out."""

import argparse
import json
import re
from typing import Any

from ww_spec.cli import common
from ww_spec.language.outline import outline
from ww_spec.language.plan import Node, Plan, Work, Workflow
from ww_spec.language.problems import InvalidFileError, Problem, unknown
from ww_spec.live import library


def add_workflow(parser: argparse.ArgumentParser) -> None:
    names = parser.add_mutually_exclusive_group()
    names.add_argument("name", nargs="?", metavar="WORKFLOW", help="(default: all of them)")
    names.add_argument("-w", "--workflow", help="the same, as an option")


def chosen_workflows(options: argparse.Namespace, plan: Plan) -> list[Workflow]:
    name = options.name or options.workflow
    if name and name not in plan.workflows:
        raise common.UsageError(unknown("workflow", name, plan.workflows))
    return [plan.workflows[name]] if name else list(plan.workflows.values())


def main(arguments: list[str]) -> int:
    parser = common.parser("plan", "Show what a workflow compiles to.")
    add_workflow(parser)
    parser.add_argument("-a", "--agent", default="", help="whose skills and slash commands count")
    parser.add_argument("--project", help="fill in this project of ww.json")
    parser.add_argument("--task-id", help="fill in this task ID")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args(arguments)
    project = common.project(options)
    plan, root = project.plan, project.files.root
    chosen = chosen_workflows(options, plan)
    names = [workflow.name for workflow in chosen]
    if options.agent and (absent := library.missing(root, plan, options.agent, names)):
        raise InvalidFileError(
            Problem(at, message, excerpt=project.problems.line(at)) for at, message in absent
        )
    values = _given_values(options, plan)
    workflows = {
        workflow.name: workflow._replace(
            nodes=tuple(_as_run(node, root, options.agent, values) for node in workflow.nodes)
        )
        for workflow in chosen
    }
    if options.json:
        whole = {"agent": options.agent, "project": options.project, "task_id": options.task_id}
        whole |= {"limits": plan.settings.limits, "invariants": plan.invariants}
        print(json.dumps(_data({**whole, "workflows": tuple(workflows.values())}), indent=2))
    else:
        print("\n".join(outline(plan._replace(workflows=workflows), n) for n in names), end="")
    return 0


def _given_values(options: argparse.Namespace, plan: Plan) -> dict[str, str]:
    values = {"ww.task.id": options.task_id} if options.task_id else {}
    if options.project:
        known = [each.name for each in plan.projects]
        if options.project not in known:
            raise common.UsageError(unknown("project", options.project, known))
        values["ww.project.name"] = options.project
    return values


def _as_run(node: Node, root: str, agent: str, values: dict[str, str]) -> Node:
    """Return a node with what is otherwise settled only when a task gets there."""
    does = node.does
    if isinstance(does, Work) and does.action == "auto":
        action, _ = library.resolve(root, does.action, does.target, does.worker.agent or agent)
        does = does._replace(action=action, target="" if action == "prompt" else does.target)
    return node._replace(does=_filled(does, values) if values.keys() & node.reads else does)


def _filled(value: Any, values: dict[str, str]) -> Any:
    if isinstance(value, str):
        return re.sub(r"\{\{\s*([\w.]+)\s*\}\}", lambda name: values.get(name[1], name[0]), value)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_filled(each, values) for each in value)
    return value


def _data(value: Any) -> Any:
    """Return records as JSON objects, with every field."""
    if isinstance(value, Node):
        kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(value.does).__name__).lower()
        return _data({"id": value.id, "kind": kind, **value._asdict()})
    if isinstance(value, dict):
        return {key: _data(each) for key, each in value.items()}
    if hasattr(value, "_asdict"):
        return _data(value._asdict())
    return [_data(each) for each in value] if isinstance(value, tuple) else value
