"""The beginning of a run: what must hold, and what carries over from the run before."""

from ww_spec.engine import ids, records
from ww_spec.engine.answers import RefusedError
from ww_spec.engine.requests import Task
from ww_spec.engine.run import Run
from ww_spec.engine.state import EMPTY, Scope, State
from ww_spec.language.plan import Plan
from ww_spec.language.problems import unknown


def first_state(plan: Plan, task: Task, earlier: State | None) -> State:
    if reason := unstartable(plan, task.workflow):
        raise RefusedError(reason)
    for what, chosen, known in (
        ("project", [task.project], [project.name for project in plan.projects]),
        ("mode", task.modes or (), [name for name, _ in plan.modes]),
        ("runtime", [task.runtime], ["single", "auto"]),
    ):
        for name in chosen:
            if name and name not in known:
                raise RefusedError(unknown(what, name, known))
    workflow = plan.workflows[task.workflow]
    if task.id:
        ids.check(task.id.removeprefix(f"{task.parent}/") if task.parent else task.id)
    elif not workflow.nodes[0].does.identity:
        raise RefusedError(f"`{workflow.name}` needs a task ID: its first step hands back none")
    task = task._replace(runtime=task.runtime or workflow.runtime or plan.settings.runtime)
    state = State(task, values=EMPTY.update(task.values))
    if task.only:
        state = state._replace(notes=EMPTY.insert("only:", task.only))
    if task.seal:
        state = state._replace(notes=state.notes.insert("approval:", task.seal))
    if earlier is None:
        return state
    lasting = {name: value for name, value in earlier.values.items() if name.startswith("ww.")}
    return state._replace(
        values=EMPTY.update(lasting, task.values),
        collections=earlier.collections,
        visits=earlier.visits,
    )


def unstartable(plan: Plan, workflow: str) -> str:
    if workflow not in plan.workflows:
        return unknown("workflow", workflow, plan.names)
    return plan.workflows[workflow].unstartable


def begin(run: Run, name: str) -> Scope:
    """Enter a workflow, at the start or by a handoff. Return the scope of its root."""
    workflow = run.plan.workflows[name]
    if handoffs := run.notes.get("handoffs:"):
        run.task = run.task._replace(workflow=name, runtime=workflow.runtime or run.task.runtime)
        passed_on = [variable.name for variable in workflow.inputs]
        run.values = EMPTY.update(
            {k: v for k, v in run.values.items() if k in passed_on or k.startswith("ww.")}
        )
        kept = {key: note for key, note in run.notes.items() if key in ("handover:", "approval:")}
        run.notes = EMPTY.update(kept, {"handoffs:": handoffs})
    run.collections = records.carry_over(run.collections, workflow)
    scope = Scope(name, tolerant=run.task.tolerant)
    run.emit("began", run.label(workflow.nodes[0], scope), name)
    return scope
