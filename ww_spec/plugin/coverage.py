"""`--ww-cov`: what the written scenarios reach. Under xdist, the controller adds it up."""

import math
import os
from typing import Any

import pytest

from ww_spec.language.plan import Place
from ww_spec.language.problems import one_of, printable
from ww_spec.verify.coverage import Coverage, Point, hits, measure
from ww_spec.verify.coverage.tally import merged
from ww_spec.verify.replay import Replay
from ww_spec.verify.suite import Suite, shown

# Each report, and where it goes. The names keep clear of pytest-cov's.
_REPORTS = {
    "term": "",
    "html": "ww-htmlcov",
    "xml": "ww-coverage.xml",
    "lcov": "ww-coverage.lcov",
    "json": "ww-coverage.json",
}
_GAPS_SHOWN = 50
_FROM_WORKER = "ww_coverage"
_RAN = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


def pytest_configure(config: pytest.Config) -> None:
    least = config.option.ww_cov_fail_under
    if least is not None and not 0 <= least <= 100:
        raise pytest.UsageError(f"--ww-cov-fail-under takes 0 to 100, not {least:g}")
    reports = [_report(text, config) for text in config.option.ww_cov_report or ["term"]]
    if not config.option.collectonly:
        config.pluginmanager.register(_Measurement(config, reports), "ww-coverage")


def _report(text: str, config: pytest.Config) -> tuple[str, str]:
    kind, _, path = text.partition(":")
    if kind not in _REPORTS:
        raise pytest.UsageError(f"--ww-cov-report takes {one_of(_REPORTS)}, not `{kind}`")
    if kind == "term" and path:
        raise pytest.UsageError("--ww-cov-report=term goes to the terminal, and takes no path")
    return kind, os.path.join(config.invocation_params.dir, path or _REPORTS[kind])


class _Measurement:
    def __init__(self, config: pytest.Config, reports: list[tuple[str, str]]) -> None:
        self.config, self.reports = config, reports
        self.suites: dict[int, tuple[Suite, set[Point]]] = {}
        self.parts: list[tuple[str, Coverage]] = []
        self.lines: list[str] = []
        self.failures: list[str] = []

    def pytest_ww_suite_loaded(self, suite: Suite) -> None:
        self.suites.setdefault(id(suite), (suite, set()))

    def pytest_ww_replayed(self, suite: Suite, replay: Replay) -> None:
        # A project that a test makes in a temporary folder is no part of what is being tested.
        inside = os.path.join(suite.root, "").startswith(os.path.join(self.config.rootpath, ""))
        if inside or id(suite) in self.suites:
            self.pytest_ww_suite_loaded(suite)
            self.suites[id(suite)][1].update(hits(suite.plan, replay.turns))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if sent := getattr(node, "workeroutput", {}).get(_FROM_WORKER):
            self.parts.append(("", _received(sent)))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus not in _RAN:
            return
        for suite, hit in self.suites.values():
            self.parts.append((suite.root, measure(suite.project, hit, suite.extensions)))
        measured = merged(self.parts)
        if hasattr(self.config, "workeroutput"):
            self.config.workeroutput[_FROM_WORKER] = _to_send(measured)
            return
        if measured.counted:
            self._write(measured)
        else:
            self.lines.append("No workflow was collected, so there is nothing to measure.")
        self._judge(measured.percent if measured.counted else 0)
        if self.failures and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.lines or self.failures:
            terminalreporter.section("workflow coverage")
        for line in self.lines:
            terminalreporter.line(printable(line))
        for line in self.failures:
            terminalreporter.line(printable(f"FAIL {line}"), red=True, bold=True)

    def _write(self, measured: Coverage) -> None:
        from ww_spec.verify.coverage import export

        for kind, path in dict.fromkeys(self.reports):
            if kind == "term":
                self.lines += [export.table(measured).rstrip(), *_gaps(measured, self.config)]
                continue
            try:
                export.write(measured, kind, path)
                self.lines.append(f"The {kind} report is in {shown(path)}")
            except OSError as error:
                self.failures.append(f"{shown(path)} cannot be written: {error.strerror}")

    def _judge(self, percent: float) -> None:
        least = self.config.option.ww_cov_fail_under
        # Rounded down, so that what falls short never reads as enough.
        figure = f"Workflow coverage is {math.floor(round(percent * 100, 6)) / 100:g}%"
        if least is not None and percent < least:
            self.failures.append(f"{figure}, and {least:g}% is required.")
        elif least is not None:
            self.lines.append(f"{figure}, which meets the required {least:g}%.")


def _gaps(measured: Coverage, config: pytest.Config) -> list[str]:
    def listed(heading: str, found: list[tuple[Place, str]]) -> list[str]:
        lines = [f"  {shown(at.file)}:{at.line}: {words}" for at, words in found]
        if (more := len(lines) - _GAPS_SHOWN) > 1 and config.option.verbose <= 0:
            lines[_GAPS_SHOWN:] = [f"  ... and {more:,} more, which -v lists"]
        return ["", heading, *lines] if found else []

    dead = sorted((point.at, words) for point, words in measured.unreachable.items())
    return [
        *listed("There is no scenario in which (`ww scaffold` writes them):", measured.gaps()),
        *listed("Not counted, since there is no path on which:", dead),
    ]


def _to_send(measured: Coverage) -> list[list[Any]]:
    """Return coverage as the plain lists that xdist can carry."""
    standings = {
        **dict.fromkeys(measured.unreachable, "dead"),
        **dict.fromkeys(measured.hit, "hit"),
    }
    return [
        [[*point.at], point.branch, words, standings.get(point, "")]
        for point, words in (measured.counted | measured.unreachable).items()
    ]


def _received(sent: list[list[Any]]) -> Coverage:
    rows = [(Point(Place(*at), branch), words, standing) for at, branch, words, standing in sent]
    return Coverage(
        {point: words for point, words, standing in rows if standing != "dead"},
        frozenset(point for point, _, standing in rows if standing == "hit"),
        {point: words for point, words, standing in rows if standing == "dead"},
    )
