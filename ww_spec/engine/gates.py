"""The approval gates that a force would take a run past."""

from ww_spec.engine.requests import Stop
from ww_spec.engine.state import State
from ww_spec.language.plan import Approval, Assess, Call, Group, Node, Plan, RunChild, Work

_AWAIT = ("before", "completes_with")  # the forms of invariant that ask for something to be done


def passed_over(plan: Plan, state: State, stop: Stop) -> list[str]:
    if stop.reason == "invariant_breached":
        breached = [each for each in plan.invariants if f'"{each.name}"' in stop.message]
        awaited = {e.other if e.form == "before" else e.event for e in breached if e.form in _AWAIT}
        nodes = (node for workflow in plan.workflows.values() for node in workflow.nodes)
        gates = [n for n in nodes if isinstance(n.does, Approval) and awaited & {n.name, n.path}]
    else:
        gates = _gates_in(plan, stop.label.workflow, _skipped(plan, stop))
        # One whose approval stands is asked again after an edit, force or no force.
        seal = state.notes.get("approval:")
        gates = [gate for gate in gates if not (seal and seal.label.at == gate.at)]
    return list(dict.fromkeys(gate.path for gate in gates))


def _skipped(plan: Plan, stop: Stop) -> Node:
    nodes = plan.workflows[stop.label.workflow].nodes
    node: Node = nodes[stop.label.node]
    if isinstance(node.does, Work) and stop.reason in ("fix_limit", "check_disputed"):
        return node  # its checks are waived, and it is still handed in
    # An assessment whose question is skipped runs none of its outcomes.
    for outer in nodes[: node.id][::-1]:
        if isinstance(outer.does, Assess):
            asking = filter(None, (outer.children[0], outer.does.again))
            if any(nodes[each].holds(node.id) for each in asking):
                return outer
    return node


def _gates_in(plan: Plan, workflow: str, root: Node) -> list[Node]:
    if isinstance(root.does, Group):
        return []  # at the limit of a goto, the run goes on from where it stands
    found, entered = list(plan.workflows[workflow].nodes[root.id : root.end]), {workflow}
    for node in found:
        if isinstance(node.does, Call | RunChild) and node.does.workflow not in entered:
            entered.add(node.does.workflow)
            found += plan.workflows[node.does.workflow].nodes
    return [node for node in found if isinstance(node.does, Approval)]
