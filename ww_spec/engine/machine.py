"""The loop that moves a run on.

A run is a tree of frames, one for each node in progress, and its leaves hold the pending requests.
An answer goes to the leaf that asked. That frame's kind makes a move: it waits again, descends into
a child, or exits, in which case its parent's kind makes the next move. This goes on until every
leaf waits, or the root exits.

A kind is a module in `kinds`, with `enter`, and as far as it needs them:

- `answer`, for an answer to its own request;
- `resume`, when a child has exited;
- `fill`, when a child waits, if it runs several at once.
"""

from typing import Any

from ww_spec.engine import guards, kinds, monitors, records, runs, values
from ww_spec.engine.answers import (
    Answer,
    Approved,
    ChildEnded,
    ChildStarted,
    Chosen,
    Dispute,
    Force,
    Found,
    GiveUp,
    HandIn,
    Ran,
    Records,
    RefusedError,
    Retry,
    Surveyed,
)
from ww_spec.engine.requests import (
    AgentWork,
    Approve,
    Choose,
    Execute,
    Lookup,
    Request,
    StartChild,
    Stop,
    Survey,
    Task,
)
from ww_spec.engine.run import Ask, Descend, Move, Run, wait
from ww_spec.engine.state import Event, Exit, Frame, Scope, State
from ww_spec.language.plan import Node, Plan

Transition = tuple[State, list[Event]]

_TAKES: dict[type, tuple[tuple[type, ...], str]] = {
    AgentWork: ((HandIn, GiveUp, Dispute, Records), "the agent's hand-in"),
    Choose: ((Chosen, Records), "its outcome"),
    Execute: ((Ran,), "its command"),
    Lookup: ((Found,), "a value"),
    Survey: ((Surveyed,), "a look at the working tree"),
    Stop: ((Retry, Force, Records), "the operator's decision"),
    StartChild: ((ChildStarted, ChildEnded, Records), "a child task"),
    Approve: ((Approved,), "a person's approval"),
}


def start(plan: Plan, task: Task, earlier: State | None = None, count: bool = True) -> Transition:
    """Start a run. Metadata and lasting items carry over from `earlier`, the task's last."""
    state = runs.first_state(plan, task, earlier)
    run = Run(plan, state if count else state._replace(visits=None))
    run.monitors = monitors.fresh(plan.invariants)
    return _conclude(run, Exit("handoff", detail=task.workflow))


def pending(state: State) -> list[Request]:
    """Return the open requests, which may be answered in any order. None: the run has ended."""
    found = []
    frames = [state.frame] if state.frame else []
    while frames:
        frame = frames.pop()
        if frame.request:
            found.append(frame.request)
        frames += reversed(frame.inner)
    return found


def answer(plan: Plan, state: State, request: str, given: Answer) -> Transition:
    """Return what follows from an answer, or raise RefusedError."""
    run = Run(plan, state)
    result = state.frame and _deliver(run, state.frame, request, given)
    if result is None:
        raise RefusedError(f"`{request}` is not open")
    return _conclude(run, result)


def _conclude(run: Run, result: Frame | Exit) -> Transition:
    while isinstance(result, Exit) and result.how == "handoff":
        result = _enter(run, 0, runs.begin(run, result.detail))
    if isinstance(result, Frame):
        return run.state(result), run.events
    failure = result.detail if result.how == "failed" else ""
    scope = Scope(run.task.workflow)
    run.emit("ended", run.label(run.node(scope, 0), scope), "failed" if failure else "completed")
    return run.state(None, failure), run.events


def _deliver(run: Run, frame: Frame, request: str, given: Answer) -> Frame | Exit | None:
    if frame.request:
        return _take(run, frame, given) if frame.request.id == request else None
    for index, child in enumerate(frame.inner):
        result = _deliver(run, child, request, given)
        if result is None:
            continue
        before, after = frame.inner[:index], frame.inner[index + 1 :]
        if isinstance(result, Frame):
            return Frame(frame.node, frame.scope, frame.data, (*before, result, *after))
        node = run.node(frame.scope, frame.node)
        frame = Frame(frame.node, frame.scope, frame.data, before + after)
        return _settle(
            run, node, frame.scope, kinds.of(node).resume(run, node, frame, child, result)
        )
    return None


