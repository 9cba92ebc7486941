"""`ww record`: a real run as a scenario that says only what its course depended on."""

import os
import sys
from collections import Counter
from collections.abc import Callable

from ww_spec.cli import common, suites
from ww_spec.cli import options as shared
from ww_spec.cli.common import UsageError
from ww_spec.engine.answers import Approved, Force, Retry
from ww_spec.engine.requests import Approve, Stop
from ww_spec.language.files import Source
from ww_spec.language.shapes import Entry
from ww_spec.live import plans, roots
from ww_spec.live.recording import OMIT, Doubt, Recording
from ww_spec.live.recording.spelling import Data
from ww_spec.live.runs import Run
from ww_spec.live.session import Session
from ww_spec.live.store import write_file
from ww_spec.verify import judge, scenario
from ww_spec.verify.faults import Played
from ww_spec.verify.order import turn_names
from ww_spec.verify.paths import scenarios, texts


def main(arguments: list[str]) -> int:
    made = shared.task_parser("record")
    shared.add_run(made)
    made.add_argument("-o", "--output", help="the file to write, or - (default: TASK.ww.yaml)")
    made.add_argument("--name", help="the scenario's name")
    made.add_argument("--force", action="store_true", help="replace the file if it is there")
    options, session, run = shared.opened(made, arguments)
    if run.parent:
        raise UsageError(f"`{run.task}` is a child; record the task that it belongs to")
    usual = os.path.join(session.root, f"{run.task}.ww.yaml")
    path = options.output or (os.path.relpath(usual) if roots.here() else usual)
    if path != "-" and not path.endswith(".ww.yaml"):
        raise UsageError("pytest collects a scenario file only if its name ends in .ww.yaml")
    if path != "-" and os.path.exists(path) and not options.force:
        raise UsageError(f"{path} is there already; name another with --output, or add --force")
    name = options.name or f"{run.start.workflow} as it ran in {run.task}"
    text, kept = _recorded(session, run, name)
    options.root = session.root
    suite = suites.suite(options)
    played = judge.check(_read(text), suite)
    if path == "-":
        print(text, end="")
    else:
        write_file(os.path.abspath(path), text.encode())
        wrote = f"Wrote {path}; `pytest --ww` replays it."
        common.emit(options, {"path": path, "kept": kept}, [wrote])
    if kept and (path == "-" or not options.json):
        warning = "ww: the replay needs these from the real run, so read them before you commit:"
        common.say("\n- ".join([warning, *kept]), sys.stderr)
    for fault in played.faults[:1]:
        common.say(
            f"ww: the project, as it is now, fails this scenario: {fault.message}", sys.stderr
        )
    return int(bool(played.faults))


def _recorded(session: Session, run: Run, name: str) -> tuple[str, list[str]]:
    """Return the file's text, and what to call each real text that is in it."""
    family = session.family(run)
    expect = _ending(session, run)
    entries = sorted((e for each in family for e in each.journal("answer")), key=lambda e: e.seq)
    events = [event for entry in entries for event in entry.events]
    steps = [step for kind, step, _ in events if kind in ("handed_in", "ran")]
    if breached := [name for kind, _, name in events if kind == "breached"]:
        expect["breached"] = list(dict.fromkeys(breached))
    recording = Recording(family)

    def text() -> str:
        return scenarios.text([recording.scenario(name, expect)])

    def play() -> Played:
        return judge.play(_read(text()), run.plan, plans.extensions(session.root))

    played = _with_approvals(recording, play, len(steps))
    if played.faults or played.replay.steps != steps:
        recording.head["order"] = [turn_names(request)[0] for request in recording.finished]
        if (ordered := play()).faults:
            del recording.head["order"]
        else:
            played = ordered
    # Children that overlapped are replayed one after another.
    if played.faults or Counter(played.replay.steps) != Counter(steps):
        why = played.faults[0].message if played.faults else "its replay takes other steps"
        raise UsageError(f"a scenario cannot say what happened in `{run.task}`: {why}")
    expect["steps"] = played.replay.steps
    for doubts in recording.doubts(texts.fitting):
        _simplify(
            [each for each in doubts if each.holder[each.key] != each.plainer],
            lambda: not play().faults,
        )
    return text(), list(dict.fromkeys(recording.kept()))


def _with_approvals(recording: Recording, play: Callable[[], Played], most: int) -> Played:
    """A replay has one working tree for all worktrees, so it may ask a gate again more often."""
    played = play()
    for _ in range(most):
        gate = played.replay.open
        if not (played.faults and isinstance(gate, Approve) and gate.again):
            break
        turns = played.replay.turns
        taken = sum(isinstance(turn.answer, Approved | Retry | Force) for turn in turns)
        recording.operator.insert(taken, "approve")
        played = play()
    return played


def _ending(session: Session, run: Run) -> Data:
    if run.status == "completed":
        return {"status": "completed"}
    waiting = [each.request for each in session.waiting(run)]
    if not (waiting and all(isinstance(request, Stop | Approve) for request in waiting)):
        state = "is still at work" if waiting else f"was {run.status}"
        raise UsageError(f"`{run.task}` {state}; only a run that has ended or stopped is recorded")
    return {"status": "stopped", "reason": getattr(waiting[0], "reason", "approval_needed")}


def _read(text: str) -> Entry:
    return scenario.read(Source("the recording", text.encode())).scenarios[0]


def _simplify(doubts: list[Doubt], passes: Callable[[], bool]) -> None:
    """Take all the plainer forms that leave the run as it is, trying many at once."""
    if not doubts:
        return
    before = [holder[key] for holder, key, _ in doubts]
    for holder, key, plainer in doubts:
        if plainer is OMIT:
            del holder[key]
        else:
            holder[key] = plainer
    if passes():
        return
    for (holder, key, _), value in zip(doubts, before, strict=True):
        holder[key] = value
    if half := len(doubts) // 2:
        _simplify(doubts[:half], passes)
        _simplify(doubts[half:], passes)
