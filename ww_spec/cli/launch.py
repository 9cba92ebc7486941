"""The `--launch` part of `ww run`."""

import argparse
import math
import sys
from typing import TYPE_CHECKING

from ww_spec.cli import common

if TYPE_CHECKING:
    from ww_spec.live.runs import Run
    from ww_spec.live.session import Session


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("unattended runs")
    group.add_argument(
        "--launch",
        metavar="AGENT",
        type=_words,
        help="have claudecode, codex, gemini or a program of yours do the agent work",
    )
    group.add_argument(
        "--max-cost", metavar="USD", type=_dollars, help="the most that the task's agents may cost"
    )
    group.add_argument(
        "--max-steps", metavar="N", type=_count, help="the most agent steps that the task may have"
    )
    group.add_argument(
        "--allow",
        metavar="COMMAND",
        type=_words,
        action="append",
        default=[],
        help="let agents that edit run the shell commands that begin so; may repeat",
    )


def launch(session: "Session", run: "Run", options: argparse.Namespace) -> int:
    from ww_spec.live.launch import loop
    from ww_spec.live.launch.contract import LaunchError
    from ww_spec.live.launch.ledger import Limits

    limits = Limits(options.max_cost, options.max_steps)
    try:
        troubles = loop.launch(
            session, run, loop.Options(options.launch, limits, (*options.allow,))
        )
    except LaunchError as error:
        troubles = [str(error)]
    if not troubles:
        # The page's own code is for an agent that goes on. Here, only the end is a success.
        common.show(session, run, options)
        return int(session.current(run).status != "completed")
    resume = f"`ww run {run.task} --launch ...` goes on from there"
    print(f"ww: {'; '.join(troubles)} ({resume})", file=sys.stderr)
    return 1


def _words(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("expected a name or a command")
    return text.strip()


def _dollars(text: str) -> float:
    try:
        if 0 < (amount := float(text)) < math.inf:
            return amount
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected an amount above 0, not {text!r}")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)
