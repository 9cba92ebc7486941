"""Extensions as users meet them: through `ww` and `pytest --ww`."""

import json
import os
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest

from tests.ext.checkouts import Checkout

MANUAL = Path(__file__).parents[2] / "docs" / "extending.md"
COMMITS = """
    workflows:
      - name: task
        steps:
          - work: Do it.
          - ext/ww/git/handlers:git-commit: ~
"""
HOOKS = """
    hooks:
      before_start_workflow:
        - handlers:
            - ext/ww/git/handlers:start-task-branch: ~
            - ext/ww/git/handlers:create-worktree: ~
      before_complete_workflow:
        - workflows: [task]
          handlers:
            - ext/ww/git/handlers:git-commit: ~
            - ext/ww/git/handlers:remove-task-worktree: ~
    workflows:
      - name: task
        steps:
          - work: Work on {{ww.git.branch}} from {{ww.git.base_branch}}
              as {{ww.git.branch_strategy}}.
      - name: epic
        steps:
          - split: Split it.
            children:
              steps:
                - implement:
                    workflow: task
                - name: ext/ww/git/handlers:merge-branch
                  args: ["{{ww.child.git.branch}}", "Land {{ww.child.id}}"]
"""
WORKTREES = {
    "worktrees": True,
    "worktree_dir": "trees",
    "branch_name_formats": {"run": "{{ww.task.id}}-{{ww.task.run}}"},
}


def settings(section, **more):
    return json.dumps({"extensions": {"ww/git": section}, **more})


def ww(checkout, *words):
    done = checkout.call("ww", *words)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def start(checkout, *words, workflow="task"):
    return ww(checkout, "run", *words, f"--workflow={workflow}", "--requirements=Do.")


def completion(task, *more):
    return ("complete", task, "--artifact=Done.", "--summary=Done.", *more)


def finish(checkout, task, message):
    return ww(checkout, *completion(task, f"--variable=commit_message={message}"))


@pytest.fixture
def manual(repo):
    blocks = re.findall(r"file[:=] ?(\S+)\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)
    repo.commit(dict(blocks))
    return repo


def test_the_manual_s_extension_under_pytest(manual):
    done = manual.call(sys.executable, "-m", "pytest", "--ww", "-v")
    assert done.returncode == 0, done.stdout
    assert len(re.findall(r"release\.ww\.yaml::.* PASSED", done.stdout)) == 3
    assert manual.git("tag") == ""


def test_the_manual_s_extension_in_a_real_run(manual):
    start(manual, "R-1", workflow="release")
    page = ww(manual, *completion("R-1", "--variable=notes=Faster"))
    head = manual.git("rev-parse", "--short", "HEAD")
    assert f"Announce release-1.4, built from {head}." in page
    assert "Change no dependency." in page
    assert (manual.git("tag", "-n").split(), manual.status) == (["release-1.4", "Faster"], "")
    assert "ext/acme/release/handlers:tag" in ww(manual, "extensions")
    assert json.loads(ww(manual, "extension", "acme/release", "settings")) == {"prefix": "release-"}


def test_a_faulty_conftest_is_told_alike_by_both(manual):
    manual.write({"conftest.py": "def ww_extension(): ...\n"})
    for argv in (("ww", "lint"), ("ww", "extensions"), (sys.executable, "-m", "pytest", "--ww")):
        done = manual.call(*argv)
        assert done.returncode and "Traceback" not in done.stdout + done.stderr
        assert "conftest.py:1:1: unknown hook `ww_extension`" in done.stdout + done.stderr


def test_a_task_in_a_worktree(repo):
    repo.commit({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES)})
    page = start(repo, "T-1", "--branch-strategy=run")
    assert "Work on t-1-01-task from main as run." in page
    assert "trees/T-1" in page
    assert ww(repo, "extension", "ww/git", "branches").startswith("T-1  t-1-01-task  (from main)")
    (repo / "trees/T-1").write({"b.txt": "b"})
    finish(repo, "T-1", "Add b")
    assert (repo.subjects("t-1-01-task")[0], repo.branch, repo.status) == ("T-1: Add b", "main", "")
    assert not (repo.path / "trees/T-1").exists()
    assert ww(repo, "extension", "ww/git", "commits", "T-1").endswith("T-1: Add b\n")
    assert "Work on t-1-02-task" in start(repo, "T-1", "--branch-strategy=run")


