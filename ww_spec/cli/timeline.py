"""A task's journal, as the timeline of `ww report`."""

from collections.abc import Iterator

from ww_spec.engine import answers
from ww_spec.live.runs import Entry, Run
from ww_spec.live.session import Session
from ww_spec.verify.pictures.timeline import Moment, Timeline

# The events that tell how an answer turned out, and whether each is a setback.
_TOLD = {
    "chose": ("{}", False),
    "rejected": ("handed back: {}", True),
    "stopped": ("stops: {}", True),
    "breached": ("breaks the invariant: {}", True),
    "set_aside": ("set aside, {}", True),
    "loop_ended": ("the loop ends: {}", False),
    "began": ("goes on as {}", False),
}


def timeline(session: Session, task: str) -> Timeline:
    """Return the latest run of a task, with its children."""
    run = session.find(task)
    moments = [moment for each in session.family(run) for moment in _moments(each)]
    return Timeline(run.task, run.start.workflow, run.status, run.start.requirements, moments)


def _moments(run: Run) -> Iterator[Moment]:
    for entry in run.journal("answer"):
        if not (done := _done(entry)):
            continue
        kind, result, text, failed = done
        told = [(_TOLD[event], detail) for event, _, detail in entry.events if event in _TOLD]
        result = "; ".join(filter(None, (result, *(words.format(of) for (words, _), of in told))))
        failed = failed or any(setback for (_, setback), _ in told)
        began = entry.data.get("opened") or entry.at - entry.data.get("seconds", 0)
        yield Moment(run.task, entry.step, kind, began, entry.at, result, text, failed)
    for request in run.pending():
        if opened := run.opened(request.id):
            yield Moment(run.task, request.label.entry, "junction", opened, opened, "still open")


def _done(entry: Entry) -> tuple[str, str, str, bool] | None:
    """Return who answered, with what result and words, and whether it went wrong."""
    match entry.answer:
        case answers.HandIn(summary=summary):
            return "agent", "", summary, False
        case answers.GiveUp(reason):
            return "agent", "gave up", reason, True
        case answers.Dispute(rules, reason):
            return "agent", f"disputed {', '.join(rules)}", reason, False
        case answers.Chosen():
            return "question", "", "", False
        case answers.Ran():
            fault = next((detail for event, _, detail in entry.events if event == "ran"), "")
            return "command", fault or "passed", "", bool(fault)
        case answers.Approved():
            return "person", "approved", "", False
        case answers.Retry():
            return "person", "retried", "", False
        case answers.Force(reason):
            return "person", "forced", reason, False
    return None
