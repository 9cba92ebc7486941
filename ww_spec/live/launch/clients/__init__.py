"""Finding the client for an agent's name."""

import os
import shlex
from collections.abc import Callable
from typing import cast

from ww_spec.language.problems import one_of
from ww_spec.live.launch.clients.claude import ClaudeCode
from ww_spec.live.launch.clients.codex import Codex
from ww_spec.live.launch.clients.gemini import Gemini
from ww_spec.live.launch.clients.program import Program
from ww_spec.live.launch.contract import Client, LaunchError

BUILT_IN: dict[str, Client] = {"claudecode": ClaudeCode(), "codex": Codex(), "gemini": Gemini()}
# Programs of these names exist, and would take ww's JSON for something else.
_OTHER_AGENTS = ("cursor", "opencode", "pi")


def find(name: str, folder: str, from_extensions: Callable[[str], object]) -> Client:
    """Return a built-in client, an extension's, or a program, whose path starts at `folder`."""
    if client := BUILT_IN.get("claudecode" if name == "claude" else name) or from_extensions(name):
        return cast(Client, client)
    if name in _OTHER_AGENTS:
        raise LaunchError(
            f"ww cannot launch {name}; it launches {one_of(BUILT_IN)}, "
            "or a program of yours (see `ww docs agents`)"
        )
    try:
        program, *arguments = [name] if os.path.isfile(name) else shlex.split(name)
    except ValueError:
        raise LaunchError(f"`{name}` is neither an agent's name nor a command line") from None
    return Program([os.path.join(folder, program) if "/" in program else program, *arguments])
