"""`ww/git`: branches, worktrees, commits and merges, on the `git` program."""

from collections.abc import Iterator

from ww_spec.extensions import Command, Extension, Handler, Input, Value
from ww_spec.extensions.git import branches, commits, merges, names, settings, worktrees
from ww_spec.extensions.git.names import BASE, BRANCH, STRATEGY, WORKSPACE

_MESSAGE = Input(
    "commit_message",
    "What the commit does, in one short line. ww puts it into the project's commit format.",
)
_CONVENTIONAL = (
    "Word each commit message as a Conventional Commit: `type(scope): summary`. The type is one "
    "of feat, fix, docs, refactor, perf, test, build, ci and chore, and the scope may be left "
    "out. Put `!` before the colon if the change breaks its users."
)
_HANDLERS = (
    Handler(
        "is-git-clean",
        commits.is_clean,
        "Fail if anything is not committed.",
        idempotent=True,
    ),
    Handler(
        "start-task-branch",
        branches.start,
        "Create the task's branch from its base, or take up the one that is there.",
        records=(BRANCH, BASE),
        stand_in=branches.start_stand_in,
        idempotent=True,
    ),
    Handler(
        "create-worktree",
        worktrees.create,
        "Move the task into a worktree of its own.",
        records=(BRANCH, BASE, WORKSPACE),
        stand_in=worktrees.create_stand_in,
        idempotent=True,
        isolates=lambda chosen: chosen["worktrees"],
    ),
    Handler(
        "git-commit",
        commits.commit,
        "Commit every change, if there is any.",
        inputs=(_MESSAGE,),
        idempotent=True,
        commits=True,
    ),
    Handler(
        "merge-branch",
        merges.merge,
        "Merge a branch into the current one, with a merge commit.",
        arguments=("branch", "message"),
        outputs=("merge_commit",),
        stand_in=merges.stand_in,
        idempotent=True,
        commits=True,
        edits=True,
    ),
    Handler(
        "return-to-base-branch",
        branches.return_to_base,
        "Switch back to the branch that the task started from.",
        idempotent=True,
        switches=True,
    ),
    Handler(
        "remove-task-worktree",
        worktrees.remove,
        "Remove the task's worktree, unless it holds uncommitted work.",
        records=(WORKSPACE,),
        stand_in=worktrees.remove_stand_in,
        idempotent=True,
        switches=True,
    ),
)


def ww_extensions() -> Iterator[Extension]:
    yield Extension(
        "ww/git",
        "Branches, worktrees, commits and merges.",
        handlers=_HANDLERS,
        modes={"conventional-commits": _CONVENTIONAL},
        values=[Value(STRATEGY, names.strategy, stand_in=names.strategy)],
        commands=[
            Command("commits", commits.listing, "List the commits of all tasks, or of some."),
            Command("branches", branches.listing, "List the branches of all tasks, or of some."),
        ],
        settings=settings.SCHEMA,
        check_settings=settings.faults,
        claims=worktrees.is_taken,
    )
