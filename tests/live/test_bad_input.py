"""Bad input gets a clear error, and changes nothing."""

import os
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ww_spec.cli import COMMANDS, main
from ww_spec.live.roots import STORE


@pytest.fixture
def started(project):
    project.steps("- split: Split.\n  items: ~")
    project.start()
    return project


def test_ids_that_cannot_be(started):
    log = started.call("log", "T")
    for bad in ("../x", "x" * 300, "/etc/passwd", "a\nb"):
        assert "cannot be a task ID" in started.start(task=bad, code=1)
        assert "cannot be an item ID" in started.call(
            "add-item", "T", f"--id={bad}", "--text=t", code=1
        )
    assert "no task" in started.call("status", "\udcff", code=1)
    assert "no task" in started.call("status", "", code=1)
    assert "is not open" in started.complete("--step=\udcff", code=1)
    assert started.call("log", "T") == log and len(started.json("status")["tasks"]) == 1


def test_mistakes_in_the_command_line(started):
    assert "did you mean `complete`" in started.call("compleet", code=2)
    assert "did you mean `--summary`" in started.call("complete", "T", "--sumary=x", code=2)
    assert "NAME=VALUE" in started.complete("--variable=x", code=2)
    assert "No such file" in started.call("complete", "T", "--artifact-file=absent", code=1)
    assert "unknown workflow" in started.call("run", "-w", "other", code=1)
    assert "unknown input" in started.call("run", "-w", "w", "--variable=ww.root=/", code=1)
    assert "no ww.yaml" in started.call("status", cwd=started.root.parent, code=1)
    assert started.call("--version").startswith("ww 0.")


def test_two_dashes_are_a_value_and_a_blank_is_none(project):
    project.steps("- one: One.\n  variables: [{v: V.}]\n- two: Two.")
    project.start()
    assert "NAME=VALUE" in project.complete("--variable=--", code=2)
    assert "in place of <value>" in project.complete("--variable=v=<value>", code=2)
    page = project.call("complete", "T", "--artifact", "--", "--summary=--", "--variable=v=--")
    assert "From one: -- (" in page


@pytest.mark.parametrize(
    "words", ["-w w --max-cost=1", "-w w --allow=make", "-w w --retry", "--model=big"]
)
def test_an_option_that_would_do_nothing_is_refused_first(project, words):
    project.steps("- one: One.")
    assert "--help" in project.call("run", "T", *words.split(), code=2)
    assert os.listdir(project.root) == ["ww.yaml"]


@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"guard"}))
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as ended:
        main([command, "--help"])
    assert ended.value.code == 0 and f"ww {command}" in capsys.readouterr().out


def test_the_manual_is_at_hand(project):
    assert "running" in project.call("docs")
    assert "--keep-plan" in project.call("docs", "running")
    assert "unknown page" in project.call("docs", "../README", code=1)


def test_looking_creates_nothing(project):
    project.steps("- one: One.")
    for words in (["status"], ["discover"], ["status", "--line"], ["metadata", "--project"]):
        project.call(*words)
    project.call("run", "T", code=1)
    assert os.listdir(project.root) == ["ww.yaml"]


@pytest.mark.parametrize(
    ("statement", "told"),
    [
        ("PRAGMA user_version = 99", "newer ww"),
        ('UPDATE states SET state = \'{"@": "os.system"}\'', "damaged"),
        ("UPDATE compiled SET text = 'x'", "damaged"),
        ("DROP TABLE journal", "damaged"),
    ],
)
def test_a_store_that_cannot_be_read(started, statement, told):
    with closing(sqlite3.connect(started.root / STORE, isolation_level=None)) as connection:
        connection.execute(statement)
    before = (started.root / STORE).read_bytes()
    assert told in started.complete(code=1)
    assert (started.root / STORE).read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_file_that_is_no_store(started, content):
    (started.root / STORE).write_bytes(content)
    assert "damaged" in started.start(task="U", code=1)
    (started.root / STORE).rename(started.root / "aside")
    started.start()


@pytest.mark.parametrize("room", [0, 1000, 33_000])
def test_a_full_disk(started, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    words = ("complete", "T", "--artifact", "x" * 40_000, "--summary=s", "--item=a=A")
    told = started.call(*words, preexec_fn=limit, code=1)
    assert "disk full" in told or "File too large" in told
    assert started.step() == "split"
    assert "Item a" in started.call(*words)


def test_a_read_only_folder(started, unprivileged):
    subprocess.run(["chmod", "-R", "a-w", started.root], check=True)
    done = unprivileged("complete", "T", "--artifact=a", "--summary=s")
    subprocess.run(["chmod", "-R", "u+w", started.root], check=True)
    assert done.returncode == 1 and "read-only" in done.stderr
    assert started.step() == "split"


@pytest.mark.parametrize("source", ["value", "-"])
def test_a_value_from_a_file_as_people_save_it(project, source):
    project.steps("""
        - {ask: Ask., variables: [v: The value.]}
        - {name: keep, shell: 'printf %s "$1" > kept', args: ["{{v}}"]}
        """)
    project.start()

    def hand_in(data):
        (project.root / "value").write_bytes(data)
        (project.root / "notes").write_bytes(b"caf\xe9\r\n")
        words = ("--artifact-file=notes", "--summary=s", f"--variable-file=v={source}")
        with open(project.root / "value", "rb") as stdin:
            return project.spawn("complete", "T", *words, stdin=stdin).communicate()[1]

    assert "is not UTF-8 text: invalid continuation byte" in hand_in(b"caf\xe9\n")
    assert project.step() == "ask"
    assert not hand_in("1\r\né\r\n".encode("utf-16"))
    assert (project.root / "kept").read_bytes() == "1\né".encode()
    (artifact,) = project.root.glob(".ww/runs/**/*.md")
    assert artifact.read_bytes() == b"caf\\xe9\n"


def test_a_locale_that_is_not_utf8_changes_nothing(project):
    project.steps("""
        - {ask: 日本へ, variables: [{v: V.}]}
        - {name: keep, shell: 'printf "%s →" "$1" > é', args: ["{{v}}"]}
        - ext/ww/git/handlers:git-commit: ~
    """)
    project.commit()
    project.env = project.env | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "日本へ" in project.start()
    message = "--variable=commit_message=Füge hinzu"
    assert r"`v=caf\xe9` is not UTF-8" in project.complete(b"--variable=v=caf\xe9", code=2)
    assert "completed" in project.complete("--variable=v=café", message)
    assert project.git("show", "HEAD:é") == "café →"
    assert "Füge hinzu" in project.git("log", "-1")
