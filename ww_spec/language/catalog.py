"""What the compiler needs to know of an extension. `ww_spec.extensions` supplies it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from ww_spec.language.plan import Variable


class HandlerOffer(NamedTuple):
    arguments: tuple[str, ...] = ()  # the names of its `args`
    inputs: tuple[Variable, ...] = ()  # what an agent supplies
    outputs: tuple[str, ...] = ()  # the variables that it returns
    idempotent: bool = False
    commits: bool = False  # a standing approval is looked at before it runs
    isolates: Callable[[Any], bool] | None = None  # by its settings: the task gets its own folder
    edits: bool = False
    switches: bool = False


class Offer(NamedTuple):
    handlers: Mapping[str, HandlerOffer]
    modes: Mapping[str, str]
    rules: Mapping[str, tuple[str, ...]]  # each group's files and folders, as absolute paths
    recorded: tuple[str, ...] = ()  # template names that its handlers set, such as `ww.git.branch`
    computed: tuple[str, ...] = ()  # those that it works out when asked
    # Given its section of ww.json, the path of keys to each mistake, and what is wrong there.
    faults: Callable[[Any], Iterable[tuple[tuple[str | int, ...], str]]] = lambda settings: ()


# By `vendor/name`. Called only for a project that names an extension, since loading them is slow.
Catalog = Callable[[], Mapping[str, Offer]]
