"""A working tree outside git: a digest for each file, read again only if the file was touched."""

import hashlib
import json
import os
import stat
import time
from collections.abc import Iterator
from typing import Any

from ww_spec.live.store import write_file

# A file written this lately could be written again without its times showing it.
_SETTLED_NS = 2_000_000_000


class PlainTree:
    def __init__(self, folder: str, cache_folder: str) -> None:
        self._cache_folder = cache_folder
        seen_name = f"seen-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}"
        seen, now = self._load(seen_name), {}
        settled = time.time_ns() - _SETTLED_NS
        self._digests: dict[str, str] = {}
        for path, entry in _walk(folder):
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            known, _, digest = seen.get(path, "").rpartition(":")
            if known != stamp:
                digest = _digest(entry.path, status.st_mode) or stamp
            self._digests[path] = digest
            if status.st_ctime_ns < settled:
                now[path] = f"{stamp}:{digest}"
        listing = json.dumps(self._digests, sort_keys=True).encode()
        self.name = f"files-{hashlib.sha256(listing).hexdigest()[:32]}"
        if not os.path.exists(os.path.join(cache_folder, self.name)):
            write_file(os.path.join(cache_folder, self.name), listing)
        if now != seen:
            write_file(os.path.join(cache_folder, seen_name), json.dumps(now).encode())

    def changes(self, since: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the files that were added or changed, and those that were deleted."""
        old, new = self._load(since), self._digests
        files = sorted(path for path, digest in new.items() if old.get(path) != digest)
        return tuple(files), tuple(sorted(old.keys() - new.keys()))

    def changed_lines(self, since: str, path: str) -> str | None:
        return None

    def _load(self, name: str) -> Any:
        try:
            with open(os.path.join(self._cache_folder, name), "rb") as file:
                return json.load(file)
        except (FileNotFoundError, ValueError):
            return {}


def _walk(folder: str) -> Iterator[tuple[str, "os.DirEntry[str]"]]:
    prefixes = [""]
    while prefixes:
        prefix = prefixes.pop()
        try:
            entries = list(os.scandir(os.path.join(folder, prefix)))
        except (FileNotFoundError, PermissionError):
            continue
        for entry in entries:
            if entry.name in (".git", ".ww"):
                continue
            if entry.is_dir(follow_symlinks=False):
                prefixes.append(f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def _digest(path: str, mode: int) -> str:
    """Return nothing for what cannot be read."""
    try:
        if stat.S_ISLNK(mode):
            return hashlib.sha256(b"link " + os.fsencode(os.readlink(path))).hexdigest()[:24]
        if not stat.S_ISREG(mode):
            return "special"
        digest = hashlib.sha256(b"x" if mode & stat.S_IXUSR else b"-")
        with open(path, "rb", buffering=0) as file:
            while block := file.read(1 << 16):
                digest.update(block)
        return digest.hexdigest()[:24]
    except OSError:
        return ""
