"""`ww rule` and `ww rules`: rules to read. They are edited in their files."""

from collections.abc import Iterator
from typing import Any

from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.language.plan import Work
from ww_spec.language.problems import unknown
from ww_spec.live.pages.work import hanging


def rule(arguments: list[str]) -> int:
    made = shared.task_parser("rule")
    made.add_argument("id", help="the rule's ID, as a page names it")
    options, _, run = shared.opened(made, arguments)
    nodes = (node for workflow in run.plan.workflows.values() for node in workflow.nodes)
    works = (node.does for node in nodes if isinstance(node.does, Work))
    known = {each.id: each for work in works for each in work.rules}
    if options.id not in known:
        raise common.UsageError(unknown("rule", options.id, known))
    found = known[options.id]
    told = {"id": found.id, "text": found.text, "source": f"{found.at.file}:{found.at.line}"}
    told |= {"paths": ", ".join(found.selector.paths), "max_fixes": str(found.max_fixes)}
    told["checked_by"] = "a command" if found.checked else "a verifier"
    return common.emit(options, told, (hanging(f"{k}: ", v) for k, v in told.items() if v))


def groups(arguments: list[str]) -> int:
    made = common.json_parser("rules")
    if arguments and not arguments[0].startswith("-"):
        made.error("editing rules is left out of ww-spec: edit their files, then run `ww lint`")
    options = made.parse_args(arguments)
    found = [
        {"name": name, "rules": [{"id": each.id, "text": each.text} for each in members]}
        for name, members in common.project(options).shared.rules.members.items()
    ]
    return common.emit(options, {"groups": found}, (line for g in found for line in _group(g)))


def _group(group: dict[str, Any]) -> Iterator[str]:
    yield f"{group['name']}:"
    yield from (hanging(f"- {each['id']}: ", each["text"]) for each in group["rules"])
