import json
import os
import subprocess
import sys

import pytest

from tests.tools.corpus import FOLDERS, cases

VALID = "workflows:\n  - name: task\n    steps:\n      - work: Do it.\n"


def problems(ww, files=None, *options):
    ran = ww("lint", "--json", *options, files=files)
    verdict = json.loads(ran.out)
    assert (ran.code, ran.err) == (0 if verdict["valid"] else 1, "")
    return [(p["severity"], p["file"], p["line"], p["message"]) for p in verdict["problems"]]


def test_each_config_gets_its_verdict_and_refusals_name_the_line(ww):
    wrong, lines = [], {}
    for case in cases("configs.yaml"):
        found = problems(ww, {"ww.yaml": case["yaml"].encode()})
        errors = [line for severity, _, line, _ in found if severity == "error"]
        if bool(errors) != (case["verdict"] == "reject"):
            wrong.append(case["name"])
        if case["verdict"] == "reject":
            lines[case["name"]] = case["line"] in errors
    missed = [name for name, right in lines.items() if not right]
    assert wrong == []
    assert len(lines) == 94
    assert len(missed) <= 0.05 * len(lines), missed


def test_the_examples_are_valid(ww):
    for folder in FOLDERS:
        if folder.parent.name in ("examples", "tools"):
            assert ww("lint", "--root", folder).code == 0, folder


def test_it_names_every_file_that_it_read(ww):
    files = {
        "ww.yaml": f"imports: [more.ww.yaml]\nrules:\n  style: [rules/]\n{VALID}",
        "more.ww.yaml": "profiles: {terse: Be brief.}",
        "rules/short.md": "Keep it short.",
        "ww.local.json": "{}",
        "checks/task.ww.yaml": "scenarios: [{name: plain, workflow: task}]",
    }
    assert sorted(json.loads(ww("lint", "--json", files=files).out)["files"]) == sorted(files)
    ran = ww("lint")
    assert ran.code == 0
    assert ran.out.endswith("checks/task.ww.yaml.\nValid.\n")


def test_all_mistakes_of_all_files_come_at_once(ww):
    files = {
        "ww.yaml": VALID + "        artifcat: false\n      - more: ~\n        argv: make\n",
        "ww.json": '{"runtime": "many"}',
        "a.ww.yaml": "scenarios: [{name: a}]",
        "b.ww.yaml": "scenarios: 3",
    }
    places = [(file, line) for _, file, line, _ in problems(ww, files)]
    assert places == [
        ("a.ww.yaml", 1),
        ("b.ww.yaml", 1),
        ("ww.json", 1),
        ("ww.yaml", 5),
        ("ww.yaml", 7),
    ]
    out = ww("lint").out
    assert "ww.yaml:5:9: unknown key `artifcat` in this step; did you mean `artifact`?\n" in out
    assert "            artifcat: false\n            ^\n" in out
    assert out.endswith("\n5 errors.\n")


def test_scenarios_are_checked_against_the_workflows(ww):
    scenarios = """\
        scenarios:
          - {name: a, workflow: tsak}
          - {name: b, workflow: task, expect: {never: [wrok]}}
        invariants:
          - {name: c, workflows: [task], completes_with: works}
    """
    found = problems(ww, {"ww.yaml": VALID, "task.ww.yaml": scenarios})
    assert [(line, message.rpartition("; ")[2]) for _, _, line, message in found] == [
        (2, "did you mean `task`?"),
        (3, "did you mean `work`?"),
        (5, "did you mean `work`?"),
    ]
    assert "- {name: a, workflow: tsak}" in ww("lint").out


@pytest.mark.parametrize(
    ("kind", "file"),
    [("skill", ".codex/skills/work/SKILL.md"), ("slash_command", ".claude/commands/work.md")],
)
def test_an_explicit_skill_must_be_in_some_agents_folder(ww, kind, file):
    ((severity, _, line, message),) = problems(ww, {"ww.yaml": f"{VALID}        kind: {kind}\n"})
    assert (severity, line) == ("error", 4)
    assert f"no {kind.replace('_', ' ')} `work`" in message
    assert problems(ww, {file: "Work."}) == []


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("argv: [no-such-tool, x]", True),
        ("shell: no-such-tool x | sort", True),
        ("argv: [git, status]", False),
        ("argv: [./built-earlier]", False),
        ('argv: ["{{ww.executable}}"]', False),
        ("shell: cd src && git status", False),
        ("shell: A=1 git status", False),
        ("shell: 'greet () { echo hi; }; greet'", False),
        ("shell: no-such-tool\n        env: {PATH: bin}", False),
    ],
)
def test_a_program_that_is_not_on_path_is_a_warning(ww, command, absent):
    steps = "".join(f"      - {name}: ~\n        {command}\n" for name in ("one", "two"))
    warning = ("warning", "ww.yaml", 5, "`no-such-tool` is not on PATH")
    assert problems(ww, {"ww.yaml": VALID + steps}) == [warning] * absent
    assert ww("lint").code == 0


def test_remarks_do_not_fail_it(ww):
    files = {
        "ww.yaml": f"{VALID}      - next: ~\n        handoff_to: tusk\n",
        "ww.json": '{"update_check": false}',
    }
    ran = ww("lint", files=files)
    assert ran.code == 0
    assert "ww.json:1:2: notice: `update_check` has no effect" in ran.out
    assert ran.out.endswith("Valid, with 1 warning, 1 notice.\n")


def test_paths_open_from_where_it_is_called(ww, tmp_path, monkeypatch):
    ww("lint", files={"ww.yaml": "workflow: []", "src/a.txt": ""})
    monkeypatch.chdir(tmp_path / "src")
    assert ww("lint").out.startswith("../ww.yaml:1:1: ")


def test_github_gets_one_command_for_each_problem(ww, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent))
    text = VALID + '        "100%\\n::error::forged\\e[2J": 1\n'
    ran = ww("lint", "--format", "github", "--root", "a,b", files={"a,b/ww.yaml": text})
    command, summary = ran.out.splitlines()
    assert command.startswith(f"::error file={tmp_path.name}/a%2Cb/ww.yaml,line=5,col=9,")
    assert "`100%25%0A::error::forged\\x1b[2J`" in command
    assert (summary, ran.code) == ("1 error.", 1)


def test_without_a_project_it_says_so(ww):
    ran = ww("lint")
    assert ran.code == 1
    assert "no ww.yaml" in ran.err


def test_it_imports_nothing_heavy(tmp_path):
    (tmp_path / "ww.yaml").write_text(VALID)
    code = "import sys; from ww_spec.cli import lint; lint.main([]); print(*sys.modules)"
    environment = {**os.environ, "WW_USER_CONFIG_DIR": str(tmp_path / "user")}
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    heavy = {"jsonschema", "pluggy", "pytest", "sqlite3", "subprocess", "hypothesis"}
    heavy |= {"dataclasses"} if sys.version_info < (3, 14) else set()  # later, argparse has it
    assert b"Valid." in loaded
    assert heavy & set(loaded.decode().split()) == set()


def test_a_scenario_file_that_pytest_would_not_read_is_an_error(ww):
    found = problems(ww, {"ww.yaml": VALID, "cases/a.ww.yml": "scenarios: []"})
    message = "ww does not read this file; rename it to a.ww.yaml"
    assert found == [("error", "cases/a.ww.yml", 1, message)]
