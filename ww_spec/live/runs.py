"""One run of a task, as the store holds it: its plan, its state and its journal."""

import json
import os
import re
import time
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from ww_spec import engine
from ww_spec.engine import Event, State, Task, codec
from ww_spec.engine.answers import Answer
from ww_spec.engine.requests import AgentWork, Execute, Label, Lookup, Request, StartChild, Survey
from ww_spec.engine.state import EMPTY
from ww_spec.language.plan import Plan
from ww_spec.live import plans
from ww_spec.live.store import Store

# While commands follow one another, the state is written only this often. The answers in between
# are in the journal, so the cost of a command does not grow with the number of items.
_ANSWERS_PER_SNAPSHOT = 200
_UNLOGGED = ("started", "done", "edited", "saved")


class Entry(NamedTuple):
    """A line of the journal."""

    seq: int
    at: float
    # start, answer, run (a command is about to), dropped (an answer that a replan left out),
    # replan, keep, amend, said, selected, reassign, launch or usage
    kind: str
    request: str
    step: str
    answer: Any
    events: list[list[str]]  # kind, step and detail
    data: dict[str, Any]  # `files` names an artifact, or a command's output


class Run:
    def __init__(self, store: Store, identifier: int) -> None:
        self.store, self.id = store, identifier
        self.home = f".ww/runs/{identifier}"
        self.folder = os.path.join(store.root, self.home)
        self.version = -1
        self._state: State | None = None
        self._plan: tuple[str, Plan] | None = None
        self._unsaved = 0
        self.refresh()

    def refresh(self) -> None:
        """Catch up with what other calls have done."""
        columns = "task, status, parent, parent_request, earlier, plan, sources, kept, version"
        found = self.store.rows(f"SELECT {columns} FROM runs WHERE id = ?", self.id)
        if not found:
            raise engine.RefusedError("the task has been reset")
        self.task: str = found[0][0]
        self.status: str = found[0][1]
        self.parent: int | None = found[0][2]
        self.parent_request, self.earlier, self.digest, self.sources, self.kept = found[0][3:8]
        if found[0][8] != self.version:
            self.version, self._state = found[0][8], None

    def forget(self) -> None:
        """Drop what is held in memory, after a change that was not committed."""
        self.version, self._state = -1, None

    @property
    def plan(self) -> Plan:
        if self._plan is None or self._plan[0] != self.digest:
            self._plan = self.digest, plans.thaw(self.store, self.digest)
        return self._plan[1]

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = self._load()
        return self._state

    @property
    def start(self) -> Task:
        text = self.store.one("SELECT start FROM runs WHERE id = ?", self.id)
        task: Task = plans.decode(self.store, text)
        return task._replace(root=self.store.root)

    def pending(self) -> list[Request]:
        return engine.pending(self.state) if self.status == "open" else []

    def child(self, request: str) -> int | None:
        """Return the ID of the run that was started for a request, if one was."""
        query = "SELECT id FROM runs WHERE parent = ? AND parent_request = ?"
        found: int | None = self.store.one(query, self.id, request)
        return found

    def begin(self, plan: Plan) -> tuple[State, list[Event]]:
        """Return the run's first state, under its own plan or another."""
        task = self.start
        if not self.earlier:
            return engine.start(plan, task)
        earlier = Run(self.store, self.earlier).state
        earlier = earlier._replace(values=earlier.values.update(task.values))
        if self.journal("start")[0].data.get("fresh_items"):
            earlier = earlier._replace(collections=EMPTY)
        return engine.start(plan, task, earlier)

    def journal(self, kind: str | None = None, request: str | None = None) -> list[Entry]:
        wanted = {k: v for k, v in (("kind", kind), ("request", request)) if v is not None}
        return self._entries("".join(f" AND {column} = ?" for column in wanted), *wanted.values())

    def events(self, kind: str) -> list[list[str]]:
        entries = self._entries(" AND kind != 'dropped' AND instr(events, ?)", f'["{kind}"')
        return [event for entry in entries for event in entry.events if event[0] == kind]

    def result(self, request: str) -> Entry | None:
        """Return the entry that closed a request."""
        closing = [entry for entry in self.journal(request=request) if entry.kind == "answer"]
        return closing[-1] if closing else None

    def note(self, kind: str, request: str = "", /, **data: Any) -> int:
        """Add an entry that is no answer, and return its number."""
        with self.store.writing():
            return self._append(kind, request, data.pop("step", ""), None, (), data)

    def record(self, request: Request, answer: Answer, events: list[Event], **data: Any) -> int:
        data |= {"asked": self.fingerprint(request), "opened": self.opened(request.id)}
        return self._append("answer", request.id, request.label.entry, answer, events, data)

    def annotate(self, seq: int, events: list[Event]) -> None:
        self.store.rows("UPDATE journal SET events = ? WHERE seq = ?", _logged(events), seq)

    def fingerprint(self, request: Request) -> int:
        """Tell apart the requests with one ID whose answers cannot stand in for each other."""
        match request:
            case Execute(program=program):
                program = program._replace(timeout=0, idempotent=False)
                asked: object = program, request.directory, request.reads_output
            case Survey():
                asked = request.directory, request.selectors
            case Lookup():
                asked = request.names
            case _:
                return 0
        return zlib.crc32(_moved(codec.dumps(asked), self.store.root, "<root>").encode())

    def save(self, state: State, version: int, whole: bool = False) -> None:
        """Make a state the run's own. `version` is the journal entry that led to it."""
        requests = engine.pending(state)
        self._unsaved += 1
        between_commands = any(isinstance(r, Execute | Survey | Lookup) for r in requests)
        if whole or not between_commands or self._unsaved >= _ANSWERS_PER_SNAPSHOT:
            row = (self.id, version, codec.dumps(state))
            self.store.rows("INSERT OR REPLACE INTO states VALUES (?, ?, ?)", *row)
            self._unsaved = 0
        self._state, self.version = state, version
        self.update(
            task=state.task.id or self.task,
            status="open" if requests else "failed" if state.failure else "completed",
            workflow=state.task.workflow,
            step=", ".join(request.label.entry for request in requests),
            updated=time.time(),
            version=version,
        )
        self.publish(requests)

    def update(self, **columns: object) -> None:
        settings = ", ".join(f"{column} = ?" for column in columns)
        self.store.rows(f"UPDATE runs SET {settings} WHERE id = ?", *columns.values(), self.id)
        self.refresh()

    def publish(self, requests: list[Request]) -> None:
        """List what waits for a caller in a table that can be read without the engine."""
        since = dict(
            self.store.rows("SELECT request, opened FROM open_work WHERE run = ?", self.id)
        )
        self.store.rows("DELETE FROM open_work WHERE run = ?", self.id)
        for request in requests:
            if isinstance(request, Execute | Survey | Lookup | StartChild):
                continue
            work = request if isinstance(request, AgentWork) else None
            self.store.insert(
                "open_work",
                run=self.id,
                request=request.id,
                task=self.task,
                step=request.label.entry,
                agent=work is not None,
                directory=work.directory if work else ".",
                writes=json.dumps(work.writes) if work and work.writes is not None else None,
                documents=json.dumps(self._also_writable(work) if work else []),
                opened=since.get(request.id) or time.time(),
            )

    def opened(self, request: str) -> float:
        query = "SELECT opened FROM open_work WHERE run = ? AND request = ?"
        return float(self.store.one(query, self.id, request) or 0)

    def stage(self, label: Label) -> str:
        """Return how the ID of work ends, for those who must tell its item or child from it."""
        if label.item or not label.child:
            return label.item and f":item:{label.item}"
        return f":child:{self.state.collections['children'].order.index(label.child) + 1}"

    def file(self, seq: int, request: Request, suffix: str) -> str:
        """Return where an artifact or output goes, relative to the root."""
        name = re.sub(r"[^\w.-]+", "-", request.label.title)[:40].strip("-")
        return f"{self.home}/{seq}-{name}{suffix}"

    def _also_writable(self, work: AgentWork) -> list[str]:
        strays = [path for failure in work.failures for path in failure.files]
        documents = [path.removeprefix(f"{self.store.root}/") for path, _ in work.form.documents]
        return documents + [os.path.normpath(os.path.join(work.directory, p)) for p in strays]

    def _load(self) -> State:
        found = self.store.rows("SELECT version, state FROM states WHERE run = ?", self.id)
        version, text = found[0] if found else (0, "")
        state: State = plans.decode(self.store, text)
        if state.task.root != self.store.root:
            state = plans.decode(self.store, _moved(text, state.task.root, self.store.root))
        # Another call may have moved the run on since `refresh`.
        self.version = max(self.version, version)
        later = self._entries(
            " AND kind = 'answer' AND seq > ? AND seq <= ?", version, self.version
        )
        self._unsaved = len(later)
        for entry in later:
            state, _ = engine.answer(self.plan, state, entry.request, entry.answer)
        return state

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        columns = ", ".join(Entry._fields)
        query = f"SELECT {columns} FROM journal WHERE run = ?{condition} ORDER BY seq"
        try:
            return [
                Entry._make((*head, answer and codec.loads(answer), *map(json.loads, (log, data))))
                for *head, answer, log, data in self.store.rows(query, self.id, *values)
            ]
        except ValueError as error:
            raise self.store.damaged(error) from error

    def _append(
        self,
        kind: str,
        request: str,
        step: str,
        answer: Answer | None,
        events: Iterable[Event],
        data: dict[str, Any],
    ) -> int:
        return self.store.insert(
            "journal",
            run=self.id,
            at=time.time(),
            kind=kind,
            request=request,
            step=step,
            answer=None if answer is None else codec.dumps(answer),
            events=_logged(events),
            data=json.dumps({key: value for key, value in data.items() if value not in ("", [])}),
        )


class Open(NamedTuple):
    """A request that waits for a caller, and the run that made it."""

    run: Run
    request: Any


def _logged(events: Iterable[Event]) -> str:
    return json.dumps(
        [[e.kind, e.label.entry, e.detail] for e in events if e.kind not in _UNLOGGED]
    )


def _moved(stored: str, old: str, new: str) -> str:
    """Return stored text with each path under the root `old` put under `new`."""
    before, after = (json.dumps(root)[1:-1] for root in (old, new))
    if before not in stored:
        return stored
    pattern = rf"(?:(?<![\w./-])|(?<=\\n)){re.escape(before)}(?![\w-]|\.\w)"
    return re.sub(pattern, lambda _: after, stored)
