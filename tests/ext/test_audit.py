import json

import pytest

from tests.ext.checkouts import Checkout, Task


def by_task(repo, text):
    repo.write({"a.txt": text})
    Task(repo).do("git-commit", commit_message=text)


def test_it_lists_what_came_from_no_task(repo):
    start = repo.git("rev-parse", "HEAD")
    by_task(repo, "good")
    assert repo.call("ww", "audit", "--since", start).returncode == 0
    stray = repo.commit(
        {"a.txt": "x"}, "T-1: \x1b[2Jlooks right\n\nWW-Task: T-1\n\nBut in the body."
    )
    by_task(repo, "good again")
    done = repo.call("ww", "audit", "--since", start)
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        f"{stray[:12]} T-1: \\x1b[2Jlooks right",
        "1 of 3 commit(s) came from no task.",
    ]
    whole = json.loads(repo.call("ww", "audit", "--json").stdout)
    assert [each["commit"] for each in whole["without_task"]] == [stray, start]


def test_a_task_s_merge_does_not_cover_what_it_brings_in(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit({"b.txt": ""}, "stray")
    repo.git("switch", "-q", "main")
    Task(repo).do("merge-branch", "topic", "Land")
    done = repo.call("ww", "audit", "--since", "HEAD^")
    assert done.stdout.endswith(" stray\n1 of 2 commit(s) came from no task.\n")


def test_an_empty_history_passes(unborn):
    assert unborn.call("ww", "audit").returncode == 0


@pytest.mark.parametrize("revision", ["absent", "--all", ""])
def test_a_revision_that_is_not_there_is_no_pass(repo, revision):
    done = repo.call("ww", "audit", f"--since={revision}")
    assert (done.returncode, done.stderr) == (2, f"ww audit: there is no commit `{revision}`\n")


def test_a_shallow_clone_is_no_pass(repo, tmp_path):
    by_task(repo, "one")
    by_task(repo, "two")
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), str(tmp_path / "clone"))
    clone = Checkout(tmp_path / "clone")
    done = clone.call("ww", "audit")
    assert done.returncode == 2 and "--unshallow" in done.stderr
    assert clone.call("ww", "audit", "--since", "HEAD^").returncode == 0


def test_as_a_commit_msg_hook(repo):
    repo.script(".git/hooks/commit-msg", 'exec ww audit --message "$1"')
    repo.write({"a.txt": "two\n"})
    refused = repo.call("git", "commit", "-am", "WW-Task: only a subject")
    assert refused.returncode and "comes from no task" in refused.stderr
    by_task(repo, "Title\n\n---\nText")
    repo.git("-c", "core.editor=true", "commit", "--amend", "--verbose")
    assert repo.subjects() == ["T-1: Title", "by hand"]
