"""The `ww` command: parses, calls, prints.

Each command is a function `(arguments: list[str]) -> int`, in a module that is imported only when
that command is called.
"""

import sys

# Each command's module and function, and what it is for.
COMMANDS = {
    "init": ("init:main", "make this repository a ww project"),
    "lint": ("lint:main", "check the project's files"),
    "plan": ("plan:main", "show what a workflow compiles to"),
    "graph": ("graph:main", "draw a workflow"),
    "report": ("report:main", "write workflows, coverage and a task's timeline as one HTML file"),
    "schema": ("schema:main", "print a JSON Schema for an editor"),
    "scaffold": ("scaffold:main", "write scenarios for the branches that none covers"),
    "mutate": ("mutate:main", "list the edits to a workflow that no test notices"),
    "diff": ("diff:main", "tell what an edit does to behaviour"),
    "record": ("record:main", "write a real run as a scenario"),
    "audit": ("audit:main", "list the commits that came from no task"),
    "guard": ("guard:main", "answer an agent's pre-tool-use hook"),
}


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    module, _, function = COMMANDS[name][0].partition(":")
    command = getattr(__import__(f"ww_spec.cli.{module}", fromlist=[function]), function)
    return int(command(arguments))
