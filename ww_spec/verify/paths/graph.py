"""The states of a workflow and the steps between them, found breadth first."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from ww_spec.engine import Event
from ww_spec.extensions.registry import Extensions
from ww_spec.language.plan import Plan
from ww_spec.verify.garbage import without_collection
from ww_spec.verify.paths.detours import Detours, Owners
from ww_spec.verify.paths.merging import Merger
from ww_spec.verify.paths.moves import Forces
from ww_spec.verify.paths.position import Position
from ww_spec.verify.paths.stepping import Advance, Refusal, Step, Stepper

MAX_STATES = 50_000
OUTSIDE = -1  # the source of the edges that start a run


class Edge(NamedTuple):
    source: int
    target: int
    step: Step


class Graph:
    """States are numbered in the order found, so none is nearer the start than an earlier one."""

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        self.positions: list[Position] = []
        self.starts: list[Edge] = []
        self.out: list[list[Edge]] = []  # by state; shorter than `positions` if the budget ended
        self.first: list[Edge] = []  # by state: the edge that it was found by
        self.refusals: dict[int, Refusal] = {}  # the states where no answer was taken
        self.spared: Owners = {}  # the parts whose failures were walked in one visit only

    @property
    def exhaustive(self) -> bool:
        return len(self.out) == len(self.positions)

    @cached_property
    def ends(self) -> list[int]:
        """The states in which the run has completed."""
        return [state for state, position in enumerate(self.positions) if position.completed]

    def edges(self) -> Iterator[Edge]:
        yield from self.starts
        for edges in self.out:
            yield from edges

    def events(self, *kinds: str) -> Iterator[Event]:
        turns = (turn for edge in self.edges() for turn in edge.step.turns)
        return (event for turn in turns for event in turn.events if event.kind in kinds)

    def after(self, state: int) -> list[Edge]:
        if state == OUTSIDE:
            return self.starts
        return self.out[state] if state < len(self.out) else []

    def path_to(self, state: int) -> list[Edge]:
        """Return a shortest path from the start."""
        path = []
        while state != OUTSIDE:
            path.append(self.first[state])
            state = path[-1].source
        return path[::-1]

    def path_from(self, state: int, wanted: Callable[[Edge], bool]) -> list[Edge] | None:
        """Return a shortest path that ends with a wanted edge, if there is one."""
        reached: dict[int, Edge | None] = {state: None}
        todo = deque([state])
        while todo:
            for edge in self.after(todo.popleft()):
                if wanted(edge):
                    path = [edge]
                    while before := reached[path[-1].source]:
                        path.append(before)
                    return path[::-1]
                if edge.target not in reached:
                    reached[edge.target] = edge
                    todo.append(edge.target)
        return None

    @cached_property
    def onward(self) -> dict[int, Edge | None]:
        """For each state from which the run can complete, the edge that gets it there soonest."""
        into: list[list[Edge]] = [[] for _ in self.positions]
        for edges in self.out:
            for edge in edges:
                into[edge.target].append(edge)
        found: dict[int, Edge | None] = dict.fromkeys(self.ends)
        todo = list(self.ends)
        for state in todo:
            for edge in into[state]:
                if edge.source not in found:
                    found[edge.source] = edge
                    todo.append(edge.source)
        return found

    def path_to_end(self, state: int) -> list[Edge]:
        """Return a shortest way to complete; nothing if there is none."""
        path = []
        while edge := self.onward.get(state):
            path.append(edge)
            state = edge.target
        return path


def explore(
    plan: Plan,
    workflow: str,
    extensions: Extensions,
    max_states: int = MAX_STATES,
    forces: Forces | None = None,
    budgets: bool = False,
) -> Graph:
    """Walk all paths. `forces` says at which stops the operator may force as well.

    With `budgets`, every rule's attempts and every goto's count tell states apart, so that no
    limit looks like a cycle.

    Raises RefusedError if the workflow cannot be started.
    """
    return walk(Stepper(plan, workflow, extensions, forces), max_states, budgets)


def walk(stepper: Stepper, max_states: int, budgets: bool = False) -> Graph:
    graph = Graph(stepper)
    merger = Merger(stepper.plan, stepper.liveness, budgets)
    detours = Detours(stepper, merger)
    graph.spared = detours.owners
    known: dict[Hashable, int] = {}

    def edge(source: int, advance: Advance) -> Edge:
        step, position = advance
        made = Edge(source, known.setdefault(merger.key(position), len(known)), step)
        if made.target == len(graph.positions):
            graph.positions.append(position)
            graph.first.append(made)
        return made

    with without_collection():
        graph.starts = [edge(OUTSIDE, advance) for advance in stepper.starts()]
        for state, position in enumerate(graph.positions):
            if len(graph.positions) > max_states:
                break
            following = stepper.successors(position, detours.is_known)
            if isinstance(following, Refusal):
                graph.refusals[state], following = following, []
            graph.out.append([edge(state, advance) for advance in following])
    return graph
