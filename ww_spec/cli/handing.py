"""The commands by which an agent answers for its work."""

import argparse
import json
import sys

from ww_spec.cli import BEGAN, common
from ww_spec.cli import options as shared
from ww_spec.cli.options import Options, Parser
from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Answer, Change, Chosen, Dispute, GiveUp, HandIn, Records, Verdict
from ww_spec.engine.requests import AgentWork, Choose, Item
from ww_spec.language.plan import Assess
from ww_spec.live import addressing, artifacts
from ww_spec.live.runs import Open, Run
from ww_spec.live.session import Session


def complete(arguments: list[str], command: str = "complete") -> int:
    made = shared.task_parser(command, step=True)
    _add_hand_in(made, leaves_loop=command == "loop")
    options, session, run = shared.opened(made, arguments)
    try:
        # An outcome that comes alone may be for an assessment that was handed in without one.
        to = _work(session, run, options, outcome=bool(options.outcome and not options.artifact))
    except RefusedError as refusal:
        raise _keeping(refusal, run, "", options.artifact or "") from None
    if isinstance(to.request, Choose):
        return _answer(session, to, Chosen(options.outcome), options)
    noted = {"by": options.by or [], "adjustments": options.adjustments or ""}
    artifact = options.artifact or artifacts.draft(run, to.request.id)
    try:
        with session.changing():
            _check_goto(to, options.goto)
            _note_talk(to, options)
            session.submit(to, _hand_in(to.request, options, artifact), **noted)
    except RefusedError as refusal:
        still_open = session.is_open(to)
        raise _keeping(refusal, run, to.request.id * still_open, artifact) from None
    artifacts.drop_draft(run, to.request.id)
    return _go_on(session, run, options)


def loop(arguments: list[str]) -> int:
    return complete(arguments, "loop")


def fail(arguments: list[str]) -> int:
    made = shared.task_parser("fail", step=True)
    shared.add_text(made, "error", "why the work cannot be done", required=True)
    options, session, run = shared.opened(made, arguments)
    return _answer(session, _work(session, run, options), GiveUp(options.error), options)


def dispute(arguments: list[str]) -> int:
    made = shared.task_parser("dispute", step=True)
    made.add_argument("--rule", action="append", required=True, help="the check that failed")
    shared.add_text(made, "reason", "why it is wrong here", required=True)
    options, session, run = shared.opened(made, arguments)
    disputed = Dispute(tuple(options.rule), options.reason)
    return _answer(session, _work(session, run, options), disputed, options)


def interact(arguments: list[str]) -> int:
    made = shared.task_parser("interact", step=True)
    _add_talk(made)
    ending = made.add_mutually_exclusive_group()
    ending.add_argument("--end", action="store_true", help="the conversation is over")
    ending.add_argument("--pause", action="store_true", help="it goes on later")
    common.left_out(made, "--await", "there is no web page; talk, and give --operator-said")
    options, session, run = shared.opened(made, arguments)
    to = _work(session, run, options)
    with session.changing():
        if not _note_talk(to, options) and not (options.choice or options.end or options.pause):
            raise RefusedError("there is nothing to record; give --operator-said or --choice")
        if options.end and not (options.choice or run.journal("said", to.request.id)):
            raise RefusedError("record what the operator said or chose before the end")
        session.submit(to, Records(choice=_choice(to.request, options), talked=options.end))
    if options.json:
        return common.show(session, run, options, first=False)
    return common.emit(options, None, ["Recorded." + " Now hand the step in." * options.end])


def _work(session: Session, run: Run, options: Options, outcome: bool = False) -> Open:
    kinds = AgentWork | Choose if outcome else AgentWork
    to = addressing.pick(session, run, kinds, options.step, BEGAN)
    shared.caller(options, run).check(to)
    return to


def _keeping(refusal: RefusedError, run: Run, request: str, artifact: str) -> RefusedError:
    """Keep a refused artifact: for the next attempt at `request`, or with none, for its author."""
    if not artifact.strip():
        return refusal
    path = artifacts.save_draft(run, request, artifact)
    again = ". Send the command again, put right, with all its options but the artifact."
    return RefusedError(f"{refusal}\nYour artifact is kept{again if request else f' in {path}'}")


def _check_goto(to: Open, target: str | None) -> None:
    """`--goto` decides nothing, since the outcome does. It only has to be one that is written."""
    if target is None:
        return
    label = to.request.label
    nodes = to.run.plan.workflows[label.workflow].nodes
    around = [n.does for n in nodes if isinstance(n.does, Assess) and n.holds(label.node)]
    outcomes = around[-1].outcomes if around and to.request.form.outcomes else ()
    if target not in (nodes[outcome.goto].path for outcome in outcomes if outcome.goto):
        raise RefusedError(f"no outcome of `{label.entry}` goes to `{target}`")


def _answer(session: Session, to: Open, answer: Answer, options: Options) -> int:
    session.submit(to, answer)
    return _go_on(session, to.run, options)


