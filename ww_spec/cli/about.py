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

# Commands of `ww-agentic-workflows`, each with what takes its place.
LEFT_OUT = {
    **dict.fromkeys(("lookup", "inspect"), "`ww discover` lists the workflows and the open tasks"),
    **dict.fromkeys(("onboarding", "setup"), "`ww init` sets a project up"),
    **dict.fromkeys(("feedback", "workflow-feedback", "debug"), "`ww log` has a task's journal"),
    **dict.fromkeys(("updates", "upgrade"), "upgrade it the way that you installed it"),
    "hook": "remove this hook from your agent's settings; `ww init --agent NAME` adds `ww guard`",
    "interrupted": "`ww status` lists the open tasks, and `ww run TASK` resumes one",
    "cleanup": "it leaves nothing that needs cleaning up",
    "config": "tasks read the configuration in the checkout",
    "visualize": "`ww report` and `ww graph` draw workflows",
}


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
    elif word in LEFT_OUT:
        print(f"ww: `{word}` is left out of ww-spec: {LEFT_OUT[word]}", file=sys.stderr)
        return 1  # with 2, a hook that still calls `ww hook` would block its agent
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
