"""Snapshots are written on request, compared once there, and deleted only with their owner."""

import pytest

from tests.plugin.conftest import CASES

GREEN = "__ww_snapshots__/cases.ww/green.txt"
REPAIR = "__ww_snapshots__/cases.ww/green-after-a-repair.txt"
PLAN = "__ww_snapshots__/ww/release.txt"
LOCAL_HOOK = "hooks: {before_complete_workflow: [{name: beep, argv: [beep]}]}"


@pytest.fixture
def recorded(release):
    release.ww("--snapshot-update").assert_outcomes(passed=3)
    return release


def test_what_an_update_writes(recorded):
    snapshots = {name: data.decode() for name, data in recorded.snapshots().items()}
    assert snapshots.keys() == {GREEN, REPAIR, PLAN}
    assert snapshots[REPAIR].splitlines() == [
        "ww       workflow release",
        "agent    pick",
        "           | Pick the version.",
        "           sets version: <version>",
        "command  verify fails: exit 1",
        "           $ run-tests -q",
        "           stderr: 2 failed",
        "agent    verify (repair)",
        "           | Fix what makes `verify` fail; ww then runs it again.",
        "command  verify",
        "           $ run-tests -q",
        "command  tag",
        "           $ git-tag v<version>",
        "end      completed",
    ]
    assert snapshots[PLAN].splitlines()[-2:] == ["tag (command)", "    $ git-tag v{{version}}"]
    assert (recorded.path / PLAN).stat().st_mode == (recorded.path / "ww.yaml").stat().st_mode


def test_an_edit_fails_with_a_plain_diff_until_it_is_recorded(recorded):
    recorded.edit("ww.yaml", "-q", "--fast")
    result = recorded.ww()
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(
        [
            "cases.ww.yaml:2:5: the transcript differs from its snapshot",
            "- *$ run-tests -q",
            "+ *$ run-tests --fast",
            "If the change is intended, run `pytest --ww --snapshot-update`.",
        ]
    )
    assert "\x1b" not in result.stdout.str()
    recorded.ww("--snapshot-update").assert_outcomes(passed=3)
    recorded.ww().assert_outcomes(passed=3)


def test_comments_and_line_ends_change_no_snapshot(recorded):
    recorded.edit("ww.yaml", "workflows:", "# A comment.\n\nworkflows:")
    recorded.write({name: data.replace(b"\n", b"\r\n") for name, data in recorded.files().items()})
    recorded.ww().assert_outcomes(passed=3)