def test_children_land_on_their_parent_s_branch(repo):
    base = repo.commit({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES)})
    repo.script(".git/hooks/commit-msg", 'exec ww audit --message "$1"')
    start(repo, "E-1", workflow="epic")
    for name in ("a", "b"):
        ww(repo, "add-child", "E-1", f"--id={name}", "--text=Part.")
    ww(repo, *completion("E-1"))
    for name in ("a", "b"):
        assert f"Work on e-1-{name} from e-1" in ww(repo, "start-child", "E-1", name)
        (repo / f"trees/E-1-{name}").write({name: ""})
        finish(repo, f"E-1/{name}", f"Add {name}")
        ww(repo, "next", "E-1")
    assert repo.subjects("e-1")[:2] == ["E-1: Land b", "E-1: Land a"]
    assert ww(repo / "trees/E-1", "audit", "--since", base).startswith("0 of 4 ")


def test_a_project_has_its_own_settings(tmp_path):
    root, web = Checkout(tmp_path / "all"), Checkout.new(tmp_path / "all/web")
    own = {"commit_format": "[web] {{commit_message}}", "worktree_dir": "../web-trees"}
    web.commit({"ww.json": settings(own)})
    projects = [{"name": "web", "path": "web"}]
    root.write({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES, projects=projects)})
    start(root, "W-1", "--project=web")
    (root / "web-trees/W-1").write({"b.txt": ""})
    finish(root, "W-1", "Add b")
    assert web.subjects("w-1")[0] == "[web] Add b"
    shown = json.loads(ww(root, "extension", "ww/git", "settings", "--project=web"))
    assert shown.items() >= {**WORKTREES, **own}.items()


def test_a_generated_id_passes_over_an_old_branch(repo):
    repo.commit({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES, task_format="T-{{digit}}")})
    repo.git("branch", "t-1")
    assert "Work on t-2 " in start(repo)


def test_a_reset_task_commits_again(repo):
    repo.commit({"ww.yaml": COMMITS})
    for text in ("first", "second"):
        start(repo, "T-1")
        repo.write({"a.txt": text})
        finish(repo, "T-1", text)
        ww(repo, "reset", "T-1", "--yes")
    assert repo.subjects()[:2] == ["T-1: second", "T-1: first"]


@pytest.fixture
def pipe(tmp_path):
    """Reading gives None while a process holds the other end, and nothing once it has ended."""
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "rb", 0, opener=lambda p, f: os.open(p, f | os.O_NONBLOCK)) as end:
        yield end


def at_the_commit(repo, files):
    repo.commit(files)
    start(repo, "T-1")
    repo.write({"a.txt": "two\n"})
    return ["ww", *completion("T-1", "--variable=commit_message=Change")]


@pytest.mark.parametrize("hook", ["pre-commit", "post-commit"])
def test_a_kill_during_a_commit_gives_one_commit_and_leaves_nothing_running(repo, pipe, hook):
    argv = at_the_commit(repo, {"ww.yaml": COMMITS})
    wait = f'exec > "{pipe.name}"; echo; exec sleep 30'
    repo.script(f".git/hooks/{hook}", f'rm "$0"; echo late >> a.txt; {wait}')
    with subprocess.Popen(argv, cwd=repo.path) as killed:
        select.select([pipe], [], [], 30)
        killed.kill()
    assert (pipe.read(1), pipe.read(1)) == (b"\n", None)
    ww(repo, "run", "T-1")
    assert pipe.read(1) == b""
    assert repo.subjects() == ["T-1: Change", "by hand", "by hand"]


def test_a_timeout_ends_git_s_hook(repo, pipe):
    argv = at_the_commit(repo, {"ww.yaml": COMMITS, "ww.json": '{"limits": {"timeout": 1}}'})
    repo.script(".git/hooks/pre-commit", f'sleep 30 > "{pipe.name}"')
    assert "timed out after 1 s" in repo.call(*argv).stdout
    assert pipe.read(1) == b""
    assert not (repo.path / ".git/index.lock").exists()


