"""Commands as real processes: their input, output, time, signals and files."""

import os
import signal
import subprocess
import sys

import pytest

from .conftest import WW, at_terminal, is_alive, slow

WAITS = """
- work: ~
  shell: echo run >> runs; test -e go || { sleep 300 & echo $! > pid; wait; }
"""


def begin(project):
    process = project.spawn("run", "T", "-w", "w")
    project.until(lambda: project.lines("pid"))
    return process, int(project.lines("pid")[0])


def test_a_command_gets_no_stdin(project):
    project.steps("- read: ~\n  argv: [cat]\n  assert: [empty]")
    assert "completed" in project.call("run", "T", "-w", "w", stdin="typed")


@pytest.mark.parametrize("where", ["step", slow("settings")])
def test_a_timeout_ends_the_whole_group(project, where):
    project.steps(WAITS + "  timeout: 1" * (where == "step"))
    project.write({"ww.json": '{"limits": {"timeout": 1}}' if where == "settings" else "{}"})
    assert "timed out after 1 s" in project.start(code=1)
    assert not is_alive(project.lines("pid")[0])


@pytest.mark.parametrize("number", [slow(signal.SIGINT), signal.SIGTERM, slow(signal.SIGHUP)])
def test_a_signal_ends_the_whole_group(project, number):
    project.steps(WAITS)
    usual = signal.signal(number, signal.default_int_handler)  # one that is ignored is inherited
    process, sleeper = begin(project)
    signal.signal(number, usual)
    process.send_signal(number)
    assert process.communicate() == ("", "ww: interrupted\n")
    assert process.returncode == 128 + number and not is_alive(sleeper)
    assert "handler_interrupted" in project.call("run", "T", code=1)
    assert project.lines("runs") == ["run"]


@pytest.mark.parametrize("idempotent", [False, True])
def test_after_kill_9_no_second_copy_runs_beside_a_survivor(project, idempotent):
    project.steps(WAITS + "  idempotent: true" * idempotent)
    process, sleeper = begin(project)
    process.kill()
    process.communicate()
    assert project.json("status", "T")["step_state"] == "interrupted" and is_alive(sleeper)
    project.write({"go": ""})
    if not idempotent:
        assert "handler_interrupted" in project.call("next", "T", code=1)
        assert project.lines("runs") == ["run"] and not is_alive(sleeper)
    assert "completed" in project.call("next", "T", *["--retry", "--yes"] * (not idempotent))
    assert project.lines("runs") == ["run", "run"] and not is_alive(sleeper)


def test_a_running_command_holds_up_no_reader_and_no_other_task(project):
    project.steps(WAITS)
    process, sleeper = begin(project)
    assert project.json("status", "T")["step_state"] == "running"
    assert "running in another call" in project.call("next", "T", code=1)
    assert "still running" in project.call("reset", "T", "--yes", code=1)
    project.write({"go": ""})
    assert "completed" in project.start(task="U")
    os.kill(sleeper, signal.SIGKILL)
    assert "completed" in process.communicate()[0]
    assert project.lines("runs") == ["run", "run"]


def test_parallel_commands_overlap(project):
    meet = "touch $1; until test -e a -a -e b -a -e c; do sleep 0.01; done"
    branches = "".join(
        f"    - {{name: {n}, shell: '{meet}', args: [{n}], timeout: 60}}\n" for n in "abc"
    )
    project.steps(f"- all: ~\n  parallel:\n{branches}")
    assert "completed" in project.start()


def test_huge_output_costs_little_memory_and_shows_its_ends(project):
    project.steps(r"""
        - loud: ~
          shell: |
            printf 'first \377\n'; head -c 200000000 /dev/zero | tr '\0' x
            echo; echo last; exit 1
        """)
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    argv = [sys.executable, "-c", measure, WW, "run", "T", "-w", "w"]
    *page, peak = (
        subprocess.check_output(argv, cwd=project.root, env=project.env).decode().splitlines()
    )
    assert int(peak) < 60 * 1024 * (1024 if sys.platform == "darwin" else 1)
    assert "  | first \ufffd" in page and "  | last" in page and len("".join(page)) < 4000
    [output] = project.json("artifacts", "T")
    assert os.path.getsize(output["path"]) > 200_000_000
    os.unlink(output["path"])


def test_a_missing_program_is_named(project):
    project.steps("- build: ~\n  argv: [no-such-program]")
    assert "`no-such-program` could not be started" in project.start(code=1)


def checked(project, check, git):
    project.steps(f"- develop: Develop.\n  rules:\n    - text: Fine.\n      {check}")
    project.write({"old.txt": "old", "gone.txt": "gone", ".gitignore": "seen\n"})
    if git:
        project.commit()
    project.write({"dirty.txt": "from before"})
    project.start()


@pytest.mark.parametrize("git", [True, False])
def test_a_check_gets_the_changed_files(project, git):
    checked(
        project,
        'shell: echo "$WW_STEP_CHANGED_FILES" | cat - "$WW_STEP_CHANGED_FILES_FILE" >seen',
        git,
    )
    project.write({"old.txt": "new", "café.txt": "", "a b/-c*.txt": ""})
    (project.root / "gone.txt").unlink()
    project.complete()
    assert project.lines("seen") == ["a b/-c*.txt", "café.txt", "old.txt"] * 2
    if git:
        assert project.git("diff", "--cached") == "" and ".ww" not in project.git("status", "-s")


