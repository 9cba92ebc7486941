"""Assessments: on their own, or attached to a step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder, Context, Source
from ww_spec.language.nodes import Text, text_at
from ww_spec.language.plan import Assess, Group, Outcome, Pairs, Repeat, Work
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, gotos, work

Body = Callable[[Builder, str, Entry, Context, list[Entry]], Source]


def with_settings(entry: Entry) -> Entry:
    """Return a step with the settings that its assessment holds as its own."""
    full = entry.get("assess")
    if not isinstance(full, Entry) or not full.given(*conflicts.ASSESSMENT_SETTINGS):
        return entry
    return entry.over(full, without=("assess", *conflicts.BRANCH_KEYS))


@contextmanager
def repeated(builder: Builder, name: str, entry: Entry, context: Context) -> Iterator[None]:
    """Have the node that the block adds repeat, if the assessment says so."""
    if not (isinstance(entry["assess"], Entry) and "repeat_until" in entry["assess"]):
        yield
        return
    with builder.node(name, context.under(name), entry.at, "") as index:
        yield
        again = getattr(builder.nodes[index + 1].does, "again", 0)
        builder.does(index, Repeat(str(entry["assess"]["repeat_until"]), again))


def compile_assessment(
    builder: Builder, name: str, entry: Entry, context: Context, checks: list[Entry], body: Body
) -> Source:
    path, full = context.under(name), entry["assess"]
    if name != "assess":
        builder.shared.later(entry, "assess")
    if context.repeating:
        builder.problems.error(
            entry.place("assess"), "an assessment that repeats cannot hold another"
        )
    question: Text = full if isinstance(full, Text) else full.get("question") or full.get("assess")
    declared = _declared(builder, full)
    terminal: Any = "" if isinstance(full, Text) else full.get("repeat_until", "")
    labels = (
        list(declared) if isinstance(full, Text) else _labels(builder, entry, declared, terminal)
    )
    # Those that lead straight on come first, for whoever just wants to get through.
    ordered = sorted(labels, key=lambda label: _detours(declared.get(label), label, terminal))
    offered = tuple(
        (str(label), _leads_to(declared.get(label), label, terminal)) for label in ordered
    )
    with builder.node(name, path, entry.at, "") as index:
        asked = _asking(builder, name, entry, context, checks, body, question, offered)
        inside = context._replace(
            path=path,
            artifact_from=0,
            sources=({name: asked}, *context.sources),
            repeating=bool(terminal),
        )
        known, saves, outcomes = builder.known, asked.saves, []
        for label in labels:
            builder.known = set(known)
            outcome, saved = _outcome(builder, index, label, declared.get(label), entry, inside)
            outcomes.append(outcome)
            saves |= saved
        builder.known = known
        again = len(builder.nodes) if terminal and name != "assess" else 0
        if again:
            _ask(builder, name, entry, context, question, offered, checks)
        builder.does(
            index, Assess(str(question or ""), tuple(outcomes), offered, str(terminal), again)
        )
    return Source(index, saves)


def _declared(builder: Builder, full: Text | Entry) -> dict[str, Entry | None]:
    if isinstance(full, Text):
        stop = Entry(full.at)
        stop.put("stop_workflow", True)
        return {"positive": None, "negative": stop}
    builder.shared.later(full, "assess", "repeat_until")
    beside = {text_at(k, full.place(k)): full[k] for k in full if k in conflicts.STANDARD_OUTCOMES}
    return {**full.get("outcomes", beside)}


def _labels(
    builder: Builder, entry: Entry, declared: dict[str, Entry | None], terminal: Text
) -> list[str]:
    labels = list(dict.fromkeys([*declared, *conflicts.STANDARD_OUTCOMES]))
    if not terminal:
        return labels
    if terminal not in labels:
        builder.problems.unknown(terminal.at, "outcome", terminal, labels)
    elif not declared.keys() - {terminal}:
        builder.problems.error(terminal.at, "`repeat_until` needs another outcome that has work")
    if entry.get("artifact") is False:
        builder.problems.error(
            entry.place("artifact"), "an assessment that repeats needs its artifact"
        )
    for outcome in filter(None, declared.values()):
        for key in outcome.given("stop_workflow", "goto"):
            builder.problems.error(
                outcome.place(key), f"`{key}` cannot stand beside `repeat_until`"
            )
    # An outcome that neither ends the asking nor changes anything would only ask again.
    return [label for label in labels if label in declared or label == terminal]


def _detours(outcome: Entry | None, label: str, terminal: str) -> bool:
    return (
        label != terminal if terminal else bool(outcome and outcome.given("stop_workflow", "goto"))
    )


def _leads_to(outcome: Entry | None, label: str, terminal: str) -> str:
    if outcome is None:
        return "goes on"
    if "stop_workflow" in outcome:
        return "ends the workflow"
    if goto := outcome.get("goto"):
        return f"goes to {goto if isinstance(goto, str) else goto[0]}"
    steps = ", ".join(step["name"] for step in outcome.get("steps") or ())
    command = actions.short_name(outcome) if actions.is_automatic(outcome) else ""
    after = ", then asks again" if terminal not in ("", label) else ""
    return f"runs {steps or outcome.get('handler') or command or label}{after}"


def _asking(
    builder: Builder,
    name: str,
    entry: Entry,
    context: Context,
    checks: list[Entry],
    body: Body,
    question: Text,
    offered: Pairs,
) -> Source:
    """Add the step's own work, with the question at its end."""
    if not (actions.is_automatic(entry) or entry.given(*conflicts.CONTROLS, "items", "children")):
        judges_only = {} if entry.get("description") else {"edits": False, "action": "prompt"}
        special = {"question": question, "outcomes": offered, **judges_only}
        return work.compile_action(builder, name, entry, context, checks, "step", **special)
    with builder.node(name, context.under(name), entry.at, "") as index:
        builder.does(index, Group())
        body(builder, name, entry, context, checks)
        _ask(builder, name, entry, context, question, offered, [])
    return Source(index, True)


