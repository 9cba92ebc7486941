"""Snapshots whose owner is gone. Each fails as a test until it is deleted."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

import pytest

from ww_spec.plugin.items import fail, node_name, remembered
from ww_spec.plugin.snapshots import path_of, stored
from ww_spec.verify.suite import SUFFIX, shown


class Orphan(pytest.Item):
    snapshot: Path

    def runtest(self) -> None:
        option = self.config.option
        if getattr(option, "update_snapshots", False) and not option.no_cleanup:
            self.snapshot.unlink(missing_ok=True)
            with suppress(OSError):  # the folders go with their last file
                self.snapshot.parent.rmdir()
                self.snapshot.parent.parent.rmdir()
            return
        message = (
            f"{shown(str(self.snapshot))}: nothing in {self.snapshot.parent.name}.yaml has this"
            " snapshot any more; `pytest --ww --snapshot-update` deletes it"
        )
        if getattr(option, "warn_unused_snapshots", False) or getattr(option, "no_cleanup", False):
            pytest.skip(message)
        fail(message)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.snapshot, 0, self.name


class SnapshotFolder(pytest.Directory):
    """Finds what deleted files have left. A file that is still there looks after its own."""

    def collect(self) -> Iterator[pytest.Item]:
        for folder in sorted(self.path.iterdir()):
            owner = self.path.parent / f"{folder.name}.yaml"
            there = any(map(os.path.lexists, (owner, owner.with_suffix(".yml"))))
            if f".{owner.name}".endswith(SUFFIX) and not there:
                yield from orphans(self, str(folder), ())


def orphans(parent: pytest.Collector, folder: str, live: Collection[str]) -> Iterator[pytest.Item]:
    if getattr(parent.config.option, "disable_unused_snapshots", False):
        return
    spellings = set(map(_spelling, live))
    for name in stored(folder):
        if _spelling(name) not in spellings:
            path = Path(path_of(folder, name))
            label = node_name(f"unused snapshot {path.parent.name}/{name}.txt")
            item = Orphan.from_parent(parent, name=label)
            item.snapshot = path
            yield remembered(item)


def _spelling(name: str) -> str:
    """Return a name in a form that survives file systems that respell names."""
    return normalize("NFC", name).lower()
