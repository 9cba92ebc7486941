"""Other programs: each in a process group of its own, which ends with its time or with ww."""

import fcntl
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

from ww_spec.live import locks
from ww_spec.live.store import remove

_GRACE = 2.0  # seconds between asking a group to end and killing it

_groups: set[int] = set()
_starting = threading.Lock()
_closed = threading.Event()


def run(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    stdout_path: str,
    stderr_path: str,
    timeout: float,
    stdin_path: str | None = None,
    tag: str | None = None,
) -> int | None:
    """Return the exit code, or None on a timeout. Raises OSError if the program cannot start.

    The program and all that it starts hold a lock on the file `tag`, by which `end_survivor` finds
    them if ww is killed.
    """
    if tag:
        remove(tag)  # what an earlier program left in the background may still hold the old one
    with ExitStack() as files:
        stdin = files.enter_context(open(stdin_path or os.devnull, "rb"))
        stdout = stderr = files.enter_context(open(stdout_path, "wb"))
        if stderr_path != stdout_path:
            stderr = files.enter_context(open(stderr_path, "wb"))
        held = files.enter_context(open(tag or os.devnull, "wb", buffering=0))
        if tag:
            fcntl.flock(held, fcntl.LOCK_EX)

        def sign() -> None:
            # By the new process itself, so that no moment is left in which it runs unnamed.
            with suppress(OSError):
                os.write(held.fileno(), b"%d" % os.getpid())

        with _starting:
            if _closed.is_set():
                raise InterruptedError("ww is ending")
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[held.fileno()] if tag else [],
                start_new_session=True,
                preexec_fn=sign if tag else None,
            )
            _groups.add(process.pid)
    return _wait(process, timeout)


def _wait(process: "subprocess.Popen[bytes]", timeout: float) -> int | None:
    # Popen.wait polls when it is given a timeout, and so is late for short commands.
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        _end([process.pid])

    timer = threading.Timer(min(timeout or threading.TIMEOUT_MAX, threading.TIMEOUT_MAX), expire)
    timer.daemon = True
    timer.start()
    code = process.wait()
    timer.cancel()
    timer.join()
    _groups.discard(process.pid)
    return None if expired.is_set() else code if code >= 0 else 128 - code


def end_all() -> None:
    """End every program that this process has running, and start no more."""
    with _starting:
        _closed.set()
    _end(list(_groups))


def allow_more() -> None:
    _closed.clear()


def end_survivor(tag: str) -> bool:
    """End what a killed ww left running. Return False if something still holds on."""
    deadline = time.monotonic() + 2 * _GRACE
    while locks.is_held(tag) and time.monotonic() < deadline:
        with suppress(FileNotFoundError, ValueError), open(tag, "rb") as file:
            _end([int(file.read())])
        time.sleep(0.01)
    return not locks.is_held(tag)


def _end(groups: list[int]) -> None:
    deadline = time.monotonic() + _GRACE
    left = [group for group in groups if _signal(group, signal.SIGTERM)]
    try:
        while left and time.monotonic() < deadline:
            time.sleep(0.01)
            left = [group for group in left if _signal(group, 0)]
    finally:
        for group in left:
            _signal(group, signal.SIGKILL)


def _signal(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True
