"""What must be looked at before work starts or a run ends: invariants, and a standing approval.

A guard may ask questions of its own. The frame's request waits in `deferred` until all are content.
"""

from typing import Any, NamedTuple

from ww_spec.engine import monitors, programs, values
from ww_spec.engine.answers import Answer, Approved, Force, Ran, Retry, Surveyed
from ww_spec.engine.kinds import approval
from ww_spec.engine.requests import Execute, Survey
from ww_spec.engine.run import Ask, Run, wait
from ww_spec.engine.state import Exit, Frame
from ww_spec.language.plan import Check, Command, Node

_FILES_NAMED = 10


class Deferred(NamedTuple):
    request: Any  # or the exit that ends the run
    guard: int = 0  # the invariant being looked at; one past the last is the approval
    renewing: bool = False  # the operator allows the outdated command to run again


def clear(run: Run, node: Node, ask: Ask) -> Frame | Exit:
    if run.monitors or "approval:" in run.notes:
        return _next(run, node, ask.frame, Deferred(ask.request))
    return ask.request if isinstance(ask.request, Exit) else wait(ask.frame, ask.request)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Frame | Exit:
    deferred: Deferred = frame.deferred
    index = deferred.guard
    if isinstance(given, Retry):
        return _next(run, node, frame, deferred._replace(renewing=True))
    if isinstance(given, Ran):
        return _renewed(run, node, frame, given)
    if isinstance(given, Force):
        _change(run, index, due=False)
        return _next(run, node, frame, deferred._replace(guard=index + 1))
    if isinstance(given, Approved):
        approval.renew(run, given.tree)
        if index < len(run.monitors):
            return _next(run, node, frame, deferred)
        return _release(frame, deferred)
    assert isinstance(given, Surveyed)
    changed = given.files + given.deleted
    if index == len(run.monitors):
        if given.changed:
            return wait(frame, approval.ask_again(run, frame.scope, changed))
        run.note("approval:", run.notes["approval:"]._replace(tree=given.tree))
        return _release(frame, deferred)
    monitor = run.monitors[index]
    if monitor.tree:
        culprit = monitor.undone_by or monitor.latest or run.label(node, frame.scope).entry
        _change(run, index, undone_by=culprit if given.changed else "", latest="")
    elif monitor.suspect:
        # Work beside the awaited step ended after it, before there was a tree to compare with.
        _change(run, index, times=0, suspect=False, undone_by=monitor.latest, latest="")
    else:
        _change(run, index, tree=given.tree, latest="")
    stop = _judge(run, node, frame, deferred, changed)
    return stop or _next(run, node, frame, deferred._replace(guard=index + 1, renewing=False))


def _next(run: Run, node: Node, frame: Frame, deferred: Deferred) -> Frame | Exit:
    for index in range(deferred.guard, len(run.monitors)):
        deferred = deferred._replace(guard=index)
        monitor = run.monitors[index]
        watching = run.plan.invariants[index].since_edits and monitor.times
        if watching and (monitor.due or not monitor.undone_by):
            directory = values.Reader(run, frame.scope).directory()
            return _survey(run, node, frame, deferred, directory, monitor.tree)
        if stop := _judge(run, node, frame, deferred, ()):
            return stop
    seal: approval.Seal | None = run.notes.get("approval:")
    if not (seal and approval.is_due(seal, deferred.request)):
        return _release(frame, deferred)
    seal = approval.follow(run, frame.scope)
    deferred = deferred._replace(guard=len(run.monitors))
    return _survey(run, node, frame, deferred, seal.directory, seal.tree)


def _survey(
    run: Run, node: Node, frame: Frame, deferred: Deferred, where: str, since: str
) -> Frame:
    label = run.label(node, frame.scope)
    survey = Survey(run.ticket(label, "guard"), label, where, since)
    return wait(frame._replace(deferred=deferred), survey)


def _judge(
    run: Run, node: Node, frame: Frame, deferred: Deferred, changed: tuple[str, ...]
) -> Frame | Exit | None:
    invariant = run.plan.invariants[deferred.guard]
    closing = isinstance(deferred.request, Exit) and deferred.request.how != "handoff"
    breach = monitors.breach(invariant, run.monitors[deferred.guard], closing)
    if not breach:
        _change(run, deferred.guard, due=False)
        return None
    frame = frame._replace(deferred=deferred._replace(renewing=False))
    if _commits(deferred) and _outdated_gate(run, deferred.guard):
        approval.follow(run, frame.scope)
        return wait(frame, approval.ask_again(run, frame.scope, changed))
    outdated = _outdated_command(run, frame, deferred.guard)
    if outdated and deferred.renewing:
        does = outdated.does
        execute = programs.request(run, outdated, frame.scope, does.program, does.workdir)
        files = changed if isinstance(does, Check) else None
        return wait(frame, execute._replace(changed=files))
    if changed:
        more = len(changed) - _FILES_NAMED
        breach += f": {', '.join(changed[:_FILES_NAMED])}" + (f" and {more} more" * (more > 0))
    run.emit("breached", run.label(node, frame.scope), invariant.name)
    message = f'The invariant "{invariant.name}" does not hold: {breach}.'
    retry = (
        f"look again, and run `{outdated.name}` if they still differ" if outdated else "look again"
    )
    return run.stop(frame, "invariant_breached", message, retry, "go on regardless")


def _outdated_gate(run: Run, index: int) -> bool:
    """Say whether an edit has outdated the very approval that a commit asks for again anyway."""
    invariant, seal = run.plan.invariants[index], run.notes.get("approval:")
    names = (seal.label.name, seal.label.path) if seal else ()
    return bool(invariant.since_edits and run.monitors[index].times and invariant.other in names)


def _outdated_command(run: Run, frame: Frame, index: int) -> Node | None:
    """Return the command that an edit has outdated, if it is one and can run from here."""
    invariant, reader = run.plan.invariants[index], values.Reader(run, frame.scope)
    if not (invariant.since_edits and run.monitors[index].times):
        return None
    for node in run.plan.workflows[frame.scope.workflow].nodes:
        if invariant.other in (node.name, node.path) and isinstance(node.does, Command | Check):
            return node if all(map(reader.has, node.reads)) else None
    return None


def _renewed(run: Run, node: Node, frame: Frame, ran: Ran) -> Frame | Exit:
    execute: Execute = frame.request
    why = "interrupted" if ran.interrupted else programs.fault(execute.program, ran)
    run.emit("ran", execute.label, why)
    if not why:
        run.emit("done", execute.label)
        return _next(run, node, frame, frame.deferred)
    name = run.plan.invariants[frame.deferred.guard].name
    message = f'The invariant "{name}" does not hold: `{execute.label.name}` now fails.'
    failure = programs.failure(execute, execute.label.name, why)
    return run.stop(
        frame, "invariant_breached", message, "run it again", "go on regardless", (failure,)
    )


def _release(frame: Frame, deferred: Deferred) -> Frame | Exit:
    if isinstance(deferred.request, Exit):
        return deferred.request
    return wait(frame._replace(deferred=None), deferred.request)


def _commits(deferred: Deferred) -> bool:
    return isinstance(deferred.request, Execute) and deferred.request.program.commits


def _change(run: Run, index: int, **changes: Any) -> None:
    changed = run.monitors[index]._replace(**changes)
    run.monitors = (*run.monitors[:index], changed, *run.monitors[index + 1 :])
