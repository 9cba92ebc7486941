"""Agent work, from the request to the accepted hand-in.

A hand-in is held while `review` has it checked and judged. If that fails, it goes back to the
agent, until one rule has failed too often. Nothing that it carries is kept before it is accepted.
"""

from typing import NamedTuple

from ww_spec.engine import agents, briefs, forms, ids, records, review, strays, values
from ww_spec.engine.answers import (
    Answer,
    Dispute,
    Force,
    GiveUp,
    HandIn,
    RefusedError,
    Retry,
    Surveyed,
)
from ww_spec.engine.requests import AgentWork, Failure, Stop
from ww_spec.engine.review import Held, Review
from ww_spec.engine.run import Ask, Descend, Move, Run, holding
from ww_spec.engine.state import DONE, SKIPPED, Exit, Frame
from ww_spec.language.plan import Node, Work
from ww_spec.language.problems import unknown


class Progress(NamedTuple):
    tree: str = ""  # the working tree before the work
    counts: tuple[tuple[str, int], ...] = ()  # each rule's failures
    waived: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()  # of the latest hand-in
    returned: str = ""  # that hand-in
    disputed: tuple[str, ...] = ()
    review: Review | None = None
    litter: strays.Litter = strays.Litter()  # what its checks, or work before a replan, have left


_FRESH = Progress()


def enter(run: Run, node: Node, frame: Frame) -> Move:
    work: Work = node.does
    if work.binds_id and run.notes.get("named:"):
        return DONE
    frame = holding(frame, _FRESH)
    if review.needs_tree(work):
        return review.survey(run, node, frame, "")
    return _ask(run, node, frame, first=True)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    progress: Progress = frame.data
    match given:
        case Surveyed() if progress.review:
            return _surveyed(run, node, frame, given)
        case Surveyed():
            progress = progress._replace(tree=given.earlier or given.tree)
            if given.earlier:
                progress = progress._replace(litter=strays.Litter(given.tree, given.since_earlier))
            return _ask(run, node, holding(frame, progress), first=True)
        case HandIn():
            return _hold(run, node, frame, given)
        case GiveUp():
            move = agents.give_up(run, frame, given)
            if isinstance(move, Frame) and not run.task.id:
                return move._replace(request=move.request._replace(force=""))
            return move
        case Dispute():
            return _dispute(run, frame, given)
    assert isinstance(given, Retry | Force)
    return _decide(run, node, frame, given)


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    if not exit.goes_on:
        return exit
    current: Review = frame.data.review
    if child.node == node.does.repair:
        return _examine(run, node, frame, Review(current.held, repaired=True))
    return _go_on(run, node, frame, review.after(node.does, current, child.node, exit))


def _ask(run: Run, node: Node, frame: Frame, first: bool = False) -> Move:
    progress: Progress = frame.data
    request = briefs.request(run, node, frame.scope, progress.waived)
    if progress.failures:
        failed = tuple(rule for rule, _ in progress.counts if rule not in progress.waived)
        request = request._replace(
            form=request.form._replace(disputable=failed),
            notes=(*request.notes, *_standing(run, node.does, progress)),
            failures=() if progress.waived == ("*",) else progress.failures,
            follows=progress.returned,
        )
    if first:
        run.emit("started", request.label)
    return Ask(frame, request)


def _standing(run: Run, work: Work, progress: Progress) -> list[str]:
    if progress.waived:
        which = "every check" if progress.waived == ("*",) else ", ".join(progress.waived)
        return [f"The operator has waived {which}; hand the work in again."]
    limits = _limits(work)
    left = [limits.get(rule, run.limits.fixes) - count for rule, count in progress.counts]
    what = "Hand-ins of this repair" if work.phase == "repair" else "Attempts"
    return [f"{what} left: {min(left)}."] if left else []


def _limits(work: Work) -> dict[str, int]:
    return {rule.id: rule.max_fixes for rule in work.rules}


def _hold(run: Run, node: Node, frame: Frame, given: HandIn) -> Move:
    form = forms.accept(run, frame, given)
    if not run.task.id:
        ids.check(dict(given.variables)["task_id"])
    held = Held(
        frame.request.id,
        form.artifact or (node.does.artifact and bool(given.artifact)),
        given.variables,
        forms.metadata(form, given),
        given.outcome,
        given.loop,
        form.choice,
        given.selections,
    )
    return _examine(run, node, frame, Review(held))


def _examine(run: Run, node: Node, frame: Frame, current: Review) -> Move:
    progress: Progress = frame.data
    if progress.waived == ("*",) or not review.needs_tree(node.does):
        return _accept(run, node, frame, current.held)
    return review.survey(
        run, node, holding(frame, progress._replace(review=current)), progress.tree
    )


def _surveyed(run: Run, node: Node, frame: Frame, found: Surveyed) -> Move:
    """Take in a look at the tree: for the hand-in, for an alibi, or after the checks."""
    progress: Progress = frame.data
    current, writes = frame.data.review, strays.allowed(run, node, frame.scope)
    if current.strays is None:
        current = review.begin(run, node, frame.scope, current, found, progress.waived)
        if writes is None or "writes" in progress.waived:
            return _go_on(run, node, frame, current)
        known = strays.find(run, node, frame.scope, found, progress.litter)
    elif current.strays.alibis:
        known = strays.weigh_alibi(current.strays, found)
    else:
        litter = strays.litter(writes or (), current.strays, found, progress.litter)
        frame = holding(frame, progress._replace(litter=litter))
        return _go_on(run, node, frame, current._replace(strays=None))
    if known.alibis:
        frame = holding(frame, progress._replace(review=current._replace(strays=known)))
        return review.survey(run, node, frame, known.alibis[0].tree, "alibi")
    failures = strays.failures(writes or (), known.files, frame.scope)
    current = current._replace(failures=failures, strays=known if current.checks else None)
    return _go_on(run, node, frame, current)


