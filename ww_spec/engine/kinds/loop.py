"""A loop: rounds of its body, until a step breaks it, its conditions hold, or it cannot go on."""

from typing import NamedTuple

from ww_spec.engine import values
from ww_spec.engine.answers import Answer, Retry, Surveyed
from ww_spec.engine.requests import Failure, Survey
from ww_spec.engine.run import Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Loop, Node


class Round(NamedTuple):
    number: int = 0
    tree: str = ""  # as the round found it
    progress: tuple[int, int] = (0, 0)  # the items then, and how many were resolved
    unmet: tuple[Failure, ...] = ()


def enter(run: Run, node: Node, frame: Frame) -> Move:
    frame = holding(frame, Round())
    if _has_conditions(node) and not run.target:
        return _survey(run, node, frame)
    return _next_round(run, node, frame)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    current: Round = frame.data
    if child.node != node.children[0]:
        if not exit.goes_on:
            return exit
        unmet: tuple[Failure, ...] = exit.detail or ()
        _report(run, node, frame, run.node(frame.scope, child.node).name, unmet)
        current = current._replace(unmet=current.unmet + unmet)
    elif exit.how == "break":
        return _end(run, node, frame, "break")
    elif exit.goes_on or exit.how == "continue":
        current = current._replace(unmet=())
    else:
        return exit
    frame = holding(frame, current)
    if (following := run.node(frame.scope, child.node).end) < node.end:
        return Descend(frame, following, frame.scope)
    return _weigh(run, node, frame) if _has_conditions(node) else _next_round(run, node, frame)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    current: Round = frame.data
    if isinstance(given, Retry):
        return _survey(run, node, holding(frame, Round(unmet=current.unmet)))
    if not isinstance(given, Surveyed):
        return DONE
    progress = _progress(run)
    if current.tree and not given.changed and progress == current.progress:
        message = f"Round {current.number} of `{node.name}` changed nothing."
        return _halt(run, node, frame, "stuck", message)
    return _next_round(
        run, node, holding(frame, current._replace(tree=given.tree, progress=progress))
    )


def _has_conditions(node: Node) -> bool:
    return len(node.children) > 1 or bool(node.does.until_resolved)


def _next_round(run: Run, node: Node, frame: Frame) -> Move:
    loop: Loop = node.does
    current: Round = frame.data
    if current.number >= loop.rounds:
        message = f"`{node.name}` has had all its {loop.rounds} round(s)."
        return _halt(run, node, frame, "bound", message)
    number = current.number + 1
    scope = frame.scope._replace(
        notes=(*frame.scope.notes, f"Round {number} of {loop.rounds} of `{node.name}`."),
        failures=current.unmet or frame.scope.failures,
        span=f"{node.path}@{frame.scope.item}#{number}" if loop.per_round else "",
        redoes=frame.scope.redoes or loop.until_resolved,
    )
    return Descend(holding(frame, current._replace(number=number)), node.children[0], scope)


def _weigh(run: Run, node: Node, frame: Frame) -> Move:
    """Decide, once every condition has had its say."""
    current: Round = frame.data
    open_items = []
    if node.does.until_resolved:
        open_items = [item for item in run.collection("items").listed() if not item.resolved]
        named = ", ".join(item.id for item in open_items[:20])
        failure = Failure("items_resolved", f"{len(open_items)} not resolved: {named}")
        unmet = (failure,) if open_items else ()
        _report(run, node, frame, "items_resolved", unmet)
        frame = holding(frame, current := current._replace(unmet=current.unmet + unmet))
    if not current.unmet:
        return _end(run, node, frame, "satisfied")
    if open_items and all(item.status in ("failed", "skipped") for item in open_items):
        causes = "".join(f"\n`{item.id}`: {item.why}" for item in open_items[:20])
        message = f"No open item of `{node.name}` can be done.{causes}"
        return _halt(run, node, frame, "blocked", message)
    return _survey(run, node, frame)


def _progress(run: Run) -> tuple[int, int]:
    items = run.collection("items").records
    return len(items), sum(item.resolved for item in items.values())


def _report(run: Run, node: Node, frame: Frame, name: str, unmet: tuple[Failure, ...]) -> None:
    standing = f"not met, {unmet[0].why}" if unmet else "met"
    run.emit("condition", run.label(node, frame.scope), f"{name}: {standing}")


def _survey(run: Run, node: Node, frame: Frame) -> Move:
    label = run.label(node, frame.scope)
    directory, since = values.Reader(run, frame.scope).directory(), frame.data.tree
    return wait(frame, Survey(run.ticket(label, "survey"), label, directory, since))


def _end(run: Run, node: Node, frame: Frame, how: str) -> Exit:
    run.emit("loop_ended", run.label(node, frame.scope), how)
    return DONE


def _halt(run: Run, node: Node, frame: Frame, how: str, message: str) -> Move:
    _end(run, node, frame, how)
    reason = "loop_limit" if how == "bound" else f"loop_{how}"
    # Only where ww judges the rounds can the operator mend something and have them start afresh.
    retry = "start the rounds afresh" if _has_conditions(node) else ""
    return run.stop(frame, reason, message, retry, "leave the loop and go on", frame.data.unmet)
