"""Exploration as `pytest --ww` shows it."""

from textwrap import dedent

import pytest

OUTAGE = """
workflows:
  - name: outage
    steps:
      - look: Look at the alarm.
      - assess:
          question: Did anyone notice?
          positive: {steps: [{open: Open a ticket., saves: [metadata.ticket: Its number.]}]}
      - {name: close, argv: [close, "{{ww.metadata.ticket}}"]}
"""
NEARLY = """
handlers: [{name: test, argv: [test]}]
workflows:
  - name: w
    steps:
      - tets: ~
"""
MAILS = """
workflows:
  - name: w
    steps:
      - list: List.
        items: {steps: [{name: mail, argv: [mail, "{{ww.item.text}}"]}]}
"""


@pytest.fixture
def run(pytester):
    def run(text, *options):
        (pytester.path / "ww.yaml").write_text(text)
        return pytester.runpytest_inprocess("--ww", "-p", "no:cacheprovider", *options)

    return run


def test_a_failure_shows_its_path_and_a_scenario_that_fails_alike_once_pasted(run, pytester):
    result = run(OUTAGE, "-m", "ww_paths")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        [
            "ww.yaml:9:9: `close` reads {{ww.metadata.ticket}}, *`assess/positive/open`*",
            "The path to it:",
            "    look",
            "    assess: negative",
            "Checked every path up to its findings*",
        ]
    )
    printed = result.stdout.str()
    pasted = printed[printed.index("scenarios:") : printed.index("\n\nChecked")]
    (pytester.path / "found.ww.yaml").write_text(pasted)
    result = run(OUTAGE, "found.ww.yaml")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*`close` reads {{ww.metadata.ticket}}, which has no value*"])


def test_a_warning_fails_only_under_strict(run):
    result = run(NEARLY)
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines(["*ww.yaml:6: WorkflowWarning: `tets` is no handler*"])
    run(NEARLY, "--ww-strict").assert_outcomes(passed=1, failed=1)


def test_a_waiver_passes_strict_and_is_counted(run):
    waived = NEARLY.replace("tets: ~", "tets: ~  # ww: allow near-handler it is a skill")
    result = run(waived + "      - test: ~\n", "--ww-strict")
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*paths*: every path, *1 waived"])


def test_a_sampled_workflow_says_so_and_fails_under_strict(run):
    result = run(MAILS, "--ww-states=2")
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines(["*paths*: sampled: the first * 100 random runs"])
    assert "every path" not in result.stdout.str()
    run(MAILS, "--ww-states=2", "--ww-strict").assert_outcomes(passed=1, failed=1)


def test_the_invariants_of_a_scenario_file_hold_on_every_path(run, pytester):
    (pytester.path / "promises.ww.yaml").write_text(
        "invariants: [{name: few, of: mail, at_most: 20}]"
    )
    result = run(MAILS, "ww.yaml", "-m", "ww_paths")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*was done 20 time(s)*", "promises.ww.yaml:1:14: the invariant *"])


def test_warnings_and_what_was_covered_come_through_xdist(pytester):
    (pytester.path / "ww.yaml").write_text(NEARLY)
    result = pytester.runpytest_subprocess("--ww", "-n", "1")
    result.assert_outcomes(passed=2, warnings=1)
    result.stdout.fnmatch_lines(["*paths*: every path, *"])


@pytest.mark.parametrize(
    ("states", "summary"), [(100, "every path, * 6 random runs"), (2, "sampled: *")]
)
def test_sampling_writes_nothing_into_the_project(pytester, states, summary):
    promise = "invariants: [{name: two mails, of: mail, at_most: 2}]"
    (pytester.path / "ww.yaml").write_text(MAILS + promise)
    result = pytester.runpytest_subprocess("--ww", f"--ww-states={states}")
    result.stdout.fnmatch_lines(["*done 2 time(s) already*", f"*paths*: {summary}"])
    assert not (pytester.path / ".hypothesis").exists()


def test_a_property_of_drawn_runs_fails_with_its_scenario(run, pytester):
    source = """
        from hypothesis import Phase, given, seed, settings

        def test_mails(ww):
            @seed(1)
            @settings(database=None, deadline=None, phases=[Phase.generate])
            @given(ww.runs("w"))
            def check(run):
                assert len(run.items) < 3

            check()

        def test_text_stays_one_argument(ww):
            seen = set()

            @seed(1)
            @settings(database=None, deadline=None, max_examples=40)
            @given(ww.runs("w"))
            def check(run):
                texts = {item.text for item in run.items.values()}
                assert all(len(argv) == 2 and argv[1] in texts for argv in run.commands)
                seen.update(texts)

            check()
            assert "{{not.a.value}}" in seen
    """
    pytester.makepyfile(test_own=dedent(source))
    (pytester.path / "ww.yaml").write_text(MAILS)
    result = pytester.runpytest_subprocess("test_own.py")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*- name: a drawn run", "*list: {items: *item-3*"])
