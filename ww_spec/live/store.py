"""The SQLite file that holds a project's tasks, and the files beside it.

Readers never wait, and a writer holds the lock only while the engine takes one answer.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ww_spec.live.roots import STORE

VERSION = 1
_APPLICATION = 0x77777370  # "wwsp"
_PATIENCE = 30  # seconds

_SCHEMA = """
CREATE TABLE compiled (digest TEXT PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    alias TEXT,              -- what the task was called before it had an ID
    earlier INTEGER,         -- the run whose metadata and lasting items this one began with
    parent INTEGER,
    parent_request TEXT,
    status TEXT NOT NULL,    -- open, completed, failed or abandoned
    workflow TEXT NOT NULL,
    step TEXT NOT NULL DEFAULT '',
    updated REAL NOT NULL DEFAULT 0,
    plan TEXT NOT NULL,      -- a digest in `compiled`
    sources TEXT NOT NULL,   -- JSON: a checksum of each file that the plan came from
    kept TEXT NOT NULL DEFAULT '',    -- the difference that the operator chose to ignore
    start TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 0  -- the journal entry that last changed the state
);
CREATE INDEX runs_by_task ON runs (task);
CREATE INDEX runs_by_alias ON runs (alias);
CREATE INDEX runs_by_parent ON runs (parent, parent_request);
CREATE TABLE states (run INTEGER PRIMARY KEY, version INTEGER NOT NULL, state TEXT NOT NULL);
CREATE TABLE journal (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    request TEXT NOT NULL,
    step TEXT NOT NULL,
    answer TEXT,
    events TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX journal_by_kind ON journal (run, kind);
CREATE INDEX journal_by_request ON journal (run, request);
CREATE TABLE running (
    run INTEGER NOT NULL, request TEXT NOT NULL, claim INTEGER NOT NULL, PRIMARY KEY (run, request)
);
CREATE TABLE open_work (
    run INTEGER NOT NULL,
    request TEXT NOT NULL,
    task TEXT NOT NULL,
    step TEXT NOT NULL,
    agent INTEGER NOT NULL,
    directory TEXT NOT NULL,
    writes TEXT,
    documents TEXT NOT NULL,
    opened REAL NOT NULL,
    PRIMARY KEY (run, request)
);
CREATE TABLE project_metadata (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""


class StoreError(OSError):
    """The store cannot be used, and the change that was under way is undone."""


class Store:
    def __init__(self, root: str) -> None:
        self.root = root
        self.path = os.path.join(root, STORE)
        self._connection: sqlite3.Connection | None = None

    def rows(self, query: str, *values: object) -> list[Any]:
        """Run one statement. Reading creates no store."""
        if self._connection is None and not os.path.exists(self.path):
            return []
        try:
            return self._connect().execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def one(self, query: str, *values: object) -> Any:
        """Return the first value of the first row, or None."""
        found = self.rows(query, *values)
        return found[0][0] if found else None

    def insert(self, table: str, **values: object) -> int:
        marks = ", ".join("?" * len(values))
        self.rows(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", *values.values())
        return int(self.one("SELECT last_insert_rowid()"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep all that is written inside, or none of it. Inside another, it is part of that."""
        if self._connection and self._connection.in_transaction:
            yield
            return
        if not os.path.exists(self.path):
            self._create()
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._connect().rollback()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def damaged(self, cause: object) -> StoreError:
        return StoreError(
            f"{self.path} is damaged ({cause}); restore it, or move it away to start afresh. "
            "The artifacts are files under .ww/runs"
        )

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            connection = sqlite3.connect(self.path, timeout=_PATIENCE, isolation_level=None)
            if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise self.damaged("it is not a store of ww's")
            if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise StoreError(
                    f"{self.path} was written by a newer ww (format {version}; "
                    f"this one reads up to {VERSION}); upgrade ww-spec"
                )
            connection.execute("PRAGMA synchronous = FULL")
            self._connection = connection
        return self._connection

    def _create(self) -> None:
        """Build the store aside, so that whoever finds the file finds all of it."""
        ignore = os.path.join(os.path.dirname(self.path), ".gitignore")
        if not os.path.exists(ignore):
            write_file(ignore, b"*\n")
        import fcntl

        folder = os.open(os.path.dirname(self.path), os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if not os.path.exists(self.path):
                self._build(f"{self.path}.new")
        except sqlite3.Error as error:
            raise self._explained(error) from error
        finally:
            os.close(folder)

    def _build(self, draft: str) -> None:
        # A log left by a store that was moved away must not be applied to this one.
        for name in (draft, self.path):
            remove(*(name + suffix for suffix in ("", "-journal", "-wal", "-shm")))
        connection = sqlite3.connect(draft, isolation_level=None)
        try:
            connection.executescript(
                f"BEGIN; PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {VERSION};"
                f"{_SCHEMA}; COMMIT; PRAGMA journal_mode = WAL"
            )
        finally:
            connection.close()
        os.replace(draft, self.path)

    def _explained(self, error: sqlite3.Error) -> StoreError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            return self.damaged(error)
        if name.startswith("SQLITE_BUSY"):
            return StoreError(f"{self.path} has been locked for {_PATIENCE} s by another program")
        return StoreError(
            f"{self.path} cannot be used ({error}); is the disk full, or the folder read-only?"
        )


def write_file(path: str, data: bytes) -> None:
    """Write a whole file or none of it, and have it on the disk before the store names it."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}-{time.monotonic_ns()}"
    try:
        with open(draft, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        remove(draft)
        raise OSError(error.errno, error.strerror, path) from None


def remove(*paths: str) -> None:
    for path in paths:
        try:
            os.unlink(path)
        except FileNotFoundError:
            continue
