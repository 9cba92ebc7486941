import json
import os

import pytest
import yaml

from ww_spec.live.setup import merging, starter
from ww_spec.live.setup.agents import AGENTS

EVERY_AGENT = [f"--agent={name}" for name in AGENTS]


def files(project):
    found = (p for p in project.root.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {str(path.relative_to(project.root)): path.read_bytes() for path in found}


@pytest.mark.parametrize("makefile", ["", "test:\n\ttrue\n"])
def test_the_starter_passes_strictly(project, makefile):
    if makefile:
        project.write("Makefile", makefile)
    made = project.ww("init", *EVERY_AGENT, "--github-actions")
    assert made.returncode == 0
    assert ('["make", "test"]' in project.read("ww.yaml")) == bool(makefile)
    tested = project.call("pytest", "--ww", "--ww-strict", "-v")
    assert tested.returncode == 0, tested.stdout
    assert "change.ww.yaml" in tested.stdout


def test_the_starters_invariant_can_fail(project):
    project.ww("init", "--test-command=true")
    late_edit = "      - polish: Tidy up.\n      - report:"
    project.write("ww.yaml", project.read("ww.yaml").replace("      - report:", late_edit))
    (project.root / "change.ww.yaml").unlink()
    tested = project.call("pytest", "--ww")
    assert tested.returncode == 1
    assert "only tested work is reported" in tested.stdout


@pytest.mark.parametrize(
    "command",
    [
        "test -f fixed",
        "true && test -f fixed",
        "CI=1 test -f 'fixed'",
        "test -f fix*",
        "! test ! -f fixed",
        "exec test -f fixed",
        "true\ntest -f fixed # {{.Dir}}: it's %tests",
    ],
)
def test_the_starter_runs(project, command):
    project.ww("init", f"--test-command={command}")
    project.script.write_text(json.dumps({"tests (repair)": [{"files": {"fixed": ""}}]}))
    ended = project.ww(
        "run", "--workflow=change", "--requirements=Go.", f"--launch={project.agent}"
    )
    assert ended.returncode == 0, ended.stderr
    assert project.steps == ["implement", "tests (repair)", "report"]


@pytest.mark.parametrize(
    ("present", "command"),
    [
        ({}, ""),
        ({"Makefile": "test := 1\nall:\n"}, ""),
        ({"Makefile": "all:\ntest: all\n", "Cargo.toml": ""}, "make test"),
        ({"package.json": '{"scripts": {"a": "x {}", "test": "jest"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "yarn test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test\\" && exit 1"}}'}, ""),
        ({"package.json": '{"scripts": {}, "config": {"test": "x"}}'}, ""),
        ({"package.json": "{", "go.mod": ""}, "go test ./..."),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "uv run pytest"),
        ({"tests/unit/test_a.py": ""}, "pytest"),
    ],
)
def test_the_test_command_is_found(project, present, command):
    for name, text in present.items():
        project.write(name, text)
    assert starter.test_command(project.root) == command


def test_each_agent_gets_its_files_and_a_second_run_changes_nothing(project):
    first = project.ww("init", *EVERY_AGENT)
    written = files(project)
    assert set(written) == {
        *("ww.yaml", "change.ww.yaml", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        *(".agents/skills/ww/SKILL.md", ".claude/skills/ww/SKILL.md"),
        *(".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"),
        *(".cursor/hooks.json", ".pi/extensions/ww-guard.ts", ".opencode/plugins/ww-guard.js"),
    }
    assert all(f"created   {name}\n" in first.stdout for name in written)
    assert "`/hooks`" in first.stdout
    second = project.ww("init")
    assert files(project) == written
    assert second.stdout.count("unchanged") == len(written) - 1


def test_what_is_there_is_merged_with(project):
    project.write("ww.yaml", "workflows: [{name: mine, steps: [work: Do it.]}]\n")
    project.write("CLAUDE.md", "# Règles\r\nBe kind.")
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}
    settings = {"model": "ü", "hooks": {"PreToolUse": [own]}}
    project.write(".claude/settings.json", "\ufeff" + json.dumps(settings, indent=4))
    assert project.ww("init").returncode == 0
    assert "mine" in project.read("ww.yaml")
    assert not (project.root / "change.ww.yaml").exists()
    instructions = project.read("CLAUDE.md")
    assert instructions.startswith("# Règles\r\nBe kind.\r\n\r\n<!-- ww:begin")
    assert instructions.count("\n") == instructions.count("\r\n")
    merged = project.read(".claude/settings.json")
    assert '\n    "model": "ü"' in merged
    mine, ours = json.loads(merged)["hooks"]["PreToolUse"]
    assert (mine, ours["hooks"][0]["command"]) == (own, "ww guard")
    assert "unchanged CLAUDE.md" in project.ww("init").stdout


def test_the_users_edits_are_kept(project):
    project.ww("init", *EVERY_AGENT, "--github-actions")
    for name, text in files(project).items():
        edited = text.replace(b'"ww guard', b'"/opt/bin/ww guard').replace(b"ww discover", b"ask")
        project.write(name, edited.replace(b"ubuntu", b"own").replace(b"spawnSync", b"spawn"))
    edited = files(project)
    again = project.ww("init", "--github-actions")
    assert files(project) == edited
    assert "kept      AGENTS.md: ww's part of it was edited" in again.stdout


