"""The projects of a pytest run, each compiled once."""

import os
from collections.abc import Collection
from pathlib import Path

import pytest

from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files, MemoryFiles
from ww_spec.language.problems import InvalidFileError
from ww_spec.verify.garbage import without_collection
from ww_spec.verify.replay import Replay
from ww_spec.verify.suite import Suite, load_suite

Loaded = Suite | InvalidFileError


class Projects:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._loaded: dict[tuple[str, tuple[str, ...], str], Loaded] = {}
        self.collected: dict[str, Suite] = {}  # by root

    @classmethod
    def of(cls, config: pytest.Config) -> "Projects":
        return config.stash.setdefault(_KEY, cls(config))

    def at(self, root: str, levels: Collection[str] = (), items: str = "") -> Loaded:
        """Return the project in a folder. The command line says what the arguments do not."""
        option = self._config.option
        key = (root, tuple(levels or option.ww_levels), items or option.ww_items or "")
        if key not in self._loaded:
            self._loaded[key] = self.load(Files(root), *key[1:])
        return self._loaded[key]

    def collect(self, root: str) -> Loaded:
        suite = self.at(root)
        if isinstance(suite, Suite) and root not in self.collected:
            self.collected[root] = suite
            self._config.hook.pytest_ww_suite_loaded(suite=suite)
        return suite

    def without_local(self, suite: Suite) -> Loaded:
        """Return a project as those have it who lack this user's ww.local.* files."""
        if not local_files(suite):
            return suite
        return self.at(
            suite.root, [name for name in self._config.option.ww_levels if name != "local"]
        )

    @without_collection()
    def load(self, files: Files, levels: Collection[str], items: str = "") -> Loaded:
        extensions = Extensions(files.root, self._conftests(files))
        try:
            return load_suite(
                files, extensions, levels, items or self._config.option.ww_items or ""
            )
        except InvalidFileError as error:
            return error

    def _conftests(self, files: Files) -> list[object]:
        """Return the loaded conftest modules whose extensions a project gets.

        On disk that is only its own, as in a real run. A project in memory has none of its own.
        """
        root = Path(files.root)
        folders = (root, *root.parents) if isinstance(files, MemoryFiles) else (root,)
        loaded = self._config.pluginmanager.get_plugin
        return [m for folder in reversed(folders) if (m := loaded(str(folder / "conftest.py")))]


def on_disk(suite: Suite) -> bool:
    return not isinstance(suite.project.files, MemoryFiles)


def announce(item: pytest.Item, suite: Suite, replay: Replay) -> None:
    if item.config.option.ww and on_disk(suite):
        item.config.hook.pytest_ww_replayed(item=item, suite=suite, replay=replay)


def local_files(suite: Suite) -> list[str]:
    return [
        path for path in suite.project.read_files if os.path.basename(path).startswith("ww.local.")
    ]


_KEY = pytest.StashKey[Projects]()
