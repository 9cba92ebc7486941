"""A task's frozen Plan. Each workflow is stored once, and read only if a call comes to it."""

import json
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from ww_spec.engine import codec
from ww_spec.language.files import Files
from ww_spec.language.plan import Plan, Workflow
from ww_spec.live.store import Store

if TYPE_CHECKING:
    from ww_spec.extensions.registry import Extensions
    from ww_spec.language.project import Project


@cache
def extensions(root: str) -> "Extensions":
    from ww_spec.extensions.registry import Extensions

    return Extensions(root)


def compile_project(root: str) -> "Project":
    from ww_spec.language.project import load

    return load(Files(root), extensions(root).catalog)


def freeze(store: Store, plan: Plan, *workflows: str) -> str:
    """Store what a run of these workflows can reach, and return the digest that finds it again."""
    reached = dict.fromkeys(name for workflow in workflows for name in plan.reach(workflow))
    digests: dict[str, Any] = {name: _put(store, plan.workflows[name]) for name in reached}
    return _put(store, plan._replace(workflows=digests))


def thaw(store: Store, digest: str) -> Plan:
    head = _get(store, digest)
    return cast(Plan, head._replace(workflows=_Workflows(store, head.workflows)))


def checksums(contents: Mapping[str, bytes | None]) -> str:
    return json.dumps({path: _checksum(data) for path, data in contents.items()})


def edited(root: str, sources: str) -> bool:
    """Say whether any file that went into a plan is different now. This parses none of them."""
    files = Files(root)
    try:
        return any(_checksum(files.content(p)) != known for p, known in json.loads(sources).items())
    except (OSError, ValueError):
        return True


def decode(store: Store, text: str | None) -> Any:
    try:
        return codec.loads(text or "")
    except ValueError as error:
        raise store.damaged(error) from error


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else f"{len(data)}:{zlib.crc32(data):x}"


def _put(store: Store, value: object) -> str:
    from hashlib import sha256

    text = codec.dumps(value)
    digest = sha256(text.encode()).hexdigest()[:32]
    store.rows("INSERT OR IGNORE INTO compiled VALUES (?, ?)", digest, text)
    return digest


def _get(store: Store, digest: str) -> Any:
    return decode(store, store.one("SELECT text FROM compiled WHERE digest = ?", digest))


class _Workflows(Mapping[str, Workflow]):
    def __init__(self, store: Store, digests: dict[str, str]) -> None:
        self._store, self._digests = store, digests
        self._read: dict[str, Workflow] = {}

    def __getitem__(self, name: str) -> Workflow:
        if name not in self._read:
            self._read[name] = _get(self._store, self._digests[name])
        return self._read[name]

    def __contains__(self, name: object) -> bool:
        return name in self._digests

    def __iter__(self) -> Iterator[str]:
        return iter(self._digests)

    def __len__(self) -> int:
        return len(self._digests)
