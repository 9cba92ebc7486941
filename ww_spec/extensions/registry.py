"""The extensions that a project can use. Nothing is loaded until one is named."""

from collections.abc import Iterable, Mapping

from ww_spec.engine.answers import Ran
from ww_spec.engine.requests import Execute, Lookup
from ww_spec.language.catalog import Offer


class Extensions:
    def __init__(self, root: str, plugins: Iterable[object] = ()) -> None:
        """`plugins` are modules that are loaded already, such as pytest's conftests."""
        self.root, self.plugins = root, tuple(plugins)

    def catalog(self) -> Mapping[str, Offer]:
        raise NotImplementedError

    def run(self, execute: Execute) -> Ran:
        """Run a handler for real. Its `stdout` is what it has to say; a failure is in `error`."""
        raise NotImplementedError

    def stand_in(self, execute: Execute) -> Ran:
        """Return what a handler gives under replay, touching nothing."""
        raise NotImplementedError

    def look_up(self, lookup: Lookup) -> dict[str, str]:
        """Return those of the names that extensions compute, and can now."""
        raise NotImplementedError

    def stand_in_values(self, lookup: Lookup) -> dict[str, str]:
        raise NotImplementedError
