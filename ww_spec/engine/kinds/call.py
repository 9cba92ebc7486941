"""Another workflow as a step. It sees only its inputs, and gives back only its outputs."""

from ww_spec.engine import forms, values
from ww_spec.engine.answers import Answer, Force
from ww_spec.engine.run import Descend, Move, Run
from ww_spec.engine.state import DONE, SKIPPED, Exit, Frame
from ww_spec.language.plan import Call, Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    call: Call = node.does
    outer, workflow = frame.scope, run.plan.workflows[call.workflow]
    if outer.caller.count(">") >= run.limits.depth:
        message = f"`{node.name}` would nest calls more than {run.limits.depth} deep."
        return run.stop(frame, "call_limit", message, retry="")
    reader = values.Reader(run, outer)
    arguments = {name: reader.render(template) for name, template in call.arguments}
    for variable in workflow.inputs:
        if fault := forms.value_fault(variable, arguments[variable.name]):
            message = f"`{node.name}` cannot call `{workflow.name}`: `{variable.name}` {fault}."
            return run.stop(frame, "call_failed", message, retry="")
    caller = f"{outer.caller}{node.path}>"
    scope = outer._replace(
        workflow=workflow.name, caller=caller, prefixes=(f"{outer.branch}{caller}|",), given=()
    )
    values.set_variables(run, scope, tuple(arguments.items()))
    return Descend(frame, workflow.nodes[0].does.own[0], scope)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    workflow = run.plan.workflows[node.does.workflow]
    following = [part for part in workflow.nodes[0].does.own if part > child.node]
    if exit.goes_on and following:
        return Descend(frame, following[0], child.scope)
    reader = values.Reader(run, child.scope)
    outputs = tuple((name, reader.text(name)) for name in workflow.outputs if reader.has(name))
    values.forget_variables(run, child.scope.prefixes[0])
    values.set_variables(run, frame.scope, outputs)
    return exit if exit.how == "failed" else DONE


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    assert isinstance(given, Force)
    return SKIPPED
