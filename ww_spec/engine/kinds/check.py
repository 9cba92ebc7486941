"""A check, or a loop's condition. It exits with its failure, if any, for its parent to weigh.

One that could not run exits with its rule as the origin.
"""

from ww_spec.engine import programs, values
from ww_spec.engine.answers import Answer, Force, Ran
from ww_spec.engine.requests import Execute
from ww_spec.engine.run import Ask, Move, Run
from ww_spec.engine.state import DONE, SKIPPED, Exit, Frame
from ww_spec.language.plan import Check, Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    check: Check = node.does
    execute = programs.request(run, node, frame.scope, check.program, check.workdir)
    return Ask(frame, execute._replace(changed=frame.scope.changed, edits=bool(check.writes)))


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    if isinstance(given, Force):
        run.emit("skipped", frame.request.label)
        return SKIPPED
    if not isinstance(given, Ran):
        return enter(run, node, frame)
    if given.interrupted:
        return programs.interrupted(run, frame)
    check: Check = node.does
    execute: Execute = frame.request
    why = programs.fault(execute.program, given)
    run.emit("ran", execute.label, why)
    if execute.edits:
        run.emit("edited", execute.label)
    if not why:
        run.emit("done", execute.label)
        return DONE
    # A rule that names its files is for a verifier to judge where they, or its tools, are absent.
    if check.program.files and check.rule.text and (given.unavailable or given.exit in (126, 127)):
        return Exit("done", origin=check.rule.id)
    guidance = values.Reader(run, frame.scope, check.workdir).describe(check.instruction)
    failure = programs.failure(execute, check.rule.id, why, guidance or check.rule.text)
    return Exit("done", detail=(failure,))
