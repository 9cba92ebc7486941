"""The options that task commands share, and their values: from the command line, or from a file."""

import argparse
import json
import sys
from functools import partial
from typing import Any

from ww_spec.cli import common
from ww_spec.cli.common import UsageError
from ww_spec.engine.answers import Change
from ww_spec.engine.requests import Item
from ww_spec.language.plan import Pairs
from ww_spec.language.problems import unknown
from ww_spec.live.pages.calls import BLANKS
from ww_spec.live.roles import Caller
from ww_spec.live.runs import Run
from ww_spec.live.session import Session

Parser = argparse.ArgumentParser
Options = argparse.Namespace

MAX_TEXT = 16 * 1024 * 1024
_ITEM_TEXTS = {
    "processed-item": "the item's analysis",
    "proposed-solution": "the solution that is proposed",
    "actual-solution": "what was done about the item",
    "rejected": "why the item has to be done again",
}
_ENTRY_KEYS: dict[str, Any] = dict.fromkeys(("id", "text", "refers_to", "project"), str | int)
_ENTRY_KEYS |= {"fields": dict, "depends_on": list}


def task_parser(command: str, optional: bool = False, step: bool = False) -> Parser:
    made = common.json_parser(command)
    made.add_argument("task", nargs="?" if optional else None, help="the task's ID")
    made.add_argument("--role", choices=("manager", "worker"), help="in the auto runtime")
    made.add_argument("--assignment", default="", metavar="TOKEN", help="a worker's token")
    if step:
        made.add_argument("--step", help="the step that this answers, as its page names it")
    return made


def opened(made: Parser, arguments: list[str]) -> tuple[Options, Session, Run]:
    options = made.parse_args(arguments)
    session = common.session(options)
    return options, session, session.find(options.task, getattr(options, "run", None))


def opened_now(made: Parser, arguments: list[str]) -> tuple[Options, Session, Run]:
    """Like `opened`, for a change: `--run` may name only the run that is under way."""
    made.add_argument("--run", help=argparse.SUPPRESS)
    options, session, run = opened(made, arguments)
    if run is not session.find(options.task):
        raise UsageError(f"run {options.run} of `{run.task}` has ended, and cannot be changed")
    return options, session, run


def add_run(made: Parser) -> None:
    made.add_argument("--run", metavar="N", help="an earlier run of the task, counted from 1")


def add_selected(made: Parser, *names: str) -> None:
    """Add the options by which a caller says who does the work. They go into the journal."""
    for name in names:
        made.add_argument(name, dest="by", action="append", help=argparse.SUPPRESS)


def caller(options: Options, run: Run) -> Caller:
    role = getattr(options, "role", None) or "worker" * bool(getattr(options, "assignment", ""))
    if role and run.state.task.runtime == "auto":
        return Caller(role, options.assignment, run)
    return Caller()


def add_text(made: Parser, name: str, purpose: str, required: bool = False) -> None:
    group = made.add_mutually_exclusive_group(required=required)
    group.add_argument(f"--{name}", type=filled_in, metavar="TEXT", help=purpose)
    destination = name.replace("-", "_")
    from_file = "the same from a file, or with -, from stdin"
    # An artifact may quote any output, and nothing is decided by it, so stray bytes are spelt out.
    reader = partial(read, errors="backslashreplace" if name == "artifact" else "strict")
    group.add_argument(
        f"--{name}-file", dest=destination, type=reader, metavar="PATH", help=from_file
    )


def add_pairs(made: Parser, name: str, purpose: str, spelling: str = "NAME=VALUE") -> None:
    common_to_both: dict[str, Any] = {"dest": name.replace("-", "_"), "action": "append"}
    made.add_argument(f"--{name}", type=pair, metavar=spelling, help=purpose, **common_to_both)
    made.add_argument(f"--{name}-file", type=_pair_from_file, metavar="NAME=PATH", **common_to_both)


def add_list(made: Parser, name: str, purpose: str) -> None:
    made.add_argument(f"--{name}", type=words, action="extend", metavar="A,B", help=purpose)


def add_item_change(made: Parser) -> None:
    for name, purpose in _ITEM_TEXTS.items():
        add_text(made, name, purpose)
    for name in ("resolved", "reported"):
        made.add_argument(f"--{name}", choices=("true", "false"), nargs="?", const="true")
    add_pairs(made, "field", "one of the item's own fields")


def item_change(options: Options, **more: Any) -> Change:
    names = [name.replace("-", "_") for name in _ITEM_TEXTS]
    changes = {name: getattr(options, name) for name in names}
    for name in ("resolved", "reported"):
        changes[name] = {"true": True, "false": False}.get(getattr(options, name))
    return Change(fields=pairs(options.field), **changes, **more)


def pairs(given: list[tuple[str, str]] | None) -> Pairs:
    return tuple(given or ())


def listed(given: list[str] | None) -> tuple[str, ...] | None:
    return None if given is None else tuple(given)


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def read(path: str, errors: str = "strict") -> str:
    if path != "-":
        with open(path, "rb") as file:
            data = file.read(MAX_TEXT + 1)
    elif sys.stdin is None or sys.stdin.closed:
        raise UsageError("only one value can come from stdin")
    else:
        with sys.stdin:
            data = sys.stdin.buffer.read(MAX_TEXT + 1)
    if len(data) > MAX_TEXT:
        raise UsageError(f"{path} is larger than {MAX_TEXT >> 20} MB")
    try:
        return data.decode(json.detect_encoding(data), errors).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        source, cause = "stdin" if path == "-" else path, f"{error.reason} at offset {error.start}"
        raise UsageError(f"{source} is not {error.encoding.upper()} text: {cause}") from None


def entries(path: str) -> list[Item]:
    """Read a JSON list of items or children."""
    try:
        found = json.loads(read(path))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not JSON: {error}") from None
    if not (isinstance(found, list) and all(isinstance(entry, dict) for entry in found)):
        raise UsageError(f'{path} must hold a list such as [{{"id": "a", "text": "..."}}]')
    return [_entry(entry, f"{path}, entry {number}") for number, entry in enumerate(found, 1)]


def _entry(entry: dict[str, Any], where: str) -> Item:
    def text(value: object) -> str:
        plain = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return plain.encode(errors="replace").decode()

    values: dict[str, Any] = {}
    for key, value in entry.items():
        if key not in _ENTRY_KEYS:
            raise UsageError(f"{where}: {unknown('key', key, _ENTRY_KEYS)}")
        if value is None:
            continue
        if not isinstance(value, _ENTRY_KEYS[key]):
            raise UsageError(f"{where}: `{key}` cannot be {text(value)[:40]}")
        if isinstance(value, dict):
            values[key] = tuple((text(name), text(each)) for name, each in value.items())
        else:
            values[key] = tuple(map(text, value)) if isinstance(value, list) else text(value)
    return Item(**values)


def filled_in(text: str) -> str:
    if text in BLANKS:
        raise argparse.ArgumentTypeError(f"put your own text in place of {text}")
    return text


def pair(word: str) -> tuple[str, str]:
    name, sign, value = word.partition("=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not `{name[:60]}`")
    return filled_in(name), filled_in(value)


def _pair_from_file(word: str) -> tuple[str, str]:
    name, path = pair(word)
    return name.encode(errors="replace").decode(), read(path).removesuffix("\n")
