"""Running one turn of a client. This is the only place where an agent is started."""

import json
import os
import shutil
import tempfile
import time
from typing import NamedTuple

from ww_spec.live import processes
from ww_spec.live.launch.contract import Client, Ended, LaunchError, Reply, Turn

FORBIDDEN_BY = "WW_NO_LAUNCH"  # `pytest --ww` sets it
_MAX_OUTPUT = 32 * 1024 * 1024  # more is read from its end, where the result is


class Job(NamedTuple):
    """All that a turn needs, so that a thread can run it without the store."""

    client: Client
    turn: Turn
    env: dict[str, str]
    timeout: float
    stem: str  # of the files that keep its input and output
    tag: str  # by which it is found if it outlives ww


class Result(NamedTuple):
    reply: Reply
    seconds: float
    hopeless: bool = False  # another model or a new conversation would do no better


def refuse_under_test() -> None:
    if os.environ.get(FORBIDDEN_BY):
        raise LaunchError(f"no agent is launched under `pytest --ww` ({FORBIDDEN_BY} is set)")


def perform(job: Job) -> Result:
    refuse_under_test()
    began = time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="ww-", ignore_cleanup_errors=True) as scratch:
            reply, hopeless = _run(job, job.turn._replace(scratch=scratch)), False
    except (LaunchError, OSError) as error:
        reply, hopeless = Reply(error=str(error)), True
    except Exception as error:  # an extension's client, or output of a shape that is new to ours
        reply, hopeless = Reply(error=f"its client failed: {error!r}"), True
    return Result(reply, round(time.monotonic() - began, 3), hopeless)


def _run(job: Job, turn: Turn) -> Reply:
    if not processes.end_survivor(job.tag):
        raise LaunchError("the agent that an earlier call started for this step still runs")
    for folder in {os.path.dirname(path) for path in (job.stem, *turn.documents)}:
        os.makedirs(folder, exist_ok=True)
    argv, stdin, env = job.client.command(turn)
    env = {**os.environ, **job.env, **env}
    if not shutil.which(argv[0], path=env.get("PATH")):
        raise LaunchError(f"`{argv[0]}` is not installed, or is not an executable on PATH")
    given, stdout, stderr = (f"{job.stem}.{name}" for name in ("in", "out", "err"))
    with open(given, "wb") as file:
        file.write(stdin.encode(errors="replace"))
    code = processes.run(argv, turn.directory, env, stdout, stderr, job.timeout, given, job.tag)
    if code is None:
        raise LaunchError("the step's time limit has passed")
    return job.client.reply(turn, Ended(code, _text(stdout), _text(stderr)))


def _text(path: str) -> str:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _MAX_OUTPUT))
        data = file.read()
    return data.decode(json.detect_encoding(data), errors="replace")
