"""The `ww` command: parses, calls, prints.

Each command is a function `(arguments: list[str]) -> int`, in a module that is imported only when
that command is called.
"""

import gc
import os
import sys
import time

# Work that opens after this moment is not what a call that names no step was meant for.
BEGAN = time.time()

# Each command's module and function, and what it is for.
SECTIONS = {
    "Doing a task": {
        "discover": ("catalog:discover", "list the workflows, and say how to start one"),
        "run": ("running:run", "start or resume a task, and show what is next"),
        "start": ("running:start", "start a task"),
        "next": ("running:go_on", "go on with a task, or give the operator's decision"),
        "instruction": ("running:instruction", "show the open work again"),
        "complete": ("handing:complete", "hand in the open step"),
        "loop": ("handing:loop", "hand in the open step, and break or continue its loop"),
        "fail": ("handing:fail", "give up on the open step"),
        "check": ("checking:check", "run the open step's checks, and record nothing"),
        "dispute": ("handing:dispute", "have the operator decide on a failed check"),
        "interact": ("handing:interact", "record a conversation with the operator"),
        "approve": ("running:approve", "pass an approval gate, at a terminal"),
        "amend": ("viewing:amend", "add to a task's requirements"),
        "reset": ("running:reset", "forget a task"),
    },
    "Items and children": {
        "items": ("entries:items", "list a task's items"),
        "item": ("entries:item", "show one item"),
        "add-item": ("entries:add_item", "add an item"),
        "update-item": ("entries:update_item", "change an item"),
        "remove-item": ("entries:remove_item", "remove an item"),
        "resolve-item": ("entries:resolve_item", "mark an item as resolved"),
        "report-item": ("entries:report_item", "mark an item as reported"),
        "add-child": ("entries:add_child", "add a child task"),
        "update-child": ("entries:update_child", "change a child task"),
        "start-child": ("running:start_child", "start the child that is due"),
    },
    "Looking at tasks": {
        "status": ("status:status", "show where a task stands, or list the tasks"),
        "log": ("journal:log", "show a task's journal"),
        "interactions": ("journal:interactions", "show what the operator said and chose"),
        "handoff": ("running:handoff", "print a worker's report for the manager again"),
        "rule": ("rules:rule", "show one of a task's rules in full"),
        "requirements": ("viewing:requirements", "print a task's requirements"),
        "artifacts": ("viewing:artifacts", "list a task's artifacts and command output"),
        "metadata": ("viewing:metadata", "print a task's metadata, or the project's"),
        "documents": ("viewing:documents", "list the documents and their paths"),
        "record": ("record:main", "write a real run as a scenario"),
        "audit": ("audit:main", "list the commits that came from no task"),
    },
    "Writing workflows": {
        "init": ("init:main", "make this repository a ww project"),
        "lint": ("lint:main", "check the project's files"),
        "plan": ("plan:main", "show what a workflow compiles to"),
        "graph": ("graph:main", "draw a workflow"),
        "report": ("report:main", "write workflows, coverage and a timeline as one HTML file"),
        "schema": ("schema:main", "print a JSON Schema for an editor"),
        "scaffold": ("scaffold:main", "write scenarios for the branches that none covers"),
        "mutate": ("mutate:main", "list the edits to a workflow that no test notices"),
        "diff": ("diff:main", "tell what an edit does to behaviour"),
        "workflows": ("catalog:workflows", "list every workflow"),
        "modes": ("catalog:modes", "list the modes"),
        "projects": ("catalog:projects", "list the projects of ww.json"),
        "runtimes": ("catalog:runtimes", "list the runtimes"),
        "agents": ("catalog:agents", "list the agents, and the folder of each one's skills"),
        "rules": ("rules:groups", "list the rule groups"),
        "extensions": ("extensions:main", "list the extensions and what they provide"),
        "extension": ("extensions:one", "show an extension's settings, or run its commands"),
        "docs": ("catalog:docs", "print a page of the manual"),
        "guard": ("guard:main", "answer an agent's pre-tool-use hook"),
    },
}
COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}

# These end within a moment, and collecting garbage would be a tenth of that.
_BRIEF = ("running", "handing", "entries", "status", "viewing", "catalog", "lint", "plan", "guard")


def main(argv: list[str] | None = None) -> int:
    if argv is None and sys.getfilesystemencoding() != "utf-8":
        # Paths, arguments and pages are UTF-8 like the project's files, whatever the locale.
        os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])
    words = sys.argv[1:] if argv is None else argv
    # `--root` may come before the command.
    skip = 2 if words[:1] == ["--root"] else int(bool(words) and words[0].startswith("--root="))
    name, *arguments = words[skip:] or ["--help"]
    module, _, function = COMMANDS.get(name, ("", ""))[0].partition(":")
    if argv is None and module in _BRIEF:
        gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        if not module:
            from ww_spec.cli.about import about

            return about(name, arguments)
        command = getattr(__import__(f"ww_spec.cli.{module}", fromlist=[function]), function)
        code = int(command(words[:skip] + arguments))
        sys.stdout.flush()
        return code
    except (Exception, KeyboardInterrupt) as error:
        from ww_spec.cli.about import explain

        return explain(error)
    finally:
        if common := sys.modules.get("ww_spec.cli.common"):
            common.close_sessions()
        if argv is None:
            gc.freeze()  # spares the interpreter a last collection as it exits
