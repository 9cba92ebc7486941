"""`ww extensions` and `ww extension`: what is installed, and what it can tell."""

import json
from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.extensions import Extension, offers
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.problems import printable, unknown
from ww_spec.language.project import load


def main(arguments: list[str]) -> int:
    options = common.json_parser("extensions").parse_args(arguments)
    listed = [_described(each) for each in Extensions(common.root(options)).installed.values()]
    lines = (line for each in listed for line in _lines(each))
    return common.emit(options, {"extensions": listed}, lines)


def one(arguments: list[str]) -> int:
    parser = common.parser("extension", "Show an extension's settings, or run a command of it.")
    parser.add_argument("extension", metavar="VENDOR/NAME")
    parser.add_argument("command", help="`settings`, or a command that `ww extensions` lists")
    parser.add_argument("words", nargs="*", help="for the command")
    parser.add_argument("--project", help="as a task in this project would")
    options = parser.parse_intermixed_args(arguments)
    extensions = Extensions(common.root(options))
    if (extension := extensions.find(options.extension)) is None:
        raise common.UsageError(unknown("extension", options.extension, extensions.installed))
    commands = ["settings", *(command.name for command in extension.commands)]
    if options.command not in commands:
        raise common.UsageError(unknown("command", options.command, commands))
    plan = load(Files(extensions.root), extensions.catalog).plan
    projects = {project.name: project for project in plan.projects}
    project = projects.get(options.project)
    if options.project and not project:
        raise common.UsageError(unknown("project", options.project, projects))
    section = json.loads((project or plan.settings).extensions).get(extension.name, {})
    if options.command == "settings":
        print(json.dumps(offers.with_defaults(extension, section), indent=2))
    else:
        folder = project.path if project else "."
        said = extensions.command(extension, options.command, options.words, section, folder)
        print(printable(said), end="")
    return 0


def _described(extension: Extension) -> dict[str, Any]:
    def entry(reference: str, description: str = "", **more: Any) -> dict[str, Any]:
        return {"reference": reference, "description": description, **more}

    name = extension.name
    values = (*offers.recorded(extension), *(value.name for value in extension.values))
    return {
        "id": name,
        "description": extension.description,
        "handlers": [
            entry(
                f"ext/{name}/handlers:{handler.name}",
                handler.description,
                arguments=handler.arguments,
                inputs=[{"name": i.name, "description": i.description} for i in handler.inputs],
                outputs=handler.outputs,
            )
            for handler in extension.handlers
        ],
        "modes": [entry(f"ext/{name}/modes:{m}", text) for m, text in extension.modes.items()],
        "values": [entry(f"{{{{{value}}}}}") for value in values],
        "rules": [entry(group, "A rule group.") for group in extension.rules],
        "commands": [
            entry(f"ww extension {name} {command.name}", command.description)
            for command in extension.commands
        ],
    }


def _lines(described: dict[str, Any]) -> Iterator[str]:
    yield f"{described['id']}  {described['description']}".rstrip()
    for kind in ("handlers", "modes", "values", "rules", "commands"):
        for part in described[kind]:
            yield f"  {part['reference']}  {part['description']}".rstrip()
