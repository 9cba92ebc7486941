"""What the nodes of a plan set and read, and which workflows belong together."""

from collections.abc import Iterable, Iterator

from ww_spec.language.plan import Call, Command, Handoff, Loop, Node, Plan, RunChild, Work, Workflow

PROJECT = "ww.project_metadata."
FIELD = "ww.item.field."
METADATA = ("ww.metadata.", PROJECT)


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


def callers(plan: Plan, workflow: str) -> list[str]:
    """Return the other workflows that call one, directly or not."""
    own = plan.workflows[workflow].nodes[0]
    calling = [w for w in plan.workflows.values() if any(type(n.does) is Call for n in w.nodes)]
    return [
        other.name
        for other in calling
        if other.name != workflow and any(node is own for node in with_calls(plan, other.name))
    ]


def predecessors(plan: Plan, workflow: str) -> list[Workflow]:
    """Return the workflows that name one to go on with, and that it does not lead back to."""

    def names_it(does: object) -> bool:
        if isinstance(does, Handoff):
            return does.target == workflow
        return isinstance(does, Call | RunChild) and does.workflow == workflow

    later = plan.reach(workflow)
    return [
        other
        for other in plan.workflows.values()
        if other.name not in later and any(names_it(node.does) for node in other.nodes)
    ]


def edits(node: Node) -> bool:
    """Say whether a node's own work may change files."""
    does = node.does
    return isinstance(does, RunChild) or bool(getattr(does, "edits", getattr(does, "writes", ())))


def step_of(event: str) -> str:
    """Return the name of the step in an invariant's event."""
    return event.partition("=")[0].replace(">", "/").rpartition("/")[2]
