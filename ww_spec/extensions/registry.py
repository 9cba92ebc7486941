"""The extensions that a project can use. Nothing is loaded until one is named."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ww_spec.engine.answers import Ran
from ww_spec.engine.requests import Execute, Lookup
from ww_spec.extensions import offers
from ww_spec.extensions.api import Extension, Handler, Value
from ww_spec.extensions.context import Context, HandlerError
from ww_spec.extensions.crashes import crash, guarded
from ww_spec.language.catalog import Offer
from ww_spec.language.plan import Pairs, Place
from ww_spec.language.problems import InvalidFileError, unknown

if TYPE_CHECKING:
    from ww_spec.extensions.discovery import Plugins

# A task value from the driver. It tells a task from an earlier one that had the same ID.
TOKEN = "ww.task.token"
_PATIENCE = 60  # seconds, for the programs that run outside any step


class Extensions:
    def __init__(self, root: str, plugins: Iterable[object] = ()) -> None:
        """`plugins` are modules that are loaded already, such as pytest's conftests."""
        self.root, self.plugins = root, tuple(plugins)
        self._catalog = _Catalog(self)

    def catalog(self) -> Mapping[str, Offer]:
        """Asking it for `ww/git` loads no plugin. Any other use may raise InvalidFileError."""
        return self._catalog

    def run(self, execute: Execute) -> Ran:
        """Run a handler for real. Its `stdout` is what it has to say; a failure is in `error`."""
        return self._handle(execute, replaying=False)

    def stand_in(self, execute: Execute) -> Ran:
        """Return what a handler gives under replay, touching nothing."""
        return self._handle(execute, replaying=True)

    def look_up(self, lookup: Lookup) -> dict[str, str]:
        """Return those of the names that extensions compute, and can now.

        Raise InvalidFileError if an extension is at fault.
        """
        return self._values(lookup, replaying=False)

    def stand_in_values(self, lookup: Lookup) -> dict[str, str]:
        return self._values(lookup, replaying=True)

    def claims(self, values: Pairs, settings: str) -> bool:
        """Say whether something is left of an earlier task with the `ww.task.id` in `values`."""
        for name, section in json.loads(settings).items():
            extension = self.find(name)
            if extension and extension.claims:
                directory = dict(values).get("ww.project.dir") or "."
                context = self._context(
                    extension, section, values, directory=directory, timeout=_PATIENCE
                )
                if self._ask(name, "claims", extension.claims, context):
                    return True
        return False

    def command(
        self, extension: Extension, name: str, words: Sequence[str], section: Any, directory: str
    ) -> str:
        """Run one of an extension's commands, and return what it said."""
        run = next(command.run for command in extension.commands if command.name == name)
        context = self._context(extension, section, (), directory=directory)
        self._ask(extension.name, name, run, context, words)
        return _output(context)

    def agent_client(self, name: str) -> object | None:
        """Return a plugin's client for an agent, if there is one. This loads the plugins."""
        return self._plugins.agent_client(name)

    def find(self, name: str) -> Extension | None:
        return self._bundled.get(name) or self.installed.get(name)

    @cached_property
    def installed(self) -> dict[str, Extension]:
        return self._plugins.extensions(self._bundled.values())

    @cached_property
    def _plugins(self) -> "Plugins":
        from ww_spec.extensions.discovery import Plugins

        return Plugins(self.root, self.plugins)

    @cached_property
    def _bundled(self) -> dict[str, Extension]:
        from ww_spec.extensions import git

        return {extension.name: extension for extension in git.ww_extensions()}

    def _context(self, extension: Extension, section: Any, values: Pairs, **more: Any) -> Context:
        settings = offers.with_defaults(extension, section)
        return Context(self.root, values=dict(values), settings=settings, **more)

    def _handler(self, execute: Execute) -> tuple[Extension, Handler]:
        """A task outlives the code that it was compiled with, so this can fail."""
        owner, _, name = execute.program.handler.partition(":")
        if (extension := self.find(owner)) is None:
            raise HandlerError(unknown("extension", owner, self.installed))
        handlers = {handler.name: handler for handler in extension.handlers}
        if name not in handlers:
            raise HandlerError(unknown(f"{owner} handler", name, handlers))
        if len(handlers[name].arguments) != len(execute.program.args):
            raise HandlerError(f"`{name}` takes other `args` than when the task started")
        return extension, handlers[name]

    def _handle(self, execute: Execute, replaying: bool) -> Ran:
        try:
            extension, handler = self._handler(execute)
        except (HandlerError, InvalidFileError) as error:
            return Ran(exit=1, error=str(error), unavailable=True)
        known = dict(execute.values)
        operation = (known.get("ww.task.id"), known.get(TOKEN), execute.operation)
        context = self._context(
            extension,
            json.loads(execute.settings),
            execute.values,
            directory=execute.directory,
            arguments=dict(zip(handler.arguments, execute.program.args, strict=True)),
            step=execute.label.path or execute.label.name,
            operation=" ".join(filter(None, operation)),
            timeout=execute.program.timeout,
            replaying=replaying,
        )
        values: Pairs = ()
        why = ""
        try:
            values = _returned(handler, context, replaying)
        except HandlerError as error:
            why = str(error) or "it failed"
        except (Exception, SystemExit) as error:
            why = f"{'its stand-in' if replaying else 'it'} raised {crash(error, self.root)}"
        return Ran(int(bool(why)), _output(context), values, _encodable(why))

    def _values(self, lookup: Lookup, replaying: bool) -> dict[str, str]:
        found = {}
        for name, section in json.loads(lookup.settings).items():
            prefix = f"ww.{name.partition('/')[2]}."
            extension = any(n.startswith(prefix) for n in lookup.names) and self.find(name)
            if not extension:
                continue
            directory = "." if replaying else dict(lookup.values).get("ww.task.workspace_dir", ".")
            context = self._context(
                extension,
                section,
                lookup.values,
                directory=directory,
                timeout=_PATIENCE,
                replaying=replaying,
            )
            for value in (value for value in extension.values if value.name in lookup.names):
                text = self._ask(name, value.name, _computed, value, context, replaying)
                if text is not None:
                    found[value.name] = text
        return found

    def _ask(self, owner: str, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        return guarded(Place(owner), f"`{what}` failed", self.root, function, *arguments)


def _returned(handler: Handler, context: Context, replaying: bool) -> Pairs:
    source = handler.stand_in if replaying else handler.run
    returned = source(context) if callable(source) else source
    returned = {} if returned is None else returned
    who = "its stand-in" if replaying else "it"
    if fault := offers.returned_fault(handler, returned):
        raise HandlerError(f"{who} {fault}")
    absent = [name for name in handler.outputs if name not in returned]
    if absent and not replaying:
        raise HandlerError(f"it gave no `{absent[0]}`")
    return (*returned.items(), *((name, f"<{name}>") for name in absent))


def _output(context: Context) -> str:
    return _encodable("".join(f"{line}\n" for line in context.said))


def _encodable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _computed(value: Value, context: Context, replaying: bool) -> str | None:
    source = value.stand_in if replaying else value.compute
    if source is None:
        return f"<{value.name}>"
    text = source(context) if callable(source) else source
    if not isinstance(text, str | None):
        raise HandlerError(f"it gave {text!r:.80}, where text or None is expected")
    return text


class _Catalog(Mapping[str, Offer]):
    def __init__(self, extensions: Extensions) -> None:
        self._extensions = extensions
        self._offers: dict[str, Offer] = {}

    def __getitem__(self, name: str) -> Offer:
        if name not in self._offers:
            if (extension := self._extensions.find(name)) is None:
                raise KeyError(name)
            self._offers[name] = offers.offer(extension, self._extensions.root)
        return self._offers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._extensions.installed)

    def __len__(self) -> int:
        return len(self._extensions.installed)
