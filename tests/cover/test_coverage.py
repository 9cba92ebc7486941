import json
import re
from xml.etree import ElementTree

import pytest

RELEASE = """
    workflows:
      - name: release
        steps:
          - build: Build it.
          - tests: ~
            argv: [run-tests]
          - assess:
              question: Is it ready?
              outcomes:
                ship: {description: Ship it.}
                wait: {description: Tell the team.}
                drop: {stop_workflow: true}
"""
SHIPS = """
    scenarios:
      - {name: ships, workflow: release, agent: {assess: {outcome: ship}}, expect: {ran: [ship]}}
"""
THE_REST = """
    scenarios:
      - {name: waits, workflow: release, agent: {assess: {outcome: wait}}, expect: {never: [ship]}}
      - {name: drops, workflow: release, agent: {assess: {outcome: drop}}, expect: {never: [ship]}}
      - {name: else, workflow: release, agent: {assess: {outcome: mixed}}, expect: {never: [ship]}}
      - {name: red, workflow: release, commands: {tests: {exit: 1}}, expect: {status: stopped}}
"""


@pytest.fixture
def release(project):
    project.write("ww.yaml", RELEASE)
    project.write("ships.ww.yaml", SHIPS)
    return project


def gaps(result):
    return [line.strip() for line in result.outlines if re.match(r"  \S+:\d+: ", line)]


def test_the_terminal_names_each_gap(release):
    result = release.pytest("--ww-cov")
    assert result.ret == 0
    assert gaps(result) == [
        "ww.yaml:5: `tests` fails",
        "ww.yaml:7: `assess` is `wait`",
        "ww.yaml:7: `assess` is `drop`",
        "ww.yaml:7: `assess` is `positive`, `negative` or `mixed`",
        "ww.yaml:11: `wait` runs",
    ]
    result.stdout.re_match_lines([r"ww.yaml +7 +2 +6 +4 +54%"])


def test_exploration_and_the_default_run_cover_nothing(project):
    project.write("ww.yaml", RELEASE)
    result = project.pytester.runpytest("--ww", "--ww-cov")
    result.stdout.re_match_lines([r"ww.yaml +7 +7 +6 +0 +0%"])


def test_a_long_list_of_gaps_is_cut_unless_verbose(project):
    steps = ", ".join(f"{{s{number}: Do it.}}" for number in range(59))
    project.write("ww.yaml", f"workflows: [{{name: long, steps: [{steps}]}}]")
    project.pytest("--ww-cov").stdout.fnmatch_lines(["  ... and 10 more, which -v lists"])
    assert len(gaps(project.pytest("--ww-cov", "-vv"))) == 60


def test_fail_under(release):
    result = release.pytest("--ww-cov-fail-under=54")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["FAIL Workflow coverage is 53.84%, and 54% is required."])
    assert release.pytest("--ww-cov-fail-under=53.8").ret == 0
    release.write("rest.ww.yaml", THE_REST)
    assert release.pytest("--ww-cov-fail-under=100").ret == 0


def test_nothing_measured_is_not_enough(project):
    project.write("test_other.py", "def test_other(): pass")
    assert project.pytest("--ww-cov-fail-under=1").ret == 1


def test_all_reports_give_the_same_figures(release):
    kinds = ["html", "xml:out/c.xml", "lcov", "json"]
    result = release.pytest(*(f"--ww-cov-report={kind}" for kind in kinds))
    assert result.ret == 0 and not gaps(result)
    totals = json.loads((release.path / "ww-coverage.json").read_text())["totals"]
    assert (totals["covered_lines"], totals["covered_branches"]) == (5, 2)
    assert totals["percent_covered"] == pytest.approx(700 / 13)
    root = ElementTree.parse(release.path / "out/c.xml").getroot()
    assert [root.get(key) for key in ("lines-valid", "branches-valid")] == ["7", "6"]
    lcov = (release.path / "ww-coverage.lcov").read_text().splitlines()
    assert {"BRDA:5,0,`tests` fails,0", "BRF:6", "BRH:2", "DA:11,0"} <= set(lcov)
    assert 'data-ratio="7 13"' in (release.path / "ww-htmlcov/index.html").read_text()
    page = (release.path / "ww-htmlcov/ww_yaml.html").read_text()
    assert "no scenario in which `assess` is `wait` or `assess` is `drop` or" in page


def test_text_from_a_workflow_stays_text_in_the_page(project):
    project.write(
        "ww.yaml",
        """
        workflows:
          - name: pick
            steps:
              - ask: Ask.
                interactive: true
                choices: [{plain: ~}, {"<script>alert(1)</script>": ~}]
        """,
    )
    project.write("a.ww.yaml", "scenarios: [{name: a, workflow: pick, expect: {ran: [ask]}}]")
    assert project.pytest("--ww-cov-report=html").ret == 0
    page = (project.path / "ww-htmlcov/ww_yaml.html").read_text()
    assert "no scenario in which" in page and "<script>alert" not in page


