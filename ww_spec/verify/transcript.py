"""A replay as short text: who did what, what they were told, and what came of it."""

from collections.abc import Iterator

from ww_spec.engine import Event
from ww_spec.engine.answers import Change, Dispute, Force, HandIn, Ran, Records, Retry
from ww_spec.engine.requests import (
    AgentWork,
    Approve,
    Execute,
    Failure,
    Item,
    Label,
    Request,
    StartChild,
    Stop,
)
from ww_spec.language import outline
from ww_spec.language.plan import Plan
from ww_spec.language.problems import printable
from ww_spec.verify.order import rule_of
from ww_spec.verify.replay import Replay, Turn

_WIDTH = 9  # of the column that says who acts
_NO_RECORDS = Records()
_USUAL = "Done."
_EVENTS = {
    "chose": "{step} chose {detail}",
    "rejected": "{step} is handed back: {detail}",
    "skipped": "{step} is skipped",
    "stopped": "stops at {step}: {detail}",
    "condition": "{step} checks {detail}",
    "loop_ended": "{step} ends: {detail}",
    "set_aside": "{step} is set aside, {detail}",
    "breached": 'breach of "{detail}"',
    "began": "workflow {detail}",
}

Entry = tuple[str, str, list[str]]  # who, what, and the details


def transcript(replay: Replay) -> str:
    lines = []
    for who, what, details in _entries(replay):
        lines.append(_headline(who, what))
        lines += [f"{'':{_WIDTH}}  {line}".rstrip() for line in details]
    return printable("\n".join(lines)) + "\n"


def headlines(replay: Replay) -> list[str]:
    """Return the transcript without its details."""
    return [_headline(who, what) for who, what, _ in _entries(replay)]


def ending(replay: Replay) -> str:
    """Say how a run ended, to follow "the run"."""
    where = f" at `{replay.open.label.entry}`" if replay.open else ""
    cause = f": {replay.message}" if replay.message else ""
    return {
        "completed": "completed",
        "stopped": f"stopped{where} for {replay.reason}{cause}",
        "refused": f"was refused{where}{cause}",
        "endless": f"never ends{cause}",
        "unscripted": f"could not go on{where}",
    }[replay.status]


def briefings(replay: Replay) -> Iterator[tuple[Label, str]]:
    """Yield all that each agent or approver was told, or pointed to."""
    results: dict[str, list[str]] = {}  # by request
    for turn in (*replay.turns, Turn(replay.open, None, [])):
        request, answer = turn.request, turn.answer
        if isinstance(request, AgentWork | Approve):
            sources = request.handovers
            if isinstance(request, Approve):
                own = [request.text]
            else:
                own = _briefing(request)
                sources += (*request.artifacts, *(each.request for each in request.failures))
            handed = [text for source in dict.fromkeys(sources) for text in results.get(source, ())]
            yield request.label, "\n".join(t for t in own + handed if t and t != _USUAL)
        if request and isinstance(answer, HandIn):
            results[request.id] = [answer.summary, answer.artifact]
        elif request and isinstance(answer, Ran):
            results[request.id] = [answer.stdout, dict(turn.traces).get("stderr", "")]


def cause(failure: Failure) -> str:
    return f"{failure.id}: {failure.why} {failure.text}".rstrip()


def _briefing(work: AgentWork) -> list[str]:
    form = work.form
    asked = [*(each.description for each in form.variables), form.breaks, form.continues]
    failures = map(cause, work.failures)
    return [*_told(work), work.worker.profile_text, *asked, *work.notes, *failures]


def _headline(who: str, what: str) -> str:
    return f"{who:{_WIDTH}}{' '.join(what.splitlines())}"


def _entries(replay: Replay) -> Iterator[Entry]:
    for turn in replay.turns:
        if turn.request and (entry := _entry(turn.request, turn, replay.plan)):
            yield entry
        for event in turn.events:
            if event.kind in _EVENTS:
                yield "ww", _event(event), []
    yield "end", ending(replay), []


def _event(event: Event) -> str:
    text = _EVENTS[event.kind].format(step=event.label.entry, detail=event.detail)
    return f"{text} [{event.label.scope}]" if event.kind == "began" and event.label.scope else text


def _entry(request: Request, turn: Turn, plan: Plan | None) -> Entry | None:
    name, answer = request.label.entry, turn.answer
    traces = [line for what, text in turn.traces for line in outline.field(what, text)]
    failure = next((e.detail for e in turn.events if e.kind in ("handed_in", "ran")), "")
    match request, answer:
        case _, Records() as records:
            who = "operator" if isinstance(request, Stop) else "agent"
            return who, f"{name} records", [*_records(records), *traces]
        case AgentWork(), Dispute(rules, reason):
            return "agent", f"{name} disputes {', '.join(rules)}: {reason}", traces
        case AgentWork() as work, _:
            told = [line for text in _told(work) for line in outline.quoted(text)]
            results = _hand_in(answer) if isinstance(answer, HandIn) else ()
            what = f"{name} gives up: {failure}" if failure else name
            return "agent", what, [*told, *results, *traces]
        case Execute() as execute, Ran() as ran:
            details = outline.field("checks", rule_of(plan, execute.label))
            details += outline.program(execute.program)
            details += outline.field(
                "in", execute.directory.removeprefix(".") and execute.directory
            )
            details += outline.field("stdout", ran.stdout)
            details += [line for pair in ran.values for line in outline.field(*pair)]
            return "command", f"{name} fails: {failure}" if failure else name, details + traces
        case Stop(), Retry():
            return "operator", f"retries {name}", []
        case Stop(), Force(reason):
            return "operator", f"forces {name}: {reason}", []
        case Approve() as gate, _:
            return "operator", f"approves {name}" + " again" * gate.again, outline.quoted(gate.text)
        case StartChild(), _:
            return "ww", f"{name}: the child task has ended", []
    return None


def _told(work: AgentWork) -> list[str]:
    told = [
        f"{work.action}: {work.target}" if outline.named_target(work.action, work.target) else "",
        work.instruction,
        work.form.question if work.form.question != work.instruction else "",
        *(f"mode {name}: {text}" for name, text in work.modes),
        *(f"rule: {rule.text}" for rule in work.rules or work.form.verdicts if rule.text),
    ]
    return [text for text in told if text]


def _hand_in(given: HandIn) -> Iterator[str]:
    for what, text in (("artifact", given.artifact), ("summary", given.summary)):
        yield from outline.field(what, "" if text == _USUAL else text)
    for what, pairs in (("sets", given.variables), ("saves", given.metadata)):
        for name, value in pairs:
            yield from outline.field(f"{what} {name}", value)
    yield from (f"{each.rule}: {'pass' if each.passed else 'fail'}" for each in given.verdicts)
    yield from (f"rules for {step}: {', '.join(rules)}" for step, rules in given.selections)
    if given.records != _NO_RECORDS:
        yield from _records(given.records)


def _records(records: Records) -> Iterator[str]:
    for what, entries in (
        ("adds item", records.items),
        ("adds child", records.children),
        ("updates item", records.item_changes),
        ("updates child", records.child_changes),
    ):
        for entry in entries:
            yield from outline.field(f"{what} {entry.id}".strip(), _content(entry) or "~")
    yield from outline.field("removes", ", ".join(records.removed))
    yield from outline.field("only", ", ".join(records.only or ()))


def _content(entry: Item | Change) -> str:
    return ", ".join(
        f"{name}={outline.value(value)}"
        for name, value in entry._asdict().items()
        if name != "id" and value != entry._field_defaults[name]
    )
