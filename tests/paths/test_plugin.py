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


def pasted(result, pytester):
    """Write each counterexample to a scenario file of its own."""
    parts = result.stdout.str().split("As a scenario, for a *.ww.yaml file:\n")[1:]
    for number, part in enumerate(parts):
        (pytester.path / f"{number}.ww.yaml").write_text(part.partition("\n\n")[0])


@pytest.mark.parametrize(
    ("build", "path"),
    [
        ("{name: build, argv: [make]}", "both/web/build"),
        ("{name: m, call: sub}", "both/web/m>build"),
    ],
)
def test_a_counterexample_tells_apart_steps_with_one_name(run, pytester, build, path):
    text = dedent(f"""
        workflows:
          - name: w
            steps:
              - name: both
                parallel:
                  - {{name: api, steps: [{build}]}}
                  - {{name: web, steps: [{build}, {{name: deploy, argv: [deploy]}}]}}
          - {{name: sub, steps: [{{name: build, argv: [make]}}]}}
        invariants: [{{name: api first, before: deploy, requires: api}}]
    """)
    result = run(text, "ww.yaml::w[paths]")
    result.stdout.fnmatch_lines(["The path to it:", f"    {path}"], consecutive=True)
    pasted(result, pytester)
    run(text, "0.ww.yaml").stdout.fnmatch_lines(['*"api first" does not hold*'])


def test_a_counterexample_keeps_clear_of_another_finding(run, pytester):
    text = dedent("""
        workflows:
          - name: w
            steps:
              - assess: {question: Q, positive: {steps: [{name: c, argv: [c]}]}}
              - name: both
                parallel:
                  - {a: Do., writes: [], saves: [metadata.a: V.]}
                  - {name: reads, argv: [r, "{{ww.metadata.a}}"]}
        invariants: [{name: i, before: a, requires: c}]
    """)
    pasted(run(text, "ww.yaml::w[paths]"), pytester)
    told = run(text, "1.ww.yaml").stdout.str()
    assert "`reads` reads {{ww.metadata.a}}" in told
    assert "does not hold" not in told


@pytest.mark.parametrize("schema", ["{type: integer}", "{type: string, pattern: '^PR-[0-9]+$'}"])
@pytest.mark.parametrize("value", ["ww.item.id", "ww.item.text", "ww.item.field.n"])
def test_our_own_placeholders_raise_no_alarm_at_a_typed_input(run, value, schema):
    text = dedent("""
        workflows:
          - name: w
            steps:
              - list: List.
                saves: [item.field.n: N.]
                items: {steps: [{name: go, call: sub, with: {pr: "{{VALUE}}"}}]}
          - {name: sub, inputs: [{pr: P., schema: SCHEMA}], steps: [do: "Do {{pr}}."]}
    """)
    run(text.replace("VALUE", value).replace("SCHEMA", schema), "--ww-strict").assert_outcomes(4)


def test_the_warning_and_the_summary_name_the_same_number_of_states(run):
    result = run(MAILS, "--ww-states=5")
    result.stdout.fnmatch_lines(["*more than 5 states*", "*sampled: the first 5 states*"])


@pytest.mark.parametrize("waiver", ["", "  # ww: allow never-applies only some use it\n"])
def test_projects_that_share_handlers_pass_strictly(run, pytester, waiver):
    handlers = "".join(f"{waiver}  - {{name: {name}, argv: [x]}}\n" for name in ("tests", "lint"))
    (pytester.path / "shared.yaml").write_text(f"handlers:\n{handlers}")
    project = "imports: [%sshared.yaml]\nworkflows: [{name: w, steps: [%s]}]"
    (pytester.mkdir("inner") / "ww.yaml").write_text(project % ("../", "lint: ~"))
    own = "tests: ~" if waiver else "tests: ~, lint: ~"
    assert run(project % ("", own), "--ww-strict").ret == 0
