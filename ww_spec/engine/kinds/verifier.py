"""A verifier's turn. It exits with the failing verdicts, for the step above it to weigh."""

from ww_spec.engine import agents, forms, values
from ww_spec.engine.answers import Answer, Force, GiveUp, HandIn, RefusedError, Retry
from ww_spec.engine.requests import Failure, Form
from ww_spec.engine.run import Move, Run, wait
from ww_spec.engine.state import SKIPPED, Exit, Frame
from ww_spec.language.plan import Node, Verify


def enter(run: Run, node: Node, frame: Frame) -> Move:
    verify: Verify = node.does
    scope = frame.scope
    hand_in, due = scope.judged
    form = Form(artifact=True, verdicts=tuple(rule for rule in verify.rules if rule.id in due))
    instruction = (
        f"Judge the work of `{node.name}` against each rule, and nothing else. Change no file."
    )
    work = agents.request(
        run, scope, run.label(node, scope, "verify"), verify.worker, instruction, form
    )
    directory = values.Reader(run, scope, verify.workdir).directory()
    work = work._replace(directory=directory, handovers=(hand_in,), changed=scope.changed)
    return wait(frame, work._replace(writes=(), edits=False))


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    match given:
        case Retry():
            return enter(run, node, frame)
        case Force():
            return SKIPPED
        case GiveUp():
            return agents.give_up(run, frame, given)
        case HandIn():
            texts = {rule.id: rule.text for rule in forms.accept(run, frame, given).verdicts}
            failures = tuple(
                Failure(
                    rule, why or "the verifier failed it", texts[rule], request=frame.request.id
                )
                for rule, passed, why in given.verdicts
                if not passed
            )
            return Exit("done", detail=failures)
    raise RefusedError("a verifier has no check to dispute")
