"""`ww status` and `ww log`: where tasks stand, and how they got there."""

import time
from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.engine import answers
from ww_spec.engine.requests import Approve, Stop
from ww_spec.live.pages import data
from ww_spec.live.pages.work import hanging
from ww_spec.live.runs import Entry, Run
from ww_spec.live.session import Session

_ALREADY_TOLD = ("handed_in", "ran", "began", "retried", "forced", "approved")


def status(arguments: list[str]) -> int:
    made = shared.task_parser("status", optional=True)
    made.add_argument("--line", action="store_true", help="one short line, for a status bar")
    shared.add_run(made)
    options = made.parse_args(arguments)
    try:
        session = common.session(options)
    except common.UsageError:
        if options.line:  # a status bar asks in every folder
            return 0
        raise
    if options.task is None and not options.line:
        found = listing(session)
        return common.emit(options, {"tasks": found}, map(row, found) if found else ["No tasks."])
    task = options.task or session.store.one(
        "SELECT task FROM runs WHERE status = 'open' AND parent IS NULL ORDER BY updated DESC"
    )
    if not task and options.line:
        return common.emit(options, {}, ())
    standing = _standing(session, session.find(task or "", options.run))
    return common.emit(options, standing, [_line(standing)] if options.line else _lines(standing))


def listing(session: Session) -> list[dict[str, Any]]:
    """Return each task's latest run, the open ones first."""
    rows = session.store.rows(
        "SELECT task, workflow, status, step, updated, "
        "EXISTS (SELECT 1 FROM open_work WHERE run = id AND NOT agent) "
        "FROM runs WHERE id IN (SELECT max(id) FROM runs GROUP BY task) "
        "ORDER BY status != 'open', updated DESC"
    )
    return [
        {
            "task_id": task,
            "workflow": workflow,
            "status": "waiting" if waits else state,
            "step": step or None,
            "updated_at": _stamp(updated),
        }
        for task, workflow, state, step, updated, waits in rows
    ]


def row(task: dict[str, Any]) -> str:
    where = f" at {task['step'][:200]}" if task["step"] else ""
    return f"{task['task_id']} ({task['workflow']}): {task['status']}{where}, {task['updated_at']}"


def _standing(session: Session, run: Run) -> dict[str, Any]:
    opens = [
        {
            "task_id": each.run.task,
            "name": each.request.label.entry,
            "step": each.request.id,
            "state": data.state(each),
            "operator_reason": _reason(each.request),
        }
        for each in session.standing(run)
    ]
    first = next((each for each in opens if each["operator_reason"]), opens[0] if opens else {})
    task = run.state.task
    counts: dict[str, dict[str, int]] = {}
    for context, collection in run.state.collections.items():
        tally = counts.setdefault("children" if context == "children" else "items", {})
        for entry in collection.records.values():
            tally[entry.status] = tally.get(entry.status, 0) + 1
    return {
        "task_id": run.task,
        "workflow": task.workflow,
        "step": first.get("name"),
        "step_state": first.get("state", run.status),
        "operator_reason": first.get("operator_reason"),
        "runtime": task.runtime,
        **{key: getattr(task.worker, key) or None for key in ("agent", "model", "reasoning")},
        "open": opens,
        **counts,
        "loops": {step: how for _, step, how in run.events("loop_ended")},
        "usage": session.usage(run),
    }


def _reason(request: object) -> str | None:
    if isinstance(request, Stop):
        return request.reason
    return "approval_needed" if isinstance(request, Approve) else None


def _line(standing: dict[str, Any]) -> str:
    more = len(standing["open"]) - 1
    step = f" {standing['step']}" * bool(standing["step"]) + f" +{more}" * (more > 0)
    state = standing["operator_reason"] or standing["step_state"]
    words = [standing["task_id"] + step, *[state] * (state != "in_progress")]
    for kind in ("items", "children"):
        if tally := standing.get(kind):
            words.append(f"{tally.get('completed', 0)}/{sum(tally.values())}")
    cost = standing["usage"]["cost"]
    return " | ".join([*words, *[f"${cost:.2f}"] * bool(cost)])


