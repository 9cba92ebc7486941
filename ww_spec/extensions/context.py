"""What an extension's function is told, and what it can do."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# The exit code, or None on a timeout; then stdout and stderr.
Ended = tuple[int | None, bytes, bytes]
# Takes argv, a folder, an environment and a timeout (0 for none). A real run brings its own, which
# ends a program with all that it started, also after ww is killed.
Runner = Callable[[Sequence[str], str, Mapping[str, str], float], Ended]


def run_plainly(argv: Sequence[str], folder: str, env: Mapping[str, str], timeout: float) -> Ended:
    from subprocess import DEVNULL, TimeoutExpired, run

    try:
        done = run(
            argv, cwd=folder, env=env, timeout=timeout or None, stdin=DEVNULL, capture_output=True
        )
    except TimeoutExpired:
        return None, b"", b""
    return done.returncode, done.stdout, done.stderr


class HandlerError(Exception):
    """The work cannot be done. The operator is shown the message."""


class Context:
    def __init__(
        self,
        root: str,
        directory: str = ".",
        *,
        values: Mapping[str, str] = {},
        settings: Mapping[str, Any] = {},
        arguments: Mapping[str, str] = {},
        step: str = "",
        operation: str = "",
        timeout: float = 0,
        runner: Runner | None = run_plainly,  # None in a replay
    ) -> None:
        self.root = root
        self.directory = os.path.normpath(os.path.join(root, directory))
        self.values = values  # the agent's inputs, and the task's values by template name
        self.settings = settings
        self.arguments = arguments
        self.step = step
        self.operation = operation  # the same for each attempt at this work, and for nothing else
        self.said: list[str] = []
        self._timeout, self._runner = timeout, runner
        self._began = time.monotonic()

    def say(self, text: str) -> None:
        """Add a line to the handler's output."""
        self.said.append(str(text))

    def run(
        self,
        argv: Sequence[str],
        directory: str = ".",
        *,
        env: Mapping[str, str] = {},
        check: bool = True,
    ) -> "CompletedProcess[str]":
        """Run a program with no shell and no stdin, within what is left of the step's timeout.

        Raise HandlerError if it cannot start or runs out of time, or with `check`, if it fails.
        """
        from subprocess import CompletedProcess

        if self._runner is None:
            raise HandlerError(f"a stand-in cannot run a program, and this one runs `{argv[0]}`")
        left = max(self._began + self._timeout - time.monotonic(), 0.001) if self._timeout else 0
        folder = os.path.normpath(os.path.join(self.directory, directory))
        try:
            code, *output = self._runner(argv, folder, {**os.environ, "PWD": folder, **env}, left)
        except (OSError, ValueError) as error:
            raise HandlerError(f"cannot run `{argv[0]}`: {error}") from None
        if code is None:
            raise HandlerError(f"timed out after {self._timeout:g} s")
        done = CompletedProcess(argv, code, *map(os.fsdecode, output))
        if check and done.returncode:
            raise failure(done)
        return done


def failure(done: "CompletedProcess[str]") -> HandlerError:
    said = "\n".join(filter(None, (done.stdout.strip(), done.stderr.strip())))
    name = " ".join(done.args[:2])
    return HandlerError(f"`{name}` exited with {done.returncode}{': ' * bool(said)}{said[-4000:]}")
