"""What the nodes of a plan set and read, and which workflows belong together."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from ww_spec.language.plan import Call, Command, Handoff, Loop, Node, Plan, RunChild, Work, Workflow

PROJECT = "ww.project_metadata."
FIELD = "ww.item.field."
METADATA = ("ww.metadata.", PROJECT)


def is_users(name: str) -> bool:
    """Say whether a value is one that a workflow sets, and not a built-in one."""
    return name.startswith(METADATA) or not name.startswith("ww.")


def saved(node: Node) -> list[str]:
    """Return the template names of what a node saves."""
    return [f"ww.{save.store}.{save.path}" for save in getattr(node.does, "saves", ())]


def handed_back(node: Node) -> list[str]:
    """Return the variables that are set whenever the node is done."""
    does = node.does
    if isinstance(does, Work):
        return [variable.name for variable in does.variables]
    if isinstance(does, Command):
        return [*(variable.name for variable in does.inputs), *does.program.outputs]
    return []


def has_conditions(node: Node) -> bool:
    """Say whether a node is a loop with `until`, which is stuck if a round changes nothing."""
    return isinstance(node.does, Loop) and (len(node.children) > 1 or node.does.until_resolved)


def with_calls(plan: Plan, workflow: str, root: int = 0) -> list[Node]:
    """Return the nodes under one, and those of every workflow that they call."""
    nodes = plan.workflows[workflow].nodes
    found, seen = list(nodes[root : nodes[root].end]), set()
    for node in found:
        if isinstance(node.does, Call) and node.does.workflow not in seen:
            seen.add(node.does.workflow)
            found += plan.workflows[node.does.workflow].nodes
    return found


def nodes_of(workflows: Iterable[Workflow]) -> Iterator[Node]:
    return (node for workflow in workflows for node in workflow.nodes)


class Links(NamedTuple):
    """How one workflow touches the others."""

    named: tuple[str, ...]  # those that it calls, hands off to or starts a child in
    any_other: bool  # a template names one
    called: frozenset[str]
    saves: frozenset[str]
    handlers: frozenset[str]


class _Same:
    """Hashing a workflow by its content would cost as much as going through it."""

    def __init__(self, workflow: Workflow) -> None:
        self.workflow = workflow

    def __hash__(self) -> int:
        return id(self.workflow)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.workflow is self.workflow


def links(workflow: Workflow) -> Links:
    return _links(_Same(workflow))


@lru_cache(maxsize=4096)
def _links(same: _Same) -> Links:
    nodes = same.workflow.nodes
    kinds = [node.does for node in nodes]
    called = [does.workflow for does in kinds if isinstance(does, Call)]
    named = [*called, *(does.target for does in kinds if isinstance(does, Handoff))]
    for child in (does for does in kinds if isinstance(does, RunChild)):
        named += [child.workflow, dict(child.overrides).get("workflow", child.workflow)]
    return Links(
        tuple(named),
        any("{{" in name for name in named),
        frozenset(called),
        frozenset(name for node in nodes for name in saved(node)),
        frozenset(does.program.handler for does in kinds if isinstance(does, Command)) - {""},
    )


def reach(plan: Plan, workflow: str) -> list[str]:
    """Return the workflow and all that a walk from it can enter."""
    found = {workflow: None}
    todo = [workflow]
    for name in todo:
        own = links(plan.workflows[name])
        for other in plan.names if own.any_other else own.named:
            if other in plan.workflows and other not in found:
                found[other] = None
                todo.append(other)
    return todo


def reached(plan: Plan, workflow: str) -> list[Workflow]:
    return [plan.workflows[name] for name in reach(plan, workflow)]


def startable(plan: Plan) -> list[str]:
    return [name for name, workflow in plan.workflows.items() if not workflow.unstartable]


def callers(plan: Plan, workflow: str) -> list[str]:
    """Return the other workflows that call one, directly or not."""
    found = [workflow]
    for name in found:
        calling = (each.name for each in plan.workflows.values() if name in links(each).called)
        found += [other for other in calling if other not in found]
    return found[1:]


def predecessors(plan: Plan, workflow: str) -> list[Workflow]:
    """Return the workflows that name one to go on with, and that it does not lead back to."""
    later = reach(plan, workflow)
    return [
        other
        for other in plan.workflows.values()
        if other.name not in later and workflow in links(other).named
    ]


def edits(node: Node) -> bool:
    """Say whether a node's own work may change files."""
    does = node.does
    return isinstance(does, RunChild) or bool(getattr(does, "edits", getattr(does, "writes", ())))


def step_of(event: str) -> str:
    """Return the name of the step in an invariant's event."""
    return event.partition("=")[0].replace(">", "/").rpartition("/")[2]
