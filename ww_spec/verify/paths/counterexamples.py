"""A path to a fault: as a few lines to read, and as a scenario that fails in the same way."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ww_spec.engine import RefusedError, Task
from ww_spec.engine.answers import Approved, Chosen, Force, GiveUp, HandIn, Ran, Retry
from ww_spec.engine.requests import AgentWork, Execute, Stop
from ww_spec.verify.order import names
from ww_spec.verify.paths import scenarios
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.position import Position, leaves
from ww_spec.verify.paths.stepping import Step, Stepper

_LINES = 14
_NAMES_IN_A_LINE = 8
_NAMES = {
    "unset-value": "{step} gets its values",
    "unset-field": "{step} gets its item's fields",
    "unfilled": "{step} gets its values",
    "empty-artifact": "{step} gets an artifact",
    "invariant": "{subject}",
}


def shown(finding: Finding, stepper: Stepper, steps: list[Step], position: Position) -> Finding:
    """Return a finding with the path that leads to it."""
    label = (finding.stop or leaves(position.state)[0].request).label
    name = _NAMES.get(finding.code, "the run gets past {step}")
    name = name.format(step=label.name, subject=finding.subject)
    whole = [*steps, *_rest(stepper, position)]
    data = scenarios.scenario(name, whole, stepper.presumed)
    silent = finding.code in ("unset-field", "empty-artifact", "unfilled") and not finding.stop
    data["expect"] = {"findings": []} if silent else {"status": "completed"}
    return finding._replace(steps=tuple(steps), scenario=scenarios.text([data]))


def breaches_another(
    finding: Finding, stepper: Stepper, steps: list[Step], position: Position
) -> bool:
    """Say whether a replay of a path would also breach an invariant that is another finding."""
    if not stepper.plan.invariants:
        return False
    events = (event for step in (*steps, *_rest(stepper, position)) for event in step.events)
    own = finding.subject if finding.code == "invariant" else None
    return any(event.kind == "breached" and event.detail != own for event in events)


def _rest(stepper: Stepper, position: Position) -> Iterator[Step]:
    """Play on as a replay will, which needs each decision, until only stops are open."""
    left_open: set[str] = set()
    while True:
        waiting = [
            leaf
            for leaf in leaves(position.state)
            if not isinstance(leaf.request, Stop) and leaf.request.id not in left_open
        ]
        if waiting:
            if not (moves := stepper.moves.of(waiting[0], position)):
                return
            request, move = waiting[0].request, moves[0]
            try:
                step, position = stepper.advance(position, request, move, None)
            except RefusedError:
                yield Step(request, move, ())
                return
            yield step
        elif position.above:
            parent, child = position.above[-1]
            left_open.add(child.id)
            position = position._replace(state=parent, above=position.above[:-1])
        else:
            return


def lines(steps: Sequence[Step]) -> list[str]:
    """Return a path with a line for each decision, and one for the plain work in between."""
    vague = scenarios.namesakes(steps)
    told = [each for step in steps for each in _told(step, vague)]
    found: list[str] = []
    for decided, group in groupby(told, key=lambda each: bool(each[1])):
        words = [f"{name}: {what}" if what else name for name, what in group]
        if not decided and (more := len(words) - _NAMES_IN_A_LINE) > 1:
            words[2 : 2 + more] = [f"({more} more)"]
        found += words if decided else [", ".join(words)]
    if (more := len(found) - _LINES) > 1:
        found[_LINES // 2 : _LINES // 2 + more] = [f"({more} more lines)"]
    return found


def _told(step: Step, vague: set[str]) -> Iterator[tuple[str, str]]:
    """Yield who did something, and what, if it was more than getting on with the work."""
    request, move = step.request, step.move
    if isinstance(request, Task):
        if not request.id:
            yield request.workflow, "started without a task ID"
    elif move:
        what = _decision(step)
        # An assessment is told of by its outcome.
        asks = isinstance(request, AgentWork) and request.form.outcomes
        if what or (isinstance(request, AgentWork | Execute) and not asks):
            yield names(request.label)[request.label.name in vague], what
    began = [event for event in step.events if event.kind == "began"]
    for event in began[1:] if isinstance(request, Task) else began:
        yield f"workflow {event.detail}", f"begins for {event.label.scope or 'the task'}"
    for event in step.events:
        if event.kind == "loop_ended" and event.detail != "break":
            yield event.label.entry, f"ends, {event.detail}"


def _decision(step: Step) -> str:
    assert step.move
    match given := step.move.answer:
        case Chosen():
            return given.outcome
        case Ran(interrupted=True):
            return "is interrupted"
        case Ran(exit=0):
            return f"prints {given.stdout[:60]}" if given != step.move.usual else ""
        case Ran():
            return f"fails with exit {given.exit}"
        case Retry():
            return "the operator retries"
        case Force():
            return "the operator forces"
        case Approved():
            return "is approved"
        case GiveUp():
            return "the agent gives up"
        case HandIn():
            return ", ".join(_handed_in(step, given))
    return ""


def _handed_in(step: Step, given: HandIn) -> Iterator[str]:
    assert step.move and isinstance(step.request, AgentWork) and isinstance(step.move.usual, HandIn)
    form, usual, files = step.request.form, step.move.usual, step.move.files
    chosen = {v.name for v in form.variables if v.choices} | {
        s.key for s in form.metadata if s.choices
    }
    for name, value in given.variables + given.metadata:
        if name in chosen or (name, value) not in usual.variables + usual.metadata:
            yield f"{name} = {value[:40]!r}"
    if form.collects:
        entries = given.records.items or given.records.children
        yield f"adds {', '.join(each.id or each.text for each in entries) or 'no ' + form.collects}"
        if any(each.depends_on for each in entries):
            yield "each depending on the one before"
    if files is not None:
        yield f"writes {', '.join(path for path, _ in files) or 'nothing'}"
    yield from (f"fails {verdict.rule}" for verdict in given.verdicts if not verdict.passed)
    yield from (f"selects no rule for {name}" for name, rules in given.selections if not rules)
    if given.records.choice:
        yield f"the operator picks {given.records.choice}"
    if given.loop or form.breaks:
        yield given.loop or "no break"
