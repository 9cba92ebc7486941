"""`ww init`."""

import argparse
import os
import shutil
from pathlib import Path

from ww_spec.cli import common
from ww_spec.language.problems import printable
from ww_spec.live.setup import install, starter
from ww_spec.live.setup.agents import AGENTS


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    root = Path(options.root).absolute() if options.root else _project_here()
    if not root.is_dir():
        raise common.UsageError(f"{root} is not a folder")
    in_use = [name for name, a in AGENTS.items() if any((root / s).exists() for s in a.signs)]
    agents = [AGENTS[name] for name in dict.fromkeys(options.agent or in_use)]
    command = options.test_command or starter.test_command(root)
    is_new = not (root / "ww.yaml").exists()
    edits = [
        *install.project(root, command, options.commit_hook),
        *install.for_agents(root, agents),
        *_for_repository(root, options),
    ]
    failed = False
    for edit in edits:
        what, why = install.apply(edit)
        failed |= what == "failed"
        print(printable(f"{what:<9} {os.path.relpath(edit.path)}" + f": {why}" * bool(why)))
    if is_new:
        found = f"runs `{printable(command)}`" if command else "has no command, as none was found"
        print(f"\nThe `tests` step {found}.")
    left = [f"{agent.name}: {agent.trust}" for agent in agents if agent.trust]
    if not agents:
        left.append("install your agent's guard hook: `ww init --agent NAME`")
    if not shutil.which("ww"):
        left.append("put `ww` on PATH, where agents and hooks look for it")
    if options.commit_hook:
        left.append("commit these files with `git commit --no-verify`, since no task made them")
    if options.commit_hook and not is_new:
        left.append("see that your workflows commit with `ww/git`: the hook refuses all else")
    if options.github_actions:
        left.append("set the repository variable WW_SPEC_SOURCE to where pip finds ww-spec")
    print("\nLeft to you:", *left, "run `pytest --ww`", sep="\n- ")
    return int(failed)


def _project_here() -> Path:
    """Return the project that this folder is part of in its repository, or else the folder."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / "ww.yaml").exists():
            return folder
        if (folder / ".git").exists():
            break
    return here


def _parser() -> argparse.ArgumentParser:
    parser = common.parser("init", "Make this folder a ww project. It is safe to run again.")
    parser.add_argument(
        "--agent",
        action="append",
        choices=AGENTS,
        help="an agent to set up; may repeat (default: those whose files are here)",
    )
    parser.add_argument(
        "--test-command", type=str.strip, help="the starter's test command (default: detected)"
    )
    parser.add_argument(
        "--github-actions", action="store_true", help="add a job for `pytest --ww` and `ww diff`"
    )
    parser.add_argument(
        "--commit-hook", action="store_true", help="have git refuse commits that no task made"
    )
    common.always_so(parser, "--no-input --force --hooks --skills --link-instructions")
    common.always_so(parser, "--no-permissions --no-worktrees --no-update-gitignore")
    settings = "--task-format --worktrees --worktree-dir --branch-format"
    common.left_out(parser, settings, "set it in ww.json (`ww docs specification`, `ww docs git`)")
    common.left_out(parser, "--update-gitignore", ".ww/ has git ignore it")
    common.left_out(parser, "--permissions", "allow `ww` in your agent's own settings")
    fewer = "--no-hooks --no-skills --no-link-instructions"
    common.left_out(parser, fewer, "delete what you do not want of the files that it lists")
    return parser


def _for_repository(root: Path, options: argparse.Namespace) -> list[install.Edit]:
    if not (options.github_actions or options.commit_hook):
        return []
    repository = install.repository(root)
    if repository is None:
        raise common.UsageError("--github-actions and --commit-hook need a git repository")
    job, hook = repository.github_job(), repository.commit_hook()
    return [job] * options.github_actions + [hook] * options.commit_hook
