import shutil
from pathlib import Path

import pytest
import yaml

FIXTURES = Path(__file__).parents[2] / "fixtures"
GATED = """
    workflows:
      - name: release
        steps:
          - tests: ~
            argv: [run-tests]
          - assess: Is it ready?
          - ship: Ship it.
"""


def written(project, name="scaffold.ww.yaml"):
    return yaml.safe_load((project.path / name).read_text(encoding="utf-8"))["scenarios"]


@pytest.mark.parametrize("scenarios", ["kept", "removed"])
def test_every_conformance_project_comes_to_full_coverage(project, scenarios):
    left_out = shutil.ignore_patterns("*.ww.yaml") if scenarios == "removed" else None
    for name in ("conformance", "conformance-later"):
        shutil.copytree(FIXTURES / name, project.path / name, ignore=left_out)
    roots = sorted(path.parent for path in project.path.glob("*/*/ww.yaml"))
    assert len(roots) >= 39
    if scenarios == "removed":
        project.commit()  # nothing else tells that their ww.local.yaml is everyone's
    assert project.pytest("-m", "ww_scenario", "--ww-cov-fail-under=100").ret != 0
    assert {
        root.name: project.ww("scaffold", "--root", root)[0] for root in roots
    } == dict.fromkeys((root.name for root in roots), 0)
    result = project.pytest("-m", "ww_scenario", "--ww-cov-fail-under=100")
    assert result.ret == 0
    result.stdout.no_fnmatch_line("Not counted*")


def test_parallel_work_calls_gates_and_conditions(project):
    shutil.copy(FIXTURES / "cover/newer/ww.yaml", project.path)
    assert project.ww("scaffold")[0] == 0
    assert project.pytest("-m", "ww_scenario", "--ww-cov-fail-under=100").ret == 0
    expected = [scenario["expect"] for scenario in written(project)]
    reasons = {stop for expect in expected for stop in expect.get("stops", ())}
    assert {"loop_limit", "loop_stuck", "loop_blocked", "handler_failed"} <= reasons
    assert ["sign-off", "sign-off"] in [expect.get("approvals") for expect in expected]
    assert any("'size': 'large'" in str(scenario) for scenario in written(project))


def test_scenarios_are_few_and_named_for_what_they_show(project):
    project.write("ww.yaml", GATED)
    project.ww("scaffold")
    assert [(each["name"], each["expect"]["steps"]) for each in written(project)] == [
        ("release completes when assess is positive", ["tests", "assess", "ship"]),
        ("release completes when assess is negative", ["tests", "assess"]),
        ("release completes after a retry when tests fails", ["tests", "tests", "assess"]),
    ]


def test_only_gaps_are_filled_and_nothing_is_overwritten(project):
    project.write("ww.yaml", GATED)
    own = "scenarios: [{name: a, workflow: release, agent: {assess: {outcome: positive}}}]\n"
    project.write("scaffold.ww.yaml", own)
    assert project.ww("scaffold")[0] == 0
    assert (project.path / "scaffold.ww.yaml").read_text() == own
    assert len(written(project, "scaffold-2.ww.yaml")) == 2
    assert project.ww("scaffold") == (0, "Every step and branch is covered already.\n")
    assert not (project.path / "scaffold-3.ww.yaml").exists()


@pytest.mark.parametrize(
    ("path", "why"),
    [("ww.yaml", "never overwritten"), ("a.yaml", "not collect"), ("../a.ww.yaml", "not belong")],
)
def test_an_output_that_would_do_harm_or_nothing_is_refused(project, path, why):
    project.write("ww.yaml", GATED)
    code, printed = project.ww("scaffold", "-o", path)
    assert code == 1 and why in printed


def test_printing_writes_no_file(project):
    project.write("ww.yaml", GATED)
    code, printed = project.ww("scaffold", "-o", "-")
    assert code == 0 and len(yaml.safe_load(printed)["scenarios"]) == 3
    assert not list(project.path.glob("*.ww.yaml"))


