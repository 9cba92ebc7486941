"""Claude Code, through `claude -p`."""

import json
import shlex
import sys

from ww_spec.live.launch.clients.parts import document_folders, flags, parsed, without_mentions
from ww_spec.live.launch.contract import Command, Ended, Reply, Turn, Usage
from ww_spec.live.setup.agents import CLAUDE_CODE

_INPUT = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# Any exit but 2 lets the write through, so a guard that cannot even start has to deny too.
_GUARD = f"{shlex.quote(sys.executable)} -P -Xutf8 -m ww_spec.cli.guard || exit 2"


class ClaudeCode:
    def command(self, turn: Turn) -> Command:
        tools = ["Read", "Grep", "Glob"]
        tools += ["Edit", "Write", "NotebookEdit"] * (not turn.read_only)
        tools += ["Bash"] * bool(turn.commands) + ["Skill"] * turn.skills
        allowed = [f"Read(/{turn.store}/**)", *(f"Bash({start} *)" for start in turn.commands)]
        allowed += [f"mcp__{turn.mcp}"] * bool(turn.mcp) + ["Skill"] * turn.skills
        permissions = {"allow": allowed, "additionalDirectories": document_folders(turn)}
        options = flags(
            output_format="json",
            json_schema=json.dumps(turn.schema),
            permission_mode="dontAsk" if turn.read_only else "acceptEdits",
            permission_prompts="none",
            tools=",".join(tools),
            settings=json.dumps({"permissions": permissions, **CLAUDE_CODE.hook_settings(_GUARD)}),
            model=turn.model,
            effort=turn.reasoning,
            max_budget_usd=turn.budget,
            resume=turn.conversation,
        )
        options += ["--strict-mcp-config"] * (not turn.mcp)
        return Command(["claude", "-p", *options], without_mentions(turn))

    def reply(self, turn: Turn, ended: Ended) -> Reply:
        result = parsed(ended.stdout)
        if not result:
            return Reply(error=ended.complaint)
        models = result.get("modelUsage", {}).values()
        usage = Usage(
            sum(model.get(kind, 0) for model in models for kind in _INPUT),
            sum(model.get("outputTokens", 0) for model in models),
            result.get("total_cost_usd"),
        )
        answer = result.get("structured_output", result.get("result"))
        reply = Reply(answer, result.get("session_id", ""), usage, cumulative=True)
        misanswered = result.get("subtype") == "error_max_structured_output_retries"
        if misanswered or not (ended.exit or result.get("is_error")):
            return reply
        error = "; ".join(result.get("errors", ())) or result.get("result") or ended.complaint
        return reply._replace(error=error)
