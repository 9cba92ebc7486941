"""What there is to cover, and what a run covered.

A point belongs to a place in a file, not to a node. So a hook, a rule or an inherited step, which
is written once and compiled many times, is covered once, wherever it ran.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ww_spec.engine import Event
from ww_spec.engine.answers import HandIn
from ww_spec.engine.requests import AgentWork, Approve
from ww_spec.language.plan import (
    Approval,
    Assess,
    Check,
    Command,
    Each,
    Loop,
    Node,
    Outcome,
    Place,
    Plan,
    Verify,
    Work,
    Workflow,
)
from ww_spec.language.problems import one_of
from ww_spec.verify.replay import Turn

_ENDINGS = {
    "break": "is left by a break",
    "satisfied": "ends satisfied",
    "bound": "runs out of rounds",
    "stuck": "is stuck",
    "blocked": "is blocked",
}


class Point(NamedTuple):
    at: Place
    branch: str = ""  # empty for the step itself


# Each point, with what a run that covers it shows, such as "`tests` fails".
Worded = dict[Point, str]


def points(workflow: Workflow, node: Node) -> list[Point]:
    return list(_worded(workflow, node, node.name))


def all_points(workflows: Iterable[Workflow]) -> Worded:
    found: Worded = {}
    for workflow in workflows:
        written = {(node.name, node.at) for node in workflow.nodes if node.role}
        names = Counter(name for name, _ in written)
        for node in workflow.nodes:
            name = node.path if names[node.name] > 1 else node.name
            for point, words in _worded(workflow, node, name).items():
                # A rule that an extension ships is not the project's to cover.
                if not os.path.isabs(point.at.file):
                    found.setdefault(point, words)
    return found


def _worded(workflow: Workflow, node: Node, name: str) -> Worded:
    does, found = node.does, {}
    if isinstance(does, Verify):
        for rule in (rule for rule in does.rules if not rule.checked):
            for branch, words in (("", "is judged"), ("passes", "is kept"), ("fails", "is broken")):
                found[Point(rule.at, branch)] = f"the rule `{rule.id}` {words}"
        return found
    if node.role:
        # Each workflow has an `init`, which stands where the workflow begins.
        found[Point(node.at)] = f"`{workflow.name if node.at == workflow.at else name}` runs"
    for outcome in does.outcomes if isinstance(does, Assess) else ():
        if (outcome.stops or outcome.goto) and outcome.at != node.at:
            found[Point(outcome.at)] = f"`{name}` is `{outcome.label}`"
    for branch, words in _branches(workflow, node):
        found.setdefault(Point(node.at, branch), f"`{name}` {words}")
    return found


def _branches(workflow: Workflow, node: Node) -> Iterator[tuple[str, str]]:
    does = node.does
    match does:
        case Command() | Check():
            yield from (("passes", "passes"), ("fails", "fails"))
        case Assess():
            labels: dict[str, list[str]] = {}
            for outcome in does.outcomes:
                labels.setdefault(_outcome_branch(node, outcome.label), []).append(outcome.label)
            yield from ((branch, f"is {one_of(each)}") for branch, each in labels.items())
        case Work():
            yield from ((f"={label}", f"is answered `{label}`") for label, _ in does.choices)
            yield from [("break", "breaks the loop")] * bool(does.breaks)
            yield from [("continue", "starts the next round")] * bool(does.continues)
            yield from [("goes on", "lets the round go on")] * bool(does.breaks or does.continues)
            for variable in (variable for variable in does.variables if variable.schema):
                for value in variable.choices:
                    yield f"{variable.name}={value}", f"sets `{variable.name}` to `{value}`"
        case Loop():
            inside = workflow.nodes[node.id : node.end]
            endings = ["break"] * any(getattr(each.does, "breaks", "") for each in inside)
            endings += ["satisfied", "stuck"] * (len(node.children) > 1 or does.until_resolved)
            endings += ["blocked"] * does.until_resolved
            yield from ((f"ends {how}", _ENDINGS[how]) for how in [*endings, "bound"])
        case Each(sets_aside=True):
            yield "sets aside", f"sets one of its {does.collection} aside"
        case Approval():
            yield from (("approved", "is approved"), ("approved again", "is approved once more"))


def _outcome_branch(node: Node, label: str) -> str:
    """The standard outcomes that nobody wrote all just go on, and are one branch."""

    def is_implied(outcome: Outcome) -> bool:
        return not (outcome.node or outcome.stops or outcome.goto)

    implied = [outcome.label for outcome in node.does.outcomes if is_implied(outcome)]
    return f"={implied[0] if label in implied else label}"


def hits(plan: Plan, turns: Iterable[Turn]) -> set[Point]:
    """Return what these turns covered. It may hold more than is counted."""
    found: set[Point] = set()
    for request, answer, events, *_ in turns:
        for index, event in enumerate(events):
            found.update(_of_event(plan, event, events, index))
        if isinstance(request, Approve) and request.again:
            found.add(Point(request.label.at, "approved again"))
        elif isinstance(request, AgentWork) and isinstance(answer, HandIn):
            found.update(_of_hand_in(request, answer))
    return found


def _of_event(plan: Plan, event: Event, events: list[Event], index: int) -> Iterator[Point]:
    label, detail = event.label, event.detail
    node = plan.workflows[label.workflow].nodes[label.node]
    at = node.at
    match event.kind:
        case "started":
            yield Point(at)
        case "ran" if detail != "interrupted":
            yield Point(at, "fails" if detail else "passes")
        case "chose" if isinstance(node.does, Assess):
            yield Point(at, _outcome_branch(node, detail))
            yield from (Point(each.at) for each in node.does.outcomes if each.label == detail)
        case "chose":
            yield Point(at, f"={detail}")
        case "done" if isinstance(node.does, Work) and (node.does.breaks or node.does.continues):
            decided = [e.detail for e in events[index:] if e.kind == "chose" and e.label == label]
            yield Point(at, next((d for d in decided if d in ("break", "continue")), "goes on"))
        case "loop_ended":
            yield Point(at, f"ends {detail}")
        case "set_aside":
            yield Point(at, "sets aside")
        case "approved":
            yield Point(at, "approved")


def _of_hand_in(work: AgentWork, hand_in: HandIn) -> Iterator[Point]:
    places = {rule.id: rule.at for rule in work.form.verdicts}
    for verdict in hand_in.verdicts:
        yield Point(places[verdict.rule])
        yield Point(places[verdict.rule], "passes" if verdict.passed else "fails")
    listed = {variable.name for variable in work.form.variables if variable.choices}
    for name, value in hand_in.variables:
        if name in listed:
            yield Point(work.label.at, f"{name}={value}")