@pytest.mark.parametrize(
    "option", ["--ww-cov-report=pdf", "--ww-cov-report=term:x", "--ww-cov-fail-under=101"]
)
def test_a_bad_option_is_a_usage_error(release, option):
    assert release.pytest(option).ret == pytest.ExitCode.USAGE_ERROR


def test_a_report_that_cannot_be_written_fails_the_run(release):
    result = release.pytest("--ww-cov-report=json:ww.yaml/c.json")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["FAIL ww.yaml/c.json cannot be written: *"])


@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_under_xdist_and_beside_pytest_cov(release, workers):
    release.write("rest.ww.yaml", THE_REST)
    release.write(".coveragerc", "[report]\ninclude = *.py\n")
    release.write("test_own.py", "def test_own():\n    assert True\n")
    options = ["--ww", "--ww-no-paths", workers, "--cov=.", "--ww-cov-fail-under=100"]
    result = release.pytester.runpytest_subprocess(*options)
    assert result.ret == 0
    result.stdout.re_match_lines([r"ww.yaml +7 +0 +6 +0 +100%"])
    result.stdout.re_match_lines([r"test_own.py +2 +0 +100%"])


def test_runs_of_the_fixture_count(project):
    project.write("ww.yaml", RELEASE)
    project.write(
        "test_it.py", "def test_it(ww): ww.run('release', agent={'assess': {'outcome': 'ship'}})"
    )
    project.pytest("--ww-cov").stdout.re_match_lines([r"ww.yaml +7 +2 +6 +4 +54%"])


def test_what_is_written_once_is_covered_once(project):
    project.write(
        "ww.yaml",
        """
        imports: [shared.yaml]
        rules: {house: [rules/]}
        workflows:
          - name: base
            steps:
              - write: Write.
              - lint: ~
          - name: heir
            inherit: base
          - name: other
            steps:
              - pack: ~
        """,
    )
    project.write(
        "shared.yaml",
        """
        handlers:
          - {name: lint, argv: [lint]}
          - {name: pack, argv: [pack]}
          - {name: spare, argv: [spare]}
        hooks:
          after_complete:
            - argv: [log]
        """,
    )
    project.write("rules/plain.md", "Write plainly.\n")
    project.write(
        "a.ww.yaml",
        """
        scenarios:
          - name: the hook fails once
            workflow: heir
            commands: {log: [{exit: 1}, {}]}
            operator: [retry]
            expect: {status: completed}
        """,
    )
    assert gaps(project.pytest("--ww-cov")) == [
        "rules/plain.md:1: the rule `house/plain` is broken",
        "shared.yaml:3: the handler `pack` is used",
        "ww.yaml:4: `base` runs",
        "ww.yaml:7: `lint` fails",
        "ww.yaml:10: `other` runs",
        "ww.yaml:12: `pack` runs",
    ]


def test_steps_on_one_line_are_told_apart(project):
    project.write(
        "ww.yaml",
        "workflows: [{name: w, steps: [{assess: {question: Sure, positive: {description: Go.}}}]}]",
    )
    mixed = "agent: {assess: {outcome: mixed}}, expect: {steps: [assess]}"
    project.write("a.ww.yaml", f"scenarios: [{{name: a, workflow: w, {mixed}}}]")
    result = project.pytest("--ww-cov-fail-under=100")
    assert result.ret == 1
    assert "ww.yaml:1: `positive` runs" in gaps(result)


def test_only_what_no_run_can_reach_is_left_out(project):
    project.write(
        "ww.yaml",
        """
        workflows:
          - name: w
            steps:
              - rounds:
                loop:
                  - work: Work.
              - by-force: Only the operator gets here.
              - assess:
                  question: Done?
                  positive: {goto: end}
                  negative: {stop_workflow: true}
                  mixed: {stop_workflow: true}
              - dead: Nobody gets here.
              - end: Finish.
        """,
    )
    project.write("a.ww.yaml", "scenarios: [{name: a, workflow: w, expect: {status: stopped}}]")
    result = project.pytest("--ww-cov")
    result.stdout.fnmatch_lines(
        ["There is no scenario*", "*:7: `by-force` runs", "Not counted*", "*:13: `dead` runs"]
    )
    assert project.ww("scaffold")[0] == 0
    assert project.pytest("-m", "ww_scenario", "--ww-cov-fail-under=100").ret == 0


def test_a_file_in_utf_16(project):
    project.write("ww.yaml", RELEASE.replace("Build it", "Собери"))
    path = project.path / "ww.yaml"
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-16"))
    project.write("ships.ww.yaml", SHIPS)
    result = project.pytest("--ww-cov-report=html", "--ww-cov-report=term")
    result.stdout.re_match_lines([r"ww.yaml +7 +2 +6 +4 +54%"])
    assert "build: " in (project.path / "ww-htmlcov/ww_yaml.html").read_text()
