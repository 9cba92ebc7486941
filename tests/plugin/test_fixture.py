"""The `ww` fixture."""

import pytest
from hypothesis import given, settings

import ww_spec
from tests.plugin.conftest import RELEASE

REVIEW = """
    workflows:
      - name: review
        steps:
          - list: List the comments.
            items: {steps: [{fix: "Fix {{ww.item.text}}", item_phase: resolve}]}
"""


def test_values_in_and_a_typed_result_out(ww):
    result = ww.parse(RELEASE).run(
        "release",
        agent={"pick": {"variables": {"version": "1.10"}}},
        commands={"verify": [{"exit": 1, "stderr": "2 failed"}, None]},
    )
    assert isinstance(result, ww_spec.Result)
    assert (result.status, result.variables) == ("completed", {"version": "1.10"})
    assert result.steps == ["pick", "verify", "verify (repair)", "verify", "tag"]
    assert result.commands[-1] == ["git-tag", "v1.10"]
    assert "stderr: 2 failed" in result.transcript


def test_a_function_answers_each_visit(ww):
    def fix(work: ww_spec.AgentWork):
        return {"item": {"actual_solution": work.item.text.upper(), "resolved": True}}

    items = [{"id": f"c{n}", "text": f"typo {n}"} for n in range(3)]
    result = ww.parse(REVIEW).run("review", agent={"list": {"items": items}, "fix": fix})
    assert [item.actual_solution for item in result.items.values()] == [
        "TYPO 0",
        "TYPO 1",
        "TYPO 2",
    ]
    assert [work.instruction for work in result.work("fix [c1]")] == ["Fix typo 1"]


def test_a_function_fakes_commands(ww):
    def shell(execute: ww_spec.Execute):
        return {"exit": 1} if execute.program.argv[0] == "git-tag" else None

    result = ww.parse(RELEASE).run("release", commands={"$ *": shell})
    assert (result.status, result.reason) == ("stopped", "handler_failed")
    assert result.steps == ["pick", "verify", "tag"]


@pytest.mark.parametrize(
    ("workflow", "keys", "message"),
    [
        ("relase", {}, "did you mean `release`?"),
        ("release", {"agnet": {}}, "did you mean `agent`?"),
        ("release", {"agent": "pick"}, "`agent` must be a mapping"),
        ("release", {"agent": {"pick": []}}, "`pick` needs at least one entry"),
        ("release", {"agent": {"pick": {"varables": {}}}}, "did you mean `variables`?"),
        ("release", {"commands": {"tag": lambda _: 1}}, "`tag` must be a mapping, not `1`"),
        ("release", {"agent": {"nope": lambda _: {}}}, "never used"),
        ("release", {"expect": {"never": ["tag"]}}, "never to run"),
    ],
)
def test_a_mistake_fails_the_test_at_the_call(ww, workflow, keys, message):
    with pytest.raises(pytest.fail.Exception) as failure:
        ww.parse(RELEASE).run(workflow, **keys)
    assert message in str(failure.value)
    assert f"test_fixture.py:{failure.tb.tb_lineno}:" in str(failure.value)


def test_an_error_in_a_function_is_the_test_s_own(ww):
    with pytest.raises(ZeroDivisionError):
        ww.parse(RELEASE).run("release", agent={"pick": lambda _: 1 / 0})


def test_it_finds_the_project_with_or_without_the_option(release):
    test = """
        def test_nearest(ww):
            assert ww.run("release").steps == ["pick", "verify", "tag"]
        def test_named(ww):
            assert ww.load("../other/ww.yaml").outline("review").startswith("workflow review")
        def test_missing(ww):
            ww.load("nowhere")
    """
    release.write({"tests/test_it.py": test, "other/ww.yaml": REVIEW})
    for result in (release.pytest("tests"), release.ww("tests")):
        result.assert_outcomes(passed=2, failed=1)
        result.stdout.fnmatch_lines(["tests/nowhere/ww.yaml:1:1: there is no file*"])


def test_a_property_of_every_run(ww):
    endings = set()

    @settings(max_examples=30, database=None, deadline=None, derandomize=True)
    @given(ww.parse(RELEASE).runs("release"))
    def tags_come_after_tests(result):
        endings.add(tuple(result.steps))
        assert "tag" not in result.steps or "verify" in result.steps

    tags_come_after_tests()
    assert len(endings) > 1


def test_the_work_of_a_misspelt_step_is_not_just_empty(ww):
    project = ww.parse("workflows: [{name: w, steps: [{plan: Plan.}, {build: Build.}]}]")
    result = project.run("w", agent={"plan": {"fail": "No time."}})
    assert result.work("build") == []
    with pytest.raises(LookupError, match="did you mean `build`"):
        result.work("biuld")
    with pytest.raises(pytest.fail.Exception, match="the answer for `1` was never used"):
        project.run("w", agent={1: {}})
