import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.ext.checkouts import Checkout, Task


def started(repo, *args, worktree_dir="trees", **more):
    task = Task(repo, *args, worktrees=True, worktree_dir=worktree_dir, **more)
    task.do("start-task-branch")
    task.do("create-worktree")
    return task


@pytest.mark.parametrize("folder", ["trees", "./the [trees] */x", ".", "../outside"])
def test_a_worktree_is_never_seen_by_the_checkout_around_it(repo, folder):
    task = started(repo, worktree_dir=folder)
    assert (repo.branch, task.workspace.branch, repo.status) == ("main", "t-1", "")
    assert task.workspace.path.resolve() == (repo.path / folder / "T-1").resolve()
    repo.write({"b.txt": ""})
    Task(repo, "T-2").do("git-commit", commit_message="x")
    assert repo.git("ls-files").split() == ["a.txt", "b.txt"]


def test_the_whole_life_of_a_worktree_is_what_its_stand_ins_say(repo):
    task = Task(repo, worktrees=True, worktree_dir="trees", worktree_name_format="w/{{ww.task.id}}")
    for handler in ("create-worktree", "return-to-base-branch", "remove-task-worktree"):
        pretended = task.extensions.stand_in(task.request(handler))
        assert task.do(handler).values == pretended.values
        if handler == "create-worktree":
            assert task.directory == "trees/w-T-1"
            task.workspace.write({"b.txt": ""})
            task.do("git-commit", commit_message="Add b")
    assert task.directory == "."
    assert not (repo.path / "trees/w-T-1").exists()
    assert (repo.subjects(), repo.subjects("t-1")[0]) == (["by hand"], "T-1: Add b")


@pytest.mark.parametrize("name", ["a.txt", "new.txt"])
def test_uncommitted_work_is_never_deleted(repo, name):
    repo.git("config", "status.showUntrackedFiles", "no")
    task = started(repo)
    task.workspace.write({name: "mine"})
    assert task.fails("remove-task-worktree").endswith(f"so it is kept: {name}")
    assert task.workspace.read(name) == "mine"


def test_commits_on_no_branch_are_never_deleted(repo):
    task = started(repo)
    task.workspace.git("switch", "-q", "--detach")
    task.workspace.commit({"b.txt": "mine"})
    assert "on no branch" in task.fails("remove-task-worktree")
    task.workspace.git("branch", "rescued")
    task.do("remove-task-worktree")
    assert not (repo.path / "trees/T-1").exists()


def test_a_worktree_within_it_is_never_deleted(repo):
    task = started(repo)
    inner = started(task.workspace, "T-2")
    inner.workspace.write({"b.txt": "mine"})
    assert "holds the worktree" in task.fails("remove-task-worktree")
    assert inner.workspace.read("b.txt") == "mine"


def test_each_handler_can_be_run_again(repo):
    task = started(repo)
    task.workspace.write({"b.txt": "mine"})
    task.do("start-task-branch")
    task.do("create-worktree")
    assert (task.directory, task.workspace.read("b.txt")) == ("trees/T-1", "mine")
    (task.workspace.path / "b.txt").unlink()
    task.attempt("remove-task-worktree")
    task.do("remove-task-worktree")
    assert task.directory == "."


def test_a_worktree_that_was_moved_is_taken_up_and_one_that_is_gone_is_remade(repo):
    task = started(repo)
    repo.git("worktree", "move", "trees/T-1", "../moved")
    task.do("create-worktree")
    assert task.directory == "../moved"
    shutil.rmtree(task.workspace.path)
    task.do("create-worktree")
    assert (task.directory, task.workspace.read("a.txt")) == ("trees/T-1", "one\n")


def test_a_half_made_worktree_is_not_worked_in(repo):
    repo.git("worktree", "add", "-q", "--no-checkout", "-b", "t-1", "trees/T-1")
    task = Task(repo, worktrees=True, worktree_dir="trees")
    assert "half checked out" in task.fails("create-worktree")


def test_the_main_checkout_serves_if_it_is_on_the_branch_and_is_never_removed(repo):
    repo.git("switch", "-qc", "t-1")
    task = started(repo, base_branches={"default": "main"})
    assert task.directory == "."
    task.do("remove-task-worktree")
    task.do("return-to-base-branch")
    assert (repo.branch, repo.read("a.txt")) == ("main", "one\n")


def test_a_folder_or_another_task_in_the_way_is_left_alone(repo):
    repo.write({"trees/T-1/notes.txt": "mine"})
    task = Task(repo, worktrees=True, worktree_dir="trees")
    assert "is in the way" in task.fails("create-worktree")
    assert "trees/" in repo.status
    first = started(repo, "T-2", worktree_name_format="shared")
    assert "is in the way" in Task(repo, "T-3", **first.settings).fails("create-worktree")
    assert first.workspace.branch == "t-2"


def test_a_later_run_keeps_the_worktree_and_gets_its_own_branch(repo):
    task = started(repo, branch_name_formats={"fix": "fix/{{ww.task.id}}"})
    task.values["ww.task.lane"] = "fix"
    task.do("start-task-branch")
    task.do("create-worktree")
    assert (task.directory, task.workspace.branch) == ("trees/T-1", "fix/t-1")


def test_a_name_cannot_leave_the_folder(repo):
    task = Task(repo, worktrees=True, worktree_dir="trees", worktree_name_format="..")
    assert "cannot name a folder" in task.fails("create-worktree")


def test_a_project_within_its_repository_works_in_the_same_folder_of_the_worktree(repo):
    repo.commit({"service/b.txt": "b"})
    task = started(repo / "service")
    assert (task.directory, repo.status) == ("trees/T-1/service", "")
    task.workspace.write({"../a.txt": "two\n"})
    task.do("git-commit", commit_message="x")
    task.do("remove-task-worktree")
    assert repo.git("show", "t-1:a.txt") == "two"
    assert not (repo.path / "service/trees/T-1").exists()


def test_a_project_s_worktrees_start_at_its_folder(repo):
    repo.commit({".gitignore": "/web/\n"})
    Checkout.new(repo.path / "web").commit({"w.txt": "w"})
    task = started(repo, project="web", worktree_dir="../web-trees")
    assert (task.directory, task.workspace.read("w.txt"), repo.status) == ("web-trees/T-1", "w", "")
    task.do("remove-task-worktree")
    assert task.directory == "web"


def test_children_work_and_land_at_the_same_time(repo):
    parent = started(repo)

    def work(number):
        child = parent.child(f"c{number}")
        child.do("create-worktree")
        assert child.directory == f"trees/T-1-c{number}"
        child.workspace.write({f"{number}.txt": ""})
        child.do("git-commit", commit_message="x")
        child.do("remove-task-worktree")
        parent.do("merge-branch", child.values["ww.git.branch"], "Land", visit=number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert len(parent.workspace.git("ls-files").split()) == 7


@pytest.mark.parametrize("handler", ["is-git-clean", "git-commit"])
def test_a_worktree_that_ww_did_not_make_is_no_change_either(repo, handler):
    repo.git("worktree", "add", "-q", "-b", "old", "trees/old [1]")
    Task(repo).do(handler, commit_message="x")
    assert (repo.subjects(), repo.status) == (["by hand"], "")


@pytest.mark.parametrize("folder", ["trees", "../trees"])
def test_a_root_behind_a_link(repo, tmp_path, folder):
    (tmp_path / "deep/down").mkdir(parents=True)
    (tmp_path / "deep/down/link").symlink_to(repo.path)
    task = started(Checkout(tmp_path / "deep/down/link"), worktree_dir=folder)
    assert task.directory == f"{folder}/T-1"
