"""The end of a workflow that hands its task on to another."""

from ww_spec.engine import runs, values
from ww_spec.engine.answers import Answer, Force
from ww_spec.engine.run import Move, Run
from ww_spec.engine.state import SKIPPED, Exit, Frame
from ww_spec.language.plan import Node


def enter(run: Run, node: Node, frame: Frame, count: int | None = None) -> Move:
    target = values.Reader(run, frame.scope).render(node.does.target).strip()
    decision = "end the task here"
    if fault := runs.unstartable(run.plan, target):
        return run.stop(
            frame, "handoff_failed", f"`{node.name}` cannot hand off: {fault}", "", decision
        )
    count = run.notes.get("handoffs:", 0) if count is None else count
    if count >= run.limits.handoffs:
        message = f"The task has been handed off {count} time(s), and `{node.name}` asks again."
        return run.stop(frame, "handoff_limit", message, "hand off, and count afresh", decision)
    run.note("handoffs:", count + 1)
    label = run.label(node, frame.scope)
    for kind, detail in (("started", ""), ("done", ""), ("chose", target)):
        run.emit(kind, label, detail)
    return Exit("handoff", node.path, target)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    return SKIPPED if isinstance(given, Force) else enter(run, node, frame, count=0)