def test_from_a_subfolder_it_adds_to_the_project(project):
    project.ww("init")
    project.write("src/a", "")
    assert "created   ../.codex/hooks.json" in project.ww("init", "--agent=codex", cwd="src").stdout
    assert os.listdir(project.root / "src") == ["a"]


def test_a_part_from_an_earlier_release_is_renewed():
    old = "Before.\n\n" + merging.block(None, "Old words.\n", "markdown") + "After.\n"
    new = merging.block(old, "New words.\n", "markdown")
    assert new == "Before.\n\n" + merging.block(None, "New words.\n", "markdown") + "After.\n"


def test_agents_md_is_not_hidden_from_claude_code(project):
    project.write("AGENTS.md", "Ours.\n")
    project.ww("init", "--agent=claudecode")
    assert not (project.root / "CLAUDE.md").exists()
    assert "ww discover" in project.read("AGENTS.md")


def test_a_linked_file_stays_linked(project):
    project.write("AGENTS.md", "Ours.\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    project.ww("init", "--agent=claudecode", "--agent=codex")
    assert (project.root / "CLAUDE.md").is_symlink()
    assert project.read("AGENTS.md").count("ww:begin") == 1


@pytest.mark.parametrize("text", [b"// mine\n{}", b"[]", b'{"hooks": 1}', "{}".encode("utf-16")])
def test_settings_that_cannot_be_merged_are_left_alone(project, text):
    project.write(".gemini/settings.json", text)
    made = project.ww("init")
    assert made.returncode == 1
    assert "failed    .gemini/settings.json: " in made.stdout
    assert files(project)[".gemini/settings.json"] == text
    assert "GEMINI.md" in files(project)


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_instructions_that_are_not_utf_8_are_left_alone_with_what_to_add(project, encoding):
    own = {"AGENTS.md": "Règles", "ww.yaml": "workflows: [{name: w, steps: [a: Voilà.]}]"}
    for name, text in own.items():
        project.write(name, text.encode(encoding))
    made = project.ww("init")
    assert made.returncode == 1
    assert "failed    AGENTS.md: it is not UTF-8" in made.stdout and "ww discover" in made.stdout
    assert "kept      ww.yaml" in made.stdout
    assert all(files(project)[name] == text.encode(encoding) for name, text in own.items())


def test_the_commit_hook_refuses_a_commit_from_no_task(project):
    project.git("config", "core.hooksPath", "my hooks")
    project.write("my hooks/commit-msg", "#!/bin/sh\necho mine >> said\nexit 0\n")
    project.ww("init", "--commit-hook")
    assert os.access(project.root / "my hooks/commit-msg", os.X_OK)
    refused = project.git("commit", "--allow-empty", "-m", "By hand")
    assert refused.returncode == 1
    assert "comes from no task" in refused.stderr
    assert project.git("commit", "--allow-empty", "-m", "Work\n\nWW-Task: T").returncode == 0
    assert project.read("said") == "mine\n"


def test_the_starters_own_commit_passes_the_hook(project):
    project.git("config", "user.name", "T")
    project.git("config", "user.email", "t@example.com")
    project.ww("init", "--commit-hook", "--test-command=tee left-by-the-tests")
    assert project.call("pytest", "--ww", "--ww-strict").returncode == 0
    project.script.write_text('{"report": [{"answer": {"variables": {"commit_message": "Go"}}}]}')
    ended = project.ww(
        "run", "--workflow=change", "--requirements=Go.", f"--launch={project.agent}"
    )
    assert ended.returncode == 0, ended.stderr + ended.stdout
    assert "WW-Task" in project.git("log").stdout


def test_a_commit_hook_beside_existing_workflows_says_what_they_need(project):
    project.workflow("- work: Work.")
    assert "commit with `ww/git`" in project.ww("init", "--commit-hook").stdout


def test_a_commit_hook_in_another_language_is_left_alone(project):
    project.write(".git/hooks/commit-msg", "#!/usr/bin/env python\n")
    assert "have it run ww audit" in project.ww("init", "--commit-hook").stdout
    assert project.read(".git/hooks/commit-msg") == "#!/usr/bin/env python\n"


def test_the_jobs_commands_work(project):
    project.write("app/test_own.py", "import not_installed_in_this_job\n")
    project.ww("init", "--github-actions", cwd="app")
    project.git("add", "-A")
    project.git("commit", "-m", "Begin")
    job = yaml.safe_load(project.read(".github/workflows/ww.yml"))["jobs"]["workflows"]
    install, test, diff = (step["run"] for step in job["steps"] if "run" in step)

    def run(source, **env):
        folder = job["defaults"]["run"]["working-directory"]
        return project.call("sh", "-c", source, cwd=folder, **env)

    assert "WW_SPEC_SOURCE: set this repository variable" in run(install).stderr
    tested = run(test)
    assert tested.returncode == 0 and "workflow coverage" in tested.stdout
    project.write("app/ww.yaml", project.read("app/ww.yaml").replace("- implement", "- build"))
    assert "build" in run(diff, BASE="HEAD", GITHUB_STEP_SUMMARY="../summary").stdout
    assert "build" in project.read("summary")


def test_options_that_need_git_write_nothing_without_it(project, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    ended = project.ww("init", "--commit-hook", cwd=outside, GIT_CEILING_DIRECTORIES=str(tmp_path))
    assert "need a git repository" in ended.stderr
    assert not list(outside.iterdir())
