"""A run against a player who stands in for agents, commands and the operator."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from ww_spec import engine
from ww_spec.engine import Event, RefusedError, State, Task
from ww_spec.engine.answers import Answer
from ww_spec.engine.requests import Execute, Lookup, Request, StartChild, Stop, Survey
from ww_spec.engine.state import Value
from ww_spec.language.plan import Plan
from ww_spec.verify.world import World


class Player(Protocol):
    def answers(self, request: Request, state: State, world: World) -> Iterable[Answer]:
        """Return the answers to a request, in order; or none, to leave it open for good."""


class Turn(NamedTuple):
    request: Request | None  # None at the start of a task
    answer: Answer | None
    events: list[Event]


class Replay(NamedTuple):
    status: str  # completed, stopped or refused
    turns: list[Turn]  # of the task and its children, in order
    state: State | None  # the task's last; None if it could not start
    project_values: dict[str, Value]
    open: Request | None = None  # where it stopped or was refused
    message: str = ""

    @property
    def reason(self) -> str:
        if self.status != "stopped":
            return ""
        return self.open.reason if isinstance(self.open, Stop) else "approval_needed"

    @property
    def events(self) -> list[Event]:
        return [event for turn in self.turns for event in turn.events]

    @property
    def steps(self) -> list[str]:
        return [event.label.entry for event in self.events if event.kind in ("handed_in", "ran")]

    @property
    def commands(self) -> list[list[str]]:
        asked = [turn.request for turn in self.turns]
        return [list(r.program.argv) for r in asked if isinstance(r, Execute) and r.program.argv]


def replay(plan: Plan, task: Task, player: Player, world: World) -> Replay:
    """Play a task to its end, or until nothing that is open gets an answer."""
    return _Session(plan, player, world).play(task)


class _Session:
    def __init__(self, plan: Plan, player: Player, world: World) -> None:
        self.plan, self.player, self.world = plan, player, world
        self.turns: list[Turn] = []
        self.top: State | None = None
        self.asking: Request | None = None
        self.unanswered: list[Request] = []

    def play(self, task: Task) -> Replay:
        try:
            state = self._drive(task)
        except RefusedError as refusal:
            return Replay(
                "refused", self.turns, self.top, self.world.values, self.asking, str(refusal)
            )
        if state.frame is None:
            return Replay("completed", self.turns, state, self.world.values)
        stop = self.unanswered[0]
        return Replay(
            "stopped", self.turns, state, self.world.values, stop, getattr(stop, "message", "")
        )

    def _drive(self, task: Task) -> State:
        state = self._record(None, None, engine.start(self.plan, task))
        left_open: set[str] = set()
        while request := next((r for r in engine.pending(state) if r.id not in left_open), None):
            before = state
            for answer in self._answers(request, state):
                self.asking = request
                state = self._record(
                    request, answer, engine.answer(self.plan, state, request.id, answer)
                )
            if state is before:
                left_open.add(request.id)
                self.unanswered.append(request)
        return state

    def _answers(self, request: Request, state: State) -> Iterable[Answer]:
        if isinstance(request, Survey):
            return [self.world.survey(request)]
        if isinstance(request, Lookup):
            return [self.world.look_up(request)]
        if isinstance(request, StartChild):
            self.asking = request
            child = self._drive(request.task)
            return [] if child.frame else [child.result()]
        return self.player.answers(request, state, self.world)

    def _record(
        self, request: Request | None, answer: Answer | None, transition: tuple[State, list[Event]]
    ) -> State:
        state, events = transition
        self.turns.append(Turn(request, answer, events))
        self.world.observe(events)
        if not state.task.parent:
            self.top = state
        return state
