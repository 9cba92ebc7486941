"""A call's dealings with a project's tasks: it does what is automatic, and takes answers.

Other calls may work on the same task at the same time. Each change is one short transaction that
first catches up with theirs. A session is used from one thread; its commands run in others.
"""

import gc
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from ww_spec import engine
from ww_spec.engine import Event, RefusedError, State, Task
from ww_spec.engine.answers import Answer, ChildStarted, Found, HandIn, Ran
from ww_spec.engine.requests import Execute, Lookup, StartChild, Survey
from ww_spec.engine.values import WORKSPACE, merged
from ww_spec.live import artifacts, claims, plans, roots, tasks
from ww_spec.live.runs import Open, Run
from ww_spec.live.store import Store

if TYPE_CHECKING:
    from ww_spec.live.jobs import Jobs
    from ww_spec.live.replan import Edit

__all__ = ["Open", "Session"]

Result = TypeVar("Result")
_USAGE = ("seconds", "input_tokens", "output_tokens", "cost")


class Session:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.store = Store(self.root)
        self.events: list[Event] = []  # all that this call has brought about
        self.remarks: list[str] = []  # what the caller should know, besides the page
        self.progress: Callable[[str], object] = lambda line: None
        self._runs: dict[int, Run] = {}
        self._edits: dict[int, Edit | None] = {}
        self._jobs: Jobs | None = None
        self._locks: dict[int, int] = {}  # by claim

    def close(self) -> None:
        """End the commands that still run. The next call finds them interrupted."""
        if self._jobs:
            self._jobs.close()
        while self._locks:
            os.close(self._locks.popitem()[1])
        self.store.close()

    def run(self, identifier: int) -> Run:
        if identifier in self._runs:
            self._runs[identifier].refresh()
        else:
            self._runs[identifier] = Run(self.store, identifier)
        return self._runs[identifier]

    def find(self, task: str, number: str | None = None) -> Run:
        """Return a task's latest run, or the one that `2` or `02-review` names."""
        if not (found := tasks.run_ids(self.store, task)):
            raise tasks.not_found(self.store, task)
        numbered = {str(count): run for count, run in enumerate(found, 1)}
        wanted = number.partition("-")[0].lstrip("0") if number else str(len(found))
        if wanted not in numbered:
            raise RefusedError(f"`{task}` has {len(found)} run(s), and none is `{number}`")
        return self.run(numbered[wanted])

    def start(self, task: Task, fresh_items: bool = False) -> Run:
        return self.run(tasks.start(self.store, task, fresh_items))

    def family(self, run: Run) -> list[Run]:
        return [self.run(each) for each in tasks.descendants(self.store, [run.id])]

    def child(self, run: Run, request: str) -> Run | None:
        found = run.child(request)
        return self.run(found) if found else None

    def current(self, run: Run) -> Run:
        """Return the run, or once a child has ended, the task that goes on."""
        run.refresh()
        while run.status != "open" and run.parent:
            run = self.run(run.parent)
        return run

    def usage(self, run: Run) -> dict[str, Any]:
        """Add up what launched agents have used for a task and its children."""
        turns = [entry.data for each in self.family(run) for entry in each.journal("usage")]
        sums = {key: sum(turn.get(key) or 0 for turn in turns) for key in _USAGE}
        return {"turns": len(turns), **sums}

    def project_metadata(self) -> dict[str, Any]:
        rows = self.store.rows("SELECT name, value FROM project_metadata ORDER BY name")
        return {name: plans.decode(self.store, value) for name, value in rows}

    def edit(self, run: Run) -> "Edit | None":
        """Return how the run's workflow was edited, if the operator has yet to decide on that."""
        if run.id not in self._edits:
            self._edits[run.id] = None
            if run.status == "open" and plans.edited(self.root, run.sources):
                from ww_spec.live import replan

                self._edits[run.id] = replan.examine(run, self.remarks)
        edit = self._edits[run.id]
        return edit if edit and edit.sources != run.sources else None

    def waiting(self, run: Run) -> list[Open]:
        """Return all that is open in a task and its children, and change nothing of it."""
        found = []
        for request in run.pending():
            child = isinstance(request, StartChild) and self.child(run, request.id)
            found += (child and self.waiting(child)) or [Open(run, request)]
        return found

    def standing(self, run: Run) -> list[Open]:
        """Like `waiting`, but an edited workflow comes before all else that its run asks."""
        found = self.waiting(run)
        runs = dict.fromkeys([run, *(each.run for each in found)])
        stops = [Open(each, edit.stop) for each in runs if (edit := self.edit(each))]
        return stops[:1] or found

    def advance(self, run: Run, wait: bool = True, start_children: bool = False) -> list[Open]:
        """Do all that is automatic, and return what then waits for an agent or the operator."""
        while self._step(self.current(run), start_children) or (wait and self.wait()):
            continue
        found = self.standing(self.current(run))
        return [each for each in found if not isinstance(each.request, Execute | Survey | Lookup)]

    def recover(self, run: Run) -> bool:
        """Tell the engine of the commands whose calls were killed. Say whether there were any."""
        commands = [to for to in self.waiting(run) if isinstance(to.request, Execute)]
        found = [(to, claim) for to in commands if (claim := claims.find(*to))]
        return bool(sum(self._recover(to, claim) for to, claim in found))

    def spawn(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Do `work` in a thread. `wait` hands its result to `then`."""
        if self._jobs is None:
            from ww_spec.live.jobs import Jobs

            self._jobs = Jobs()
            gc.enable()  # a call that runs commands may be a long one
        self._jobs.spawn(work, then)

    def wait(self) -> bool:
        """Take in the next job to end, if any is going on."""
        if not (self._jobs and self._jobs.active):
            return False
        self._jobs.wait()
        # That took time, in which the workflow may have been edited.
        self._edits = {key: edit for key, edit in self._edits.items() if edit}
        return True

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make all the changes inside, or none."""
        known = len(self.events)
        try:
            with self.store.writing():
                yield
        except BaseException:
            del self.events[known:]
            for run in self._runs.values():
                run.forget()
            raise

    def submit(self, to: Open, answer: Answer, **data: Any) -> None:
        """Take an answer, or raise RefusedError and change nothing."""
        run, request = to
        with self.changing():
            if not self.is_open(to):
                raise RefusedError(f"`{request.label.entry}` has been answered by another call")
            text = ""
            if isinstance(answer, HandIn):
                text, answer = answer.artifact, artifacts.without_text(request, answer)
            before = run.state
            state, events = engine.answer(run.plan, before, request.id, answer)
            if text.strip():
                data["files"] = [artifacts.keep(run, request, text)]
            data["assignment"] = getattr(request, "assignment", "")
            if state.task.id != before.task.id and tasks.run_ids(self.store, state.task.id):
                raise RefusedError(f"there is already a task `{state.task.id}`")
            run.save(state, run.record(request, answer, events, **data))
            self._follow(run, before, events)

    def start_child(self, to: Open, **changes: Any) -> Run:
        """Start the child that a request asks for, unless another call has."""
        run, request = to
        with self.changing():
            if child := self.child(run, request.id):
                return child
            if not request.started:
                self.submit(to, ChildStarted())
            task = request.task._replace(**changes)
            earlier = tasks.run_ids(self.store, task.id)
            columns = {"plan": run.digest, "sources": run.sources, "parent": run.id}
            columns |= {"parent_request": request.id, "earlier": earlier[-1] if earlier else None}
            return self.run(tasks.create(self.store, task, run.plan, False, **columns))

    def is_open(self, to: Open) -> bool:
        to.run.refresh()
        return any(request.id == to.request.id for request in to.run.pending())

    def _follow(self, run: Run, before: State, events: list[Event]) -> None:
        """Carry a transition's consequences beyond its own run."""
        self.events += events
        for event in events:
            if event.kind == "saved":
                value = merged(self.project_metadata().get(event.detail), event.value)
                row = event.detail, json.dumps(value)
                self.store.rows("INSERT OR REPLACE INTO project_metadata VALUES (?, ?)", *row)
        workspace = run.state.values.get(WORKSPACE)
        if workspace and workspace != before.values.get(WORKSPACE):
            roots.point_back(os.path.join(self.root, str(workspace)), self.root)
        if run.parent and run.state.task.id != before.task.id:
            parent = self.run(run.parent)
            for request in parent.pending():
                if request.id == run.parent_request:
                    self.submit(Open(parent, request), ChildStarted(run.state.result().id))

    def _step(self, run: Run, start_children: bool) -> bool:
        """Set going what is automatic in a run and its children. Say whether anything moved."""
        moved = False
        for request in run.pending():
            to = Open(run, request)
            if isinstance(request, Execute) and (claim := claims.find(run, request)):
                moved |= self._recover(to, claim)
            elif self.edit(run):
                continue
            elif isinstance(request, Execute):
                moved |= self._execute(to)
            elif isinstance(request, Survey | Lookup):
                moved |= self._settle(to, self.look(to))
            elif isinstance(request, StartChild):
                moved |= self._tend_child(to, start_children)
        return moved

    def _settle(self, to: Open, answer: Answer, **data: Any) -> bool:
        """Give an answer that another call may have given first."""
        with self.changing():
            if self.is_open(to):
                self.submit(to, answer, **data)
        return True

    def look(self, to: Open) -> Answer:
        run, request = to
        if isinstance(request, Survey):
            from ww_spec.live.baselines import survey

            return survey(run, request)
        assert isinstance(request, Lookup)
        values = self.project_metadata()
        if any(not name.startswith("ww.project_metadata.") for name in request.names):
            values |= plans.extensions(self.root).look_up(request)
        return Found(tuple((name, values[name]) for name in request.names if name in values))

    def _tend_child(self, to: Open, start_children: bool) -> bool:
        run, request = to
        child = self.child(run, request.id)
        if child is None:
            due = start_children or request.automatic or request.started
            with self.changing():
                if due and self.is_open(to):
                    self.start_child(to)
            return bool(due)
        if child.status == "open":
            return self._step(child, start_children)
        return self._settle(to, child.state.result())

    def _execute(self, to: Open) -> bool:
        from ww_spec.live import commands

        run, execute = to
        if not (taken := claims.take(run, execute)):
            return True
        claim, self._locks[claim.number] = taken
        job = commands.prepare(run, execute, claim.stdout, claim.stderr, claim.tag)
        began = time.monotonic()
        self.progress(f"{execute.label.entry}: {claims.typed(execute)}  > {claim.stdout}")

        def conclude(ran: Ran) -> None:
            seconds = round(time.monotonic() - began, 3)
            self._conclude(to, claim, ran, seconds=seconds)
            os.close(self._locks.pop(claim.number))
            self.progress(
                f"{execute.label.entry}: {ran.error or f'exit {ran.exit}'}, {seconds:.1f} s"
            )

        self.spawn(lambda: commands.perform(job), conclude)
        return False

    def _recover(self, to: Open, claim: claims.Claim) -> bool:
        """If the call that ran a command is dead, end the command too and say so to the engine."""
        if claim.number in self._locks or not claims.is_orphan(*to, claim):
            return False
        from ww_spec.live import processes

        if not processes.end_survivor(claim.tag):
            return False
        self._conclude(to, claim, Ran(interrupted=True))
        return True

    def _conclude(self, to: Open, claim: claims.Claim, ran: Ran, **data: Any) -> None:
        with self.changing():
            self.store.rows(
                "DELETE FROM running WHERE run = ? AND claim = ?", to.run.id, claim.number
            )
            self._settle(to, ran, files=claims.output(to.run, claim), **data)
        claims.clear(claim)
