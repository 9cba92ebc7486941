"""The skills, slash commands and profiles that a project keeps in its agents' folders."""

import os

from ww_spec.language.plan import Place, Plan, Work

FOLDERS = {
    "claudecode": ".claude",
    "claude": ".claude",
    "codex": ".codex",
    "gemini": ".gemini",
    "cursor": ".cursor",
    "pi": ".pi",
    "opencode": ".opencode",
}
_FILES = {
    "skill": ("skills/{}/SKILL.md",),
    "slash_command": ("commands/{}.md", "commands/{}.toml", "prompts/{}.md"),
    "profile": ("agents/{}.md",),
}


def find(root: str, kind: str, name: str, agent: str = "") -> str:
    """Return the file, relative to the root, if any. With no agent named, any agent's counts."""
    if ".." in name.split("/"):
        return ""
    paths = (
        f"{folder}/{file.format(name.replace(':', '/') if kind == 'slash_command' else name)}"
        for folder in _folders(agent)
        for file in _FILES[kind]
    )
    return next((path for path in paths if os.path.isfile(os.path.join(root, path))), "")


def resolve(root: str, action: str, target: str, agent: str = "") -> tuple[str, str]:
    """Return what kind of work an action is, and its file if it has one."""
    kinds = ("skill", "slash_command") if action == "auto" else (action,) * (action in _FILES)
    for kind in kinds:
        if path := find(root, kind, target, agent):
            return kind, path
    return "prompt" if action == "auto" else action, ""


def missing(
    root: str, plan: Plan, agent: str = "", workflows: list[str] | None = None
) -> list[tuple[Place, str]]:
    """Name the steps that ask for a skill or a slash command that is not there."""
    found = {}
    for name in workflows or plan.workflows:
        for node in plan.workflows[name].nodes:
            work = node.does
            if not (isinstance(work, Work) and work.action in _FILES):
                continue
            own = work.worker.agent or agent
            if not find(root, work.action, work.target, own):
                wanted = f"{_folders(own)[0]}/{_FILES[work.action][0].format(work.target)}"
                what = work.action.replace("_", " ")
                found[node.at] = f"there is no {what} `{work.target}`; add {wanted}"
    return list(found.items())


def _folders(agent: str) -> tuple[str, ...]:
    if agent in FOLDERS:
        return FOLDERS[agent], ".agents"
    if agent.isalnum():
        return f".{agent}", ".agents"
    return ".agents", *dict.fromkeys(FOLDERS.values())