def test_a_breach_is_not_written_down_as_expected(project):
    project.write("ww.yaml", GATED)
    project.write("a.ww.yaml", "invariants: [{name: held, after: assess=positive, never: ship}]")
    code, printed = project.ww("scaffold")
    assert code == 1
    assert "ww.yaml:7: found no passing scenario in which `ship` runs" in printed
    assert project.pytest("-m", "ww_scenario").ret == 0


def test_the_users_own_level_is_left_out(project):
    project.write("ww.yaml", GATED)
    project.write("user/ww.yaml", "hooks: {before_start: [{argv: [my-own-hook]}]}")
    code, printed = project.ww("scaffold", "-o", "-")
    assert code == 0 and "my-own-hook" not in printed


def test_more_paths_than_can_be_listed_take_few_scenarios(project):
    step = "{name: s%d, steps: [{assess: {question: Which, positive: {description: Go.}}}]}"
    project.write(
        "ww.yaml", f"workflows: [{{name: w, steps: [{', '.join(step % n for n in range(30))}]}}]"
    )
    assert project.ww("scaffold")[0] == 0
    assert len(written(project)) == 2


def test_names_tell_checks_apart_and_say_alike_things_once(project):
    project.write(
        "ww.yaml",
        """
        workflows:
          - name: post
            steps:
              - {draft: Draft it., rules: [{argv: [spell]}]}
              - {title: Name it., rules: [{argv: [spell]}]}
          - name: edit
            steps:
              - {trim: Trim it., rules: [Be brief., Be kind.]}
        """,
    )
    assert project.ww("scaffold")[0] == 0
    assert [each["name"] for each in written(project)] == [
        "post completes",
        "post completes when draft/spell and title/spell fail",
        "edit completes",
        "edit completes when the rules trim/1 and trim/2 are broken",
    ]


@pytest.mark.parametrize(
    ("schema", "example"),
    [
        ("{type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}", "0.5"),
        ("{type: number, exclusiveMinimum: 0, exclusiveMaximum: 1, multipleOf: 0.25}", "0.25"),
        ("{type: integer, minimum: 1.5, multipleOf: 5}", "5"),
        ("{type: integer, exclusiveMaximum: 0}", "-1"),
        ("{type: array, minItems: 2, uniqueItems: true, items: {type: integer}}", "[1, 2]"),
        ("{allOf: [{type: integer}, {minimum: 7}]}", "7"),
        ("{type: string, not: {pattern: '^<|<$'}}", None),
    ],
)
def test_a_typed_value_gets_an_example_or_is_left_out(project, schema, example):
    variables = f"[{{v: V., schema: {schema}}}, {{lane: L., schema: {{enum: [a, b]}}}}]"
    steps = f"[{{pick: Pick., variables: {variables}}}]"
    project.write("ww.yaml", f"workflows: [{{name: w, steps: {steps}}}]")
    assert project.ww("scaffold")[0] == 0
    assert written(project)[1]["agent"]["pick"]["variables"].get("v") == example
    assert project.pytest("--ww-cov-fail-under=100").ret == 0


def test_a_skipped_scenario_covers_nothing(project):
    project.write("ww.yaml", GATED)
    project.ww("scaffold")
    skipped = [each | {"marks": [{"skip": "later"}]} for each in written(project)]
    project.write("scaffold.ww.yaml", yaml.safe_dump({"scenarios": skipped}))
    assert project.ww("scaffold")[0] == 0
    assert project.pytest("--ww-cov-fail-under=100").ret == 0


def test_the_local_level_is_left_out(project):
    project.write("ww.yaml", GATED)
    project.write("ww.local.yaml", "workflows: [{name: release, steps: [mine: Mine.]}]")
    assert "mine" in project.ww("scaffold", "-o", "-")[1]  # outside git, nothing is shared
    project.git("init", "-q")
    for command in ("scaffold", "mutate"):
        code, printed = project.ww(command)
        assert (code, "Leaving out ww.local.yaml" in printed) == (0, True), printed
    assert project.pytest("--ww-levels=project", "--ww-cov-fail-under=100").ret == 0