def _lines(standing: dict[str, Any]) -> Iterator[str]:
    yield f"{standing['task_id']} ({standing['workflow']}): {standing['step_state']}"
    for each in standing["open"]:
        yield f"- {each['name']}: {each['operator_reason'] or each['state']}"
    for kind in ("items", "children"):
        if tally := standing.get(kind):
            yield f"{kind}: " + ", ".join(f"{n} {state}" for state, n in sorted(tally.items()))
    yield from (f"loop {step} ended: {how}" for step, how in standing["loops"].items())
    if turns := standing["usage"]["turns"]:
        yield f"agents: {turns} turn(s), {_used(standing['usage'])}"


def _used(usage: dict[str, Any]) -> str:
    tokens = f"{usage.get('input_tokens') or 0} tokens in, {usage.get('output_tokens') or 0} out"
    cost = f", ${usage['cost']:.2f}" if usage.get("cost") else ""
    return f"{usage.get('seconds') or 0:.0f} s, {tokens}{cost}"


def log(arguments: list[str]) -> int:
    made = shared.task_parser("log")
    shared.add_run(made)
    options, session, run = shared.opened(made, arguments)
    entries = [(entry, each.task) for each in session.family(run) for entry in each.journal()]
    entries.sort(key=lambda pair: pair[0].seq)
    told = [
        {
            "at": _stamp(entry.at),
            "task_id": task,
            "kind": entry.kind,
            "step": entry.step or None,
            "request": entry.request or None,
            "what": _what(entry),
            "events": entry.events,
            **{key: value for key, value in entry.data.items() if key != "asked"},
        }
        for entry, task in entries
    ]
    return common.emit(options, {"entries": told}, (line for e in told for line in _logged(e)))


def _logged(entry: dict[str, Any]) -> Iterator[str]:
    at = entry["at"][:19].replace("T", " ")
    if entry["what"]:
        files = "".join(f" ({file})" for file in entry.get("files", ()))
        yield hanging(f"{at}  {entry['step'] or entry['task_id']}: ", entry["what"] + files)
    for kind, step, detail in entry["events"]:
        if kind not in _ALREADY_TOLD and entry["kind"] != "dropped":
            name = entry["task_id"] if kind == "ended" else step
            yield hanging(f"{at}  {name}: ", f"{kind.replace('_', ' ')} {detail}")


def _what(entry: Entry) -> str:
    noted = entry.data
    match entry.kind:
        case "answer":
            return _answered(entry)
        case "dropped":
            return (what := _answered(entry)) and f"{what} [left out by a replan]"
        case "start":
            return f"started {noted['workflow']}"
        case "run":
            return f"$ {noted.get('line', '')}"
        case "usage":
            who = " ".join(filter(None, (noted.get("agent"), noted.get("model"))))
            failed = f", failed: {noted['error']}" if noted.get("error") else ""
            return f"{who} on {entry.request}: {_used(noted)}{failed}"
        case "launch":
            return f"launched {noted.get('agent', 'an agent')} on {entry.request}"
    return " ".join([entry.kind, *(f"{key}: {value}" for key, value in noted.items())])


def _answered(entry: Entry) -> str:
    match entry.answer:
        case answers.HandIn(summary=summary):
            return f"handed in. {summary}".strip()
        case answers.Ran(interrupted=True):
            return "interrupted"
        case answers.Ran():
            fault = next((detail for kind, _, detail in entry.events if kind == "ran"), "")
            return f"{fault or 'passed'}, {entry.data.get('seconds', 0):.1f} s"
        case answers.GiveUp(reason):
            return f"gave up: {reason}"
        case answers.Dispute(rules, reason):
            return f"disputed {', '.join(rules)}: {reason}"
        case answers.Force(reason):
            return f"forced ({entry.data.get('confirmed', 'unconfirmed')}): {reason}"
        case answers.Retry():
            return f"retried ({entry.data.get('confirmed', 'by a selection')})"
        case answers.Approved():
            return "approved at a terminal"
        case answers.Records() as noted:
            names = [each.id or "a new one" for each in noted.items + noted.children]
            names += [each.id for each in noted.item_changes + noted.child_changes]
            names += [*noted.removed, noted.choice]
            return f"recorded {', '.join(filter(None, names))}".strip()
    return ""


def _stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(seconds))
