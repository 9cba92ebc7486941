"""A run against a player who stands in for agents, commands and the operator."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import NamedTuple, Protocol

from ww_spec import engine
from ww_spec.engine import Event, RefusedError, State, Task
from ww_spec.engine.answers import Answer
from ww_spec.engine.requests import Execute, Item, Label, Lookup, Request, StartChild, Stop, Survey
from ww_spec.engine.state import Value
from ww_spec.language.plan import Pairs, Plan
from ww_spec.verify.garbage import without_collection
from ww_spec.verify.world import World

MAX_VISITS = 20_000  # of one step, for one item or child
MAX_GENERATIONS = 30

Pick = Callable[[list[Request]], Request]  # which of the open requests is answered next


class Player(Protocol):
    def answers(self, request: Request, state: State, world: World) -> Iterable[Answer]:
        """Return the answers to a request, in order; or none, to leave it open for good."""


class Turn(NamedTuple):
    request: Request | None  # None at the start of a task
    answer: Answer | None
    events: list[Event]
    traces: Pairs = ()  # what the engine does not hear of: `wrote`, `deleted`, `stderr`
    beside: tuple[Label, ...] = ()  # what else was open


class Replay(NamedTuple):
    status: str  # completed, stopped or refused; endless or unscripted if it was cut short
    turns: list[Turn]  # of the task and its children, in order
    state: State | None  # the task's last; None if it could not start
    project_values: dict[str, Value]
    open: Request | None = None  # where it stopped or was refused
    message: str = ""
    plan: Plan | None = None

    @property
    def reason(self) -> str:
        if self.status != "stopped":
            return ""
        return self.open.reason if isinstance(self.open, Stop) else "approval_needed"

    @property
    def events(self) -> list[Event]:
        return [event for turn in self.turns for event in turn.events]

    def of(self, *kinds: str) -> list[Event]:
        return [event for turn in self.turns for event in turn.events if event.kind in kinds]

    @property
    def labels(self) -> list[Label]:
        """Each hand-in and each run of a command."""
        return [event.label for event in self.of("handed_in", "ran")]

    @property
    def steps(self) -> list[str]:
        return [label.entry for label in self.labels]

    @property
    def executed(self) -> list[Execute]:
        """The `argv` commands."""
        asked = [turn.request for turn in self.turns]
        return [r for r in asked if isinstance(r, Execute) and r.program.argv]

    @property
    def commands(self) -> list[list[str]]:
        return [list(execute.program.argv) for execute in self.executed]

    @property
    def variables(self) -> dict[str, Value]:
        values = self.state.values.items() if self.state else ()
        return {name: value for name, value in sorted(values) if not name.startswith("ww.")}

    @property
    def metadata(self) -> dict[str, Value]:
        """By the paths that a hand-in gives: `room.name` or `project_metadata.city`."""
        values = {**dict(self.state.values.items() if self.state else ()), **self.project_values}
        return {
            name.removeprefix("ww.").removeprefix("metadata."): value
            for name, value in sorted(values.items())
            if name.startswith(("ww.metadata.", "ww.project_metadata."))
        }

    def entries(self, children: bool = False) -> dict[str, Item]:
        """Return the task's items, or its children, as it left them."""
        collections = sorted(self.state.collections.items()) if self.state else ()
        wanted = [each for context, each in collections if (context == "children") == children]
        return {entry.id: entry for each in wanted for entry in each.listed()}


class PlayerError(Exception):
    """The player cannot go on."""

    replay: Replay  # as far as it came


class _EndlessError(Exception):
    pass


@without_collection()
def replay(
    plan: Plan, task: Task, player: Player, world: World, pick: Pick = itemgetter(0)
) -> Replay:
    """Play a task to its end, or until nothing that is open gets an answer."""
    return _Session(plan, player, world, pick).play(task)


class _Session:
    def __init__(self, plan: Plan, player: Player, world: World, pick: Pick) -> None:
        self.plan, self.player, self.world, self.pick = plan, player, world, pick
        self.turns: list[Turn] = []
        self.top: State | None = None
        self.asking: Request | None = None
        self.unanswered: list[Request] = []
        self.visits: dict[tuple[str, str], int] = {}

    def play(self, task: Task) -> Replay:
        try:
            state = self._drive(task)
        except RefusedError as refusal:
            return self._result("refused", self.asking, str(refusal))
        except _EndlessError as cause:
            return self._result("endless", self.asking, str(cause))
        except PlayerError as error:
            error.replay = self._result("unscripted", self.asking, str(error))
            raise
        if state.frame is None:
            return self._result("completed", None, "")
        stop = self.unanswered[0]
        return self._result("stopped", stop, getattr(stop, "message", ""))

    def _result(self, status: str, request: Request | None, message: str) -> Replay:
        return Replay(status, self.turns, self.top, self.world.values, request, message, self.plan)

    def _drive(self, task: Task) -> State:
        state, events = engine.start(self.plan, task)
        self._record(state, Turn(None, None, events))
        left_open: set[str] = set()
        while waiting := [r for r in engine.pending(state) if r.id not in left_open]:
            # What ww finds out by itself waits for nobody, as in a real run.
            own = [request for request in waiting if type(request) in (Survey, Lookup)]
            request = self._visit(own[0] if own else self.pick(waiting))
            beside = tuple([other.label for other in waiting if other is not request])
            before = state
            for answer in self._answers(request, state):
                self.asking = request
                state, events = engine.answer(self.plan, state, request.id, answer)
                self._record(state, Turn(request, answer, events, self.world.traces(), beside))
            if state is before:
                left_open.add(request.id)
                self.unanswered.append(request)
        return state

    def _visit(self, request: Request) -> Request:
        self.asking, label = request, request.label
        step = (label.path, label.scope)
        self.visits[step] = visits = self.visits.get(step, 0) + 1
        if visits > MAX_VISITS:
            raise _EndlessError(f"`{label.entry}` has come up {MAX_VISITS:,} times")
        if isinstance(request, StartChild) and request.task.parent.count("/") >= MAX_GENERATIONS:
            raise _EndlessError(f"child tasks are nested {MAX_GENERATIONS} deep")
        return request

    def _answers(self, request: Request, state: State) -> Iterable[Answer]:
        if isinstance(request, Survey):
            return [self.world.survey(request)]
        if isinstance(request, Lookup):
            return [self.world.look_up(request)]
        if isinstance(request, StartChild):
            child = self._drive(request.task)
            return [] if child.frame else [child.result()]
        return self.player.answers(request, state, self.world)

    def _record(self, state: State, turn: Turn) -> None:
        self.turns.append(turn)
        self.world.observe(turn.events)
        if not state.task.parent:
            self.top = state
