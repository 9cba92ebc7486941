"""Where a project's text comes from: a folder, or blocks of a document held in memory."""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems

MAX_BYTES = 16 * 1024 * 1024


class Source(NamedTuple):
    name: str  # as messages show it
    data: bytes
    first_line: int = 1

    @property
    def at(self) -> Place:
        return Place(self.name, self.first_line)

    def text(self, problems: Problems) -> str | None:
        """Decode the file, and have messages about it show its lines."""
        if len(self.data) > MAX_BYTES:
            problems.error(self.at, f"the file is larger than {MAX_BYTES >> 20} MB")
            return None
        try:
            text = self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError as error:
            line = self.first_line + self.data.count(b"\n", 0, error.start)
            byte = error.object[error.start]
            message = f"byte 0x{byte:02x} is not {error.encoding.upper()}; save the file as UTF-8"
            problems.error(Place(self.name, line), message)
            return None
        problems.show_lines_of(self.name, text, self.first_line)
        return text


class Files:
    """The files under a project's root. Paths are relative to it, or absolute."""

    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        # All that was asked for, found or not: the Plan changes only if one of these does.
        self.consulted: dict[str, bytes | None] = {}

    def read(self, path: str) -> Source | None:
        """Return the file, or None if there is none. Raises OSError if it cannot be read."""
        self.consulted[path] = data = self.content(path)
        return None if data is None else Source(path, data)

    def open(self, path: str, problems: Problems) -> Source | None:
        """Return the file if there is one that can be read, and tell of one that cannot."""
        try:
            return self.read(path)
        except (OSError, ValueError) as error:
            problems.error(Place(path), f"cannot be read: {getattr(error, 'strerror', error)}")
            return None

    def content(self, path: str) -> bytes | None:
        """Return a file's bytes, or for a path that ends in `/`, the folder's listing."""
        full = os.path.join(self.root, path)
        if path.endswith("/"):
            names = sorted(os.listdir(full)) if os.path.isdir(full) else None
            return None if names is None else b"\0".join(map(os.fsencode, names))
        if not os.path.isfile(full):
            return None
        with open(full, "rb") as file:
            return file.read(MAX_BYTES + 1)

    def beside(self, at: Place, path: str) -> str:
        """Return a path that a file gives relative to itself."""
        return os.path.normpath(os.path.join(os.path.dirname(at.file), path))

    def names_in(self, folder: str) -> list[str] | None:
        """Return the names in a folder, sorted, or None if there is no such folder."""
        listing = self.read(f"{folder.rstrip('/')}/")
        return listing and [os.fsdecode(name) for name in listing.data.split(b"\0") if name]


class MemoryFiles(Files):
    def __init__(self, root: str, sources: Mapping[str, Source]) -> None:
        super().__init__(root)
        self.sources = {os.path.normpath(path): source for path, source in sources.items()}

    def read(self, path: str) -> Source | None:
        return self.sources.get(os.path.normpath(path))

    def beside(self, at: Place, path: str) -> str:
        # Blocks of one document share its name, and their lines tell them apart.
        named = [(s.first_line, own) for own, s in self.sources.items() if s.name == at.file]
        _, own = max((start for start in named if start[0] <= at.line), default=(0, at.file))
        return super().beside(Place(own), path)

    def names_in(self, folder: str) -> list[str] | None:
        inside = [p for p in self.sources if os.path.dirname(p) == os.path.normpath(folder)]
        return sorted(map(os.path.basename, inside)) or None


def user_folder() -> str:
    """Return the folder of the user's global level."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.abspath(os.environ.get("WW_USER_CONFIG_DIR") or os.path.join(base, "ww"))
