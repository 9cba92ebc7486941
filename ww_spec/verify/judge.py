"""Whether a scenario passes, and if not, the report that says why."""

from collections.abc import Iterator
from textwrap import indent

from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.plan import Place, Plan
from ww_spec.language.problems import printable
from ww_spec.language.shapes import Entry
from ww_spec.verify.expectations import compare
from ww_spec.verify.faults import Fault, Played
from ww_spec.verify.replay import Replay
from ww_spec.verify.script import Script, UnscriptedError
from ww_spec.verify.spelling import misspelt, strangers
from ww_spec.verify.suite import Suite
from ww_spec.verify.transcript import ending, headlines

_MORE_FAULTS = 8
_LAST_STEPS = 25


def check(scenario: Entry, suite: Suite) -> Played:
    """Play a scenario as a test of its own project."""
    played = play(scenario, suite.plan, suite.extensions, suite.project.files)
    faults = played.faults or list(strangers(scenario, played.replay))
    told = {fault.at for fault in faults}
    faults += [fault for fault in misspelt(scenario, suite.plan) if fault.at not in told]
    return played._replace(faults=faults)


def play(
    scenario: Entry,
    plan: Plan,
    extensions: Extensions,
    files: Files | None = None,
    improvise: bool = False,
) -> Played:
    """Replay a scenario on any plan, and find all that is wrong with the run."""
    script = Script(scenario, improvise)
    expect = scenario.get("expect") or Entry(scenario.at)
    try:
        replay = script.run(plan, extensions, files)
    except UnscriptedError as error:
        detail = f"Add to the scenario:\n{error.lines}"
        fault = Fault(scenario.at, str(error), "unscripted", error.request.label, detail)
        return Played(error.replay, [*breaches(error.replay, plan, expect), fault])
    faults = breaches(replay, plan, expect)
    step = replay.open.label if replay.open else None
    if replay.status == "endless" or replay.status == "refused" != expect.get("status"):
        at = scenario.at if step else scenario["workflow"].at
        faults.append(Fault(at, f"the run {ending(replay)}", replay.status, step))
        return Played(replay, faults)  # all else that differs follows from this
    faults += [*compare(expect, replay), *_findings(expect, plan, replay)]
    unused = script.unused(replay.status == "completed")
    return Played(replay, faults + [Fault(at, message, "unused") for at, message in unused])


def breaches(replay: Replay, plan: Plan, expect: Entry | None = None) -> list[Fault]:
    """Return the first breach of each invariant, but for those that are expected."""
    expect = expect or Entry(Place())
    events = replay.of("breached")
    if "breached" in expect:
        events = [event for event in events if event.detail not in expect["breached"]]
    elif "invariant_breached" in expect.get("stops", ()):
        events = []
    elif expect.get("reason") == replay.reason == "invariant_breached":
        events = [event for event in events if event.detail != events[-1].detail]
    asked = [*(turn.request for turn in replay.turns), replay.open] if events else []
    messages = [getattr(request, "message", "") for request in asked]
    faults: dict[str, Fault] = {}
    for event in events:
        at = next(each.at for each in plan.invariants if each.name == event.detail)
        opening = f'The invariant "{event.detail}" does not hold'
        message = next((text for text in messages if text.startswith(opening)), opening)
        faults.setdefault(event.detail, Fault(at, message, "invariant", event.label))
    return list(faults.values())


def _findings(expect: Entry, plan: Plan, replay: Replay) -> Iterator[Fault]:
    """Compare what exploration would remark on in this run, though it stops nothing."""
    if "findings" not in expect:
        return
    from ww_spec.verify.paths.symptoms import shown

    found = shown(plan, replay.turns)
    yield from (Fault(f.at, f.message) for f in found if f.code not in expect["findings"])
    for code in expect["findings"]:
        if all(finding.code != code for finding in found):
            yield Fault(code.at, f"expected the finding `{code}`, but the run does not show it")


def report(played: Played, suite: Suite) -> str:
    """Return the first fault in full, the others in brief, and the run that led there."""
    first, *others = played.faults
    parts = [suite.show(first.at, first.message)]
    if first.step and first.step.at != first.at:
        parts[0] += "\n" + suite.show(first.step.at, f"this is `{first.step.entry}`")
    if first.detail:
        heading, _, body = printable(first.detail).partition("\n")
        parts.append(f"{heading}\n{indent(body, '    ')}")
    run = headlines(played.replay)
    if (earlier := len(run) - _LAST_STEPS) > 1:
        run[:earlier] = [f"... {earlier:,} earlier lines"]
    parts.append("The run:\n" + indent(printable("\n".join(run)), "    "))
    if others:
        brief = [suite.show(each.at, each.message).partition("\n")[0] for each in others]
        if (more := len(brief) - _MORE_FAULTS) > 0:
            brief[_MORE_FAULTS:] = [f"... and {more:,} more"]
        parts.append("Also:\n" + indent("\n".join(brief), "    "))
    return "\n\n".join(parts)
