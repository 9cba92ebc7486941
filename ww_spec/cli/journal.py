"""`ww log` and `ww interactions`: how a task got to where it is."""

from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.cli.status import stamp, used
from ww_spec.engine import answers
from ww_spec.live.pages.work import hanging
from ww_spec.live.runs import Entry

_ALREADY_TOLD = ("handed_in", "ran", "began", "retried", "forced", "approved")
_SPEAKERS = {"agent_said": "Agent", "operator_said": "Operator", "transcript": "Transcript"}


def interactions(arguments: list[str]) -> int:
    made = shared.task_parser("interactions")
    shared.add_run(made)
    options, _, run = shared.opened(made, arguments)
    told = [
        {"at": stamp(entry.at), "step": entry.step, "who": who, "text": text}
        for entry in run.journal()
        for who, text in _said(entry)
    ]
    lines = (hanging(f"{each['step']}: {each['who']}: ", each["text"]) for each in told)
    return common.emit(options, {"interactions": told}, lines)


def _said(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.kind == "said":
        yield from ((who, entry.data[key]) for key, who in _SPEAKERS.items() if key in entry.data)
    records = getattr(entry.answer, "records", entry.answer)
    if isinstance(records, answers.Records) and records.choice:
        yield "Choice", records.choice


def log(arguments: list[str]) -> int:
    made = shared.task_parser("log")
    shared.add_run(made)
    options, session, run = shared.opened(made, arguments)
    entries = [(entry, each.task) for each in session.family(run) for entry in each.journal()]
    entries.sort(key=lambda pair: pair[0].seq)
    told = [
        {
            "at": stamp(entry.at),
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
            return f"{who} on {entry.request}: {used(noted)}{failed}"
        case "launch":
            return f"launched {noted.get('agent', 'an agent')} on {entry.request}"
    return " ".join([entry.kind, *(f"{key}: {value}" for key, value in noted.items())])


def _answered(entry: Entry) -> str:
    match entry.answer:
        case answers.HandIn(summary=summary, records=noted):
            selected = f", with {_only(noted)}" if noted.only else ""
            return f"handed in{selected}. {summary}".strip()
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
            names += [*noted.removed, noted.choice, _only(noted)]
            return f"recorded {', '.join(filter(None, names))}".strip()
    return ""


def _only(noted: answers.Records) -> str:
    return f"--only {','.join(noted.only)}" if noted.only else ""
