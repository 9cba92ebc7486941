"""`ww status`: where tasks stand."""

import time
from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.engine.requests import Approve, Stop
from ww_spec.live.pages import data
from ww_spec.live.pages.work import hanging
from ww_spec.live.runs import Run
from ww_spec.live.session import Session

_LATEST = "SELECT task FROM runs WHERE status = 'open' AND parent IS NULL ORDER BY updated DESC"
_SET_ASIDE_NAMED = 20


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
    task = session.store.one(_LATEST) if options.task is None else options.task
    if task is None:
        return common.emit(options, {}, ())
    standing = _standing(session, session.find(task, options.run))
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
            "updated_at": stamp(updated),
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
    set_aside = []
    for context, collection in run.state.collections.items():
        tally = counts.setdefault("children" if context == "children" else "items", {})
        for entry in collection.records.values():
            tally[entry.status] = tally.get(entry.status, 0) + 1
        set_aside += [
            {"id": entry.id, "status": entry.status, "why": entry.why}
            for entry in collection.listed()
            if entry.status in ("failed", "skipped")
        ]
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
        "set_aside": set_aside,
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
    for each in standing["set_aside"][:_SET_ASIDE_NAMED]:
        yield hanging(f"- {each['id']} {each['status']}: ", each["why"])
    yield from (f"loop {step} ended: {how}" for step, how in standing["loops"].items())
    if turns := standing["usage"]["turns"]:
        yield f"agents: {turns} turn(s), {used(standing['usage'])}"


def used(usage: dict[str, Any]) -> str:
    tokens = f"{usage.get('input_tokens') or 0} tokens in, {usage.get('output_tokens') or 0} out"
    cost = f", ${usage['cost']:.2f}" if usage.get("cost") else ""
    return f"{usage.get('seconds') or 0:.0f} s, {tokens}{cost}"


def stamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(seconds))
