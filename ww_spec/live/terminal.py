"""Questions for a person. They are asked only at a terminal, never through a pipe."""

import os
import sys

from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Approved, Chosen, Force, Retry
from ww_spec.engine.gates import passed_over
from ww_spec.engine.requests import Approve, Choose, Stop, Survey
from ww_spec.language.problems import printable
from ww_spec.live.pages.text import approval
from ww_spec.live.pages.work import Writer, some
from ww_spec.live.runs import Open, Run
from ww_spec.live.session import Session


def present() -> bool:
    return os.isatty(0) and os.isatty(2)


def say(*lines: str) -> None:
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)


def ask(question: str) -> str:
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.buffer.readline().decode(errors="replace").strip()


def confirm(effect: str, yes: bool) -> str:
    """Return who confirmed, or refuse."""
    if yes:
        return "--yes"
    if not present():
        raise RefusedError(f"{effect} That is the operator's decision; once they agree, add --yes")
    if ask(f"{effect} Go on? [y/N]").lower() not in ("y", "yes"):
        raise RefusedError("nothing was changed")
    return "terminal"


def confirm_without_gate(effect: str) -> str:
    """No flag stands in for a person where an approval is left out."""
    if not (present() and os.isatty(1)):
        raise RefusedError(f"{effect} Only a person agrees to that, in a terminal")
    return confirm(effect, yes=False)


def confirm_decision(to: Open, force: bool, yes: bool) -> str:
    stop: Stop = to.request
    effect = f"At `{stop.label.entry}`: {stop.force if force else stop.retry}."
    if force and (gates := passed_over(to.run.plan, to.run.state, stop)):
        return confirm_without_gate(f"{effect} That leaves out the approval of {some(gates)}.")
    return confirm(effect, yes)


def decide(session: Session, to: Open) -> bool:
    """Put a stop, an approval or an outcome to the person. Return False if they leave it open."""
    request = to.request
    say(f"{to.run.task}: {request.label.entry}")
    if isinstance(request, Approve):
        return _approve(session, to)
    if isinstance(request, Choose):
        say(request.question)
        if outcome := _choose(dict(request.outcomes)):
            session.submit(to, Chosen(outcome))
        return bool(outcome)
    assert isinstance(request, Stop)
    say(request.message, *Writer(to.run, absolute=True).failures(request.failures))
    if session.edit(to.run):
        way = _choose({"replan": "go on with the edited workflow", "keep": "go on as it was"})
        if way:
            take_edits(session, to.run, way == "replan", yes=False)
        return bool(way)
    way = _choose({key: text for key in ("retry", "force") if (text := getattr(request, key))})
    reason = ask("Why?") if way == "force" else ""
    if decided := bool(way == "retry" or reason):
        if reason and passed_over(to.run.plan, to.run.state, request):
            confirm_decision(to, force=True, yes=False)
        session.submit(to, Force(reason) if reason else Retry(), confirmed="terminal")
    return decided


def take_edits(session: Session, run: Run, adopt: bool, yes: bool) -> None:
    """Put a task and its children on the edited workflow, or keep them on the saved one."""
    from ww_spec.live import replan

    edits = [(each, edit) for each in session.family(run) if (edit := session.edit(each))]
    if not edits:
        raise RefusedError(" ".join(session.remarks) or "the workflow has not changed")
    versions = [each.version for each, _ in edits]
    if gates := [gate for each, edit in edits if adopt for gate in replan.lifted_gates(each, edit)]:
        confirm_without_gate(
            f"The edited workflow drops or puts off the approval of {some(gates)}."
        )
    if again := [step for each, edit in edits if adopt for step in replan.repeats(each, edit)]:
        confirm(
            f"The journal no longer fits from here, so this may be done again: {some(again)}.", yes
        )
    with session.changing():
        if versions != [session.run(each.id).version for each, _ in edits]:
            raise RefusedError("another call moved the task on meanwhile")
        for each, edit in edits:
            (replan.adopt if adopt else replan.keep)(each, edit)


def _choose(options: dict[str, str]) -> str:
    say(*(f"  {label}: {text}" for label, text in options.items()))
    while (typed := ask(f"Type {' or '.join(options)}, or nothing to leave it:")) not in options:
        if not typed:
            break
    return typed


def _approve(session: Session, to: Open) -> bool:
    from ww_spec.live.trees import overview, survey

    gate: Approve = to.request
    look = Survey(gate.id, gate.label, gate.directory)
    shown = survey(session.root, look).tree
    writer = Writer(to.run, absolute=True)
    say(*writer.requirements(), *approval(writer, gate), overview(session.root, gate.directory))
    if ask("Approve this, with the files as they are now? Type yes:").lower() != "yes":
        return False
    now = survey(session.root, look._replace(since=shown))
    if now.changed:
        raise RefusedError(f"files changed while you were asked: {some(now.files + now.deleted)}")
    session.submit(to, Approved(shown), confirmed="terminal")
    return True
