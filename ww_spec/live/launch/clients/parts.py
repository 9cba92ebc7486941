"""What several clients need."""

import json
import os
import re
from typing import Any

from ww_spec.live.launch.contract import Turn


def flags(**values: object) -> list[str]:
    """Return `--name=value` for each value that is set. Joined, no value is read as a flag."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value]


def parsed(text: str) -> dict[str, Any]:
    """Return the JSON object that the text is, or an empty one."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def without_mentions(turn: Turn) -> str:
    """Return the prompt with `@path` escaped, which a client would replace with that file."""

    def escaped(mention: re.Match[str]) -> str:
        name = os.path.expanduser(mention[1].strip('"').rstrip(".,;:!?"))
        return "\\" * os.path.exists(os.path.join(turn.directory, name)) + mention[0]

    return re.sub(r'(?<!\\)@("[^"\0]+"|[^\s\0#,;()]+)', escaped, turn.prompt)


def scratch_file(turn: Turn, name: str, text: str) -> str:
    path = os.path.join(turn.scratch, name)
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
    return path


def document_folders(turn: Turn) -> list[str]:
    """Return the folders outside the working directory in which the agent has to write."""
    folders = dict.fromkeys(map(os.path.dirname, turn.documents))
    return [folder for folder in folders if not f"{folder}/".startswith(f"{turn.directory}/")]