def test_a_scenario_needs_an_expectation_or_a_snapshot(release):
    release.edit("cases.ww.yaml", "    expect: {status: completed}\n", "")
    result = release.ww()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*checks nothing: give it an `expect`, or *--snapshot-update`"])
    release.ww("--snapshot-update").assert_outcomes(passed=3)
    release.ww().assert_outcomes(passed=3)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "repairs"],
        ["-m", "not repairs"],
        ["-k", "not repair"],
        ["-k", "green"],
        ["--deselect", "cases.ww.yaml::green after a repair"],
        ["--ignore", "cases.ww.yaml"],
        ["--ignore", "ww.yaml"],
        ["cases.ww.yaml::green"],
        ["cases.ww.yaml::green after a repair"],
        ["ww.yaml"],
        ["__ww_snapshots__"],
        ["--lf"],
        ["-n", "2", "-k", "release"],
    ],
    ids=" ".join,
)
def test_no_selection_deletes_a_live_snapshot(recorded, arguments):
    before = recorded.snapshots()
    assert recorded.ww("--snapshot-update", *arguments).ret in (0, 5)
    assert recorded.snapshots() == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("cases.ww.yaml", "scenarios:", "scenarios: ["),
        ("cases.ww.yaml", "- name: green\n", "- nmae: green\n"),
        ("cases.ww.yaml", "status: completed", "status: stopped"),
        ("cases.ww.yaml", "[repairs]", "[skip]"),
        ("ww.yaml", "workflows:", "workflows: ["),
        ("ww.yaml", "workflows:", "something_else:"),
    ],
)
def test_no_breakage_deletes_or_rewrites_a_snapshot(recorded, file, old, new):
    before = recorded.snapshots()
    recorded.edit(file, old, new)
    recorded.ww("--snapshot-update", "--continue-on-collection-errors")
    assert recorded.snapshots() == before


@pytest.mark.parametrize("arguments", [[], ["--snapshot-update"]])
def test_pytest_without_the_option_leaves_them_alone(recorded, arguments):
    recorded.write({"test_it.py": "def test(): pass"})
    before = recorded.snapshots()
    assert recorded.pytest(*arguments).ret == 0
    assert recorded.snapshots() == before


@pytest.mark.parametrize("arguments", [[], ["cases.ww.yaml"], ["-m", "ww_scenario"], ["ww.yaml"]])
def test_python_tests_keep_their_own_snapshots(release, arguments):
    release.write({"test_it.py": "def test(snapshot): assert snapshot == 1"})
    release.ww("--snapshot-update")
    before = release.snapshots()
    assert "__snapshots__/test_it.ambr" in before
    assert release.ww("--snapshot-update", *arguments).ret == 0
    assert release.snapshots() == before


@pytest.mark.parametrize("arguments", [[], ["cases.ww.yaml"], ["-n", "2"]])
def test_an_orphan_fails_and_an_update_deletes_it(recorded, arguments):
    recorded.write({"cases.ww.yaml": CASES[: CASES.index("  - name: green after")]})
    result = recorded.ww(*arguments)
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines([f"{REPAIR}: nothing in cases.ww.yaml has this snapshot any more*"])
    assert recorded.ww("--snapshot-update", *arguments).ret == 0
    assert recorded.snapshots().keys() == {GREEN, PLAN}


def test_the_snapshots_of_a_folder_s_last_file_are_noticed(release):
    release.write({"specs/only.ww.yaml": CASES})
    release.ww("specs", "--snapshot-update")
    (release.path / "specs/only.ww.yaml").unlink()
    release.ww().assert_outcomes(passed=3, failed=2)
    release.ww("specs", "--snapshot-update")
    assert not list((release.path / "specs").iterdir())


def test_a_renamed_workflow_leaves_an_orphan(recorded):
    recorded.edit("ww.yaml", "name: release", "name: ship")
    recorded.ww("ww.yaml").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--snapshot-warn-unused"],
        ["--snapshot-disable-unused"],
        ["--snapshot-update", "--snapshot-no-cleanup"],
    ],
)
def test_syrupy_s_options_keep_an_orphan(recorded, arguments):
    (recorded.path / "cases.ww.yaml").unlink()
    assert recorded.ww(*arguments).ret == 0
    assert GREEN in recorded.snapshots()


def test_an_update_does_not_bake_in_the_local_level(recorded):
    before = recorded.snapshots()
    recorded.edit("cases.ww.yaml", "steps:", "ran:")
    recorded.write({"ww.local.yaml": LOCAL_HOOK})
    for arguments in ([], ["--snapshot-update"]):
        result = recorded.ww(*arguments)
        result.assert_outcomes(failed=3)
        result.stdout.fnmatch_lines(["*depends on ww.local.yaml*`--ww-levels=project`."])
    assert recorded.snapshots() == before
    recorded.ww("--ww-levels=project").assert_outcomes(passed=3)


def test_local_settings_count_too(release):
    release.write({"ww.local.json": '{"limits": {"fixes": 7}}'})
    release.ww("--snapshot-update").assert_outcomes(passed=2, failed=1)
    assert release.snapshots().keys() == {GREEN, REPAIR}


def test_a_local_level_that_hides_a_workflow_makes_no_orphan(recorded):
    before = recorded.snapshots()
    recorded.write({"ww.local.yaml": "extends: false\nworkflows: [{name: own, steps: [{a: A.}]}]"})
    recorded.ww("ww.yaml", "--snapshot-update").assert_outcomes(failed=1)
    assert recorded.snapshots() == before


def test_names_that_file_systems_confuse_get_files_of_their_own(folder):
    names = ["fix", "Fix", "x" * 300, "x" * 301]
    workflows = ", ".join(f"{{name: {name}, steps: [{{a: A.}}]}}" for name in names)
    folder.write({"ww.yaml": f"workflows: [{workflows}]"})
    folder.ww("--snapshot-update").assert_outcomes(passed=4)
    assert len({name.lower() for name in folder.snapshots()}) == 4
    folder.ww().assert_outcomes(passed=4)


def test_a_snapshot_that_cannot_be_read_is_named(recorded):
    recorded.write({GREEN: b"\xff\xfe\x00"})
    recorded.ww().stdout.fnmatch_lines([f"{GREEN}: cannot be read: *utf-8*"])


def test_text_in_a_snapshot_is_no_doctest_and_no_terminal_code(release):
    release.edit("cases.ww.yaml", "green after a repair", "tests")
    release.edit("cases.ww.yaml", "2 failed", '">>> 1/0\\n\\e[31mré\\rd"')
    release.ww("--snapshot-update")
    assert "\\x1b[31mré" in release.snapshots()["__ww_snapshots__/cases.ww/tests.txt"].decode()
    release.ww().assert_outcomes(passed=3)
    release.pytest().assert_outcomes()


def test_a_snapshot_is_not_passed_over_when_syrupy_is_off(recorded):
    result = recorded.ww("-p", "no:syrupy")
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*the syrupy plugin, which compares it, is turned off"])


def test_a_snapshot_as_an_editor_saves_it_still_matches(recorded):
    for name, data in recorded.snapshots().items():
        recorded.write({name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").rstrip()})
    recorded.ww().assert_outcomes(passed=3)


def test_a_file_named_yml_fails_and_keeps_its_snapshots(recorded):
    before = recorded.snapshots()
    (recorded.path / "cases.ww.yaml").rename(recorded.path / "cases.ww.yml")
    result = recorded.ww("--snapshot-update")
    result.stdout.fnmatch_lines(["*rename it to cases.ww.yaml", "*1 failed, 1 passed*"])
    assert recorded.snapshots() == before


def test_a_snapshot_has_one_name_in_every_locale(release, monkeypatch):
    release.edit("cases.ww.yaml", "name: green\n", "name: grün 緑\n")
    release.ww("--snapshot-update").assert_outcomes(passed=3)
    before = release.snapshots()
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    result = release.pytester.runpytest_subprocess("--ww", "--ww-no-paths", "--snapshot-update")
    result.assert_outcomes(passed=3)
    assert release.snapshots() == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("ww.yaml", "a.md", "b.md"), ("ww.json", "main", "trunk"), ("ww.json", "single", "auto")],
)
def test_the_plan_shows_what_it_uses_of_the_project(folder, file, old, new):
    steps = "[{a: A., saves: [{documents.notes: N.}]}, {'ext/ww/git/handlers:git-commit': ~}]"
    text = f"documents: [{{name: notes, path: a.md}}]\nworkflows: [{{name: w, steps: {steps}}}]"
    git = '{"commit_format": "main: {{commit_message}}"}'
    settings = f'{{"runtime": "single", "extensions": {{"ww/git": {git}}}}}'
    folder.write({"ww.yaml": text, "ww.json": settings})
    folder.ww("--snapshot-update").assert_outcomes(passed=1)
    folder.edit(file, old, new)
    folder.ww().stdout.fnmatch_lines([f"+ *{new}*", "*1 failed*"])
