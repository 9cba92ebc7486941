"""Snapshots, one text file each, in `__ww_snapshots__/<the YAML file's stem>/`.

syrupy compares and writes them. It is never shown the others in the folder, since it tells unused
ones by the tests that ran, and would delete live ones. `orphans` tells them by the YAML instead.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import pytest
from syrupy.assertion import SnapshotAssertion
from syrupy.data import SnapshotCollections
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from syrupy.location import PyTestLocation

from ww_spec.language.plan import Place
from ww_spec.plugin.items import fail
from ww_spec.plugin.projects import Projects, local_files
from ww_spec.verify.faults import difference
from ww_spec.verify.scenario import checksum, slug
from ww_spec.verify.suite import Suite, shown

FOLDER = "__ww_snapshots__"
_FIRST = pytest.StashKey[SnapshotAssertion]()
_PATH = pytest.StashKey[str]()


class Subject(NamedTuple):
    name: str  # of its file
    at: Place
    what: str
    text: Callable[[Suite], str]  # as another form of the project would give it


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT
    _text_encoding = "utf-8"

    @classmethod
    def get_location(cls, *, test_location: PyTestLocation, index: Any) -> str:
        return test_location.item.stash[_PATH]

    @classmethod
    def get_snapshot_name(cls, *, test_location: PyTestLocation, index: Any = 0) -> str:
        return test_location.snapshot_name

    @classmethod
    def matches_test_location(cls, **_: Any) -> bool:
        return True

    @classmethod
    def discovery_dirname(cls, **_: Any) -> str:
        return FOLDER

    def matches(self, *, serialized_data: Any, snapshot_data: Any) -> bool:
        # An editor may have added a BOM, or dropped the final newline.
        return bool(serialized_data.rstrip() == snapshot_data.removeprefix("\ufeff").rstrip())

    def discover_snapshots(self, **_: Any) -> SnapshotCollections:
        return SnapshotCollections()


def folder_of(yaml: str | os.PathLike[str]) -> str:
    parent, name = os.path.split(yaml)
    return os.path.join(parent, FOLDER, name.removesuffix(".yaml"))


def path_of(folder: str, name: str) -> str:
    """Return a snapshot's path. Its name is UTF-8 in any locale, since the file is shared."""
    return os.path.join(folder, os.fsdecode(f"{name}.txt".encode(errors="surrogateescape")))


def stored(folder: str) -> list[str]:
    """Return the names of the snapshots in a folder."""
    files = sorted(os.listdir(os.fsencode(folder))) if os.path.isdir(folder) else []
    names = (file.decode(errors="surrogateescape") for file in files)
    return [name.removesuffix(".txt") for name in names if name.endswith(".txt")]


def plan_name(workflow: str) -> str:
    """Return a file name that is this workflow's alone, even where case does not count."""
    return workflow if slug(workflow) == workflow else f"{slug(workflow)}-{checksum(workflow)}"


def check(
    request: pytest.FixtureRequest, suite: Suite, subject: Subject, render: Callable[[], str]
) -> bool:
    """Compare or write a snapshot. Return False if there is none, and none is to be written."""
    option = request.config.option
    path = path_of(folder_of(request.path), subject.name)
    exists = os.path.isfile(path)
    writing = getattr(option, "update_snapshots", False) or (
        getattr(option, "update_new_snapshots_only", False) and not exists
    )
    if not (exists or writing):
        return False
    text = render()
    if writing and (advice := _local_advice(request.config, suite, subject, text)):
        fail(suite.show(subject.at, f"the snapshot was not written. {advice}"))
    request.node.stash[_PATH] = path
    snapshot = _assertion(request)
    matches = snapshot == text
    result = snapshot.executions[0]
    if result.exception:
        fail(f"{shown(path)}: cannot be {'updated' if writing else 'read'}: {result.exception}")
    if result.created or result.updated:
        os.chmod(path, request.path.stat().st_mode & 0o666 | 0o600)  # syrupy leaves it private
    if not matches:
        legend = f"{shown(path)} (- the snapshot, + now):"
        advice = _local_advice(request.config, suite, subject, text)
        parts = (
            suite.show(subject.at, f"the {subject.what} differs from its snapshot"),
            difference(str(result.recalled_data).splitlines(), text.splitlines(), legend),
            advice or "If the change is intended, run `pytest --ww --snapshot-update`.",
        )
        fail("\n\n".join(parts))
    return True


def _assertion(request: pytest.FixtureRequest) -> SnapshotAssertion:
    """Return syrupy's assertion for a test, as a copy: its fixture costs as much as a replay."""
    stash = request.config.stash
    if not hasattr(request.config.option, "update_snapshots"):
        fail("this test has a snapshot, and the syrupy plugin, which compares it, is turned off")
    if _FIRST not in stash:
        stash[_FIRST] = request.getfixturevalue("snapshot")
    location = PyTestLocation(request.node)
    return replace(stash[_FIRST], extension_class=TextFile, test_location=location)


def _local_advice(config: pytest.Config, suite: Suite, subject: Subject, text: str) -> str:
    """Say how to leave the local level out, if it makes a difference."""
    shared = Projects.of(config).without_local(suite)
    if shared is suite or (isinstance(shared, Suite) and subject.text(shared) == text):
        return ""
    levels = ",".join(level for level in config.option.ww_levels if level != "local")
    local = " or ".join(local_files(suite))
    return (
        f"The {subject.what} depends on {local}, which others do not have."
        f" Leave that level out with `--ww-levels={levels}`."
    )
