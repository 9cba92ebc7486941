"""ww is killed, and races itself: no answer is lost, and no command runs twice unasked."""

import itertools
import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from ww_spec.live.roots import STORE
from ww_spec.live.store import Store

from .conftest import WW, slow

STEPS = """
- prepare: ~
  shell: echo prepare >> runs
- one: One.
  saves: [{project_metadata.seen: Seen., append: true}]
  rules:
    - {text: Fine., shell: echo check >> runs}
- sync: ~
  shell: echo sync >> runs
  idempotent: true
- two: Two.
  saves: [{project_metadata.seen: Seen., append: true}]
- ship: ~
  shell: echo ship >> runs
"""


def finish(project, attempt):
    """Do a task as an agent whose calls may be killed, and who then repeats or looks again."""
    for path in (project.root / ".ww", project.root / "runs"):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    accepted, forced, kills = [], [], 0
    words = ["run", "T", "-w", "w"]
    for _ in range(500):
        code, out, err = attempt([*words, "--json"])
        assert "Traceback" not in err and "damaged" not in err, err
        if code == -signal.SIGKILL:
            kills += 1
            continue
        if not out:
            assert any(sign in err for sign in ("answered already", "in the middle", "not open")), (
                err
            )
            words = ["run", "T"]
            continue
        if words[0] == "complete":
            accepted.append(words[2].removeprefix("--step="))
        page = json.loads(out)
        if page["status"] == "completed":
            break
        name, step = page["item_name"], f"--step={page['step']}"
        assert page["step"] not in accepted
        if page["operator_reason"]:
            assert page["operator_reason"] == "handler_interrupted" and name != "sync"
            forced.append("check" if name == "echo" else name)
            words = ["next", "T", step, "--force", "--reason=Unknown.", "--yes"]
        else:
            saved = f"--metadata=project_metadata.seen={name}"
            words = ["complete", "T", step, f"--artifact=Of {name}.", "--summary=s", saved]
    verify(project, forced)
    return kills


def verify(project, forced):
    assert project.step() == "completed"
    runs = Counter(project.lines("runs"))
    for name in ("prepare", "check", "ship"):
        assert runs[name] == 1 or (runs[name] == 0 and name in forced), (runs, forced)
    assert runs["sync"] >= 1
    kept = [each for each in project.json("artifacts", "T") if "artifact" in each]
    assert [Path(each["path"]).read_text() for each in kept] == ["Of one.", "Of two."]
    assert project.json("metadata", "--project") == {"seen": ["one", "two"]}
    with closing(sqlite3.connect(project.root / STORE)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def ended(project, argv, patience=None):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(argv, cwd=project.root, env=project.env, text=True, **pipes)
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    process.kill()
    out, err = process.communicate()
    return process.returncode, out, err


@pytest.mark.parametrize(("call", "stride"), [(2, 23), slow(1, 1), slow(2, 1), slow(3, 1)])
def test_killed_at_every_write(project, call, stride):
    project.steps(STEPS)
    for write in itertools.count(call if stride > 1 else 1, stride):
        calls = itertools.count(1)

        def attempt(words, write=write, calls=calls):
            killer = [sys.executable, str(Path(__file__).with_name("killed.py")), str(write)]
            return ended(project, [*(killer if next(calls) == call else [WW]), *words])

        if not finish(project, attempt):
            break
    assert write > 15


@pytest.mark.parametrize("kills", [5, slow(500)])
def test_killed_at_random_moments(project, kills):
    project.steps(STEPS)
    chance = random.Random(5)
    usual = 0.2

    def attempt(words):
        """Aim at the length of the last call that ended, however busy the machine is."""
        nonlocal usual
        began, spared = time.monotonic(), chance.random() < 0.2
        result = ended(project, [WW, *words], None if spared else chance.uniform(0.3, 1) * usual)
        if result[0] != -signal.SIGKILL:
            usual = time.monotonic() - began
        return result

    while kills > 0:
        kills -= finish(project, attempt)


def at_once(project, calls):
    processes = [project.spawn(*words) for words in calls]
    told = ["".join(process.communicate()) for process in processes]
    assert not any("Traceback" in each or "locked" in each for each in told), told
    return [process.returncode for process in processes]


def test_of_eight_calls_that_name_one_step_one_wins(project):
    project.steps(
        "- one: One.\n- count: ~\n  shell: echo run >> runs\n- two: Two.\n- three: Three."
    )
    assert sorted(at_once(project, [("run", "T", "-w", "w")] * 8)) == [0] + [1] * 7
    calls = [
        ("complete", "T", "--step=one:1", f"--artifact=By {n}.", "--summary=s") for n in range(8)
    ]
    assert sorted(at_once(project, calls)) == [0] + [1] * 7
    assert project.step() == "two" and project.lines("runs") == ["run"]


def test_a_call_that_names_no_step_never_reaches_one_that_opened_meanwhile(project):
    project.steps("- one: One.\n- two: Two.")
    project.start()
    slow = project.spawn("complete", "T", "--artifact-file=-", "--summary=s")
    # More than a pipe holds, so the call is under way once this returns.
    slow.stdin.write("late " * 100_000)
    project.complete()
    _, told = slow.communicate()
    assert slow.returncode == 1 and "moved the task on" in told
    assert Path(told.rpartition("kept in ")[2].strip()).read_text() == "late " * 100_000
    assert project.step() == "two"


@pytest.mark.slow
def test_eight_processes_share_the_items_of_one_task(project):
    project.steps("""
        - split: Split.
          items:
            concurrency: 8
            steps:
              - {name: do, description: Do., writes: []}
              - {name: count, shell: 'echo "$1" >> .ww/counted', args: ["{{ww.item.id}}"]}
        """)
    project.start()
    assert (
        at_once(project, [("add-item", "T", f"--id=i{n}", "--text=t") for n in range(8)]) == [0] * 8
    )
    project.complete()
    at_once(
        project,
        [("complete", "T", f"--step=do [i{n}]", "--artifact=a", "--summary=s") for n in range(8)],
    )
    assert sorted(project.lines(".ww/counted")) == [f"i{n}" for n in range(8)]
    assert project.step() == "completed"


@pytest.mark.slow
def test_eight_processes_on_eight_tasks(project):
    project.steps(STEPS)

    def do_task(number):
        task = project.json("run", "-w", "w")["task_id"]
        for _ in range(2):
            page = project.complete(f"--metadata=project_metadata.seen={number}", task=task)
        assert page.startswith(f"{task}: completed")
        return task

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(do_task, range(8)))) == 8
    assert Counter(project.lines("runs")) == dict.fromkeys(("prepare", "check", "sync", "ship"), 8)
    assert sorted(project.json("metadata", "--project")["seen"]) == list("01234567")


def test_of_many_that_create_the_store_at_once_none_fails(tmp_path):
    def write(number):
        with closing(Store(str(tmp_path / str(number // 8)))) as store, store.writing():
            store.insert("project_metadata", name=str(number), value="1")
            return store.one("SELECT count(*) FROM project_metadata")

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(write, range(40))) == sorted([*range(1, 9)] * 5)
