import pytest

from tests.ext.checkouts import Task
from ww_spec.extensions.git import merges

LAND = ("merge-branch", "topic", "Land it")


@pytest.fixture
def task(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit({"a.txt": "theirs\n", "b.txt": "b\n"})
    repo.git("switch", "-q", "main")
    return Task(repo)


@pytest.fixture
def half_made(repo, task, monkeypatch):
    """A conflict that ww was interrupted in, before it could abort."""

    def interrupt(repository):
        raise KeyboardInterrupt

    repo.commit({"a.txt": "ours\n"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(merges, "_abort", interrupt)
        task.attempt(*LAND)
    assert "UU a.txt" in repo.status


def merged(ran):
    return dict(ran.values)["merge_commit"]


def test_a_merge_is_a_merge_commit_whatever_git_is_told(repo, task):
    repo.git("config", "merge.ff", "only")
    repo.git("config", "merge.log", "true")
    repo.git("config", "branch.main.mergeOptions", "--squash --no-commit")
    repo.git("tag", "topic", "main")
    assert merged(task.do(*LAND)) == repo.git("rev-parse", "HEAD")
    assert repo.git("rev-parse", "HEAD^2") == repo.git("rev-parse", "refs/heads/topic")
    assert repo.subjects()[0] == "T-1: Land it"
    assert repo.git("log", "-1", "--format=%(trailers:key=WW-Task,valueonly)") == "T-1"


def test_a_retry_finds_its_merge_and_another_task_merges_nothing(repo, task):
    first = merged(task.attempt(*LAND))
    repo.commit({"c.txt": ""})
    assert merged(task.do(*LAND)) == first
    assert merged(Task(repo).do(*LAND)) == ""


def test_a_conflict_names_the_files_and_changes_nothing(repo, task):
    before = repo.commit({"a.txt": "ours\n"})
    assert task.fails(*LAND).endswith("conflicts in: a.txt")
    assert (repo.git("rev-parse", "HEAD"), repo.status) == (before, "")
    assert not (repo.path / ".git/MERGE_HEAD").exists()


@pytest.mark.parametrize("branch", ["absent", "--abort", "", "topic..main"])
def test_a_branch_that_does_not_exist(task, branch):
    assert "does not exist" in task.fails("merge-branch", branch, "x")


def test_what_a_merge_refuses(repo, task):
    repo.write({"notes.txt": "mine"})
    assert "uncommitted changes: notes.txt" in task.fails(*LAND)
    repo.commit({"a.txt": "ours\n"})
    for command, said in {
        "cherry-pick": "a cherry-pick is under way",
        "rebase": "a rebase is under way",
        "merge": "another merge is under way",
    }.items():
        repo.call("git", command, "topic")
        assert said in task.fails(*LAND)
        repo.git(command, "--abort")
    repo.git("switch", "-q", "--detach")
    assert "detached" in task.fails(*LAND)


def test_an_untouched_half_made_merge_is_redone(repo, task, half_made):
    assert "conflicts in: a.txt" in task.fails(*LAND)
    assert repo.status == ""


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
def test_an_edited_half_made_merge_is_kept(repo, task, half_made, name):
    repo.write({name: "the operator's\n"})
    assert "has been worked on" in task.fails(*LAND)
    assert repo.read(name) == "the operator's\n"


def test_a_merge_that_the_operator_concludes_is_found(repo, task, half_made):
    repo.git("add", "a.txt")
    assert "has been worked on" in task.fails(*LAND)
    repo.git("commit", "--no-edit")
    assert merged(task.do(*LAND)) == repo.git("rev-parse", "HEAD")


def test_a_hook_that_refuses_leaves_no_merge_open(repo, task):
    repo.script(".git/hooks/pre-merge-commit", "echo not today; exit 1")
    assert "not today" in task.fails(*LAND)
    assert repo.status == ""


def test_a_signing_failure_follows_the_setting(repo, task):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    assert "could not sign" in task.fails(*LAND)
    assert (repo.subjects(), repo.status) == (["by hand"], "")
    ran = Task(repo, on_signing_failure="unsigned").do(*LAND)
    assert "unsigned" in ran.stdout
    assert repo.git("rev-parse", f"{merged(ran)}^2") == repo.git("rev-parse", "topic")


@pytest.mark.parametrize("edited", [False, True])
def test_a_merge_that_was_ended_in_its_hook_is_redone_unless_edited(repo, task, edited):
    repo.script(".git/hooks/pre-merge-commit", 'rm "$0"; kill $PPID')
    task.fails(*LAND)
    assert "A  b.txt" in repo.status
    if edited:
        repo.write({"b.txt": "mine"})
        repo.git("add", "b.txt")
        assert "uncommitted changes" in task.fails(*LAND)
        assert repo.read("b.txt") == "mine"
    else:
        assert merged(task.do(*LAND)) == repo.git("rev-parse", "HEAD")
