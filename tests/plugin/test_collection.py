"""What `pytest --ww` collects, and how it fits in with the rest of pytest."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.plugin.conftest import CASES, RELEASE

LOCAL = "workflows: [{name: mine, steps: [{think: Think.}]}]"


def test_each_workflow_and_each_scenario_is_an_item(release):
    assert release.ids() == [
        "cases.ww.yaml::green",
        "cases.ww.yaml::green after a repair",
        "ww.yaml::release",
    ]


def test_a_run_starts_no_process_and_writes_nothing(release, monkeypatch):
    before = release.files()
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *_, **__: pytest.fail("a process"))
    release.ww().assert_outcomes(passed=3)
    assert release.files() == before


def test_without_the_option_nothing_is_collected_or_imported(release):
    probe = """
        import sys
        def test_modules():
            ours = sorted(name for name in sys.modules if name.startswith(("ww_spec", "yaml")))
            assert ours == ["ww_spec", "ww_spec.plugin"]
    """
    release.write({"test_probe.py": probe})
    release.pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; old = set(sys.modules); import ww_spec; print(set(sys.modules) - old)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "{'ww_spec'}\n"


@pytest.mark.parametrize(
    ("selection", "passed"),
    [
        (["-k", "repair"], 1),
        (["-m", "repairs"], 1),
        (["-m", "ww_scenario"], 2),
        (["-m", "ww_default"], 1),
        (["cases.ww.yaml::green"], 1),
        (["ww.yaml::release"], 1),
        (["cases.ww.yaml"], 2),
        (["-n", "2"], 3),
    ],
)
def test_selection(release, selection, passed):
    release.ww("--strict-markers", *selection).assert_outcomes(passed=passed)


@pytest.mark.parametrize("name", ["a::b", "items [c1] and [c2]", "двоичный/путь", "a\\nb", "?!"])
def test_every_node_id_selects_its_scenario(release, name):
    release.edit("cases.ww.yaml", "name: green after a repair", f'name: "{name}"')
    release.ww(release.ids()[1]).assert_outcomes(passed=1)


def test_last_failed_reruns_only_the_failure(release):
    release.edit("cases.ww.yaml", "[pick, verify, tag]", "[pick]")
    release.ww().assert_outcomes(passed=2, failed=1)
    release.ww("--lf").assert_outcomes(failed=1)


def test_junit_has_the_scenario_s_line_and_message(release):
    release.edit("cases.ww.yaml", "status: completed", "status: stopped")
    release.ww("--junitxml=out.xml", "-o", "junit_family=xunit1")
    case = ElementTree.parse(release.path / "out.xml").find(".//testcase[failure]")
    assert (case.get("name"), case.get("line")) == ("green after a repair", "4")
    assert case.get("file") == "cases.ww.yaml"
    assert "expected the status `stopped`" in case.find("failure").get("message")


def test_marks_skip_expect_failure_and_use_fixtures(release):
    scenarios = """
        scenarios:
          - {name: a, workflow: nope, marks: [{skip: Not yet.}]}
          - {name: b, workflow: release, marks: [{xfail: Known.}], expect: {steps: []}}
          - {name: c, workflow: release, marks: [{usefixtures: [note]}], expect: {ran: [tag]}}
    """
    conftest = """
        import pytest
        @pytest.fixture(scope="module")
        def note(request):
            print("noted", request.module.__name__)
    """
    release.write({"cases.ww.yaml": scenarios, "conftest.py": conftest})
    result = release.ww("cases.ww.yaml", "-s", "-rsx")
    result.assert_outcomes(passed=1, skipped=1, xfailed=1)
    result.stdout.fnmatch_lines(["*noted cases.ww.yaml", "SKIPPED*cases.ww.yaml*Not yet."])


def test_a_failure_has_both_files_lines_and_no_traceback(release):
    release.edit("ww.yaml", "- verify: ~", "- check: ~")
    result = release.ww("cases.ww.yaml::green")
    result.stdout.fnmatch_lines(
        [
            "cases.ww.yaml:4:28: expected the step `verify` after `pick`, but * came to `check`",
            "*expect: {steps: *",
            "ww.yaml:6:9: this is `check`",
            "*- check: ~",
            "    - verify",
            "    + check",
        ]
    )
    result.stdout.no_fnmatch_line("*.py*:*")


def test_paths_in_reports_open_from_the_current_folder(folder):
    folder.write({"app/ww.yaml": RELEASE, "app/specs/a.ww.yaml": CASES.replace("tag]", "x]")})
    folder.ww().stdout.fnmatch_lines(["app/specs/a.ww.yaml:4:*", "app/ww.yaml:9:9: this is `tag`"])


def test_a_project_s_mistakes_come_at_once_and_fail_its_scenarios(release):
    release.edit("ww.yaml", "on_failure", "on_falure")
    release.edit("ww.yaml", "variables", "variabels")
    release.write({"other/ww.yaml": RELEASE})
    result = release.ww()
    result.assert_outcomes(failed=3, passed=1)
    result.stdout.fnmatch_lines(["*_ compile _*", "ww.yaml:5:9: *`variables`?", "ww.yaml:8:9: *"])
    result.stdout.fnmatch_lines(["*_ green after a repair _*", "ww.yaml does not compile"])
    result.stdout.fnmatch_lines(["FAILED ww.yaml::compile - ww.yaml:5:9: *"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("expect: {steps", "expcet: {steps", "cases.ww.yaml:4:5: *did you mean `expect`?"),
        ("green after a repair", "green", "*:5:11: the scenario on line 2 has the same name"),
        ("green after a repair", "Green!", "*:5:11: *gives the same snapshot file"),
        ("[pick,", "[[pick,", "cases.ww.yaml:4:*invalid YAML*"),
    ],
)
def test_a_broken_scenario_file_is_an_error_under_any_selection(release, old, new, message):
    release.edit("cases.ww.yaml", old, new)
    result = release.ww("-k", "nothing")
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([message])


def test_a_scenario_file_needs_a_project(folder):
    folder.write({"cases.ww.yaml": CASES})
    folder.ww().stdout.fnmatch_lines(["cases.ww.yaml: there is no ww.yaml at or above it"])


def test_an_import_may_have_a_name_like_a_scenario_file(folder):
    folder.write({"ww.yaml": "imports: [base.ww.yaml]", "base.ww.yaml": RELEASE})
    folder.ww().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"ww.yaml": "nodes: {n1: {ip: 10.0.0.1}}"}, "skipped"),
        ({"ww.yaml": "- a\n- b"}, "skipped"),
        ({"ww.yaml": "bucket: !Ref Name"}, "skipped"),
        ({"ww.yaml": "workflow: []"}, "failed"),
        ({"ww.yaml": "workflows: [oops"}, "failed"),
        ({"ww.yaml": ""}, "failed"),
        ({"ww.yaml": "nodes: {}", "ww.json": "{}"}, "failed"),
        ({"ww.yaml": "nodes: {}", "a.ww.yaml": "scenarios: []"}, "failed"),
    ],
)
def test_another_tool_s_file_is_skipped(folder, files, outcome):
    folder.write(files)
    folder.ww().assert_outcomes(**{outcome: 1})


def test_levels_and_the_header(release, tmp_path):
    release.write({"ww.local.yaml": LOCAL, "below/ww.yaml": RELEASE})
    (tmp_path / "ww.yaml").write_text(LOCAL.replace("mine", "everywhere"))
    release.ww().stdout.fnmatch_lines(
        ["ww levels: project, local", "ww files: ww.yaml, ww.local.yaml", "ww files: below/ww.yaml"]
    )
    for levels, names in [
        ("project,local", ["release", "mine"]),
        ("project", ["release"]),
        ("global,project,local", ["everywhere", "release", "mine"]),
    ]:
        assert release.ids("ww.yaml", f"--ww-levels={levels}") == [f"ww.yaml::{n}" for n in names]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ww", "--ww-levels=locl"], "`locl` is no level"),
        (["--ww", "--ww-states=0"], "at least 1"),
        (["--ww-cov-fail-under=90"], "add --ww"),
    ],
)
def test_bad_options(release, arguments, message):
    result = release.pytest(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()


def test_the_items_option_overrules_the_setting(folder):
    workflow = "workflows: [{name: w, steps: [{list: List., items: {steps: [{fix: Fix.}]}}]}]"
    scenario = """
        scenarios:
          - name: one pass
            workflow: w
            agent: {list: [{items: [{id: a, text: A.}, {id: b, text: B.}]}, {}]}
            expect: {times: {fix: 1}}
    """
    folder.write({"ww.yaml": workflow, "a.ww.yaml": scenario})
    folder.ww("a.ww.yaml").assert_outcomes(failed=1)
    folder.ww("a.ww.yaml", "--ww-items=once").assert_outcomes(passed=1)


def test_an_invariant_of_any_file_holds_in_every_test_of_its_project_only(release):
    invariant = "invariants: [{name: tags come first, before: verify, requires: tag}]"
    release.write({"specs/rules.ww.yaml": invariant, "below/ww.yaml": RELEASE})
    result = release.ww("ww.yaml", "cases.ww.yaml", "below")
    result.assert_outcomes(failed=3, passed=1)
    result.stdout.fnmatch_lines(['specs/rules.ww.yaml:1:14: The invariant "tags come first" *'])


def test_a_scenario_file_in_a_hidden_folder_runs_when_named(release):
    release.write({".ci/more.ww.yaml": CASES})
    release.ww(".ci/more.ww.yaml").assert_outcomes(passed=2)


def test_a_project_is_compiled_once(release, monkeypatch):
    from ww_spec.verify import suite

    loads, load = [], suite.load
    monkeypatch.setattr(suite, "load", lambda *given: loads.append(given) or load(*given))
    release.write({"more.ww.yaml": CASES, "test_it.py": "def test(ww): ww.run('release')"})
    release.ww().assert_outcomes(passed=6)
    assert len(loads) == 1


def test_only_the_project_s_own_conftest_gives_extensions(folder):
    conftest = """
        from ww_spec.extensions.api import Extension, Handler
        print("imported")
        def ww_extensions():
            yield Extension("acme/x", handlers=[Handler("ping", lambda context: None)])
    """
    workflow = "workflows: [{name: w, steps: [{ext/acme/x/handlers:ping: ~}]}]"
    folder.write({"conftest.py": conftest, "ww.yaml": workflow, "below/ww.yaml": workflow})
    result = folder.ww("-s")
    result.assert_outcomes(passed=1, failed=1)
    assert result.outlines.count("imported") == 1


def test_agents_cannot_be_launched_during_the_run(release, monkeypatch):
    monkeypatch.delenv("WW_NO_LAUNCH", raising=False)
    release.write({"test_it.py": "import os\ndef test(): assert os.environ['WW_NO_LAUNCH']"})
    release.ww("test_it.py").assert_outcomes(passed=1)
    assert "WW_NO_LAUNCH" not in os.environ


def test_exploration_is_there_unless_left_out(release):
    def paths(*arguments):
        result = release.pytest("--ww", "--collect-only", "-q", *arguments)
        return "ww.yaml::release[paths]" in result.outlines

    assert paths()
    assert not paths("--ww-no-paths")
    assert not paths("-m", "not ww_paths")


@pytest.mark.parametrize("options", [(), ("-n", "1")])
def test_testpaths_does_not_hide_the_workflows(release, options):
    one = "workflows: [{name: one, steps: [{a: A.}]}]"
    test = "def test_it(): pass"
    release.pytester.makeini("[pytest]\nmarkers = repairs\ntestpaths = tests")
    release.write({"tests/test_own.py": test, "other/test_not.py": test})
    release.write({f"{folder}/ww.yaml": one for folder in ("tests", "other", "build", ".hidden")})
    release.write({"__ww_snapshots__/gone.ww/old.txt": "x"})
    release.ww(*options).assert_outcomes(passed=6, failed=1)
    release.ww("tests").assert_outcomes(passed=2)


@pytest.mark.parametrize("again", [["--lf"], ["--lf", "-n2"], ["--sw"]])
def test_a_failure_with_a_bracket_in_its_name_is_run_again(folder, again):
    case = "{name: %s, workflow: w, expect: {status: stopped}}"
    names = ("plain", "'for [a]'", "'[b] first'")
    folder.write(
        {
            "ww.yaml": "workflows: [{name: w, steps: [a: Fix #2\n ]}]",
            "a.ww.yaml": f"scenarios: [{', '.join(case % name for name in names)}]",
        }
    )
    options = ("--ww", "--ww-strict")
    if again == ["--sw"]:
        options += ("--sw", "ww.yaml")
        folder.pytest(*options).assert_outcomes(passed=1, failed=1)
        folder.pytest(*options).assert_outcomes(failed=1, deselected=1)
        return
    assert folder.pytest(*options).parseoutcomes()["failed"] == 4
    assert folder.pytest(*options, *again).parseoutcomes()["failed"] == 4
    for node in ("a.ww.yaml::for [a]", "ww.yaml::w[paths]"):
        folder.pytest(*options, node).assert_outcomes(failed=1)


def test_an_import_may_be_named_like_a_misnamed_scenario_file(folder):
    workflows = "workflows: [{name: w, steps: [a: A.]}]"
    folder.write({"ww.yaml": "imports: [more.ww.yml]", "more.ww.yml": workflows})
    folder.ww().assert_outcomes(passed=1)
