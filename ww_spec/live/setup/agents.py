"""Where each agent looks for its instructions, its skills and its pre-tool-use hook."""

from typing import Any, NamedTuple

GUARD = "ww guard"
SHARED_INSTRUCTIONS = "AGENTS.md"
SHARED_SKILLS = ".agents/skills"


class Agent(NamedTuple):
    name: str
    hook_file: str  # JSON settings; or, with no `event`, a script made from its template
    trust: str  # what the user has to do before the hook runs
    event: str = ""
    tools: str = ""  # a regular expression for those that can write
    instructions: str = SHARED_INSTRUCTIONS
    skills: str = SHARED_SKILLS

    @property
    def signs(self) -> set[str]:
        """The files and folders that show that a repository is used with this agent."""
        return {self.hook_file.partition("/")[0], self.instructions} - {SHARED_INSTRUCTIONS}

    def hook_settings(self, command: str = GUARD) -> dict[str, Any]:
        if self.name == "cursor":
            hook = {"command": f"{command} --cursor", "matcher": self.tools, "failClosed": True}
            return {"version": 1, "hooks": {self.event: [hook]}}
        group = {"matcher": self.tools, "hooks": [{"type": "command", "command": command}]}
        return {"hooks": {self.event: [group]}}


CLAUDE_CODE = Agent(
    "claudecode",
    ".claude/settings.json",
    "accept Claude Code's trust dialog when you first open this folder",
    "PreToolUse",
    "Write|Edit|MultiEdit|NotebookEdit|Bash",
    "CLAUDE.md",
    ".claude/skills",
)
AGENTS = {
    agent.name: agent
    for agent in (
        CLAUDE_CODE,
        Agent(
            "codex",
            ".codex/hooks.json",
            "trust this project in Codex, and then the hook in `/hooks`; until then it is skipped",
            "PreToolUse",
            "apply_patch|Bash",
        ),
        Agent(
            "gemini",
            ".gemini/settings.json",
            "trust this folder when Gemini asks; `--skip-trust` skips the hook",
            "BeforeTool",
            "write_file|replace|run_shell_command",
            "GEMINI.md",
        ),
        Agent(
            "cursor",
            ".cursor/hooks.json",
            "trust this workspace in Cursor",
            "preToolUse",
            "Write|Delete|Shell",
        ),
        Agent("pi", ".pi/extensions/ww-guard.ts", "start pi with `--approve`"),
        Agent("opencode", ".opencode/plugins/ww-guard.js", ""),
    )
}
