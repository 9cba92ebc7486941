"""Which open request a call answers. A late or repeated call must never reach the following one."""

import time
from types import UnionType

from ww_spec.engine import RefusedError
from ww_spec.engine.requests import AgentWork, Approve, Choose, Form, StartChild, Stop
from ww_spec.live.pages.text import activity
from ww_spec.live.runs import Open, Run
from ww_spec.live.session import Session

_AWAITED = {
    AgentWork: "is open for the agent",
    Choose: "waits for its outcome",
    Stop: "waits for the operator's decision",
    Approve: "waits for `ww approve`",
    StartChild: "waits for `ww start-child`",
}


def pick(
    session: Session,
    run: Run,
    kinds: type | UnionType,
    step: str | None,
    began: float | None = None,
    children: bool = False,
) -> Open:
    """Return the request that `step` names, or else the only one of its kind.

    One that was opened after the call `began` cannot be what the caller had in mind.
    """
    waiting = session.waiting(run)
    found = [each for each in waiting if isinstance(each.request, kinds)]
    own = [each for each in found if each.run is run]
    if exact := [each for each in own if each.request.id == step]:
        return exact[0]
    found = own or found * (children and not step)
    if step:
        labels = [(each, each.request.label) for each in found]
        found = [each for each, label in labels if step in (label.entry, label.title, label.path)]
    if len(found) > 1:
        names = ", ".join(f"{each.run.task} --step {each.request.id}" for each in found[:20])
        raise RefusedError(f"several steps are open; name one: {names}")
    if not found:
        raise RefusedError(_why_not(run, step, waiting))
    if began and began < found[0].run.opened(found[0].request.id) <= time.time():
        raise RefusedError(f"another call moved the task on meanwhile. {_standing(run, waiting)}")
    return found[0]


def for_records(session: Session, run: Run, step: str | None, item: str = "") -> Open:
    """Return the request under which items and children are changed. That moves nothing on."""
    if step:
        return pick(session, run, AgentWork | Choose | Stop | StartChild, step)
    takers = [r for r in run.pending() if isinstance(r, AgentWork | Choose | Stop | StartChild)]
    if not takers:
        raise RefusedError(_why_not(run, None, session.waiting(run)))

    def unfitness(request: AgentWork | Choose | Stop | StartChild) -> tuple[bool, ...]:
        form = request.form if isinstance(request, AgentWork) else None
        collects = bool(form and (form.collects or form.context != "items"))
        own = item in (request.label.item, request.label.child) and bool(item)
        return bool(form and form.verdicts), not own, not collects

    return Open(run, min(takers, key=unfitness))


def choice(form: Form, given: str) -> str:
    """Return the choice that a label or a number from 1 stands for, if any."""
    labels = [label for label, _ in form.choices]
    numbered = {str(number): label for number, label in enumerate(labels, 1)}
    return given if given in labels else numbered.get(given, "")


def _why_not(run: Run, step: str | None, waiting: list[Open]) -> str:
    if step and all(each.request.id != step for each in waiting):
        state = "has been answered already" if run.result(step) else "is not open"
        return f"`{step[:200]}` {state}. {_standing(run, waiting)}"
    return f"nothing waits for this. {_standing(run, waiting)}"


def _standing(run: Run, waiting: list[Open]) -> str:
    if not waiting:
        return f"`{run.task}` is {run.status}."
    first = waiting[0]
    awaited = _AWAITED.get(type(first.request)) or activity(first)
    step = f"`{first.request.label.entry}` of {first.run.task}"
    return f"{step} {awaited}; `ww next {run.task}` shows it."