def _go_on(session: Session, run: Run, options: Options) -> int:
    try:
        session.advance(run)
    except BaseException:
        common.say(f"ww: your answer is stored; `ww next {run.task}` goes on from it", sys.stderr)
        raise
    return common.show(session, run, options, first=False)


def _add_hand_in(made: Parser, leaves_loop: bool) -> None:
    shared.add_text(made, "artifact", "the result, in Markdown")
    shared.add_text(made, "summary", "a line or two for whoever does the next step")
    shared.add_pairs(made, "variable", "a value that the step hands back")
    shared.add_pairs(made, "metadata", "a value that the step saves", "PATH=VALUE")
    made.add_argument("--outcome", default="", help="the outcome of an assessment")
    made.add_argument("--goto", metavar="STEP", help="refuse unless an outcome leads there")
    way = made.add_mutually_exclusive_group(required=leaves_loop)
    for name in ("break", "continue"):
        way.add_argument(
            f"--{name}", dest="loop", action="store_const", const=name, help=f"{name} the loop"
        )
    _add_talk(made)
    shared.add_pairs(made, "verdict", "a verifier's verdict: pass, or fail: WHY", "RULE=VERDICT")
    made.add_argument("--rule-result", type=_judged, action="append", help="a verdict, as JSON")
    shared.add_pairs(made, "select-rules", "the rules that a later step gets", "STEP=A,B")
    for one, many in (("item", "items"), ("child", "children")):
        shared.add_pairs(made, one, f"one of the {many} to add", "ID=TEXT")
        purpose = f"a JSON list of {many}: id, text, fields, depends_on"
        made.add_argument(f"--{many}-file", type=shared.entries, metavar="PATH", help=purpose)
    shared.add_item_change(made)
    shared.add_list(made, "only", "the items or children to run")
    shared.add_text(made, "adjustments", "what the operator had changed, for the journal")
    common.always_so(made, "--no-dispatch")
    shared.add_selected(made, "--selected-agent", "--selected-model", "--selected-reasoning")


def _add_talk(made: Parser) -> None:
    shared.add_text(made, "operator-said", "the operator's words")
    shared.add_text(made, "agent-said", "what the operator was told")
    made.add_argument("--transcript", type=shared.read, metavar="PATH", help="all that was said")
    made.add_argument("--choice", help="what the operator chose: its label, or its number")


def _note_talk(to: Open, options: Options) -> bool:
    speakers = ("agent_said", "operator_said", "transcript")
    said = {name: text for name in speakers if (text := (getattr(options, name) or "").strip())}
    if said and not to.request.form.interactive:
        raise RefusedError("this step is not a conversation with the operator")
    if said:
        to.run.note("said", to.request.id, step=to.request.label.entry, **said)
    return bool(said)


def _choice(work: AgentWork, options: Options) -> str:
    given: str = options.choice or ""
    return addressing.choice(work.form, given) or given


def _hand_in(work: AgentWork, options: Options, artifact: str) -> HandIn:
    change = shared.item_change(options)
    if change != Change() and not work.item:
        raise RefusedError("this step is for no one item; change items with `ww update-item`")
    records = Records(
        items=_entries(options.item, options.items_file),
        item_changes=(change,) * (change != Change()),
        children=_entries(options.child, options.children_file),
        choice=_choice(work, options),
        talked=bool((options.operator_said or options.transcript or "").strip()),
        only=shared.listed(options.only),
    )
    chosen = shared.pairs(options.select_rules)
    return HandIn(
        artifact=artifact,
        summary=(options.summary or "").strip(),
        variables=shared.pairs(options.variable),
        metadata=shared.pairs(options.metadata),
        outcome=options.outcome,
        loop=options.loop or "",
        verdicts=(*map(_verdict, shared.pairs(options.verdict)), *(options.rule_result or ())),
        selections=tuple((step, tuple(shared.words(rules))) for step, rules in chosen),
        records=records,
    )


def _entries(typed: list[tuple[str, str]] | None, listed: list[Item] | None) -> tuple[Item, ...]:
    return (*(Item(key, text) for key, text in shared.pairs(typed)), *(listed or ()))


def _verdict(given: tuple[str, str]) -> Verdict:
    word, _, why = given[1].partition(":")
    if word.strip() not in ("pass", "fail"):
        raise RefusedError(f"the verdict on `{given[0]}` must be `pass` or `fail: WHY`")
    return Verdict(given[0], word.strip() == "pass", why.strip())


def _judged(text: str) -> Verdict:
    try:
        result = json.loads(text)
        found = [
            ": ".join(str(each[key]) for key in ("file", "line", "what") if each.get(key))
            for each in result.get("failures") or ()
        ]
        passed = {"pass": True, "fail": False}[result["verdict"]]
        return Verdict(str(result["id"]), passed, "; ".join(found))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        shape = '{"id": ..., "verdict": "pass" or "fail", "failures": [{"file": ..., "what": ...}]}'
        raise argparse.ArgumentTypeError(f"expected {shape}") from None
