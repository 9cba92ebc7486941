"""What follows from a move. It plays the world as a replay does, so each path is a scenario."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from ww_spec import engine
from ww_spec.engine import Event, RefusedError, Task
from ww_spec.engine.answers import Answer, Found, Surveyed
from ww_spec.engine.requests import AgentWork, Execute, Lookup, Request, StartChild, Stop, Survey
from ww_spec.engine.runs import unstartable
from ww_spec.engine.state import EMPTY, Frame, Value
from ww_spec.engine.values import merged
from ww_spec.extensions.registry import Extensions
from ww_spec.language import globs
from ww_spec.language.plan import Plan
from ww_spec.verify.paths import premises, races, uses
from ww_spec.verify.paths.entries import SIZES
from ww_spec.verify.paths.liveness import Liveness
from ww_spec.verify.paths.moves import Forces, Move, Moves
from ww_spec.verify.paths.position import Position, leaves, visit
from ww_spec.verify.replay import Turn


class Step(NamedTuple):
    """One decision, and all that follows from it up to the next."""

    request: Request | Task  # a Task at the start
    move: Move | None
    turns: tuple[Turn, ...]  # as a replay has them, but for looks at the tree that led to nothing
    place: int | None = None  # of its request among the open ones, if there were several

    @property
    def events(self) -> list[Event]:
        return [event for turn in self.turns for event in turn.events]


class Refusal(NamedTuple):
    request: Request
    move: Move
    message: str


Advance = tuple[Step, Position]
Spared = Callable[[Frame, Position], bool]  # whether a request's mishaps can be left out


class Stepper:
    def __init__(
        self,
        plan: Plan,
        workflow: str,
        extensions: Extensions,
        forces: Forces | None = None,
        sizes: tuple[int, ...] = SIZES,
        given: Mapping[str, Value] = {},
    ) -> None:
        """`given` counts as set, beside what other workflows save. Raises RefusedError."""
        if reason := unstartable(plan, workflow):
            raise RefusedError(reason)
        self.plan, self.workflow, self.extensions = plan, workflow, extensions
        self.liveness = Liveness(plan, workflow, skips=forces is not None)
        self.moves = Moves(plan, workflow, extensions, self.liveness.deciding, forces, sizes)
        self.races = races.find(plan, workflow)
        presumed = premises.presumed(plan, workflow, extensions) | dict(given)
        self.presumed = {
            name: self.moves.candidates.get(name, (value,))[0] for name, value in presumed.items()
        }

    def forces(self, stop: Stop | None) -> bool:
        return bool(stop and self.moves.may_force(stop))

    def starts(self) -> Iterator[Advance]:
        project = {k: v for k, v in self.presumed.items() if k.startswith(uses.PROJECT)}
        own = tuple(pair for pair in self.presumed.items() if pair[0] not in project)
        names_itself = self.plan.workflows[self.workflow].nodes[0].does.identity
        named = {"ww.project.name", "ww.project.dir"} & self.moves.candidates.keys()
        folders = [each.name for each in self.plan.projects if named] or [""]
        for name, folder in product(("TASK-1", "") if names_itself else ("TASK-1",), folders):
            task = Task(self.workflow, name, "<root>", "Do the work.", folder, values=own)
            state, events = engine.start(self.plan, task, count=False)
            turns = [Turn(None, None, events)]
            position = self._settle(Position(state, project=EMPTY.update(project)), turns)
            yield Step(task, None, tuple(turns)), position

    def options(self, position: Position) -> list[tuple[Frame, list[Move]]]:
        """Return each open request's frame with its moves; or nothing, if one of them has none."""
        found = [(leaf, self.moves.of(leaf, position)) for leaf in leaves(position.state)]
        return found if all(moves for _, moves in found) else []

    def successors(self, position: Position, spared: Spared | None) -> list[Advance] | Refusal:
        """Return all that can come next. Of independent requests, only one is answered."""
        options = self.options(position)
        found: list[Advance] = []
        only_edits = False
        for index, (leaf, moves) in enumerate(options):
            place = index if len(options) > 1 else None
            own, refusals = [], []
            if spared and place is None and spared(leaf, position):
                moves = [move for move in moves if not move.mishap]
            for move in moves:
                try:
                    own.append(self.advance(position, leaf.request, move, place))
                except RefusedError as refusal:
                    refusals.append(Refusal(leaf.request, move, str(refusal)))
            if refusals and all(step.move and step.move.mishap for step, _ in own):
                return refusals[0]
            if len(options) == 1 or not any(self._is_raced(step) for step, _ in own):
                return own
            # One edit is as good as another, so the branches that do no more keep one order.
            aside = leaf.request.label.at not in self.races.branches
            if not (aside and only_edits):
                found += own
            only_edits |= aside
        return found

    def _is_raced(self, step: Step) -> bool:
        request = step.request
        if isinstance(request, StartChild):
            return self.races.edits or request.label.name in self.races.names
        return self.races.shows_in(step.events)

    def advance(
        self, position: Position, request: Request, move: Move, place: int | None
    ) -> Advance:
        turns: list[Turn] = []
        if isinstance(request, StartChild):
            state, events = engine.start(self.plan, request.task, count=False)
            turns.append(Turn(None, None, events))
            above = (*position.above, (position.state, request))
            position = position._replace(state=state, above=above)
        else:
            if move.files:
                written = position.written.insert(visit(request.label), move.files)
                position = position._replace(written=written)
            edits = isinstance(request, AgentWork | Execute) and request.edits and move.files != ()
            position = self._answer(position, request, move.answer, turns, edits)
        position = self._settle(position, turns)
        return Step(request, move, tuple(turns), place), position

    def _answer(
        self, position: Position, request: Request, given: Answer, turns: list[Turn], edits: bool
    ) -> Position:
        state, events = engine.answer(self.plan, position.state, request.id, given)
        _, above, project, count, written = position
        if events or not isinstance(request, Survey):
            turns.append(Turn(request, given, events))
        for event in events:
            if event.kind == "saved":
                value = merged(project.get(event.detail), event.value)
                project = project.insert(event.detail, value)
            elif written and event.kind in ("started", "done", "skipped"):
                written = written.discard(visit(event.label))
        return Position(state, above, project, count + edits, written)

    def _settle(self, position: Position, turns: list[Turn]) -> Position:
        """Give the answers that are nobody's decision."""
        while True:
            state = position.state
            request: Request
            given: Answer
            if state.frame is None and position.above:
                (parent, request), given = position.above[-1], state.result()
                position = position._replace(state=parent, above=position.above[:-1])
            else:
                for leaf in leaves(state):
                    if isinstance(request := leaf.request, Survey):
                        given = _survey(request, position)
                        break
                    if isinstance(request, Lookup):
                        given = self._look_up(request, position)
                        break
                else:
                    return position
            position = self._answer(position, request, given, turns, False)

    def _look_up(self, lookup: Lookup, position: Position) -> Found:
        values = dict(position.project)
        if any(not name.startswith(uses.PROJECT) for name in lookup.names):
            values |= self.extensions.stand_in_values(lookup)
        return Found(tuple((name, values[name]) for name in lookup.names if name in values))


def _survey(survey: Survey, position: Position) -> Surveyed:
    tree = str(position.edits)
    if not survey.selectors:
        return Surveyed(tree, survey.since not in ("", tree))
    files = dict(position.written.get(visit(survey.label), ()))
    read = files.__getitem__
    selected = tuple(globs.select(each, files, read, read) for each in survey.selectors)
    return Surveyed(tree, survey.since != tree, tuple(files), (), selected)
