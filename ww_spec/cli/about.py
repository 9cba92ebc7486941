"""What `ww` says of itself: its help, its version, and why a call failed."""

import os
import signal
import sys

from ww_spec.cli import COMMANDS, SECTIONS, main
from ww_spec.cli.common import UsageError
from ww_spec.engine.answers import RefusedError
from ww_spec.language.problems import InvalidFileError, printable, unknown

_EXIT_CODES = """\
Exit codes: 0 done, or work is open; 1 refused, rejected or stopped; 2 a mistake in the command
line; 128 + N ended by signal N. `ww COMMAND --help` tells more, and `ww docs` has the manual."""


def about(word: str, arguments: list[str]) -> int:
    if word == "--version":
        from importlib.metadata import version

        print(f"ww {version('ww-spec')}")
    elif word == "help" and arguments:
        return main([arguments[0], "--help"])
    elif word in ("--help", "-h", "help"):
        print("usage: ww [--root FOLDER] COMMAND ...\n\nRuns and checks ww.yaml agent workflows.\n")
        for title, section in SECTIONS.items():
            lines = [f"  {name:14}{purpose}" for name, (_, purpose) in section.items()]
            print(f"{title}:", *lines, "", sep="\n")
        print(_EXIT_CODES)
    else:
        message = unknown("command", word, COMMANDS).removesuffix("?")
        advice = "?" if "did you mean" in message else "; `ww --help` lists them"
        print(printable(f"ww: {message}{advice}"), file=sys.stderr)
        return 2
    return 0


def explain(error: BaseException) -> int:
    """Print why a call failed, and return its exit code. A fault of our own is raised again."""
    code = 1
    match error:
        case BrokenPipeError():
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 128 + signal.SIGPIPE
        case KeyboardInterrupt():
            message, code = "ww: interrupted", 128 + (error.args or [signal.SIGINT])[0]
        case InvalidFileError():
            message = str(error)
        case OSError() if error.strerror:
            message = ": ".join(map(str, filter(None, ("ww", error.filename, error.strerror))))
        case UsageError() | RefusedError() | OSError():
            message = f"ww: {error}"
        case _:
            raise error
    print(printable(message), file=sys.stderr)
    return code
