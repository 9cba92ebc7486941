"""Which hand-in brings the values that a command needs, and which values name a workflow."""

import re

from ww_spec.language import templates
from ww_spec.language.plan import (
    Approval,
    Call,
    Command,
    Each,
    Handoff,
    Node,
    Once,
    Parallel,
    Variable,
    Work,
    Workflow,
)


def assign(nodes: list[Node]) -> None:
    """Give each piece of agent work the inputs of the commands written after it, up to the next."""
    if not any(isinstance(node.does, Command) and node.does.inputs for node in nodes):
        return
    branches = [nodes[child] for n in nodes if isinstance(n.does, Parallel) for child in n.children]
    barriers = {edge for branch in branches for edge in (branch.id, branch.end)}
    barriers |= {node.end for node in nodes if isinstance(node.does, Once)}

    def inputs(start: int, end: int) -> list[Variable]:
        found: list[Variable] = []
        while start < end and start not in barriers:
            node = nodes[start]
            is_init = node.path == "init" and node.role == "step"
            if is_init or isinstance(node.does, Work | Call | Approval):
                break
            found += node.does.inputs if isinstance(node.does, Command) else ()
            start = node.end if isinstance(node.does, Command) else start + 1
        return found

    def without_repeats(work: Work, wanted: list[Variable]) -> tuple[Variable, ...]:
        own = {variable.name for variable in work.variables}
        return tuple({v.name: v for v in wanted if v.name not in own}.values())

    for node in nodes:
        if isinstance(node.does, Work) and node.does.phase != "repair":
            supplies = without_repeats(node.does, inputs(node.end, len(nodes)))
            nodes[node.id] = node._replace(does=node.does._replace(supplies=supplies))
    for each in [node for node in nodes if isinstance(node.does, Each)]:
        stage = [
            n for n in nodes[each.id : each.end] if isinstance(n.does, Work) and not n.does.phase
        ]
        for last in stage[-1:]:
            wanted = inputs(last.end, each.end) + inputs(each.id, each.end)
            between = without_repeats(last.does, wanted)
            nodes[last.id] = last._replace(does=last.does._replace(supplies_next=between))


def with_workflow_choices(workflow: Workflow, workflows: dict[str, Workflow]) -> Workflow:
    """Limit the value that a handoff is made from to those that give a workflow's name."""
    last = workflow.nodes[workflow.nodes[0].children[-1]]
    names = templates.names_in(last.does.target) if isinstance(last.does, Handoff) else []
    if len(names) != 1:
        return workflow
    before, _, after = templates.render(last.does.target, lambda _: "\0").strip().partition("\0")
    pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    # The ones that end the task come first, so that a default run ends.
    ordered = sorted(
        (other for other in workflows.values() if not other.unstartable),
        key=lambda other: (other is workflow, isinstance(other.nodes[-1].does, Handoff)),
    )
    choices = tuple(found[1] for other in ordered if (found := pattern.fullmatch(other.name)))

    def limited(variable: Variable) -> Variable:
        if variable.name != names[0] or variable.choices:
            return variable
        return variable._replace(choices=choices)

    def changed(node: Node) -> Node:
        does = node.does
        if isinstance(does, Command):
            saved = [*(f"ww.{s.store}.{s.path}" for s in does.saves), *does.program.outputs]
            prints = choices if names[0] in saved else ()
            return node._replace(
                does=does._replace(inputs=tuple(map(limited, does.inputs)), prints=prints)
            )
        if not isinstance(does, Work):
            return node
        saves = [
            save._replace(choices=choices) if f"ww.{save.store}.{save.path}" == names[0] else save
            for save in does.saves
        ]
        variables, supplies = (
            tuple(map(limited, does.variables)),
            tuple(map(limited, does.supplies)),
        )
        return node._replace(
            does=does._replace(variables=variables, supplies=supplies, saves=tuple(saves))
        )

    inputs = tuple(map(limited, workflow.inputs))
    return workflow._replace(nodes=tuple(map(changed, workflow.nodes)), inputs=inputs)
