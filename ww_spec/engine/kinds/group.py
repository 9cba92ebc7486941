"""Steps in order. A group also takes the gotos that leave one of its steps."""

from ww_spec.engine.answers import Answer, Retry
from ww_spec.engine.run import Descend, Move, Run, holding
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Command, Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return (
        Descend(frame, run.first_child(node, frame.scope), frame.scope) if node.children else DONE
    )


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if exit.goes_on:
        following = run.node(frame.scope, child.node).end
        return Descend(frame, following, frame.scope) if following < node.end else exit
    if exit.how == "goto":
        if run.notes.get(_edge(frame, exit), 0) < run.limits.gotos:
            return _take(run, node, frame, exit)
        target = run.node(frame.scope, exit.detail[0]).path
        message = (
            f"`{exit.origin}` has gone to `{target}` {run.limits.gotos} time(s), and asks again."
        )
        frame = holding(frame, (child.node, exit))
        return run.stop(frame, "goto_limit", message, "go there once more", "go on from here")
    return _land(run, node, frame, exit) if exit.how == "jump" else exit


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    child, exit = frame.data
    frame = holding(frame, None)
    if isinstance(given, Retry):
        return _take(run, node, frame, exit)
    return resume(run, node, frame, Frame(child, frame.scope), DONE)


def _edge(frame: Frame, exit: Exit) -> str:
    return f"goto:{frame.scope.caller}{exit.origin}>{exit.detail[0]}@{frame.scope.item}"


def _take(run: Run, node: Node, frame: Frame, exit: Exit) -> Move:
    edge = _edge(frame, exit)
    run.note(edge, min(run.notes.get(edge, 0) + 1, run.limits.gotos))
    # The values that commands were given describe the attempt that is now to be made again.
    for again in run.plan.workflows[frame.scope.workflow].nodes[exit.detail[0] : exit.detail[2]]:
        for variable in again.does.inputs if isinstance(again.does, Command) else ():
            run.values = run.values.discard(frame.scope.prefixes[0] + variable.name)
    run.note("arrival:", f"`{exit.origin}` sent the workflow here. {exit.detail[1]}".strip())
    return _land(run, node, frame, exit._replace(how="jump"))


def _land(run: Run, node: Node, frame: Frame, exit: Exit) -> Move:
    target = exit.detail[0]
    if target == node.id or not node.holds(target):
        return exit
    run.target = target
    return enter(run, node, frame)
