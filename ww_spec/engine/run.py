"""One transition in progress: a working copy of the state, and what every kind of node needs."""

from typing import Any, NamedTuple

from ww_spec.engine import monitors
from ww_spec.engine.requests import Failure, Label, Request, Stop
from ww_spec.engine.state import Collection, Event, Exit, Frame, Scope, State
from ww_spec.language.plan import Node, Plan

# The stops that say that work went wrong, as opposed to asking for a decision.
_FAILURES = frozenset({"work_failed", "handler_failed", "child_failed", "fix_limit", "loop_limit"})
_NO_COLLECTION = Collection()


class Descend(NamedTuple):
    """Enter a child, and come back to `frame` when it ends."""

    frame: Frame
    child: int
    scope: Scope


class Ask(NamedTuple):
    """Wait for work or a command, once the guards allow it."""

    frame: Frame
    request: Request | Exit


Move = Frame | Exit | Descend | Ask


class Run:
    def __init__(self, plan: Plan, state: State) -> None:
        self.plan = plan
        self.limits = plan.settings.limits
        self.task = state.task
        self.values = state.values
        self.collections = state.collections
        self.notes = state.notes
        self.visits = state.visits
        self.monitors = state.monitors
        self.events: list[Event] = []
        self.target = 0  # the node that a goto is on its way to

    def state(self, frame: Frame | None, failure: str = "") -> State:
        kept = (self.values, self.collections, self.notes, self.visits, self.monitors)
        return State(self.task, frame, *kept, failure)

    def node(self, scope: Scope, node: int) -> Node:
        return self.plan.workflows[scope.workflow].nodes[node]

    def first_child(self, node: Node, scope: Scope) -> int:
        """Return the child to start with: the first, unless a goto leads into another."""
        if self.target:
            for child in node.children:
                if self.node(scope, child).holds(self.target):
                    return child
        return node.children[0]

    def collection(self, context: str) -> Collection:
        return self.collections.get(context, _NO_COLLECTION)

    def note(self, key: str, value: Any) -> None:
        self.notes = self.notes.discard(key) if value is None else self.notes.insert(key, value)

    def label(self, node: Node, scope: Scope, phase: str = "") -> Label:
        task = self.task
        child = scope.child and self.collection("children").records[scope.child].id
        where = scope.item or child
        if task.parent and task.id:
            own = task.id.rpartition("/")[2]
            where = f"{own}/{where}" if where else own
        path = scope.caller + node.path
        place = (node.at, scope.workflow, node.id, node.role)
        return Label(node.name, path, *place, phase, where, scope.item, child)

    def ticket(self, label: Label, purpose: str = "") -> str:
        """Return the ID of a new request: the step, its item or child, and the visit."""
        key = label.path or label.name
        if purpose := purpose or label.phase:
            key = f"{key}+{purpose}"
        if stage := label.item or label.child:
            key = f"{key}@{stage}"
        if self.visits is None:
            return key
        visit = self.visits.get(key, 0) + 1
        self.visits = self.visits.insert(key, visit)
        return f"{key}:{visit}"

    def emit(self, kind: str, label: Label, detail: str = "") -> None:
        event = Event(kind, label, detail)
        self.events.append(event)
        if self.monitors:
            self.monitors = monitors.observe(self.plan.invariants, self.monitors, event)

    def stop(
        self,
        frame: Frame,
        reason: str,
        message: str,
        retry: str = "try it again",
        force: str = "skip it",
        failures: tuple[Failure, ...] = (),
        missing: str = "",
    ) -> Frame | Exit:
        """Ask the operator, unless something above deals with failures itself."""
        label = self.label(self.node(frame.scope, frame.node), frame.scope)
        if frame.scope.tolerant and reason in _FAILURES and not missing:
            causes = "".join(f" {failure.id}: {failure.why}." for failure in failures)
            return Exit("failed", label.path, message + causes)
        self.emit("stopped", label, reason)
        ticket = self.ticket(label, "stop")
        return wait(frame, Stop(ticket, label, reason, message, retry, force, failures, missing))


def wait(frame: Frame, request: Request) -> Frame:
    return Frame(frame.node, frame.scope, frame.data, (), request, frame.deferred)


def holding(frame: Frame, data: Any) -> Frame:
    """Return the frame with other data, and no request."""
    return Frame(frame.node, frame.scope, data, frame.inner)
