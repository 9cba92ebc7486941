"""The ways round an approval gate, each of which is closed."""

import pytest

from .conftest import at_terminal

GATE = "- {gate: Ship this., approval: true}\n"
COMMIT = "- {name: commit, argv: [git, commit, -qam, Change]}\n"
NEXT = """#
  - name: next
    steps: [{edit: Edit.}, {name: commit, argv: [git, commit, -qam, Change]}]
"""


def approved(project, steps, rest="", settings="{}"):
    project.steps(steps, rest)
    project.write({"f": "old", "ww.json": settings, ".gitignore": "wt/\n"})
    project.commit()
    project.start(code=1)
    return approve(project)


def approve(project):
    return at_terminal(project, "approve", "T", typed="yes\n")[1]


def committed(project, revision="HEAD"):
    return project.git("show", f"{revision}:f")


def test_an_approval_goes_through_a_handoff(project):
    assert "Edit." in approved(project, GATE + "- {name: go, handoff_to: next}", NEXT)
    project.write({"f": "new"})
    assert "Changed since it was approved: f" in project.complete(code=1)
    assert committed(project) == "old"
    assert "completed" in approve(project)
    assert committed(project) == "new"


def test_a_childs_commit_is_held_to_its_parents_approval(project):
    approved(project, GATE + "- {split: Split., children: {workflow: next}}", NEXT)
    project.complete("--child=a=A")
    project.call("run", "T")
    project.write({"f": "new"})
    page = project.complete(task="T/a", code=1)
    assert "T/a: gate [a] needs a person's approval again" in page
    assert committed(project) == "old"
    approve(project)
    assert committed(project) == "new"


def test_an_approval_follows_the_task_into_its_worktree(project):
    handlers = "".join(
        f"- ext/ww/git/handlers:{name}: ~\n" for name in ("start-task-branch", "create-worktree")
    )
    settings = '{"extensions": {"ww/git": {"worktrees": true, "worktree_dir": "wt"}}}'
    approved(project, GATE + handlers + "- edit: Edit.\n" + COMMIT, settings=settings)
    project.write({"wt/T/f": "new"})
    assert "Changed since it was approved: f" in project.complete(code=1)


@pytest.mark.parametrize(
    ("afterwards", "ending"),
    [
        ("echo more >> f", "Changed since it was approved: f"),
        ("git checkout -q HEAD~", "completed"),
    ],
)
def test_after_the_commit_an_edit_counts_and_a_change_of_branch_does_not(
    project, afterwards, ending
):
    edit = "- {name: edit, shell: echo new > f}\n"
    assert ending in approved(project, edit + GATE + COMMIT + f"- {{name: z, shell: {afterwards}}}")


def test_approved_work_is_merged_with_no_second_approval(project):
    git = "- {name: 'ext/ww/git/handlers:%s', args: [%s]}\n"
    steps = (
        git % ("start-task-branch", "") + "- {name: edit, shell: echo new > f}\n" + GATE + COMMIT
    )
    steps += git % ("return-to-base-branch", "") + git % ("merge-branch", "t, Merge")
    settings = '{"extensions": {"ww/git": {"separate_branch": true}}}'
    assert "completed" in approved(project, steps, settings=settings)
    assert committed(project, "main") == "new\n"


SWITCHED = """
- {name: branch, shell: git switch -qc work; echo new > f}
- {gate: Ship this., approval: true}
- {name: commit, argv: [git, commit, -qam, Change]}
- {name: tests, argv: [test, -e, ../mended]}
- {name: back, argv: [git, switch, -q, main]}
- {name: merge, argv: [git, merge, -q, work]}
- {tell: Tell., writes: []}
"""


@pytest.mark.parametrize("by_hand", [False, True])
def test_what_is_landed_is_what_was_approved(project, by_hand):
    assert "handler_failed" in approved(project, SWITCHED)
    (project.root.parent / "mended").touch()
    if by_hand:
        project.write({"f": "unapproved"})
        project.git("commit", "-qam", "Mend")
    page = project.call("next", "T", "--retry", "--yes", code=int(by_hand))
    assert ("Changed since it was approved: f" in page) == by_hand
    assert committed(project, "main") == ("old" if by_hand else "new\n")
    assert by_hand or "completed" in project.complete()


