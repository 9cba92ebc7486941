"""Where a run stands. Immutable and hashable, and with no history: paths that meet are one state.

Stored tasks hold these records by class and field name: add fields with a default, rename none.
"""

from typing import Any, NamedTuple

from rpds import HashTrieMap

from ww_spec.engine.answers import ChildEnded
from ww_spec.engine.requests import Item, Label, Task
from ww_spec.language.plan import Pairs

__all__ = ["Collection", "Event", "Exit", "Frame", "Scope", "State", "Task", "Value"]

Value = str | tuple[str, ...]
EMPTY: "HashTrieMap[Any, Any]" = HashTrieMap()


class Scope(NamedTuple):
    """What a node inherits from the frames above it."""

    workflow: str
    item: str = ""
    child: str = ""
    context: str = "items"  # the collection that items go to
    feeds: tuple[str, ...] = ()  # the notes that an artifact saved here goes to
    branch: str = ""  # tells apart the work that is open at the same time
    prefixes: tuple[str, ...] = ("",)  # of variables: set under the first, read under any
    caller: str = ""  # the calls that led here
    notes: tuple[str, ...] = ()  # for agents
    failures: tuple[Any, ...] = ()  # what the agents here are to put right
    span: str = ""  # work with one span goes to one worker
    tolerant: bool = False  # a failure is an exit, not a stop
    redoes: bool = False  # a loop above takes up the items that a pass leaves unfinished
    foreign: tuple[str, ...] = ()  # what work beside this may write
    given: tuple[tuple[str, Value], ...] = ()  # values that are not, or not yet, in the state
    changed: tuple[str, ...] = ()  # the files for a check or a verifier
    judged: tuple[str, tuple[str, ...]] = ("", ())  # for a verifier: the hand-in, and the rules
    more: bool = False  # another item or child follows this one


class Frame(NamedTuple):
    """A node in progress. It waits for a request of its own, or for the frames inside it."""

    node: int
    scope: Scope
    data: Any = None  # its kind's business
    inner: tuple["Frame", ...] = ()
    request: Any = None
    deferred: Any = None  # what it meant to ask, while a guard asks something first


class Exit(NamedTuple):
    """How a node ended."""

    how: str  # done, skipped, failed, break, continue, again, goto, jump, stop or handoff
    origin: str = ""  # the path of the step that asked to leave
    detail: Any = ""

    @property
    def goes_on(self) -> bool:
        return self.how in ("done", "skipped")


DONE = Exit("done")
SKIPPED = Exit("skipped")


class Collection(NamedTuple):
    order: tuple[str, ...] = ()
    records: "HashTrieMap[str, Item]" = EMPTY
    taken: "HashTrieMap[str, str]" = EMPTY  # each unique value, and the item that has it
    opened: bool = False  # someone has said what there is
    ordered: bool = False  # some record depends on another
    persistent: bool = False

    def listed(self) -> list[Item]:
        return [self.records[key] for key in self.order]


class Event(NamedTuple):
    """Something that happened in one transition.

    | Kind | Detail |
    | --- | --- |
    | `began` | the workflow, as a run or a handoff enters it |
    | `started`, `done`, `skipped` | |
    | `handed_in` | why the agent gave up, if it did |
    | `ran` | why the command failed, if it did |
    | `approved` | |
    | `edited` | work that may have changed files was handed in, or run |
    | `chose` | an outcome, a choice, `break` or `continue` |
    | `rejected` | the rules that failed |
    | `stopped`, `retried`, `forced` | the stop's reason |
    | `saved` | a path of project metadata, with `value`; the driver keeps it |
    | `condition` | how one of a loop's conditions stands |
    | `loop_ended` | satisfied, bound, stuck, blocked or break |
    | `set_aside` | why an item or child failed or was skipped |
    | `breached` | the invariant's name |
    | `ended` | completed or failed |
    """

    kind: str
    label: Label
    detail: str = ""
    value: Value = ""  # a tuple is to be appended


class State(NamedTuple):
    task: Task
    frame: Frame | None = None  # None once the run has ended
    values: "HashTrieMap[str, Value]" = EMPTY  # by template name
    collections: "HashTrieMap[str, Collection]" = EMPTY  # by context; `children` for those
    notes: "HashTrieMap[str, Any]" = EMPTY  # the kinds' bookkeeping; each key is `purpose:...`
    # How often each request was made. None counts nothing, so that more paths meet.
    visits: "HashTrieMap[str, int] | None" = EMPTY
    monitors: tuple[Any, ...] = ()  # one for each invariant
    failure: str = ""

    def result(self) -> ChildEnded:
        """Return what a child that has ended tells its parent."""
        return ChildEnded(
            self.task.id.rpartition("/")[2], self.failure, extension_values(self.values)
        )


def extension_values(values: "HashTrieMap[str, Value]") -> Pairs:
    """Return what extensions' handlers have recorded for a task."""
    own = ("ww.metadata.", "ww.parent.")
    return tuple(
        sorted(
            (name, value)
            for name, value in values.items()
            if name.startswith("ww.") and not name.startswith(own) and isinstance(value, str)
        )
    )
