"""The files that make a repository a ww project, and writing them."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ww_spec.live.setup import merging, starter
from ww_spec.live.setup.agents import CLAUDE_CODE, SHARED_INSTRUCTIONS, SHARED_SKILLS, Agent
from ww_spec.live.setup.texts import template

_COMMIT_HOOK = 'ww audit --message "$1" || exit\n'


class Edit(NamedTuple):
    path: Path
    merge: Callable[[str | None], str]
    addition: str = ""  # ww's part, if the rest of the file is the user's
    executable: bool = False


class Outcome(NamedTuple):
    what: str  # created, updated, unchanged, kept or failed
    why: str = ""


def project(root: Path, test_command: str, commits: bool) -> Iterator[Edit]:
    # The starter's scenario would not fit a ww.yaml that is there already.
    begun = (root / "ww.yaml").exists()
    for name, text in starter.files(test_command, commits).items():
        if name == "ww.yaml" or not begun:
            yield Edit(root / name, partial(merging.fresh, text=text))


def for_agents(root: Path, agents: list[Agent]) -> Iterator[Edit]:
    """With no agent named, only what most agents read is written."""
    text = template("instructions.md")
    section = f"## ww\n\n{text}"
    for name in sorted({_instructions(root, a) for a in agents} or {SHARED_INSTRUCTIONS}):
        yield Edit(root / name, partial(merging.block, text=section, syntax="markdown"), section)
    skill = partial(merging.block, text=text, syntax="markdown", head=template("skill.md"))
    for folder in sorted({agent.skills for agent in agents} or {SHARED_SKILLS}):
        yield Edit(root / folder / "ww" / "SKILL.md", partial(skill, whole=True))
    for agent in agents:
        path = root / agent.hook_file
        if agent.event:
            ours = agent.hook_settings()
            yield Edit(path, partial(merging.settings, ours=ours), json.dumps(ours))
        else:
            script = template("run-guard.js") + "\n" + template(f"{agent.name}.js")
            yield Edit(path, partial(merging.block, text=script, syntax="script", whole=True))


def _instructions(root: Path, agent: Agent) -> str:
    """Claude Code reads AGENTS.md until there is a CLAUDE.md, so a new one would hide it."""
    if agent is not CLAUDE_CODE or not (root / SHARED_INSTRUCTIONS).exists():
        return agent.instructions
    for name in (agent.instructions, f".claude/{agent.instructions}"):
        if (root / name).exists() and b"@AGENTS.md" not in (root / name).read_bytes():
            return name
    return SHARED_INSTRUCTIONS


class Repository(NamedTuple):
    top: Path
    hooks: Path
    folder: str  # the project's, from the top

    def commit_hook(self) -> Edit:
        merge = partial(merging.block, text=_COMMIT_HOOK, syntax="shell", head="#!/bin/sh\n")
        return Edit(self.hooks / "commit-msg", merge, _COMMIT_HOOK, executable=True)

    def github_job(self) -> Edit:
        text = template("job.yml", folder=json.dumps(self.folder, ensure_ascii=False))
        merge = partial(merging.block, text=text, syntax="shell", whole=True)
        return Edit(self.top / ".github" / "workflows" / "ww.yml", merge)


def repository(root: Path) -> Repository | None:
    asked = ["git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-path", "hooks"]
    told = subprocess.run(asked, cwd=root, capture_output=True)
    if told.returncode:
        return None
    top, hooks = (Path(os.fsdecode(line)) for line in told.stdout.splitlines())
    return Repository(top, hooks, os.path.relpath(root.resolve(), top))


def apply(edit: Edit) -> Outcome:
    path = edit.path.resolve()  # CLAUDE.md is often a link to AGENTS.md
    try:
        old = path.read_bytes().decode() if path.exists() else None
        new = edit.merge(old)
        if new == old:
            return Outcome("unchanged")
        _replace(path, new, edit.executable)
    except merging.KeptError as error:
        return Outcome("kept", str(error))
    except UnicodeDecodeError:
        if not edit.addition:
            return Outcome("kept", "it is there already")
        advice = "save it as that and run this again, or add this to it"
        return Outcome("failed", f"it is not UTF-8; {advice}:\n{edit.addition.rstrip()}")
    except (merging.UnmergeableError, OSError, UnicodeError) as error:
        return Outcome("failed", str(error))
    return Outcome("created" if old is None else "updated")


def _replace(path: Path, text: str, executable: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, draft)
        if executable:
            draft.chmod(draft.stat().st_mode | 0o111)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