def test_a_call_that_commits_loads_no_plugin(repo, monkeypatch):
    files = {"ww.yaml": COMMITS, "ww.json": settings({"separate_branch": False})}
    argv = at_the_commit(repo, {**files, "conftest.py": "def ww_extensions(:"})
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    told = repo.call(*argv).stderr
    # The handler has a process of its own, whose stderr is kept as a file.
    told += repo.call("grep", "-rhI", "^import time:", ".ww").stdout
    imported = set(re.findall(r"\| +(\S+)$", told, re.MULTILINE))
    assert repo.subjects()[0] == "T-1: Change" and "ww_spec.extensions.git" in imported
    assert not imported & {"pluggy", "importlib.metadata", "jsonschema", "yaml"}


@pytest.mark.parametrize("section", [WORKTREES, {"separate_branch": True}])
def test_a_branch_is_one_open_task_s_at_a_time(repo, section):
    def refused(task):
        page = repo.call("ww", "run", task, "--workflow=task", "--requirements=Do.").stdout
        ww(repo, "reset", task, "--yes")
        return re.search(r"the branch ab belongs to the open task (\w+)", page)[1]

    repo.commit({"ww.yaml": HOOKS, "ww.json": settings(section)})
    start(repo, "AB")
    assert refused("ab") == "AB"
    finish(repo, "AB", "Nothing")
    assert "Work on ab " in start(repo, "ab")
    assert refused("AB") == "ab"


def test_a_child_keeps_its_branch_until_its_parent_has_ended(repo):
    repo.commit({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES)})
    start(repo, "E", workflow="epic")
    ww(repo, *completion("E", "--child=a=Part.", "--child=A=Part."))
    ww(repo, "start-child", "E", "a")
    other = repo.call("ww", "run", "E-a", "--workflow=task", "--requirements=Do.")
    assert "belongs to the open task E/a" in other.stdout
    finish(repo, "E/a", "Nothing")
    ww(repo, "next", "E")
    assert "belongs to the open task E/a" in repo.call("ww", "start-child", "E", "A").stdout


def test_what_a_forgotten_task_left_uncommitted_is_not_taken_over(repo):
    repo.commit({"ww.yaml": HOOKS, "ww.json": settings(WORKTREES)})
    start(repo, "AB")
    repo.write({"trees/AB/half.txt": ""})
    ww(repo, "reset", "AB", "--yes")
    other = repo.call("ww", "run", "ab", "--workflow=task", "--requirements=Do.")
    assert "uncommitted changes of the task AB: half.txt" in other.stdout
    assert "trees/AB" in start(repo, "AB")


def test_a_call_from_the_worktree_that_it_removes(repo):
    flow = HOOKS.replace("      - name: epic", "%s      - name: epic")
    steps = "          - ext/ww/git/handlers:remove-task-worktree: ~\n          - tell: Tell.\n"
    repo.commit({"ww.yaml": flow % steps, "ww.json": settings(WORKTREES)})
    start(repo, "T")
    script = """
        ww complete T --artifact=a --summary=s > "$1/../page"
        ww status 2>&1
        eval "$(grep ^ww "$1/../page" | sed 's/<[^>]*>/x/g')"
        ww --root "$1" record T
    """
    done = (repo / "trees/T").call("sh", "-c", script, "sh", str(repo.path))
    assert repo.read("../page").startswith(f"Your folder is gone. Go on from: cd '{repo.path}'")
    assert done.stdout.startswith("ww: the current folder is gone; "), done.stderr
    assert "T: completed" in done.stdout and "Wrote " in done.stdout, done.stderr


def test_a_launch_from_the_worktree_that_it_removes(repo):
    steps = "          - ext/ww/git/handlers:remove-task-worktree: ~\n          - tell: Tell.\n"
    flow = HOOKS.replace("      - name: epic", f"{steps}      - name: epic")
    repo.script("agent", """echo '{"answer": {"fail": "No."}}'""")
    repo.commit({"ww.yaml": flow, "ww.json": settings(WORKTREES)})
    start(repo, "T")
    script = 'ww complete T --artifact=a --summary=s; ww run T --root "$1" --launch ./agent'
    done = (repo / "trees/T").call("sh", "-c", script, "sh", str(repo.path))
    assert "tell has stopped (work_failed)" in done.stdout, done.stderr
