import json

import pytest

from tests.ext.checkouts import Checkout, Task

FORMATS = {"default": "feature/{{ww.task.id}}", "fix": "Fix/{{ww.task.id}}-{{ww.task.run}}"}


def branching(repo, *args, **more):
    return Task(repo, *args, separate_branch=True, **more)


def recorded(task):
    return task.values["ww.git.branch"], task.values["ww.git.base_branch"]


def test_by_default_a_task_stays_on_the_current_branch(repo):
    task = Task(repo)
    for handler in ("start-task-branch", "create-worktree", "return-to-base-branch"):
        assert task.do(handler).values == ()
    assert task.do("remove-task-worktree").values == ()
    assert repo.git("branch") == "* main"


@pytest.mark.parametrize(
    ("workflow", "values", "wanted"),
    [
        ("task", {}, ("feature/t-1", "main")),
        ("fix", {}, ("fix/t-1-01-fix", "release")),
        ("other", {"ww.task.lane": "fix"}, ("fix/t-1-01-other", "release")),
        ("task", {"ww.git.branch_strategy": "fix"}, ("fix/t-1-01-task", "main")),
    ],
)
def test_the_settings_choose_branch_and_base_alike_in_a_replay(repo, workflow, values, wanted):
    repo.git("branch", "release")
    repo.commit({"a.txt": "two\n"})
    bases = {"default": "main", "fix": "release"}
    task = branching(
        repo, "T-1", workflow, values, branch_name_formats=FORMATS, base_branches=bases
    )
    pretended = task.extensions.stand_in(task.request("start-task-branch"))
    assert repo.branch == "main"
    assert task.do("start-task-branch").values == pretended.values
    assert (recorded(task), repo.branch) == (wanted, wanted[0])
    assert repo.git("rev-parse", "HEAD") == repo.git("rev-parse", wanted[1])
    task.do("return-to-base-branch")
    assert repo.branch == wanted[1]


def test_an_unknown_strategy_fails(repo):
    task = branching(repo, values={"ww.git.branch_strategy": "fixx"}, branch_name_formats=FORMATS)
    assert "did you mean `fix`" in task.fails("start-task-branch")


@pytest.mark.parametrize("name", ["--force", "a b", "a..b", "@{-1}", "a\nb"])
def test_a_name_that_git_would_misread_is_refused(repo, name):
    repo.git("switch", "-qc", "before")
    task = branching(repo, branch_name_formats={"default": name})
    assert "as the name of a branch" in task.fails("start-task-branch")
    assert repo.git("branch").split() == ["*", "before", "main"]


@pytest.mark.parametrize("base", ["absent", "--orphan"])
def test_a_base_that_does_not_exist(repo, base):
    error = branching(repo, base_branches={"default": base}).fails("start-task-branch")
    assert f"`{base}` does not exist" in error


def test_a_command_names_the_base(repo):
    repo.git("branch", "for-task")
    task = branching(repo, base_branches={"default": {"argv": ["echo", "for-{{ww.task.lane}}"]}})
    task.do("start-task-branch")
    assert recorded(task) == ("t-1", "for-task")
    for argv, said in ((["true"], "printed 0 lines"), (["false"], "exited with 1")):
        other = branching(repo, "T-2", base_branches={"default": {"argv": argv}})
        assert said in other.fails("start-task-branch")


def test_a_base_that_only_the_remote_has(repo, tmp_path):
    repo.git("branch", "develop")
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone = Checkout(tmp_path / "clone")
    task = branching(clone, base_branches={"default": "develop"})
    task.do("start-task-branch")
    assert clone.call("git", "rev-parse", "@{upstream}").returncode  # a push must not hit the base
    task.do("return-to-base-branch")
    assert clone.branch == "develop"


def test_a_retry_remembers_the_base_though_the_checkout_has_moved(repo):
    task = branching(repo)
    task.attempt("start-task-branch")
    work = repo.commit({"a.txt": "two\n"})
    task.do("start-task-branch")
    assert (recorded(task), repo.git("rev-parse", "HEAD")) == (("t-1", "main"), work)


def test_from_a_detached_head_and_back(repo):
    repo.git("switch", "-q", "--detach")
    task = branching(repo)
    task.do("start-task-branch")
    repo.commit({"a.txt": "two\n"})
    task.do("return-to-base-branch")
    assert (repo.branch, repo.read("a.txt")) == ("", "one\n")


def test_an_unborn_head_has_nothing_to_branch_from(unborn):
    assert "make a first commit" in branching(unborn).fails("start-task-branch")
    assert unborn.branch == "main"


def test_uncommitted_work_is_not_carried_to_the_base(repo):
    task = branching(repo)
    task.do("start-task-branch")
    repo.write({"a.txt": "two\n"})
    assert "carried to main: a.txt" in task.fails("return-to-base-branch")
    assert repo.branch == "t-1"


def test_a_child_branches_from_its_parent(repo):
    parent = branching(repo, branch_name_formats=FORMATS, base_branches={"default": "main"})
    parent.do("start-task-branch")
    repo.commit({"parent.txt": ""})
    child = parent.child("API")
    child.do("start-task-branch")
    assert recorded(child) == ("feature/t-1-api", "feature/t-1")
    assert (repo.path / "parent.txt").exists()


def test_a_child_in_another_repository_takes_that_one_s_base(repo):
    web = Checkout.new(repo.path / "web")
    web.commit({"w.txt": ""})
    parent = branching(repo)
    parent.do("start-task-branch")
    child = parent.child("ui", project="web")
    child.do("start-task-branch")
    assert (recorded(child), web.branch, repo.branch) == (("t-1-ui", "main"), "t-1-ui", "t-1")


def test_a_child_of_a_parent_with_no_branch_leaves_room_for_one(repo):
    branching(repo, "T-1/a", branch_name_formats=FORMATS).do("start-task-branch")
    assert repo.branch == "feature/t-1-a"


def test_an_id_is_taken_while_its_branch_is_there(repo):
    task = branching(repo)
    asked = (tuple(task.values.items()), json.dumps({"ww/git": task.settings}))
    assert not task.extensions.claims(*asked)
    task.do("start-task-branch")
    assert task.extensions.claims(*asked)
