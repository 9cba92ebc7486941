"""Tasks: their IDs, runs, items and children, and where ww can be called from."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from .conftest import WW, at_terminal


def test_ids_follow_the_task_format(project):
    project.steps("- one: One.")
    settings = {"task_format": "JOB-{{digit}}", "projects": [{"name": "api", "path": "api"}]}
    project.write(
        {"ww.json": json.dumps(settings), "api/ww.json": '{"task_format": "API-{{uuid}}"}'}
    )
    assert [project.json("run", "-w", "w")["task_id"] for _ in range(2)] == ["JOB-1", "JOB-2"]
    page = project.call("run", "-w", "w", "--project=api")
    assert re.match(r"API-[0-9a-f-]{36}: one\nDirectory: api", page)
    project.write({"ww.json": '{"task_format": "explicit"}'})
    assert "explicit" in project.call("run", "-w", "w", code=1)
    assert len(project.json("status")["tasks"]) == 3


def test_a_task_gets_its_id_from_its_first_step(project):
    project.steps("- ticket: File it.\n  variables: [{name: task_id}]\n- work: Do {{task_id}}.")
    project.start(task="TAKEN")
    waiting = project.json("run", "-w", "w")["task_id"]
    assert "already a task" in project.complete("--variable=task_id=TAKEN", task=waiting, code=1)
    assert "Do P-9." in project.complete("--variable=task_id=P-9", task=waiting)
    assert "answered already" in project.complete("--step=ticket:1", task=waiting, code=1)


def test_runs_follow_each_other(project):
    project.write(
        {
            "ww.yaml": """
        workflows:
          - name: w
            recommended_next_workflow: again
            steps:
              - one: One.
                saves: [{metadata.city: The city.}, {project_metadata.land: The land.}]
          - name: again
            restartable: true
            manual: true
            steps:
              - two: Go to {{ww.metadata.city}} in {{ww.project_metadata.land}}.
        """
        }
    )
    project.start()
    assert "resumes it" in project.start(code=1)
    page = project.complete("--metadata=city=Oslo", "--metadata=project_metadata.land=Norway")
    assert "--workflow again" in page
    for _ in range(2):
        assert "Go to Oslo in Norway." in project.call("start", "T", "-w", "again")
    assert "two:1" in project.complete("--step=two:1", code=1)
    assert project.json("status", "T", "--run=2")["step_state"] == "abandoned"
    assert project.json("metadata", "T") == {"city": "Oslo"}
    assert project.json("metadata", "--project") == {"land": "Norway"}
    assert [each["name"] for each in project.json("discover")["workflows"]] == ["w"]
    assert "again (manual)" in at_terminal(project, "workflows")[1]


def test_enabled(project):
    project.steps("- one: One.")
    project.write({"ww.json": '{"enabled": false}'})
    assert "turned off" in project.start(code=1)
    assert "without it" in project.call("discover")
    project.write({"ww.json": '{"enabled": "on_request"}'})
    assert "only when the operator asks" in project.call("discover")
    project.start()


def test_items_from_a_file_with_dependencies_and_a_selection(project):
    project.steps("- split: Split.\n  items:\n    steps:\n      - do: Do {{ww.item.id}}.")
    items = [
        {"id": "a", "text": "A", "depends_on": ["b"]},
        {"id": "b", "text": "B"},
        {"id": 3, "text": "C"},
    ]
    project.write({"items.json": json.dumps(items), "bad.json": '[{"txt": "A"}]'})
    project.start()
    assert "did you mean `text`" in project.complete("--items-file=bad.json", code=1)
    assert "Do b." in project.complete("--items-file=items.json", "--only=1..2")
    assert project.call("status", "--line") == "T do [b] | 0/3\n"
    assert "Do a." in project.complete()
    assert "items_unfinished" in project.complete(code=1)
    assert "- 3 skipped: It was not selected.\n" in project.call("status", "T")
    assert "Do 3." in project.call("run", "T", "--only", "3")
    assert re.findall(r"--only ([\d.]*\d)", project.call("log", "T")) == ["1..2", "3"]
    assert "completed" in project.complete()
    assert project.call("status", "--line") == ""


def test_the_call_that_goes_on_without_an_item_says_so(project):
    project.steps("- split: Split.\n  items:\n    steps:\n      - do: Do {{ww.item.id}}.")
    waiting = [{"id": f"b{n}", "text": "B", "depends_on": ["a"]} for n in range(11)]
    items = [{"id": "a", "text": "A"}, *waiting, {"id": "c", "text": "C"}]
    project.write({"items.json": json.dumps(items)})
    project.start()
    project.complete("--items-file=items.json")
    page = project.call("fail", "T", "--error=No access.")
    assert "Do c." in page
    assert "ww: `a` is set aside, failed: The agent gave up on `do [a]`: No access.\n" in page
    assert "ww: `b0` is set aside, skipped: " in page
    assert "ww: so are 2 more" in page
    assert "set aside" not in project.call("next", "T")


def test_a_selection_of_items_that_a_command_loads(project):
    project.steps("""
        - load: ~
          argv: [echo, '["a", "b"]']
          items:
            from_output: true
            steps:
              - do: Do {{ww.item.id}}.
        """)
    assert "Do b." in project.start("--only=2")


def test_items_that_are_settled_in_one_go(project):
    project.steps("- review: Review.\n  items:\n    steps:\n      - fix: Fix them all.")
    project.write({"ww.json": '{"items": "once"}'})
    project.start()
    assert project.call("add-item", "T", "--text=First") == "Recorded item-1.\n"
    project.call("add-item", "T", "--id=x", "--text=Second")
    project.call("remove-item", "T", "--id=x")
    page = project.complete()
    assert "- item-1: First" in page and "resolve-item" in page
    assert "resolved before" in project.call("report-item", "T", "--id=item-1", code=1)
    project.call("resolve-item", "T", "--id=item-1", "--actual-solution=Fixed.")
    assert "lacks reported" in project.complete()
    project.call("report-item", "T", "--id=item-1")
    assert project.json("item", "T", "--id=item-1")["actual_solution"] == "Fixed."
    assert "completed" in project.complete()


def test_children_start_under_run_and_hand_back_to_the_parent(project):
    project.steps(
        "- split: Split.\n  children: {workflow: part}\n- close: Close.",
        "#\n  - name: part\n    steps:\n      - build: Build.",
    )
    project.start()
    assert "ww start-child T a" in project.complete("--child=a=Part A", "--child=b=Part B")
    assert "turn of a" in project.call("start-child", "T", "b", code=1)
    assert "Requirements: Part A" in project.call("run", "T")
    assert "T/a" in project.complete(code=1)
    project.complete(task="T/a")
    project.call("start-child", "T", "b")
    assert "From build [b]: Done." in project.complete(task="T/b")
    project.call("reset", "T", "--yes")
    assert project.call("status") == "No tasks.\n"


def test_from_a_subfolder_from_elsewhere_and_after_a_move(project, tmp_path):
    project.steps(
        "- one: One.\n- two: Two.\n  saves: [{documents.d: D.}]\n"
        "- three: ~\n  argv: [touch, '{{ww.root}}/made']",
        "documents:\n  - d: D.",
    )
    project.write({"src/deep/x": ""})
    project.start()
    assert "One." in project.call("next", "T", cwd=project.root / "src/deep")
    for words in (
        ["--root", str(project.root), "next", "T"],
        ["next", "T", f"--root={project.root}"],
    ):
        assert f"ww --root '{project.root}' complete T" in project.call(*words, cwd=tmp_path)
    project.complete()
    project.root = shutil.move(project.root, tmp_path / "moved")
    project.write({".ww/tasks/T/documents/d.md": "D"})
    assert "completed" in project.complete()
    assert (project.root / "made").exists()


def test_from_the_tasks_worktree(project):
    project.steps("""
        - name: ext/ww/git/handlers:start-task-branch
        - name: ext/ww/git/handlers:create-worktree
        - develop: Develop.
          writes: [src/**]
        """)
    git = {"separate_branch": True, "worktrees": True, "worktree_dir": "../trees"}
    project.write({"ww.json": json.dumps({"extensions": {"ww/git": git}})})
    project.commit()
    tree = project.root / re.search(r"Directory: (.*)", project.start())[1]
    (tree / "stray").write_text("x")
    words = ("complete", "T", "--artifact=a", "--summary=s")
    assert "changed stray" in project.call(*words, cwd=tree, code=1)
    (tree / "stray").unlink()
    assert "completed" in project.call(*words, cwd=tree)
    assert not (tree / ".ww").exists()


@pytest.mark.parametrize(
    "words", [["status", "T"], ["next", "T"], ["complete", "T", "--artifact=a", "--summary=s"]]
)
def test_a_call_on_an_open_task_imports_nothing_heavy(project, words):
    project.steps("- one: One.\n- two: Two.")
    project.start()
    argv = [sys.executable, "-X", "importtime", WW, *words]
    done = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True, text=True)
    imported = set(re.findall(r"\| +(\S+)$", done.stderr.partition("| site\n")[2], re.M))
    assert "sqlite3" in imported and done.returncode == 0
    assert not imported & {"yaml", "jsonschema", "pluggy", "subprocess", "shutil"}
    assert "dataclasses" not in imported or sys.version_info >= (3, 14)  # where argparse does
