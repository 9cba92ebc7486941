"""Any program that reads a turn as JSON on stdin, and prints a reply as JSON."""

import json
import math

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from ww_spec.live.launch.clients.parts import parsed
from ww_spec.live.launch.contract import Command, Ended, Reply, Turn, Usage

VERSION = 1
_TEXT = {"type": "string"}
_COUNT = {"type": "integer", "minimum": 0}
_REPLY = {
    "properties": {
        "answer": {},
        "conversation": _TEXT,
        "error": _TEXT,
        "usage": {
            "type": "object",
            "properties": {
                "input_tokens": _COUNT,
                "output_tokens": _COUNT,
                "cost": {"type": "number", "minimum": 0},
            },
            "additionalProperties": False,
        },
    },
    "additionalProperties": False,
}


class Program:
    def __init__(self, argv: list[str]) -> None:
        self.argv = argv

    def command(self, turn: Turn) -> Command:
        return Command(self.argv, json.dumps({"version": VERSION, **turn._asdict()}) + "\n")

    def reply(self, turn: Turn, ended: Ended) -> Reply:
        printed = {key: value for key, value in parsed(ended.stdout).items() if value is not None}
        if fault := best_match(Draft202012Validator(_REPLY).iter_errors(printed)):
            return Reply(error=f"its reply is wrong at {fault.json_path}: {fault.message}")
        if not math.isfinite(printed.get("usage", {}).get("cost", 0)):
            return Reply(error="its reply has a cost that is no number")
        reply = Reply(**{**printed, "usage": Usage(**printed.get("usage", {}))})
        if reply.error or (printed and not ended.exit):
            return reply
        why = "" if ended.exit else "it printed no JSON object with an `answer`; "
        return reply._replace(error=why + ended.complaint)
