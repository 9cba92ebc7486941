"""What an extension is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ww_spec.extensions.context import Context

Settings = Mapping[str, Any]
Returned = Mapping[str, str] | None
Fault = tuple[tuple[str | int, ...], str]  # the keys that lead to a mistake, and what it is


class Input(NamedTuple):
    """A variable that the agent supplies before a handler runs."""

    name: str
    description: str = ""
    choices: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None  # a JSON Schema, checked at hand-in


class Handler(NamedTuple):
    """Work that ww does itself, named in a workflow as `ext/VENDOR/NAME/handlers:HANDLER`.

    `run` returns each of its `outputs` and any of its `records`, as text, or raises HandlerError.
    A replay never calls it, and takes `stand_in` instead: the same values, or a function that
    works them out and touches nothing. An output that this leaves out is `<its name>`.
    """

    name: str
    run: Callable[[Context], Returned]
    description: str = ""
    arguments: Sequence[str] = ()  # a name for each of its `args`
    inputs: Sequence[Input] = ()
    outputs: Sequence[str] = ()  # variables for later steps
    records: Sequence[str] = ()  # kept with the task: `ww.NAME.*`, or `ww.task.workspace_dir`
    stand_in: Returned | Callable[[Context], Returned] = None
    idempotent: bool = False  # after an interruption it is run again, and nobody is asked
    commits: bool = False  # an approval that an edit has voided is asked for again first
    isolates: Callable[[Settings], bool] | None = None  # the task gets a folder of its own
    edits: bool = False  # it may change any file, which outdates what was tested before it
    switches: bool = False  # it leaves the branch or checkout that holds the task's work


class Value(NamedTuple):
    """A template value, `ww.NAME.*`, that is worked out whenever a step reads it.

    None from `compute` means that there is none yet. A replay takes `stand_in`, or `<its name>`.
    """

    name: str
    compute: Callable[[Context], str | None]
    stand_in: str | Callable[[Context], str | None] | None = None


class Command(NamedTuple):
    """What `ww extension VENDOR/NAME COMMAND WORDS...` runs. What it says is printed."""

    name: str
    run: Callable[[Context, Sequence[str]], None]
    description: str = ""


class Extension(NamedTuple):
    """All that goes by one `vendor/name`.

    Its section of ww.json must fit `settings`, a JSON Schema whose top-level defaults are filled
    in. Then `check_settings` may find what a schema cannot state.
    """

    name: str
    description: str = ""
    handlers: Sequence[Handler] = ()
    modes: Mapping[str, str] = {}  # the text that each adds to a step's page
    values: Sequence[Value] = ()
    rules: Mapping[str, Sequence[str]] = {}  # each group's files and folders
    commands: Sequence[Command] = ()
    settings: Mapping[str, Any] = {"type": "object", "additionalProperties": False}
    check_settings: Callable[[Settings], Iterable[Fault]] | None = None
    claims: Callable[[Context], bool] | None = None  # a new task must not be given this ID
