"""The places that no run gets past without force. A limit that a run merely can meet is none."""

from collections.abc import Collection, Iterator

from ww_spec.engine.requests import Label, Stop
from ww_spec.engine.state import Frame, State
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.graph import Edge, Graph
from ww_spec.verify.paths.position import frames, leaves
from ww_spec.verify.paths.symptoms import Symptoms

Found = tuple[int, Finding]  # with the state that shows it

_WHY = {
    "loop_limit": "no path breaks the loop or meets its conditions",
    "loop_stuck": "no path meets its conditions",
    "loop_blocked": "no path meets its conditions",
    "goto_limit": "every path is sent back by a `goto`",
    "call_limit": "every path nests calls too deep",
    "handler_failed": "no output meets all that is asked of it",
    "fix_limit": "it is handed back on every path",
}


def refused(graph: Graph) -> Iterator[Found]:
    """Yield the requests that take none of the answers that they ask for."""
    for state, refusal in graph.refusals.items():
        label = refusal.request.label
        message = f"`{label.name}` cannot be passed on this path: {refusal.message}"
        yield state, Finding("cannot-pass", label.at, message)


def find(graph: Graph, symptoms: Symptoms, blocked: Collection[int]) -> Iterator[Found]:
    """Yield the traps, inner ones first. `blocked` are the states that have a finding already."""
    stops: dict[tuple[str, int, str], list[tuple[int, Stop]]] = {}
    for state, position in enumerate(graph.positions[: len(graph.out)]):
        if state not in graph.onward and state not in blocked:
            for leaf in leaves(position.state):
                if isinstance(stop := leaf.request, Stop) and stop.reason != "handler_interrupted":
                    where = (stop.label.workflow, leaf.node, stop.label.item)
                    stops.setdefault(where, []).append((state, stop))
    excused = set(blocked)
    for found in sorted(stops.values(), key=lambda found: _depth(graph, *found[0]), reverse=True):
        if trap := _first_trap(graph, symptoms, found, excused):
            excused |= {state for state, _ in found}
            yield trap[0], _trapped(graph, trap[1], symptoms)
    if not excused and graph.exhaustive:
        yield from _endless(graph, [each for found in stops.values() for each in found])


def _first_trap(
    graph: Graph, symptoms: Symptoms, stops: list[tuple[int, Stop]], excused: Collection[int]
) -> tuple[int, Stop] | None:
    """Return the first of one node's stops that shows that the node cannot be passed."""
    first = stops[0][1]
    region = _Region(graph, first.label, excused)
    if symptoms.is_guess(first):
        return None if region.ever_done() else stops[0]
    # Where a retry starts afresh, it has to lead out; otherwise some way in has to.
    final = next((found for found in stops if not found[1].retry), None)
    if final and not region.ever_left():
        return final
    # A pass that stops at a failure tells of it more exactly where no item depends on another.
    if first.reason.endswith("_unfinished") and not symptoms.node(first).does.sets_aside:
        stops = [each for each in stops if each[1].reason != first.reason]
    retried = [each for each in stops if each[1].retry and each[1].reason != "handoff_limit"]
    return next((each for each in retried if not region.left_from(each[0])), None)


def _depth(graph: Graph, state: int, stop: Stop) -> tuple[int, int, int]:
    return (len(graph.positions[state].above), stop.label.path.count(">"), stop.label.node)


def _trapped(graph: Graph, stop: Stop, symptoms: Symptoms) -> Finding:
    label = stop.label
    if symptoms.is_guess(stop):
        message = f"no value was found that `{label.name}` takes, so what follows is not checked"
        return Finding("no-example", label.at, f"{message}: {stop.message}", stop=stop)
    why = _WHY.get(stop.reason, "it fails on every path")
    details = "".join(f" ({failure.id}: {failure.why})" for failure in stop.failures[:1])
    message = f"`{label.name}` cannot be passed without force: {why}"
    if stop.reason.endswith("_unfinished"):
        message += _cause(graph, label)
    elif not stop.reason.startswith("loop_"):
        message += details
    return Finding("cannot-pass", label.at, message, stop=stop)