@pytest.mark.parametrize(
    "check", ["argv: [sh, check.sh]", slow("""shell: 'echo "$WW_STEP_CHANGED_FILES" >> seen'""")]
)
def test_no_file_is_left_out_for_their_number(project, check):
    project.write({"check.sh": 'echo "$WW_STEP_CHANGED_FILES" >> seen'})
    checked(project, check, git=True)
    names = [f"many/{'x' * 80}{number:04}" for number in range(3000)]
    project.write(dict.fromkeys(names, ""))
    project.complete()
    assert project.lines("seen") == names


def test_a_check_that_cannot_be_given_a_file_does_not_pass(project):
    checked(project, "argv: ['true']", git=True)
    project.write({"two\nlines": ""})
    assert "cannot be listed" in project.complete(code=1)


def test_files_of_a_repository_inside_the_project_count(project):
    project.write({"lib/a.txt": "a"})
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git("-C", "lib", *words)
    checked(project, """shell: 'echo "$WW_STEP_CHANGED_FILES" > seen'""", git=True)
    project.write({"lib/a.txt": "b"})
    project.complete()
    assert project.lines("seen") == ["lib/a.txt"]


def test_files_that_git_would_pass_over_count(project):
    project.write({"assumed": "a", "skipped": "a", "sparse": "a"})
    checked(project, """shell: 'echo "$WW_STEP_CHANGED_FILES" > seen'""", git=True)
    project.git("update-index", "--assume-unchanged", "assumed")
    project.git("update-index", "--skip-worktree", "skipped", "sparse")
    (project.root / "sparse").unlink()
    project.write({"assumed": "b", "skipped": "b", "git~1": "", "uncommitted/a": ""})
    project.git("-C", "uncommitted", "init", "-q")
    project.complete()
    assert project.lines("seen") == ["assumed", "git~1", "skipped", "uncommitted/a"]
    assert project.git("ls-files", "-v", "assumed", "skipped") == "h assumed\nS skipped\n"


def test_an_overlooked_file_counts_though_its_size_and_time_are_the_same(project):
    def write(text):
        project.write({"assumed": text})
        os.utime(project.root / "assumed", (1e9, 1e9))

    write("a")
    checked(project, """shell: 'echo "$WW_STEP_CHANGED_FILES" > seen'""", git=True)
    project.git("config", "core.trustctime", "false")  # as within one second
    project.git("update-index", "--assume-unchanged", "assumed")
    write("b")
    project.complete()
    assert project.lines("seen") == ["assumed"]


def test_a_file_that_cannot_be_read_counts(project, unprivileged):
    checked(project, """shell: 'echo "$WW_STEP_CHANGED_FILES" > seen'""", git=True)
    (project.root / "closed").touch(0o000)
    assert unprivileged("complete", "T", "--artifact=a", "--summary=s").returncode == 0
    assert project.lines("seen") == ["closed"]


def test_no_check_passes_beside_a_name_that_git_cannot_hold(project):
    checked(project, "argv: ['true']", git=True)
    project.write({".GIT/a": ""})
    assert ".GIT/a" in project.complete(code=1)
    assert project.step() != "completed"


def test_rules_about_changed_lines_in_a_subfolder_of_a_repository(project):
    outer = project.root
    project.root = outer / "app"
    project.steps("- develop: Develop.\n  rules: [rules/todo.md]")
    rule = """\
        ---
        contains_in_diff: [TODO]
        check: {shell: 'echo "$WW_STEP_CHANGED_FILES" > ../seen'}
        ---
        No new TODO.
        """
    project.write({"rules/todo.md": rule, "a.py": "TODO\n", "b.py": "x\n"})
    type(project)(outer, project.env).commit()
    project.start()
    project.write({"a.py": "TODO\nmore\n", "b.py": "x\nTODO\n", "c.py": "TODO", "../d.py": "TODO"})
    project.complete()
    assert project.lines("../seen") == ["b.py", "c.py"]


def test_a_person_sees_progress(project):
    project.steps("- build: ~\n  argv: ['true']")
    assert "build: exit 0" in at_terminal(project, "run", "T", "-w", "w")[1]


def test_only_a_person_approves_and_an_edit_voids_it(project):
    project.steps("- write: Write.\n- gate: Ship this?\n  approval: true\n- polish: Polish.")
    project.commit()
    project.start()
    project.write({"new.txt": "x"})
    assert "ww approve T" in project.complete(code=1)
    assert "only a person" in project.call("approve", "T", stdin="yes\n", code=1)
    assert "ww approve" in project.call("next", "T", "--force", "--reason=r", "--yes", code=1)
    assert at_terminal(project, "approve", "T", typed="no\n")[0] == 1
    code, shown = at_terminal(project, "approve", "T", typed="yes\n")
    assert code == 0 and "Ship this?" in shown and "new.txt" in shown and "Polish." in shown
    project.write({"new.txt": "y"})
    assert "Changed since it was approved: new.txt" in project.complete(code=1)
    assert "completed" in at_terminal(project, "approve", "T", typed="yes\n")[1]


def test_output_may_start_with_a_bom(project):
    project.steps("""
        - load: ~
          argv: [cat, items.json]
          items: {from_output: true, steps: [{do: "Do {{ww.item.id}}."}]}
    """)
    (project.root / "items.json").write_bytes(b'\xef\xbb\xbf["a"]\r\n')
    assert "Do a." in project.start()
