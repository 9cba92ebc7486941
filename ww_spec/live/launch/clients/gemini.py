"""Gemini CLI. It has no flag for a schema or for reasoning, so both go into the prompt."""

import json
import os
import re
import shutil

from ww_spec.live.launch.clients.parts import (
    document_folders,
    flags,
    parsed,
    scratch_file,
    without_mentions,
)
from ww_spec.live.launch.contract import Command, Ended, Reply, Turn, Usage

# Leaving plan mode approves everything, and with nobody to ask, the model may do so by itself.
_NEVER = ["enter_plan_mode", "exit_plan_mode", "web_fetch", "google_web_search"]


class Gemini:
    tells_cost = False

    def command(self, turn: Turn) -> Command:
        options = flags(
            output_format="json",
            approval_mode="default" if turn.read_only else "auto_edit",
            policy=scratch_file(turn, "policy.toml", _policy(turn)),
            model=turn.model,
            resume=turn.conversation,
        )
        # Naming a policy switches off the user's own, unless they are named too.
        home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
        if os.path.isdir(own := os.path.join(home, ".gemini", "policies")):
            options += flags(policy=own)
        options += [f"--include-directories={f}" for f in (turn.scratch, *document_folders(turn))]
        # `--skip-trust` would start it too, but without the project's hooks.
        return Command(["gemini", *options], _prompt(turn), {"GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def reply(self, turn: Turn, ended: Ended) -> Reply:
        result = parsed(ended.stdout) or parsed(ended.stderr[ended.stderr.rfind("\n{") + 1 :])
        used = [model["tokens"] for model in result.get("stats", {}).get("models", {}).values()]
        usage = Usage(sum(t["prompt"] for t in used), sum(t["total"] - t["prompt"] for t in used))
        error = result.get("error", {}).get("message", "")
        if not error and (ended.exit or not result):
            error = ended.complaint
        return Reply(result.get("response"), result.get("session_id", ""), usage, error)


def _policy(turn: Turn) -> str:
    denied = _NEVER + ["write_file", "replace"] * turn.read_only
    allowed = [{"toolName": "run_shell_command", "commandPrefix": c} for c in turn.commands]
    allowed += [{"toolName": "*", "mcpName": turn.mcp}] * bool(turn.mcp)
    allowed += [{"toolName": "activate_skill"}] * turn.skills
    rules = [
        {"toolName": denied, "decision": "deny", "priority": 900},
        *({**rule, "decision": "allow", "priority": 100} for rule in allowed),
    ]
    return "".join(
        "[[rule]]\n"
        + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in r.items())
        for r in rules
    )


def _prompt(turn: Turn) -> str:
    parts = [without_mentions(turn), *_readable_copies(turn)]
    parts += [f"Reasoning effort: {turn.reasoning}."] * bool(turn.reasoning)
    parts += [f"End with only a JSON object that fits this schema: {json.dumps(turn.schema)}"]
    return "\n\n".join(parts)


def _readable_copies(turn: Turn) -> list[str]:
    """Copy the store's files that the prompt names, since Gemini reads none that git ignores."""
    notes = []
    for name in dict.fromkeys(re.findall(r"\.ww/([^\s`]*\w)", turn.prompt)):
        source = os.path.join(turn.store, name)
        if os.path.isfile(source) and ".." not in name.split("/"):
            copy = os.path.join(turn.scratch, "files", name)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            notes.append(f"To read .ww/{name}, read its copy {shutil.copyfile(source, copy)}")
    return notes