def _take(run: Run, frame: Frame, given: Answer) -> Frame | Exit:
    request, node = frame.request, run.node(frame.scope, frame.node)
    accepted, awaited = _TAKES[type(request)]
    if type(given) not in accepted:
        raise RefusedError(f"`{request.label.entry}` is waiting for {awaited}")
    kind = kinds.of(node)
    if isinstance(given, Records):
        frame = records.apply(run, frame, given)
        if not isinstance(request, StartChild):
            return frame
    if isinstance(request, Stop):
        assert isinstance(given, Retry | Force)
        _check_decision(run, request, given)
    move: Move
    if frame.deferred:
        move = guards.answer(run, node, frame, given)
    elif isinstance(given, Found):
        scope = frame.scope._replace(given=given.values + frame.scope.given)
        move = _begin(run, node, Frame(node.id, scope))
    elif isinstance(given, Retry) and request.missing:
        return _open(run, node, frame.scope)
    elif isinstance(given, Force) and request.missing:
        run.emit("skipped", request.label)
        return Exit("skipped")
    else:
        move = _attempt(run, node, frame, kind.answer, given)
    return _settle(run, node, frame.scope, move)


def _check_decision(run: Run, stop: Stop, decision: Retry | Force) -> None:
    if isinstance(decision, Retry):
        if not stop.retry:
            raise RefusedError(f"a stop for {stop.reason} cannot be retried: {stop.message}")
        run.emit("retried", stop.label, stop.reason)
    elif not stop.force:
        raise RefusedError(f"a stop for {stop.reason} cannot be forced: {stop.message}")
    elif not decision.reason.strip():
        raise RefusedError("a force needs a reason")
    else:
        run.emit("forced", stop.label, stop.reason)


def _enter(run: Run, node_id: int, scope: Scope) -> Frame | Exit:
    node = run.node(scope, node_id)
    if run.target == node_id:
        run.target = 0
    if node.is_source:
        # A later step gets what is saved in this visit, never in an earlier round.
        key = values.artifact_key(scope, node_id)
        run.note(key, None)
        scope = scope._replace(feeds=(*scope.feeds, key))
    if node.role and type(node.does) in kinds.CONTAINERS:
        run.emit("started", run.label(node, scope))
    return _open(run, node, scope)


def _open(run: Run, node: Node, scope: Scope) -> Frame | Exit:
    frame = Frame(node.id, scope)
    if node.lookups:
        label = run.label(node, scope)
        known = (values.task_values(run, scope), values.extension_settings(run, "task"))
        return wait(frame, Lookup(run.ticket(label, "lookup"), label, node.lookups, *known))
    return _settle(run, node, scope, _begin(run, node, frame))


def _begin(run: Run, node: Node, frame: Frame) -> Move:
    return _attempt(run, node, frame, kinds.of(node).enter)


def _attempt(run: Run, node: Node, frame: Frame, act: Any, *given: Answer) -> Move:
    try:
        move: Move = act(run, node, frame, *given)
    except values.UnsetError as unset:
        reason = "handler_failed" if type(node.does) in kinds.COMMANDS else "value_unavailable"
        message = f"`{node.name}` reads {{{{{unset.name}}}}}, which has no value{unset.advice}."
        return run.stop(frame, reason, message, "look for it again", missing=unset.name)
    return move


def _settle(run: Run, node: Node, scope: Scope, move: Move) -> Frame | Exit:
    """Carry out a node's moves until it waits or exits."""
    kind = kinds.of(node)
    while isinstance(move, Descend):
        frame = move.frame
        result = _enter(run, move.child, move.scope)
        if isinstance(result, Exit):
            move = kind.resume(run, node, frame, Frame(move.child, move.scope), result)
        else:
            move = Frame(frame.node, frame.scope, frame.data, (*frame.inner, result))
            if type(node.does) in kinds.CONCURRENT:
                move = kind.fill(run, node, move)
    if isinstance(move, Ask):
        return guards.clear(run, node, move)
    if (
        isinstance(move, Exit)
        and move.goes_on
        and node.role
        and type(node.does) in kinds.CONTAINERS
    ):
        run.emit("done", run.label(node, scope))
    return move
