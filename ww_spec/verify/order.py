"""How a scenario names steps, and the order that it gives to work that is open together."""

from collections import Counter, deque
from collections.abc import Iterable

from ww_spec.engine.requests import AgentWork, Approve, Execute, Label, Request, StartChild
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Place


def names(label: Label) -> tuple[str, ...]:
    """Return what a scenario may call a step, the fullest first."""
    by_path = label._replace(name=label.path)
    return (label.entry, by_path.entry, label.title, by_path.title)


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
            if due in _names(request):
                self._later[self._due.popleft()] -= 1
                return request
            if isinstance(request, StartChild):
                child = request.label.child
                if due.endswith(f"[{child}]") or f"[{child}/" in due:
                    return request
        free = (r for r in waiting if not any(self._later[name] for name in _names(r)))
        return next(free, waiting[0])

    def unused(self) -> list[tuple[Place, str]]:
        if not self._due:
            return []
        return [(self._due[0].at, f"`{self._due[0]}` was not open at its turn in `order`")]


def _names(request: Request) -> tuple[str, ...]:
    return names(request.label) if isinstance(request, AgentWork | Execute | Approve) else ()
