"""What the world tells the engine."""

from typing import NamedTuple

from ww_spec.engine.requests import Item
from ww_spec.language.plan import Pairs


class RefusedError(Exception):
    """The answer cannot be taken, and nothing has changed. The message says what to change."""


class Change(NamedTuple):
    """To one item or child; None leaves a thing as it is. An empty ID means the current item."""

    id: str = ""
    text: str | None = None
    project: str | None = None
    fields: Pairs = ()
    depends_on: tuple[str, ...] | None = None
    processed_item: str | None = None
    proposed_solution: str | None = None
    actual_solution: str | None = None
    resolved: bool | None = None
    reported: bool | None = None
    rejected: str | None = None  # why it has to be done again


class Records(NamedTuple):
    """What is noted along the way. Alone, it leaves its request open."""

    items: tuple[Item, ...] = ()
    item_changes: tuple[Change, ...] = ()
    removed: tuple[str, ...] = ()
    children: tuple[Item, ...] = ()
    child_changes: tuple[Change, ...] = ()
    choice: str = ""
    talked: bool = False
    only: tuple[str, ...] | None = None  # the operator's selection: IDs, positions or `3..5`


class Verdict(NamedTuple):
    rule: str
    passed: bool
    why: str = ""


class HandIn(NamedTuple):
    artifact: str = ""  # the engine asks only whether there is one
    summary: str = ""
    variables: Pairs = ()
    metadata: Pairs = ()  # an `append` path may repeat
    outcome: str = ""
    loop: str = ""  # break or continue
    verdicts: tuple[Verdict, ...] = ()
    selections: tuple[tuple[str, tuple[str, ...]], ...] = ()
    records: Records = Records()
    unwritten: tuple[str, ...] = ()  # those of the form's documents that do not exist


class GiveUp(NamedTuple):
    reason: str


class Dispute(NamedTuple):
    rules: tuple[str, ...]
    reason: str


class Chosen(NamedTuple):
    outcome: str


class Ran(NamedTuple):
    exit: int = 0
    stdout: str = ""  # needed only if the request `reads_output`
    values: Pairs = ()  # what a handler returned
    error: str = ""  # a failure that no exit code tells: a timeout, too much output, a handler's
    unavailable: bool = False  # it could not be started; `error` says why
    interrupted: bool = False  # nobody knows how it ended


class Found(NamedTuple):
    values: tuple[tuple[str, str | tuple[str, ...]], ...] = ()  # those that are set


class Surveyed(NamedTuple):
    tree: str
    changed: bool = False
    files: tuple[str, ...] = ()  # added or changed
    deleted: tuple[str, ...] = ()
    selected: tuple[tuple[str, ...], ...] = ()  # the files for each of the request's selectors
    # For work that was begun under another plan: a tree from before that, and the files changed
    # since then that may be another's doing.
    earlier: str = ""
    since_earlier: tuple[str, ...] = ()


class Retry(NamedTuple):
    pass


class Force(NamedTuple):
    reason: str


class ChildStarted(NamedTuple):
    id: str = ""  # the child's own part of its ID, once it has got one


class ChildEnded(NamedTuple):
    """Made from the child's last state by `State.result`."""

    id: str = ""
    failure: str = ""
    values: Pairs = ()


class Approved(NamedTuple):
    tree: str  # what the person was shown


Answer = (
    HandIn
    | Records
    | GiveUp
    | Dispute
    | Chosen
    | Ran
    | Found
    | Surveyed
    | Retry
    | Force
    | ChildStarted
    | ChildEnded
    | Approved
)
