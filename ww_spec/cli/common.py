"""What every command starts with."""

import argparse
import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from ww_spec.cli import COMMANDS
from ww_spec.live import roots

if TYPE_CHECKING:
    from ww_spec.language.project import Project
    from ww_spec.live.runs import Run
    from ww_spec.live.session import Session

_PATHS = ("root", "output")
# These print JSON unless a person is reading.
_FOR_SCRIPTS = (
    *("items", "item", "metadata", "artifacts", "documents"),
    *("workflows", "modes", "projects", "runtimes", "agents", "extensions"),
)
_sessions: list["Session"] = []


class UsageError(Exception):
    """The call cannot be carried out. `main` prints the message, as it does InvalidFileError's."""


class _Parser(argparse.ArgumentParser):
    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        options, extra = self.parse_known_args(list(self._joined(args)), namespace)
        if extra and extra[0].startswith("--"):
            from ww_spec.language.problems import unknown

            self.error(unknown("option", extra[0].partition("=")[0], self._option_string_actions))
        if extra:
            self.error(f"unexpected `{extra[0][:100]}`; put a value with spaces in quotes")
        return options

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> Any:
        # Bytes that are no text stay only in paths, since nothing else could be stored.
        if action.dest not in _PATHS and not str(action.metavar).endswith("PATH"):
            arg_strings = [self._text(action, word) for word in arg_strings]
        if not (action.option_strings and arg_strings == ["--"]):
            return super()._get_values(action, arg_strings)
        # Before Python 3.13, argparse takes this value for the end of the options, and drops it.
        value = self._get_value(action, "--")
        self._check_value(action, value)
        return value

    def _text(self, action: argparse.Action, word: str) -> str:
        text = os.fsencode(word).decode(errors="backslashreplace")
        if text != word and "=" in str(action.metavar):
            self.error(f"`{text[:100]}` is not UTF-8 text")
        return text

    def _joined(self, arguments: Iterable[str]) -> Iterable[str]:
        """Have an option take the next word as its value, even one that starts with `-`."""
        known, words = self._option_string_actions, iter(arguments)
        for word in words:
            takes_one = word in known and known[word].nargs is None
            if takes_one and (value := next(words, None)) is not None:
                yield from (word, value) if value in known else [f"{word}={value}"]
            else:
                yield word

    def error(self, message: str) -> NoReturn:
        from ww_spec.language.problems import printable

        self.exit(2, printable(f"{self.prog}: {message}\nSee `{self.prog} --help`.\n"))


def parser(command: str, description: str) -> argparse.ArgumentParser:
    # With a width, argparse does not import shutil to find one.
    formatter = partial(argparse.HelpFormatter, width=100, max_help_position=32)
    made = _Parser(
        f"ww {command}", None, description, formatter_class=formatter, allow_abbrev=False
    )
    made.add_argument("--root", help="the project's folder (default: the nearest with a ww.yaml)")
    return made


def json_parser(command: str) -> argparse.ArgumentParser:
    """Return a parser for a command that is described by its line in `ww --help`."""
    purpose = COMMANDS[command][1]
    made = parser(command, f"{purpose[0].upper()}{purpose[1:]}.")
    piped = command in _FOR_SCRIPTS and not sys.stdout.isatty()
    made.add_argument("--json", action="store_true", default=piped, help="print JSON")
    return made


def left_out(made: argparse.ArgumentParser, names: str, instead: str) -> None:
    """Answer options of `ww-agentic-workflows` that have no counterpart with what to do instead."""

    class LeftOut(argparse.Action):
        def __call__(self, _: Any, options: Any, values: Any, name: str | None = None) -> None:
            made.error(f"{name} is left out of ww-spec: {instead}")

    made.add_argument(*names.split(), action=LeftOut, nargs="*", help=argparse.SUPPRESS)


def always_so(made: argparse.ArgumentParser, names: str) -> None:
    """Accept options of `ww-agentic-workflows` that ask for what is done anyway."""
    made.add_argument(*names.split(), action="store_true", help=argparse.SUPPRESS)


def root(options: argparse.Namespace) -> str:
    """Return the folder of the ww.yaml that the call is about."""
    if options.root:
        folder: str = os.path.abspath(options.root)
        if not os.path.isfile(os.path.join(folder, "ww.yaml")):
            raise UsageError(f"there is no ww.yaml in {folder}; `ww init` writes one")
        return folder
    if found := roots.nearest_root(".") or roots.task_root("."):
        return found
    raise UsageError("there is no ww.yaml here or above; `ww init` writes one")


def project(options: argparse.Namespace) -> "Project":
    """Compile the project that the call is about, with all its levels."""
    from ww_spec.live.plans import compile_project

    return compile_project(root(options))


def session(options: argparse.Namespace) -> "Session":
    """Open the project's tasks. `main` ends whatever they have running, however the call ends."""
    import signal

    from ww_spec.live.session import Session

    def interrupt(number: int, _: object) -> None:
        raise KeyboardInterrupt(number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, interrupt)
    _sessions.append(Session((not options.root and roots.task_root(".")) or root(options)))
    if sys.stderr.isatty():
        _sessions[-1].progress = lambda line: say(line, sys.stderr)
    return _sessions[-1]


def close_sessions() -> None:
    while _sessions:
        _sessions.pop().close()


def say(text: str, stream: Any = None) -> None:
    from ww_spec.language.problems import printable

    print(printable(text), file=stream or sys.stdout, flush=True)


def emit(options: argparse.Namespace, data: object, lines: Iterable[str]) -> int:
    """Print a result in the form that was asked for."""
    if options.json:
        import json

        print(json.dumps(data, indent=2))
    elif text := "\n".join(lines):
        say(text)
    return 0


def show(session: "Session", run: "Run", options: argparse.Namespace, first: bool = True) -> int:
    """Print the page of a task as it stands, and return the exit code that goes with it."""
    from ww_spec.cli.options import caller
    from ww_spec.engine.requests import AgentWork, Approve, Choose, StartChild, Stop
    from ww_spec.live.pages.text import Page, set_aside

    shown = session.current(run)
    opens = session.standing(shown)
    page = Page(shown, opens, caller(options, run), first)
    for remark in (*session.remarks, *set_aside(session.events)):
        say(f"ww: {remark}", sys.stderr)
    if options.json:
        from ww_spec.live.pages import data

        emit(options, data.page(page), ())
    else:
        print(page.text())
    requests = [each.request for each in opens]
    stopped = any(isinstance(request, Stop | Approve) for request in requests)
    rejected = any(event.kind == "rejected" for event in session.events)
    workable = any(isinstance(request, AgentWork | Choose | StartChild) for request in requests)
    return int(stopped or rejected or not (workable or shown.status == "completed"))
