"""Adding ww's part to a file without losing anything that the user wrote.

Each function takes the file's text, or None if there is no file, and returns what it should be.
"""

import json
import re
from typing import Any
from zlib import crc32

_COMMENTS = {"markdown": "<!-- %s -->", "shell": "# %s", "script": "// %s"}


class KeptError(Exception):
    """The file stays as it is, because the user has made it their own."""


class UnmergeableError(Exception):
    """ww's part cannot be added to the file. The message says what to add by hand."""


def fresh(old: str | None, text: str) -> str:
    if old not in (None, text):
        raise KeptError("it is there already")
    return text


def block(old: str | None, text: str, syntax: str, head: str = "", whole: bool = False) -> str:
    """Put the text between two marks. The first holds its checksum, which shows an edit later.

    `head` starts a new file. With `whole`, a file without the marks is not ours to add to.
    """
    comment = _COMMENTS[syntax]
    marked = f"{comment % f'ww:begin {_checksum(text)}'}\n{text}{comment % 'ww:end'}"
    if old is None:
        return f"{head}{marked}\n"
    newline = "\r\n" if "\r\n" in old else "\n"
    marked = marked.replace("\n", newline)
    begin, end = (re.escape(comment) % mark for mark in (r"ww:begin (\w+)", "ww:end"))
    if found := re.search(rf"(?s){begin}\r?\n(.*?){end}", old):
        if found[1] != _checksum(found[2]):
            raise KeptError("ww's part of it was edited")
        return old[: found.start()] + marked + old[found.end() :]
    if whole or re.search(f"{begin}|{end}", old):
        raise KeptError("it is not as ww wrote it")
    if syntax == "shell":
        # At the top, since a script may end with `exit` or `exec`.
        first, _, rest = old.partition("\n")
        if not re.match(r"#!.*\b(ba|da|z|k)?sh\b", first):
            raise UnmergeableError(f"it is not a shell script; have it run {text.strip()}")
        return f"{first}\n{marked}{newline}{rest}"
    gap = newline * (2 - old.endswith("\n")) if old.strip() else ""
    return f"{old}{gap}{marked}{newline}"


def _checksum(text: str) -> str:
    return format(crc32(text.replace("\r\n", "\n").encode()), "08x")


def settings(old: str | None, ours: dict[str, Any]) -> str:
    """Add the guard's hook to an agent's JSON settings, unless it is there in any form."""
    ((event, hooks),) = ours["hooks"].items()
    try:
        merged = json.loads(old.encode()) if old and old.strip() else {}
        merged |= {key: merged.get(key, value) for key, value in ours.items() if key != "hooks"}
        present = merged.setdefault("hooks", {}).setdefault(event, [])
        if old and re.search(r"ww\W{0,2} guard\b", json.dumps(present)):
            return old
        present.extend(hooks)
    except (ValueError, AttributeError, TypeError) as error:
        cause = error if isinstance(error, ValueError) else "not the shape of a settings file"
        raise UnmergeableError(f"{cause}; add this to it: {json.dumps(ours)}") from None
    indent = re.search(r"(?m)^[ \t]+", old or "")
    text = json.dumps(merged, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if "\r\n" in (old or "") else text
