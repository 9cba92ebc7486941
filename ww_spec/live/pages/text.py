"""A whole page, as text."""

from collections.abc import Iterator
from shlex import quote

from ww_spec.engine import Event
from ww_spec.engine.answers import GiveUp, HandIn
from ww_spec.engine.requests import AgentWork, Approve, Choose, Execute, StartChild, Stop
from ww_spec.language.problems import printable
from ww_spec.live import claims, roles, roots
from ww_spec.live.pages.calls import Calls
from ww_spec.live.pages.work import Writer, hanging, some
from ww_spec.live.roles import Caller
from ww_spec.live.runs import Open, Run

_SUMMARIES = 10
_ACTIVITIES = {
    "pending": "is due",
    "running": "is running in another call",
    "interrupted": "was interrupted",
    "surviving": "was interrupted, and a process of its own still runs",
}


class Page:
    def __init__(self, run: Run, opens: list[Open], caller: Caller, first: bool) -> None:
        """`first` is for a reader who may not have seen any page of this task."""
        self.run, self.opens, self.caller, self.first = run, opens, caller, first
        here, root = roots.here(), run.store.root
        self._absolute, self._stranded = here != root, not here
        found = here == root or (here and roots.task_root(here) == root)
        self._root = "" if found else root

    def text(self) -> str:
        mine = [each for each in self.opens if self.caller.holds(each)]
        if self.caller.role == "worker":
            parts = [self._request(each) for each in mine] or [self._handoff()]
        else:
            parts = [self._request(each) for each in self.opens] or [self._ending()]
        texts = ["\n".join(part) for part in parts]
        if len(texts) > 1:
            texts.insert(0, f"{len(texts)} things are open; take them in any order, or at once.")
        if self._stranded:
            texts.insert(0, f"Your folder is gone. Go on from: cd {quote(self._root)}")
        return printable("\n\n".join(texts))

    def _writer(self, run: Run) -> Writer:
        return Writer(run, self._absolute)

    def _request(self, to: Open) -> Iterator[str]:
        run, request = to
        writer, calls = self._writer(run), Calls(run, self._root)
        title = f"{run.task}: {request.label.entry}"
        match request:
            case AgentWork():
                yield title
                yield from self._work(to)
            case Choose():
                yield title
                yield hanging("Question: ", request.question)
                yield from (hanging(f"- {label}: ", text) for label, text in request.outcomes)
                yield calls.choose(request)
            case Stop():
                yield f"{title} has stopped ({request.reason})"
                yield hanging("", request.message)
                yield from writer.failures(request.failures)
                yield "Ask the operator, and run only what they choose:"
                yield from calls.stop(request)
            case Approve():
                yield f"{title} needs a person's approval{' again' * request.again}"
                yield from approval(writer, request)
                yield f"Ask the operator to type this in a terminal: {calls.call('approve')}"
            case StartChild():
                yield f"{title} waits for a child task"
                yield writer.child(request)
                yield calls.child(request)
            case _:
                yield f"{title} {activity(to)}"
                if isinstance(request, Execute) and (claim := claims.find(run, request)):
                    yield f"Its output: {writer.path(claim.stdout)}"
                yield f"To go on: {calls.call('next')}"

    def _work(self, to: Open) -> Iterator[str]:
        run, work = to
        writer = self._writer(run)
        if roles.is_delegated(work) and self.caller.role != "worker":
            yield from self._delegation(to)
            return
        role = f"--role {self.caller.role or 'manager'}" * bool(work.assignment)
        role += f" --assignment {self.caller.assignment}" * (self.caller.role == "worker")
        calls = Calls(run, self._root, role)
        # The first work of a child, or after a handoff, may come on any page.
        new = self.first or not work.handovers
        pointer = self.caller.role == "worker" and run.plan.settings.worker_requirements != "full"
        if new and pointer:
            yield f"Requirements: see `{calls.call('requirements')}`"
        yield from writer.requirements(new and not pointer)
        yield from writer.work(work)
        yield ""
        yield from calls.work(work)
        if (new or work.failures) and work.label.phase != "input":
            yield calls.give_up(work)

    def _delegation(self, to: Open) -> Iterator[str]:
        worker = to.request.worker
        named = [(key, getattr(worker, key)) for key in ("agent", "model", "reasoning", "profile")]
        wanted = ", ".join(f"{key} {value}" for key, value in named if value)
        calls = Calls(to.run, self._root)
        yield f"Start a worker{wanted and f' ({wanted})'}, and give it only this:"
        yield calls.call("instruction", f"--role worker --assignment {roles.token(to)}")
        yield f"When it reports back: {calls.call('next', '--role manager')}"

    def _handoff(self) -> Iterator[str]:
        """Tell the manager, from the journal, what a worker has done."""
        run, token = self.caller.addressed or self.run, self.caller.assignment
        writer = self._writer(run)
        yield "Your assignment has ended. Stop, and give the manager all of this:"
        yield f"Handoff of assignment {token}"
        for entry in run.journal("answer"):
            if entry.data.get("assignment") != roles.assignment_of(token):
                continue
            if isinstance(entry.answer, GiveUp):
                yield hanging(f"Gave up on {entry.step}: ", entry.answer.reason)
            elif isinstance(entry.answer, HandIn):
                yield from writer.handovers((entry.request,))
        for each in self.opens:
            if isinstance(each.request, Stop):
                yield hanging(f"Stopped ({each.request.reason}): ", each.request.message)
        yield f"Manager: {Calls(self.run, self._root).call('next', '--role manager')}"

    def _ending(self) -> Iterator[str]:
        run = self.run
        yield hanging(f"{run.task}: {run.status}. ", run.state.failure).rstrip()
        handed_in = [e for e in run.journal("answer") if getattr(e.answer, "summary", "")]
        latest = list({entry.step: entry.answer.summary for entry in handed_in}.items())
        if (earlier := len(latest) - _SUMMARIES) > 0:
            yield f"- {earlier} earlier steps, which `ww log` shows"
        yield from (hanging(f"- {step}: ", summary) for step, summary in latest[-_SUMMARIES:])
        if following := recommended(run):
            words = f'--workflow {quote(following)} --requirements "<text>"'
            yield f"Ask the operator whether `{following}` should follow. Only if they agree:"
            yield Calls(run, self._root).call("run", words)


def approval(writer: Writer, gate: Approve) -> Iterator[str]:
    yield hanging("", gate.text)
    yield from writer.handovers(gate.handovers)
    if gate.changed:
        yield f"Changed since it was approved: {some(gate.changed)}"


def set_aside(events: list[Event]) -> Iterator[str]:
    """Tell of the items and children that a call has gone on without."""
    found = [event for event in events if event.kind == "set_aside"]
    for event in found[:_SUMMARIES]:
        yield hanging(f"`{event.label.scope}` is set aside, ", event.detail)
    if (more := len(found) - _SUMMARIES) > 0:
        yield f"so are {more} more, which `ww log` shows"


def activity(to: Open) -> str:
    """Say how something automatic stands."""
    return _ACTIVITIES[claims.standing(*to)]


def recommended(run: Run) -> str:
    finished = run.status == "completed" and not run.parent
    return run.plan.workflows[run.state.task.workflow].recommends if finished else ""