def _go_on(run: Run, node: Node, frame: Frame, current: Review) -> Move:
    if current.strays and not current.checks and (current.failures or current.to_judge):
        # The tree is to be compared again, and what the checks wrote is not the agent's doing.
        frame = holding(frame, frame.data._replace(review=current))
        return review.survey(run, node, frame, current.strays.tree, "litter")
    if step := review.next_step(node.does, frame.scope, current):
        return Descend(holding(frame, frame.data._replace(review=current)), *step)
    if current.failures:
        return _reject(run, node, frame, current)
    if current.judged and not current.confirming:
        # A verifier may have touched the tree, and what is accepted must have passed the checks.
        return _examine(run, node, frame, Review(current.held, confirming=True))
    return _accept(run, node, frame, current.held)


def _reject(run: Run, node: Node, frame: Frame, current: Review) -> Move:
    work: Work = node.does
    failures = current.failures
    counts = dict(frame.data.counts)
    counts |= {failure.id: counts.get(failure.id, 0) + 1 for failure in failures}
    run.emit("rejected", run.label(node, frame.scope), ", ".join(f.id for f in failures))
    if current.judged and work.escape:
        found = " ".join(f"{failure.id}: {failure.why}" for failure in failures)
        return Exit("goto", f"{node.path} (verify)", (work.escape, found, node.id))
    repairs = work.repair and (current.judged or current.repaired)
    progress = frame.data._replace(
        counts=tuple(sorted(counts.items())),
        failures=failures,
        returned=current.held.request,
        review=Review(current.held) if repairs else None,
    )
    limits = _limits(work)
    if any(counts[f.id] >= limits.get(f.id, run.limits.fixes) for f in failures):
        message = f"`{node.name}` has been handed back too often."
        waiver = "accept it as it is" if repairs else "hand it back, with its checks waived"
        decisions = ("hand it back, and count afresh", waiver)
        return run.stop(holding(frame, progress), "fix_limit", message, *decisions, failures)
    return _hand_back(run, node, holding(frame, progress))


def _hand_back(run: Run, node: Node, frame: Frame) -> Move:
    """Return the step to its agent; or, with its hand-in still held, have it repaired."""
    progress: Progress = frame.data
    if progress.review is None:
        return _ask(run, node, frame)
    if progress.waived == ("*",):
        return _accept(run, node, frame, progress.review.held)
    scope = frame.scope._replace(failures=progress.failures, span="")
    return Descend(frame, node.does.repair, scope)


def _dispute(run: Run, frame: Frame, given: Dispute) -> Move:
    disputable = frame.request.form.disputable
    for rule in given.rules:
        if rule not in disputable:
            reason = unknown("failed check", rule, disputable)
            raise RefusedError(reason if disputable else "no check has failed at this step")
    if not (given.rules and given.reason.strip()):
        raise RefusedError("a dispute needs a rule and a reason")
    progress: Progress = frame.data
    return run.stop(
        holding(frame, progress._replace(disputed=given.rules)),
        "check_disputed",
        f"The agent disputes {', '.join(given.rules)}: {given.reason}",
        "let it stand",
        "waive it for this step",
        tuple(failure for failure in progress.failures if failure.id in given.rules),
    )


def _decide(run: Run, node: Node, frame: Frame, decision: Retry | Force) -> Move:
    stop: Stop = frame.request
    progress: Progress = frame.data
    forced = isinstance(decision, Force)
    if stop.reason == "fix_limit":
        progress = progress._replace(counts=(), waived=("*",) if forced else progress.waived)
    elif stop.reason == "check_disputed":
        progress = progress._replace(
            waived=progress.waived + progress.disputed * forced, disputed=()
        )
    elif forced:
        run.emit("skipped", stop.label)
        return SKIPPED
    elif node.does.phase == "repair":
        return DONE  # whatever the operator has done, the command is to show whether it helped
    return _hand_back(run, node, holding(frame, progress))


def _accept(run: Run, node: Node, frame: Frame, held: Held) -> Move:
    work: Work = node.does
    scope = frame.scope
    asked = isinstance(frame.request, AgentWork)
    label = frame.request.label if asked else run.label(node, scope, work.phase)
    values.set_variables(run, scope, held.variables)
    values.save_metadata(run, node, scope, held.metadata)
    if not run.task.id:
        own = dict(held.variables)["task_id"]
        run.task = run.task._replace(id=f"{run.task.parent}/{own}" if run.task.parent else own)
        run.note("named:", True)
    records.owe(run, scope, work.needs)
    for target in work.selects:
        chosen = dict(held.selections)[run.node(scope, target).name]
        run.note(review.selection_key(scope, target), chosen)
    if held.artifact and work.ordinary:
        for key in scope.feeds:
            run.note(key, (held.request,))
    if work.ordinary:
        run.note(f"handover:{scope.branch}", (held.request,))
    run.emit("done", label)
    for decision in (held.choice, held.loop):
        if decision:
            run.emit("chose", label, decision)
    return Exit(held.loop, node.path) if held.loop else Exit("done", detail=held.outcome)
