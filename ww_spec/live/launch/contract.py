"""What passes between ww and an agent's client. ww runs the process; a client only translates."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol


class LaunchError(Exception):
    """The run cannot go on for now. The task is left as it was, and the message is one line."""


class Turn(NamedTuple):
    """One message to an agent, and what it may do about it. All paths are absolute."""

    prompt: str
    schema: dict[str, Any]  # of the answer
    task: str
    step: str  # as a scenario names it
    directory: str
    store: str  # the folder of the artifacts and outputs that the prompt names
    scratch: str = ""  # an empty folder, for the length of the turn
    conversation: str = ""  # to continue
    model: str = ""
    reasoning: str = ""
    writes: tuple[str, ...] | None = None  # globs under `directory`; None: anything
    documents: tuple[str, ...] = ()  # files to write, whatever `writes` says
    commands: tuple[str, ...] = ()  # how the shell commands that it may run begin
    skills: bool = False  # the step may call for one
    mcp: str = ""  # the connection that the step uses
    budget: float | None = None  # in US dollars

    @property
    def read_only(self) -> bool:
        return self.writes == () and not self.documents


class Command(NamedTuple):
    argv: list[str]
    stdin: str = ""
    env: Mapping[str, str] = {}  # added to ww's own


class Ended(NamedTuple):
    exit: int
    stdout: str
    stderr: str

    @property
    def complaint(self) -> str:
        """What a client that printed no result has to say for itself."""
        last = (self.stderr.strip() or self.stdout.strip()).rpartition("\n")[2]
        return f"exit {self.exit}: {last}" if last else f"exit {self.exit}, with no output"


class Usage(NamedTuple):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # in US dollars; None if the client does not tell


class Reply(NamedTuple):
    answer: Any = None  # an object, or text that should hold one; ww validates it
    conversation: str = ""
    usage: Usage = Usage()
    error: str = ""  # the client or its API failed, so there is no answer to correct
    cumulative: bool = False  # `usage` includes the conversation's earlier turns


class Client(Protocol):
    def command(self, turn: Turn) -> Command: ...

    def reply(self, turn: Turn, ended: Ended) -> Reply: ...
