"""The `auto` runtime: a manager hands assignments to workers, who may answer only their own.

Tokens guard against a confused agent. A caller who names no role may do anything.
"""

from typing import NamedTuple

from ww_spec.engine import RefusedError
from ww_spec.engine.requests import AgentWork
from ww_spec.live.runs import Open, Run

RUNTIMES = {
    "single": "One agent does every step.",
    "auto": "A manager hands each assignment to a worker, with the model that its step names.",
}


class Caller(NamedTuple):
    role: str = ""  # manager, worker, or nothing; only an `auto` run has workers
    assignment: str = ""
    addressed: Run | None = None  # the run that the call named

    def holds(self, to: Open) -> bool:
        return is_delegated(to.request) and token(to) == self.assignment

    def own(self, run: Run) -> list[Open]:
        return [to for request in run.pending() if self.holds(to := Open(run, request))]

    def check(self, to: Open) -> None:
        """Refuse a worker what is not part of its assignment."""
        if self.role != "worker" or self.holds(to):
            return
        if not is_delegated(to.request):
            raise RefusedError(f"`{to.request.label.entry}` is the manager's; report back to them")
        if not self.assignment:
            raise RefusedError("a worker needs the --assignment that the manager gives it")
        if own := self.own(to.run):
            raise RefusedError(f"your assignment is `{own[0].request.id}`, not `{to.request.id}`")
        raise RefusedError(f"the assignment `{self.assignment}` has ended; report to the manager")


def is_delegated(request: object) -> bool:
    if not (isinstance(request, AgentWork) and request.assignment):
        return False
    return request.worker.role != "manager" and not request.form.interactive


def token(to: Open) -> str:
    assignment: str = to.request.assignment
    times = len(to.run.journal("reassign", assignment)) if assignment else 0
    return f"{assignment}-{times}" if times else assignment


def assignment_of(token: str) -> str:
    return token.partition("-")[0]


def ended(run: Run) -> list[str]:
    """Return the assignments that were worked on and have nothing open, oldest first."""
    worked = dict.fromkeys(entry.data.get("assignment") for entry in run.journal("answer"))
    going_on = {getattr(request, "assignment", "") for request in run.pending()}
    return [each for each in worked if each and each not in going_on]


def reassign(to: Open) -> None:
    """Void the token that a lost worker holds."""
    if not is_delegated(to.request):
        raise RefusedError(f"no worker holds `{to.request.label.entry}`")
    to.run.note("reassign", to.request.assignment, step=to.request.label.entry)
