"""What lies outside a replayed run, held in memory: the working tree and the project's metadata."""

from collections.abc import Mapping

from ww_spec.engine import Event
from ww_spec.engine.answers import Found, Surveyed
from ww_spec.engine.requests import Lookup, Survey
from ww_spec.engine.state import Value
from ww_spec.engine.values import merged
from ww_spec.extensions.registry import Extensions
from ww_spec.language import globs
from ww_spec.language.files import Files
from ww_spec.language.plan import Pairs
from ww_spec.language.problems import Problems


class World:
    def __init__(
        self, extensions: Extensions, values: Mapping[str, Value] = {}, files: Files | None = None
    ) -> None:
        self._project = files or Files(extensions.root)  # only ever read
        self.extensions = extensions
        self.values = dict(values)  # project metadata and extensions' values, by template name
        self._files: dict[str, str | None] = {}
        # Each write, as its path and what was there before. An edit of unnamed files has no path.
        self._writes: list[tuple[str, str | None]] = []
        self._traces: list[tuple[str, str]] = []

    def trace(self, what: str, text: str) -> None:
        """Note something for the transcript."""
        self._traces.append((what, text))

    def traces(self) -> Pairs:
        """Return what was noted since the last call."""
        traces, self._traces = self._traces, []
        return tuple(traces)

    def write(self, files: Mapping[str, str | None]) -> None:
        """Write files, or with None as their content, delete them."""
        for path, content in files.items():
            before = self.content(path)
            if content is None and path not in self._files:
                before = before or ""  # what is deleted must have been there
            self._writes.append((path, before))
            self._files[path] = content
            self.trace("deleted" if content is None else "wrote", path)

    def content(self, path: str) -> str | None:
        """Return a file as the run has left it, or else as the project has it."""
        if path in self._files:
            return self._files[path]
        source = self._project.open(path, Problems())
        return source and source.data.decode(errors="replace")

    @property
    def tree(self) -> str:
        return str(len(self._writes))

    def edit(self) -> None:
        """Note that something changed, and that nobody said what."""
        self._writes.append(("", None))

    def observe(self, events: list[Event]) -> None:
        for event in events:
            if event.kind == "saved":
                self.values[event.detail] = merged(self.values.get(event.detail), event.value)

    def look_up(self, lookup: Lookup) -> Found:
        values = self.values
        if any(not name.startswith("ww.project_metadata.") for name in lookup.names):
            values = {**self.extensions.stand_in_values(lookup), **values}
        return Found(tuple((name, values[name]) for name in lookup.names if name in values))

    def survey(self, survey: Survey) -> Surveyed:
        tree = self.tree
        if not survey.since:
            return Surveyed(tree)
        before = dict(reversed(self._writes[int(survey.since) :]))
        prefix = "" if survey.directory == "." else f"{survey.directory}/"
        old = {p.removeprefix(prefix): text for p, text in before.items() if p}
        new = {p.removeprefix(prefix): self._files[p] for p in before if p}
        changed = sorted(path for path in new if new[path] != old[path])
        files = tuple(path for path in changed if new[path] is not None)

        def changed_lines(path: str) -> str:
            lines = [set((text or "").splitlines()) for text in (old[path], new[path])]
            return "\n".join(sorted(lines[0] ^ lines[1]))

        selected = [
            globs.select(selector, files, lambda path: new[path] or "", changed_lines)
            for selector in survey.selectors
        ]
        deleted = tuple(path for path in changed if new[path] is None)
        return Surveyed(tree, bool(changed) or "" in before, files, deleted, tuple(selected))
