"""The pytest entry point. It loads in every run, so it adds options and imports nothing of ours."""

from argparse import ArgumentTypeError
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ww_spec.plugin.fixture import Workflows


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("ww", "ww.yaml workflows").addoption
    add("--ww", action="store_true", help="test each ww.yaml and each *.ww.yaml")
    add(
        "--ww-levels",
        type=_levels,
        default="project,local",
        metavar="LEVELS",
        help="the levels to read, of global, project and local (default: project,local)",
    )
    add("--ww-items", choices=("each", "once"), help="overrule the `items` setting of ww.json")
    add("--ww-strict", action="store_true", help="fail on warnings, and on paths only sampled")
    add("--ww-states", type=_count, metavar="N", help="the most states to explore in a workflow")
    add("--ww-no-paths", action="store_true", help="leave out the exploration of every path")
    add("--ww-cov", action="store_true", help="measure what the scenarios reach")
    add(
        "--ww-cov-report",
        action="append",
        default=[],
        metavar="TYPE",
        help="term, html, xml, lcov or json; may be repeated",
    )
    add("--ww-cov-fail-under", type=float, metavar="N", help="fail below N percent of coverage")
    parser.addini("ww_markdown", "globs of Markdown files to test under --ww", type="args")


def pytest_configure(config: pytest.Config) -> None:
    option = config.option
    option.ww_cov |= bool(option.ww_cov_report) or option.ww_cov_fail_under is not None
    if option.ww:
        config.pluginmanager.import_plugin("ww_spec.plugin.session")
    elif option.ww_cov:
        raise pytest.UsageError("--ww-cov measures the scenarios that --ww runs; add --ww")


@pytest.fixture
def ww(request: pytest.FixtureRequest) -> "Workflows":
    """Replays the workflows of the nearest ww.yaml: `ww.run("release", agent={...})`."""
    from ww_spec.plugin.fixture import Workflows

    return Workflows(request.node)


def _levels(text: str) -> tuple[str, ...]:
    known = ("global", "project", "local")
    given = [word.strip() for word in text.split(",")]
    for word in given:
        if word not in known:
            raise ArgumentTypeError(f"`{word}` is no level; expected global, project or local")
    return tuple(level for level in known if level in given or level == "project")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"expected a whole number of at least 1, not `{text}`")
    return int(text)
