"""The stage that has a child run as a task of its own, and waits for its result."""

from ww_spec.engine import records, runs, values
from ww_spec.engine.answers import Answer, ChildEnded, ChildStarted, Force, RefusedError
from ww_spec.engine.requests import StartChild, Task
from ww_spec.engine.run import Ask, Move, Run, wait
from ww_spec.engine.state import DONE, SKIPPED, Exit, Frame, extension_values
from ww_spec.language.plan import Node, RunChild


def enter(run: Run, node: Node, frame: Frame) -> Move:
    task = _task(run, node, frame)
    fault = runs.unstartable(run.plan, task.workflow)
    if task.runtime not in ("single", "auto"):
        fault = f"unknown runtime `{task.runtime}`"
    if fault:
        return run.stop(frame, "child_failed", f"`{node.name}` cannot start its child: {fault}.")
    label = run.label(node, frame.scope)
    # The same request goes on when the child's record changes before it starts.
    if isinstance(frame.request, StartChild):
        return wait(frame, frame.request._replace(task=task))
    run.emit("started", label)
    return Ask(frame, StartChild(run.ticket(label), label, task, node.does.automatic))


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    request, key = frame.request, frame.scope.child
    if isinstance(given, Force):
        return SKIPPED
    if not isinstance(given, ChildStarted | ChildEnded):
        return frame if getattr(request, "started", False) else enter(run, node, frame)
    children = run.collection("children").records
    if given.id and given.id != children[key].id:
        if any(child.id == given.id for child in children.values()):
            raise RefusedError(f"there is already a child `{given.id}`")
        records.put(run, "children", key, id=given.id, unnamed=False)
    records.put(run, "children", key, status="in_progress")
    label = run.label(node, frame.scope)
    if isinstance(given, ChildStarted):
        return wait(frame, request._replace(label=label, started=True))
    if _may_edit(run, request.task.workflow):
        run.emit("edited", label)
    if given.failure:
        return Exit("failed", node.path, given.failure)
    records.put(run, "children", key, values=given.values)
    for note in (*frame.scope.feeds, f"handover:{frame.scope.branch}"):
        run.note(note, (request.id,))
    run.emit("done", label)
    return DONE


def _may_edit(run: Run, workflow: str) -> bool:
    reached = (run.plan.workflows[name] for name in run.plan.reach(workflow))
    kinds = (node.does for each in reached for node in each.nodes)
    return any(getattr(does, "edits", False) or getattr(does, "writes", ()) for does in kinds)


def _task(run: Run, node: Node, frame: Frame) -> Task:
    does: RunChild = node.does
    parent = run.task
    child = run.collection("children").records[frame.scope.child]
    reader = values.Reader(run, frame.scope)
    chosen = {}
    for name, template in does.overrides:
        try:
            chosen[name] = reader.render(template).strip()
        except values.UnsetError:
            continue
    worker = parent.worker
    model = chosen.get("model") or worker.model
    reasoning = chosen.get("reasoning") or (worker.reasoning if model == worker.model else "")
    inherited = [(f"ww.parent.{name[3:]}", value) for name, value in extension_values(run.values)]
    seal = run.notes.get("approval:")
    return Task(
        workflow=chosen.get("workflow") or does.workflow,
        id="" if child.unnamed else f"{parent.id}/{child.id}",
        root=parent.root,
        requirements=child.text,
        project=child.project,
        runtime=chosen.get("runtime") or parent.runtime,
        worker=worker._replace(
            agent=chosen.get("agent") or worker.agent, model=model, reasoning=reasoning
        ),
        parent=parent.id,
        values=(("ww.parent.task.id", parent.id), *inherited),
        user_folder=parent.user_folder,
        tolerant=frame.scope.tolerant,
        seal=seal and seal._replace(committed=False, away=False, inherited=True),
    )
