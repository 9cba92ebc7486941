"""What `ww/git` stands in with, in a folder that is no repository."""

import json

import pytest

from tests.ext.checkouts import Checkout

WORKFLOWS = """
    hooks:
      before_start_workflow:
        - ext/ww/git/handlers:create-worktree: ~
    workflows:
      - name: task
        steps:
          - work: In {{ww.task.workspace_dir}} on {{ww.git.branch}} from {{ww.git.base_branch}}.
          - ext/ww/git/handlers:remove-task-worktree: ~
          - after: In {{ww.task.workspace_dir}}.
      - name: epic
        steps:
          - split: Split it.
            children:
              steps:
                - implement:
                    workflow: task
                - name: ext/ww/git/handlers:merge-branch
                  args: ["{{ww.child.git.branch}}", "Land"]
                - tell: Landed {{ww.child.git.branch}} as {{merge_commit}}.
"""


def replay(pytester, folder, scenario, projects=()):
    git = {"worktrees": True, "worktree_dir": folder, "base_branches": {"default": "dev"}}
    Checkout(pytester.path).write(
        {
            "ww.yaml": WORKFLOWS,
            "ww.json": json.dumps({"extensions": {"ww/git": git}, "projects": projects}),
            "a.ww.yaml": json.dumps({"scenarios": [{"name": "a", "task": "T-1", **scenario}]}),
        }
    )
    pytester.runpytest("--ww", "a.ww.yaml").assert_outcomes(passed=1)
    assert not (pytester.path / "trees").exists()


@pytest.mark.parametrize(
    ("project", "folder", "wanted", "afterwards"),
    [
        ("web", "trees", "<root>/web/trees/T-1", "<root>/web"),
        ("web", "../trees", "<root>/trees/T-1", "<root>/web"),
        ("web", "/srv/trees", "/srv/trees/T-1", "<root>/web"),
        ("/srv/web", "trees", "/srv/web/trees/T-1", "/srv/web"),
    ],
)
def test_a_project_s_worktree_is_the_same_on_any_machine(
    pytester, project, folder, wanted, afterwards
):
    told = {"work": f"In {wanted} on t-1 from dev.", "after": f"In {afterwards}."}
    scenario = {"workflow": "task", "project": "web", "expect": {"instructions": told}}
    replay(pytester, folder, scenario, [{"name": "web", "path": project}])


def test_a_child_s_branch_reaches_its_parent(pytester):
    told = {"work": "In <root>/trees/T-1-api on t-1-api from t-1.", "tell": "Landed t-1-api as "}
    answers = {"split": {"children": [{"id": "api", "text": "Part."}]}}
    replay(
        pytester, "trees", {"workflow": "epic", "agent": answers, "expect": {"instructions": told}}
    )
