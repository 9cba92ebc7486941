"""What an extension's function is told, and what it can do."""

import os
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subprocess import CompletedProcess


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
        replaying: bool = False,
    ) -> None:
        self.root = root
        self.directory = os.path.normpath(os.path.join(root, directory))
        self.values = values  # the agent's inputs, and the task's values by template name
        self.settings = settings
        self.arguments = arguments
        self.step = step
        self.operation = operation  # the same for each attempt at this work, and for nothing else
        self.said: list[str] = []
        self._timeout, self._replaying = timeout, replaying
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
        import subprocess

        if self._replaying:
            raise HandlerError(f"a stand-in cannot run a program, and this one runs `{argv[0]}`")
        folder = os.path.normpath(os.path.join(self.directory, directory))
        try:
            ended = subprocess.run(
                argv,
                cwd=folder,
                env={**os.environ, "PWD": folder, **env},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self._began + self._timeout - time.monotonic() if self._timeout else None,
            )
        except subprocess.TimeoutExpired:
            raise HandlerError(f"timed out after {self._timeout:g} s") from None
        except (OSError, ValueError) as error:
            raise HandlerError(f"cannot run `{argv[0]}`: {error}") from None
        output = map(os.fsdecode, (ended.stdout, ended.stderr))
        done = subprocess.CompletedProcess(argv, ended.returncode, *output)
        if check and done.returncode:
            raise failure(done)
        return done


def failure(done: "CompletedProcess[str]") -> HandlerError:
    said = "\n".join(filter(None, (done.stdout.strip(), done.stderr.strip())))
    name = " ".join(done.args[:2])
    return HandlerError(f"`{name}` exited with {done.returncode}{': ' * bool(said)}{said[-4000:]}")
