"""Codex, through `codex exec`."""

import json
from typing import Any

from ww_spec.live.launch.clients.parts import document_folders, flags, parsed, scratch_file
from ww_spec.live.launch.contract import Command, Ended, Reply, Turn, Usage


class Codex:
    tells_cost = False

    def command(self, turn: Turn) -> Command:
        options = flags(
            output_schema=scratch_file(turn, "schema.json", json.dumps(strict(turn.schema))),
            sandbox="read-only" if turn.read_only else "workspace-write",
            model=turn.model,
        )
        options += ["--config=approval_policy=never"]
        if turn.reasoning:
            options += flags(config=f"model_reasoning_effort={json.dumps(turn.reasoning)}")
        options += [f"--add-dir={folder}" for folder in document_folders(turn)]
        options += ["resume", turn.conversation] * bool(turn.conversation)
        argv = ["codex", "exec", "--json", "--skip-git-repo-check", *options, "-"]
        return Command(argv, turn.prompt)

    def reply(self, turn: Turn, ended: Ended) -> Reply:
        reply = Reply(cumulative=True)
        for line in ended.stdout.split("\n"):
            match parsed(line):
                case {"type": "thread.started", "thread_id": thread}:
                    reply = reply._replace(conversation=thread)
                case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                    reply = reply._replace(answer=text)
                case {"type": "turn.completed", "usage": used}:
                    usage = Usage(used.get("input_tokens", 0), used.get("output_tokens", 0))
                    reply = reply._replace(usage=usage)
                case {"type": "turn.failed", "error": {"message": message}}:
                    reply = reply._replace(error=message)
        return reply._replace(error=reply.error or ended.complaint) if ended.exit else reply


def strict(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema as OpenAI's strict mode wants it: what was optional is required or null."""
    if "items" in schema:
        return {**schema, "items": strict(schema["items"])}
    if "properties" not in schema:
        return schema
    properties = {
        name: strict(inner)
        if name in schema["required"]
        else {"anyOf": [strict(inner), {"type": "null"}]}
        for name, inner in schema["properties"].items()
    }
    return {**schema, "properties": properties, "required": list(properties)}
