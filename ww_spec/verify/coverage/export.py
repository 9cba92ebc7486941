"""Coverage as lines and arcs, for coverage.py to report. Nothing is traced, and no data is kept."""

import html
import io
from collections.abc import Callable, Iterable
from typing import Any

import coverage

from ww_spec.language.files import Source
from ww_spec.language.problems import Problems
from ww_spec.verify.coverage.tally import Coverage, Line

Arc = tuple[int, int]
_OFF_THE_PAGE = 2**30  # a line that no file has


class _File(coverage.FileReporter):
    def __init__(self, path: str, lines: dict[int, Line], measured: Coverage) -> None:
        super().__init__(path)
        self._lines, self._measured = lines, measured
        self.ran = {n for n, line in lines.items() if not measured.hit.isdisjoint(line.steps)}
        # Each line's branches: what each shows, and whether it was taken.
        self.exits = {
            number: [(measured.counted[point], point in measured.hit) for point in line.branches]
            for number, line in lines.items()
        }

    def _arcs(self) -> dict[Arc, bool]:
        # Branches often lead to one line, or back to their own, so each gets an exit of its own.
        return {
            (number, -index): taken
            for number, exits in self.exits.items()
            for index, (_, taken) in enumerate(exits, 1)
        }

    def taken(self) -> set[Arc]:
        return {(-1, n) for n in self.ran} | {arc for arc, taken in self._arcs().items() if taken}

    def source(self) -> str:
        with open(self.filename, "rb") as file:
            text = Source(self.filename, file.read()).text(Problems()) or ""
        return text.replace("\r\n", "\n")

    def lines(self) -> set[int]:
        return set(self._lines)

    def excluded_lines(self) -> set[int]:
        dead = self._measured.unreachable
        return {point.at.line for point in dead if point.at.file == self.filename} - self.lines()

    def arcs(self) -> set[Arc]:
        return set(self._arcs())

    def exit_counts(self) -> dict[int, int]:
        return {number: len(exits) or 1 for number, exits in self.exits.items()}

    def arc_description(self, start: int, end: int) -> str:
        # LCOV separates its fields by commas, and its records by lines.
        return " ".join(self.exits[start][-end - 1][0].replace(",", " ").split())

    def missing_arc_description(
        self, start: int, end: int, executed_arcs: Iterable[Arc] | None = None
    ) -> str:
        return f"no scenario in which {self.arc_description(start, end)}"


class _Page(_File):
    """A file for the HTML report, which can show only one missing branch on a line that ran.

    That one names them all. The other branches are counted off the page, so the totals stay.
    """

    def __init__(self, path: str, lines: dict[int, Line], measured: Coverage) -> None:
        super().__init__(path, lines, measured)
        aside = []
        for number in self.ran:
            exits = sorted(self.exits[number], key=lambda exit: exit[1])
            # coverage.py puts this wording on the page as it is.
            missing = [html.escape(words) for words, taken in exits if not taken]
            self.exits[number] = [(" or ".join(missing), False), exits.pop()] if missing else []
            aside += exits[bool(missing) :]
        self.exits[_OFF_THE_PAGE] = aside


class _Plugin(coverage.CoveragePlugin):
    def __init__(self, files: dict[str, _File]) -> None:
        self._files = files

    def file_reporter(self, filename: str) -> coverage.FileReporter:
        return self._files[filename]


def _loaded(measured: Coverage, kind: type[_File] = _File) -> coverage.Coverage:
    """`measured` names its files by absolute paths, and has at least one."""
    files = {path: kind(path, lines, measured) for path, lines in measured.by_line().items()}

    def register(registry: Any) -> None:
        # As a file tracer, it would be turned off wherever the C tracer is not running.
        registry.add_configurer(_Plugin(files))

    # The user's settings are about Python files, and would filter ours out.
    made = coverage.Coverage(None, config_file=False, branch=True, plugins=[register])
    made.get_data().add_arcs({path: file.taken() for path, file in files.items()})
    made.get_data().touch_files(files, f"None.{_Plugin.__name__}")
    return made


def table(measured: Coverage) -> str:
    text = io.StringIO()
    _loaded(measured).report(file=text)
    return text.getvalue()


def write(measured: Coverage, kind: str, path: str) -> None:
    """Write an `html`, `xml`, `lcov` or `json` report. Raises OSError if that cannot be done."""
    try:
        _write(measured, kind, path)
    except coverage.CoverageException as error:
        raise OSError(0, str(error)) from error


def _write(measured: Coverage, kind: str, path: str) -> None:
    if kind == "html":
        _loaded(measured, _Page).html_report(directory=path, title="Workflow coverage")
        return
    made = _loaded(measured)
    writers: dict[str, Callable[..., float]] = {
        "xml": made.xml_report,
        "lcov": made.lcov_report,
        "json": made.json_report,
    }
    writers[kind](outfile=path)
