"""What agents hand in and commands print: files, which the journal names."""

import os
import zlib

from ww_spec.engine.answers import HandIn
from ww_spec.engine.requests import AgentWork
from ww_spec.live.runs import Run
from ww_spec.live.store import remove, write_file

_HEAD, _TAIL = 600, 2400  # bytes of output on a page


def without_text(work: AgentWork, given: HandIn) -> HandIn:
    """Return a hand-in as the engine and the journal need it."""
    documents = work.form.documents if isinstance(work, AgentWork) else ()
    unwritten = tuple(path for path, _ in documents if not os.path.isfile(path))
    return given._replace(artifact="kept" * bool(given.artifact.strip()), unwritten=unwritten)


def keep(run: Run, work: AgentWork, text: str) -> str:
    """Write an artifact, inside the transaction that accepts it, and return its path."""
    number = run.store.one("SELECT seq + 1 FROM sqlite_sequence WHERE name = 'journal'")
    path = run.file(number, work, ".md")
    write_file(os.path.join(run.store.root, path), text.encode(errors="replace"))
    return path


def save_draft(run: Run, request: str, text: str) -> str:
    """Keep the artifact of a refused hand-in. With no request, it is kept under its own name."""
    path = _draft(run, request or text)
    write_file(path, text.encode(errors="replace"))
    return path


def draft(run: Run, request: str) -> str:
    if not os.path.isfile(path := _draft(run, request)):
        return ""
    with open(path, "rb") as file:
        return file.read().decode(errors="replace")


def drop_draft(run: Run, request: str) -> None:
    remove(_draft(run, request))


def _draft(run: Run, key: str) -> str:
    return os.path.join(run.folder, f"refused-{zlib.crc32(key.encode(errors='replace')):08x}.md")


def excerpt(path: str) -> str:
    """Return the head and the tail of a file of any size."""
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(_HEAD + _TAIL)
            if size > len(data):
                file.seek(-_TAIL, os.SEEK_END)
                gap = b"\n[... %d bytes left out ...]\n" % (size - _HEAD - _TAIL)
                data = data[:_HEAD] + gap + file.read(_TAIL)
    except FileNotFoundError:
        return ""
    return data.decode(errors="replace").replace("\r\n", "\n").rstrip()


def listing(run: Run, request: str, paths: tuple[str, ...]) -> str:
    """Return a file that lists what is too much for a page."""
    path = os.path.join(run.folder, f"changed-{zlib.crc32(request.encode()):08x}.txt")
    write_file(path, b"".join(os.fsencode(each) + b"\n" for each in paths))
    return path
