"""What is marked on a flow: how well each part is covered, and the way that a run took."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ww_spec.engine import Event
from ww_spec.language.plan import Call, Plan, RunChild, Workflow
from ww_spec.verify.coverage import Coverage, Point, points
from ww_spec.verify.pictures.boxes import JOIN, Arrow, Box, Flow


class Visit(NamedTuple):
    workflow: str
    nodes: tuple[int, ...]  # two for a step that does its work and chooses an outcome
    entry: str  # the step, as a scenario names it
    result: str = ""
    lingers: bool = False  # at the step of the visit before, it tells more of that same stay


def points_of(box: Box, workflow: Workflow) -> list[Point]:
    nodes = [workflow.nodes[node] for node in box.nodes]
    if nodes and getattr(nodes[0].does, "phase", "") == "repair":
        return [Point(nodes[0].at, "fails")]  # it is written where its command is
    return list(dict.fromkeys(point for node in nodes for point in points(workflow, node)))


def coverage_marks(flow: Flow, workflow: Workflow, coverage: Coverage) -> dict[str, str]:
    """Return `covered`, `partial`, `missed` or `unreachable` for the parts that have a point."""

    def mark(found: list[Point]) -> str:
        hit = {point in coverage.hit for point in found if point in coverage.counted}
        if not hit:
            return "unreachable" if any(point in coverage.unreachable for point in found) else ""
        return "partial" if len(hit) == 2 else "covered" if True in hit else "missed"

    marks = {box.id: mark(points_of(box, workflow)) for box in flow.boxes.values()}
    for arrow in flow.arrows:
        own = mark([Point(workflow.nodes[node].at, branch) for node, branch in arrow.branches])
        ends = (marks[arrow.source], marks[arrow.target])
        marks[arrow.id] = "missed" if "missed" in ends else own
    return {part: found for part, found in marks.items() if found}


def visits(plan: Plan, events: Iterable[Event]) -> list[Visit]:
    """Return what was done in a run, with what came of each."""
    found: list[Visit] = []
    for kind, label, detail, _ in events:
        results = {
            "handed_in": detail and f"gives up: {detail}",
            "ran": f"fails: {detail}" if detail else "passes",
            "approved": "approved",
            "chose": detail,
            "stopped": f"stops: {detail}",
            "breached": "breaks the invariant",
        }
        does = plan.workflows[label.workflow].nodes[label.node].does
        if kind == "started" and isinstance(does, Call | RunChild):
            results[kind] = f"runs {does.workflow}"
        if kind not in results:
            continue
        last = found[-1] if found else None
        lingers = kind in ("stopped", "breached") or bool(last and " (input)" in last.entry)
        visit = Visit(label.workflow, (label.node,), label.entry, results[kind], lingers)
        if kind == "chose" and last and last.entry == visit.entry and not last.result:
            visit = visit._replace(nodes=(*found.pop().nodes, label.node))
        found.append(visit)
    return found


def path_marks(flow: Flow, run: list[Visit]) -> dict[str, list[int]]:
    """Return the parts that a run went through; a box has the numbers of its visits."""
    arriving: dict[str, list[Arrow]] = defaultdict(list)
    for arrow in flow.arrows:
        if arrow.kind != "order":
            arriving[arrow.target].append(arrow)
    marks: dict[str, list[int]] = {"start": []}
    latest = {"start": 0}
    stays = [(number, box) for number, boxes in enumerate(boxes_of(flow, run), 1) for box in boxes]
    for order, (number, box) in enumerate(stays, 1):
        moved = latest.get(box) != order - 1 or not run[number - 1].lingers
        for arrow in _way_to(box, flow, arriving, latest) if moved else ():
            marks.setdefault(arrow.source, [])
            marks.setdefault(arrow.id, [])
            if arrow.source.endswith(JOIN):
                marks |= {each.id: [] for each in arriving[arrow.source] if each.source in latest}
        marks.setdefault(box, []).append(number)
        latest[box] = order
    return marks


def boxes_of(flow: Flow, run: list[Visit]) -> list[list[str]]:
    """Return the boxes of each visit; none for a visit to another workflow."""
    shown = {node: box.id for box in flow.boxes.values() for node in box.nodes}
    return [
        list(dict.fromkeys(shown[node] for node in visit.nodes if node in shown))
        if visit.workflow == flow.name
        else []
        for visit in run
    ]


def _way_to(
    box: str, flow: Flow, arriving: dict[str, list[Arrow]], latest: dict[str, int]
) -> list[Arrow]:
    """Return the arrows from the box that was visited last, of those that can lead to this one.

    That need not be the last visit of all, since the branches of `parallel` take turns.
    """
    ways: dict[str, list[Arrow]] = {}
    queue: list[tuple[str, list[Arrow]]] = [(box, [])]
    for target, rest in queue:
        for arrow in arriving[target]:
            if arrow.source not in ways:
                ways[arrow.source] = [arrow, *rest]
                # These can be passed with nothing to show for it.
                if flow.boxes[arrow.source].kind in ("junction", "check", "workflow"):
                    queue.append((arrow.source, ways[arrow.source]))
    source = max(ways.keys() & latest.keys(), key=latest.__getitem__, default="")
    return ways.get(source, [])
