"""The README's first example is a bug on purpose, so it cannot be tested like the others."""

import re
from pathlib import Path

README = (Path(__file__).parents[1] / "README.md").read_text()
WORKFLOW, REPORT = re.findall(r"```(?:yaml|text).*?\n(.*?)```", README, re.S)[:2]


def test_the_bug_is_reported_as_shown(pytester):
    (pytester.path / "ww.yaml").write_text(WORKFLOW)
    result = pytester.runpytest_subprocess("--ww")
    result.assert_outcomes(passed=2, failed=1)
    assert set(REPORT.splitlines()) <= set(result.outlines)


def test_the_mend_that_it_gives_passes(pytester):
    lines = WORKFLOW.splitlines(keepends=True)
    tests = lines.pop(4)
    lines.insert(next(n for n, line in enumerate(lines) if "name: commit" in line), tests)
    (pytester.path / "ww.yaml").write_text("".join(lines))
    pytester.runpytest_subprocess("--ww", "--ww-strict").assert_outcomes(passed=3)