def test_an_edit_that_is_committed_by_hand_is_one_too(project):
    approved(project, GATE + COMMIT)  # which fails, with nothing to commit
    project.write({"f": "unapproved"})
    project.git("commit", "-qam", "Mend")
    assert "approval again" in project.call("next", "T", "--force", "--reason=R", "--yes", code=1)


def test_committed_work_is_shown_by_its_commits(project):
    shown = approved(project, "- {name: edit, shell: echo new > f}\n" + COMMIT + GATE)
    assert "The latest commits" in shown and " Change" in shown


GATED = "{steps: [{gate: Ship this., approval: true}]}"
ASSESSED = f"- {{name: risk, assess: {{question: Risky., positive: {GATED}}}}}\n"
LOOPED = """
- name: rounds
  max_rounds: 1
  loop: [{a: A., continue: Again.}, {gate: Ship this., approval: true}, {b: B., break: Done.}]
"""
PROMISED = "invariants: [{name: agreed, before: commit, requires: gate}]"


@pytest.mark.parametrize(
    ("steps", "rest", "answer"),
    [
        (ASSESSED, "", ["fail", "T", "--error=Stuck."]),
        (LOOPED, "", ["loop", "T", "--continue", "--artifact=A", "--summary=A"]),
        (
            ASSESSED,
            PROMISED,
            ["complete", "T", "--artifact=A", "--summary=A", "--outcome=negative"],
        ),
    ],
    ids=["assessment", "loop", "invariant"],
)
def test_a_force_that_leaves_a_gate_out_needs_a_person(project, steps, rest, answer):
    project.steps(steps + "- commit: Commit.", rest)
    project.start()
    project.call(*answer, code=1)
    force = ("next", "T", "--force", "--reason=Agreed.", "--yes")
    assert "gate. Only a person agrees to that" in project.call(*force, code=1)
    assert "Commit." in at_terminal(project, *force, typed="y\n")[1]


def test_a_force_before_a_gate_needs_none(project):
    project.steps("- edit: Edit.\n" + GATE)
    project.start()
    project.call("fail", "T", "--error=Stuck.", code=1)
    assert "ww approve" in project.call("next", "T", "--force", "--reason=R", "--yes", code=1)


def test_a_force_to_complete_without_a_promised_gate_needs_a_person(project):
    project.steps(ASSESSED, "invariants: [{name: agreed, workflows: [w], completes_with: gate}]")
    project.start()
    project.complete("--outcome=negative", code=1)
    assert "Only a person" in project.call("next", "T", "--force", "--reason=R", "--yes", code=1)


def test_a_force_out_of_a_loop_whose_gate_was_passed_needs_none(project):
    approved(project, LOOPED.replace("{a: A., continue: Again.}, ", ""))
    assert "loop_limit" in project.complete(code=1)
    assert "completed" in project.call("next", "T", "--force", "--reason=R", "--yes")


def test_a_gate_that_was_asked_in_a_childs_worktree_is_recorded(project):
    moving = (
        "{'ext/ww/git/handlers:start-task-branch': ~}, {'ext/ww/git/handlers:create-worktree': ~}"
    )
    steps = f"- {{name: move, handlers: [{moving}]}}\n" + GATE
    steps += "- {split: Split., writes: [], children: {workflow: next}}"
    settings = '{"extensions": {"ww/git": {"worktrees": true, "worktree_dir": "wt"}}}'
    approved(project, steps, NEXT.replace("{edit:", f"{moving}, {{edit:"), settings)
    project.complete("--child=a=A")
    project.call("run", "T")
    project.write({"wt/T-a/f": "new"})
    project.complete(task="T/a", code=1)
    assert "T: completed" in approve(project)
    assert "Wrote T.ww.yaml" in project.call("record", "T")
