import os

import pytest

from tests.ext.checkouts import Checkout, Task


def test_a_dirty_tree_is_named_even_if_git_is_told_to_hide_new_files(repo):
    task = Task(repo)
    task.do("is-git-clean")
    repo.git("config", "status.showUntrackedFiles", "no")
    repo.write({"a.txt": "two\n", "café au lait.txt": ""})
    assert task.fails("is-git-clean").endswith("changes: a.txt, café au lait.txt")


def test_a_name_that_is_not_utf8_still_gives_a_message_that_can_be_stored(repo):
    repo.write({os.fsdecode(b"caf\xe9"): ""})
    assert b"caf" in Task(repo).fails("is-git-clean").encode()


@pytest.mark.parametrize("handler", ["is-git-clean", "git-commit", "start-task-branch"])
def test_outside_a_repository(tmp_path, handler):
    (tmp_path / "plain").mkdir()
    error = Task(Checkout(tmp_path / "plain")).fails(handler, commit_message="x")
    assert "not a git repository" in error


def test_without_git(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo.path))
    assert "cannot run `git`" in Task(repo).fails("is-git-clean")


def test_a_commit_has_the_format_the_body_and_the_trailers(repo):
    (repo.path / "a.txt").unlink()
    repo.write({"new/b.txt": "b"})
    task = Task(repo, commit_format="[{{ww.task.id}} {{ww.task.lane}}] {{commit_message}}")
    task.do("git-commit", commit_message="Add b\n\nBecause.\n---\nWW-Task: other")
    assert (repo.subjects()[0], repo.status) == ("[T-1 task] Add b", "")
    assert repo.git("log", "-1", "--format=%b").startswith("Because.\n")
    trailers = repo.git("log", "-1", "--format=%(trailers)").splitlines()
    assert trailers[:2] == ["WW-Task: T-1", "WW-Step: git-commit"]


@pytest.mark.parametrize("text", ["--amend", "#12 $(touch x) `id`; 'é\"", "{{ww.task.id}} %H"])
def test_a_message_stays_text(repo, text):
    repo.git("config", "commit.cleanup", "strip")
    repo.write({"a.txt": "two\n"})
    Task(repo, commit_format="{{commit_message}}").do("git-commit", commit_message=text)
    assert (repo.subjects(), repo.status) == ([text, "by hand"], "")


def test_nothing_to_commit_runs_no_hook(repo):
    repo.script(".git/hooks/pre-commit", "exit 1")
    assert "nothing to commit" in Task(repo).do("git-commit", commit_message="x").stdout
    assert repo.subjects() == ["by hand"]


def test_the_first_commit_of_a_repository(unborn):
    task = Task(unborn)
    task.do("is-git-clean")
    task.do("git-commit", commit_message="Nothing")
    unborn.write({"a.txt": ""})
    task.do("git-commit", commit_message="Begin", visit=2)
    assert unborn.subjects() == ["T-1: Begin"]


def test_a_retry_makes_no_second_commit_but_the_next_visit_does(repo):
    repo.script(".git/hooks/post-commit", "echo more >> a.txt")
    repo.write({"a.txt": "two\n"})
    task = Task(repo)
    task.attempt("git-commit", commit_message="Change")
    assert "earlier attempt" in task.do("git-commit", commit_message="Change").stdout
    assert len(repo.subjects()) == 2
    task.do("git-commit", commit_message="Again", visit=2)
    assert repo.subjects() == ["T-1: Again", "T-1: Change", "by hand"]


def test_a_reused_task_id_gets_its_own_commit(repo):
    for text in ("first", "second"):
        repo.write({"a.txt": text})
        Task(repo).do("git-commit", commit_message=text)
    assert repo.subjects() == ["T-1: second", "T-1: first", "by hand"]


def test_a_hook_that_refuses_is_quoted(repo):
    repo.script(".git/hooks/pre-commit", "echo lint is unhappy; exit 1")
    repo.write({"a.txt": "two\n"})
    task = Task(repo, on_signing_failure="unsigned")
    assert "lint is unhappy" in task.fails("git-commit", commit_message="x")
    assert (repo.subjects(), repo.read("a.txt")) == (["by hand"], "two\n")


def test_conflict_markers_are_not_committed(repo):
    repo.git("switch", "-qc", "other")
    repo.commit({"a.txt": "theirs\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"a.txt": "ours\n"})
    repo.call("git", "merge", "other")
    task = Task(repo)
    assert task.fails("git-commit", commit_message="x").endswith("not resolved: a.txt")
    repo.git("checkout", "--ours", "a.txt")
    repo.git("add", "a.txt")
    task.do("git-commit", commit_message="Keep ours")
    assert repo.git("rev-parse", "HEAD^2") == repo.git("rev-parse", "other")


@pytest.mark.parametrize("kind", ["openpgp", "ssh"])
def test_a_signing_failure_follows_the_setting(repo, kind):
    for key, value in {
        "commit.gpgsign": "true",
        "gpg.format": kind,
        "gpg.program": "false",
        "gpg.ssh.program": "false",
        "user.signingkey": "absent",
    }.items():
        repo.git("config", key, value)
    repo.write({"a.txt": "two\n"})
    assert "could not sign" in Task(repo).fails("git-commit", commit_message="x")
    assert repo.subjects() == ["by hand"]
    ran = Task(repo, on_signing_failure="unsigned").do("git-commit", commit_message="x")
    assert "unsigned" in ran.stdout
    assert repo.subjects() == ["T-1: x", "by hand"]