def _ask(
    builder: Builder,
    name: str,
    entry: Entry,
    context: Context,
    question: Text,
    offered: Pairs,
    checks: list[Entry],
) -> None:
    """Add the question alone: after work that ww or other steps did, or for a later round."""
    bare = Entry(entry.at)
    for key in entry.keys() & {"rules", "verification", "timeout"}:
        bare.put(key, entry[key], entry.place(key))
    special = {"question": question, "outcomes": offered, "edits": False, "action": "prompt"}
    work.compile_work(builder, name, bare, context, checks, "", **special)


def _has_managers_step(builder: Builder, first: int) -> bool:
    steps = (node.does for node in builder.nodes[first:] if node.role == "step")
    return any(isinstance(does, Work) and does.worker.role == "manager" for does in steps)


def _outcome(
    builder: Builder,
    assessment: int,
    label: str,
    outcome: Entry | None,
    step: Entry,
    context: Context,
) -> tuple[Outcome, bool]:
    at = getattr(label, "at", step.at)
    if outcome is None or "stop_workflow" in outcome.places:
        return Outcome(str(label), at, stops=outcome is not None), False
    if "goto" in outcome:

        def found(target: int, detail: str) -> None:
            outcomes = builder.nodes[assessment].does.outcomes
            jump = Outcome(str(label), at, goto=target, detail=detail)
            builder.change(
                assessment, outcomes=tuple(jump if o.label == label else o for o in outcomes)
            )

        gotos.link(builder, context.path, outcome, found)
        return Outcome(str(label), at), False
    named = Entry(at).over(outcome)
    named.put("name", text_at(label, at))
    first = len(builder.nodes)
    saves = builder.step(named, context).saves
    if (
        context.repeating
        and context.worker.role != "manager"
        and _has_managers_step(builder, first)
    ):
        builder.problems.error(at, "the outcomes of an assessment that repeats are a worker's")
    return Outcome(str(label), at, first), saves
