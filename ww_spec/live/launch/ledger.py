"""The turns that a task's agents have had: their conversations, and their use of its budget."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ww_spec.live.launch.contract import LaunchError, Reply, Usage
from ww_spec.live.runs import Open, Run

Key = tuple[int, str]  # a run and a request


class Limits(NamedTuple):
    cost: float | None = None
    steps: int | None = None


class Speaker(NamedTuple):
    """Who had a turn. These are kept in the journal, with the turn's usage."""

    agent: str
    model: str = ""
    conversation: str = ""
    thread: str = ""  # the request that the conversation began with
    named: bool = False  # the workflow chose the agent, not `--launch`
    edits: bool = False


def key_of(to: Open) -> Key:
    return to.run.id, to.request.id


class Ledger:
    def __init__(self, family: list[Run], limits: Limits) -> None:
        self.limits = limits
        self.total = Usage()
        self.uncounted = ""  # an agent that does not tell its cost
        self.steps: set[Key] = set()  # those that an agent has answered, or is at
        self.reserved: dict[Key, float] = {}  # what the turns under way may spend
        self._threads: dict[Key, str] = {}
        self._latest: dict[Key, Speaker] = {}  # by run and thread
        self._editor: dict[tuple[int, str], str] = {}  # the latest thread, by run and scope
        self._used: dict[tuple[str, str], Usage] = {}  # by agent and conversation
        for run in family:
            for entry in run.journal("usage"):
                self._take((run.id, entry.request), entry.data)

    def speaker(self, run: Run, request: str) -> Speaker | None:
        """Return the present state of the conversation in which a request was worked on."""
        return self._latest.get((run.id, self._threads.get((run.id, request), "")))

    def editor(self, run: Run, scope: str) -> Speaker | None:
        """Return the latest conversation that could change files."""
        return self._latest.get((run.id, self._editor.get((run.id, scope), "")))

    def record(self, to: Open, speaker: Speaker, reply: Reply, seconds: float) -> Usage:
        """Keep a turn in the journal, and return what it used."""
        usage = reply.usage
        if reply.cumulative:
            usage = _less(usage, self._used.get((speaker.agent, speaker.conversation), Usage()))
        label = to.request.label
        data = {**speaker._asdict(), **usage._asdict(), "scope": label.scope, "error": reply.error}
        to.run.note("usage", to.request.id, step=label.entry, seconds=seconds, **data)
        self._take(key_of(to), data)
        return usage

    def admit(self, key: Key) -> None:
        """Count a piece of work against `--max-steps`."""
        most = self.limits.steps
        if most is not None and key not in self.steps and len(self.steps) >= most:
            raise LaunchError(f"the task has had the {most} agent steps that --max-steps allows")
        self.steps.add(key)

    @property
    def is_all_reserved(self) -> bool:
        return bool(self.reserved) and self._free() <= 0

    def reserve(self, key: Key, sharers: Callable[[], int]) -> float | None:
        """Return what a turn may spend, so that those which overlap stay within `--max-cost`."""
        if self.limits.cost is None:
            return None
        if self.uncounted:
            raise LaunchError(
                f"{self.uncounted} does not tell its cost, so --max-cost cannot be kept; "
                "use --max-steps"
            )
        if self._free() <= 0:
            spent, most = self.total.cost or 0, self.limits.cost
            raise LaunchError(f"the task has cost ${spent:.2f}, and --max-cost is ${most:.2f}")
        self.reserved[key] = self._free() / max(1, sharers() - len(self.reserved))
        return round(self.reserved[key], 9)

    def _free(self) -> float:
        taken = (self.total.cost or 0) + sum(self.reserved.values())
        return round((self.limits.cost or 0) - taken, 6)

    def _take(self, key: Key, data: dict[str, Any]) -> None:
        run = key[0]
        speaker = Speaker(**{name: data[name] for name in Speaker._fields if name in data})
        usage = Usage(**{name: data[name] for name in Usage._fields if name in data})
        self.total = _plus(self.total, usage)
        said_in = speaker.agent, speaker.conversation
        self._used[said_in] = _plus(self._used.get(said_in, Usage()), usage)
        self._threads[key], self._latest[run, speaker.thread] = speaker.thread, speaker
        if not data.get("error"):
            self.steps.add(key)
            if speaker.edits:
                self._editor[run, data.get("scope", "")] = speaker.thread


def _plus(one: Usage, other: Usage) -> Usage:
    cost = one.cost if other.cost is None else (one.cost or 0) + other.cost
    return Usage(
        one.input_tokens + other.input_tokens, one.output_tokens + other.output_tokens, cost
    )


def _less(whole: Usage, part: Usage) -> Usage:
    return Usage(
        max(0, whole.input_tokens - part.input_tokens),
        max(0, whole.output_tokens - part.output_tokens),
        whole.cost and round(max(0, whole.cost - (part.cost or 0)), 9),
    )
