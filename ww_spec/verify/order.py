"""How a scenario names steps, and the order that it gives to work that is open together."""

from collections import Counter, deque
from collections.abc import Iterable

from ww_spec.engine.requests import Choose, Label, Request, StartChild, Stop
from ww_spec.language.nodes import Text
from ww_spec.language.plan import (
    Approval,
    Call,
    Check,
    Group,
    Handoff,
    Loop,
    Node,
    Parallel,
    Place,
    Plan,
    RunChild,
)

_PHASES: dict[type, str] = {Choose: "outcome", Stop: "stop", StartChild: "child"}


def names(label: Label) -> tuple[str, ...]:
    """Return what a scenario may call a step, the fullest first."""
    title, entry = label.title, label.entry
    own = len(label.name)
    return (entry, label.path + entry[own:], title, label.path + title[own:])


def short(name: str) -> str:
    """Return a name without the `ext/VENDOR/NAME/handlers:` that ww.yaml has before it."""
    return name.partition(":")[2] if name.startswith("ext/") and ":" in name else name


def only_begins(node: Node) -> bool:
    """Say whether a node is a step that begins, though nobody hands it in and no command runs."""
    if isinstance(node.does, Group):
        return bool(node.role and node.children)
    return isinstance(node.does, Loop | Parallel | Call | Approval | Handoff | RunChild)


def rule_of(plan: Plan | None, label: Label) -> str:
    """Return the ID of the rule that a command checks. Its name is only its program's."""
    if plan is None or label.role != "check":
        return ""
    does = plan.workflows[label.workflow].nodes[label.node].does
    return does.rule.id if isinstance(does, Check) and does.rule.text else ""


class Order:
    def __init__(self, entries: Iterable[Text]) -> None:
        self._due = deque(entries)
        self._later: Counter[str] = Counter(self._due)

    def pick(self, waiting: list[Request]) -> Request:
        """Take the work whose turn it is; until that is open, work that has no turn of its own."""
        if not self._due:
            return waiting[0]
        due = self._due[0]
        for request in waiting:
            if due in turn_names(request):
                self._later[self._due.popleft()] -= 1
                return request
        for request in waiting:
            child = request.label.child
            if isinstance(request, StartChild) and (f"[{child}]" in due or f"[{child}/" in due):
                return request
        free = (r for r in waiting if not any(self._later[name] for name in turn_names(r)))
        return next(free, waiting[0])

    def unused(self) -> list[tuple[Place, str]]:
        if not self._due:
            return []
        return [(self._due[0].at, f"`{self._due[0]}` was not open at its turn in `order`")]


def turn_names(request: Request) -> tuple[str, ...]:
    """Return what `order` may call a request. What has no entry in `steps` says what it is."""
    phase = _PHASES.get(type(request))
    return names(request.label._replace(phase=phase) if phase else request.label)
