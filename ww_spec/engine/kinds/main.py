"""The root of a run: the task's ID, the workflow's inputs, its hooks and steps, and the end."""

from ww_spec.engine import agents, forms, values
from ww_spec.engine.answers import Answer, GiveUp, HandIn, RefusedError
from ww_spec.engine.run import Ask, Descend, Move, Run, holding, wait
from ww_spec.engine.state import DONE, Exit, Frame
from ww_spec.language.plan import Node, Worker


def enter(run: Run, node: Node, frame: Frame) -> Move:
    if not run.task.id:
        return Descend(holding(frame, "naming"), node.does.identity, frame.scope)
    if node.does.identity:
        values.set_variables(run, frame.scope, (("task_id", run.task.id.rpartition("/")[2]),))
    declared = run.plan.workflows[frame.scope.workflow].inputs
    for variable in declared:
        given = run.values.get(variable.name)
        if isinstance(given, str) and (fault := forms.value_fault(variable, given)):
            raise RefusedError(f"variable `{variable.name}` {fault}")
    if wanted := tuple(variable for variable in declared if variable.name not in run.values):
        return wait(frame, agents.inputs(run, node, frame.scope, wanted, Worker()))
    return Descend(holding(frame, None), node.children[0], frame.scope)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    if isinstance(given, GiveUp):
        return agents.give_up(run, frame, given)
    if not isinstance(given, HandIn):
        raise RefusedError("there is no check to dispute here")
    forms.accept(run, frame, given)
    values.set_variables(run, frame.scope, given.variables)
    return enter(run, node, frame)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if exit.how == "failed":
        return exit
    if frame.data == "naming":
        return enter(run, node, frame)
    following = run.node(frame.scope, child.node).end
    if exit.goes_on and following < node.end:
        return Descend(frame, following, frame.scope)
    return Ask(frame, exit if exit.how == "handoff" else DONE)