def _cause(graph: Graph, label: Label) -> str:
    """Return why an entry of a pass is set aside even though nothing went wrong."""
    causes = (
        f" ({event.detail})"
        for edge in graph.edges()
        if edge.step.move and not edge.step.move.mishap
        for event in edge.step.events
        if event.kind == "set_aside" and event.label.at == label.at
    )
    return next(causes, "")


def _endless(graph: Graph, stops: list[tuple[int, Stop]]) -> Iterator[Found]:
    for state, stop in sorted(stops, key=lambda found: found[0]):
        if stop.reason == "handoff_limit":
            steps = graph.path_to(state)
            entered = [e.detail for edge in steps for e in edge.step.events if e.kind == "began"]
            circle = dict.fromkeys(entered[entered.index(stop.label.workflow) :])
            message = f"the task can never complete: it is handed on for ever ({', '.join(circle)})"
            yield state, Finding("cannot-complete", stop.label.at, message, stop=stop)
            return
    if stops and not graph.ends:
        state, stop = max(stops, key=lambda found: (not found[1].retry, -found[0]))
        workflow = graph.stepper.plan.workflows[graph.stepper.workflow]
        message = f"no path completes `{workflow.name}` without force"
        yield state, Finding("cannot-complete", workflow.at, message, stop=stop)


class _Region:
    """The states in which one node is under way."""

    def __init__(self, graph: Graph, label: Label, excused: Collection[int]) -> None:
        self.graph, self.label, self.excused = graph, label, excused
        self._leavable: set[int] = set()

    def _frames(self, task: State) -> Iterator[Frame]:
        label = self.label
        for frame in frames(task.frame):
            scope = frame.scope
            if (frame.node, scope.workflow, scope.item) == (label.node, label.workflow, label.item):
                yield frame

    def holds(self, state: int) -> bool:
        position = self.graph.positions[state]
        tasks = (position.state, *(above for above, _ in position.above))
        return any(True for task in tasks for _ in self._frames(task))

    def _waits_its_turn(self, state: int) -> bool:
        """Work beside it goes first, and if that never ends, this is not to blame."""
        task = self.graph.positions[state].state
        if len(waiting := leaves(task)) < 2:
            return False
        own = [each.request for root in self._frames(task) for each in frames(root) if each.request]
        answered = any(edge.step.request in own for edge in self.graph.after(state))
        return len(own) < len(waiting) and not answered

    def _in_doubt(self, state: int) -> bool:
        """Another fault, or the end of the budget, hides what would follow."""
        return state in self.excused or state >= len(self.graph.out)

    def _leaves(self, edge: Edge) -> bool:
        """An item that is set aside has failed here, and not got past."""
        if self.holds(edge.target):
            return False
        return self._does_it(edge) or all(event.kind != "set_aside" for event in edge.step.events)

    def _does_it(self, edge: Edge) -> bool:
        return any(e.kind == "done" and e.label.at == self.label.at for e in edge.step.events)

    def left_from(self, start: int) -> bool:
        todo, seen = [start], {start}
        while todo:
            state = todo.pop()
            edges = self.graph.after(state)
            unknown = self._in_doubt(state) or self._waits_its_turn(state)
            if unknown or state in self._leavable or any(map(self._leaves, edges)):
                self._leavable.add(start)
                return True
            for edge in reversed(edges):
                if edge.target not in seen and self.holds(edge.target):
                    seen.add(edge.target)
                    todo.append(edge.target)
        return False

    def ever_left(self) -> bool:
        return any(
            self._in_doubt(state) or any(map(self._leaves, self.graph.after(state)))
            for state in range(len(self.graph.positions))
            if self.holds(state)
        )

    def ever_done(self) -> bool:
        return any(map(self._does_it, self.graph.edges()))
