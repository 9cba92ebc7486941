"""A compiled workflow as short text. It has no line numbers: only its meaning changes it."""

import json
import shlex
from collections.abc import Iterator
from typing import Any

from ww_spec.language.plan import (
    Assess,
    Command,
    Group,
    Hooked,
    Invariant,
    Node,
    Plan,
    Program,
    Rule,
    Save,
    Variable,
    Verify,
    Work,
    Worker,
    Workflow,
)
from ww_spec.language.problems import printable

_INDENT = "    "
_KINDS = {"Work": "agent", "RunChild": "child task", "Verify": "verifier", "Group": "steps"}
_REFERENCES = frozenset({"artifact_from", "escape", "selects"})  # fields that hold node IDs
# What the tree shows by itself, or what the compiler works out from the rest.
_DERIVED = frozenset(
    {"again", "body", "checks", "verifiers", "repair", "ordinary", "offered", "outcomes", "single"}
    | {"supplies", "supplies_next", "prints", "edits", "phase", "binds_id"}
)
_IN_THE_LINE = frozenset({"argv", "shell", "handler", "args", "env", "commits", "switches"})
# The author's key for each field that the plan calls something else.
_KEYS = {
    "breaks": "break",
    "continues": "continue",
    "rounds": "max_rounds",
    "empty": "assert empty",
    "equals": "assert equals",
    "at_least": "assert at_least",
    "at_most": "assert at_most",
    "sets_aside": "skips failures",
    "until_resolved": "until items_resolved",
    "lane": "hooks_from",
    "recommends": "recommended_next_workflow",
    "escape": "on a failing verdict, goto",
}
_NOT_SETTINGS = frozenset({"name", "at", "nodes", "level", "pools", "lists"})


def outline(plan: Plan, name: str) -> str:
    workflow = plan.workflows[name]
    settings = [*_fields(workflow, workflow, _NOT_SETTINGS)]
    settings += [line for pool in workflow.pools for line in field("items", value(pool))]
    used = {mode for node in workflow.nodes for mode in getattr(node.does, "modes", ())}
    for mode, text in plan.modes:
        settings += field(f"mode {mode}", text if mode in used or mode in workflow.modes else "")
    settings += _surroundings(plan, workflow)
    settings += field("limits", value(plan.settings.limits))
    for invariant in plan.invariants:
        if not invariant.workflows or name in invariant.workflows:
            settings += field("invariant", _invariant(invariant))
    steps = [line for child in workflow.nodes[0].children for line in _node(workflow, child)]
    return printable("\n".join([f"workflow {name}", *_inside(settings), "", *steps])) + "\n"


def _surroundings(plan: Plan, workflow: Workflow) -> Iterator[str]:
    """Yield what the project sets outside a workflow, as far as the workflow uses it."""
    kinds = [node.does for node in workflow.nodes]
    if not workflow.runtime and plan.settings.runtime != "single":
        yield from field("runtime", plan.settings.runtime)
    named = {name for node in workflow.nodes for name in node.reads}
    named |= {f"ww.{s.store}.{s.path}" for does in kinds for s in getattr(does, "saves", ())}
    for document in plan.documents:
        if f"ww.documents.{document.name}" in named:
            yield from field("document", value(document))
    owners = {does.program.handler.partition(":")[0] for does in kinds if isinstance(does, Command)}
    for extension, section in json.loads(plan.settings.extensions).items():
        for key, setting in section.items() if extension in owners else ():
            yield from field(f"{extension} {key}", json.dumps(setting, ensure_ascii=False))


def named_target(action: str, target: str) -> str:
    """Return the skill, command or connection of a step, if its author named one."""
    return target if action in ("skill", "slash_command", "mcp") else ""


def quoted(text: str) -> list[str]:
    return [f"| {line}".rstrip() for line in text.strip().splitlines()]


def field(name: str, text: str) -> list[str]:
    """Return a named value as lines; none if it is empty."""
    lines = text.strip().splitlines()
    return [f"{name}:", *_inside(quoted(text))] if lines[1:] else [f"{name}: {t}" for t in lines]


def program(what: Program) -> list[str]:
    """Return what is run, as a shell would be given it."""
    if what.shell:
        lines = [f"$ {line}".rstrip() for line in what.shell.strip().splitlines()]
        lines += field("args", shlex.join(what.args))
    else:
        lines = f"$ {' '.join(map(_word, what.argv or (what.handler, *what.args)))}".splitlines()
    return lines + [line for name, text in what.env for line in field(f"env {name}", text)]


def value(what: Any) -> str:
    """Return a value on one line; of a record, what differs from its defaults."""
    if hasattr(what, "_fields"):
        defaults = what._field_defaults
        return ", ".join(
            f"{name}={value(each)}"
            for name, each in what._asdict().items()
            if name != "at" and (name not in defaults or each != defaults[name])
        )
    if isinstance(what, tuple):
        return f"[{', '.join(map(_element, what))}]"
    if isinstance(what, bool):
        return str(what).lower()
    return f"{what:g}" if isinstance(what, float) else str(what)


def _element(what: Any) -> str:
    is_pair = type(what) is tuple and len(what) == 2
    return ": ".join(filter(None, map(value, what))) if is_pair else value(what)


def _word(word: str) -> str:
    return word if word and not set(word) & set(" \t\n'\"\\") else shlex.quote(word)


def _inside(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _node(workflow: Workflow, node_id: int) -> list[str]:
    node = workflow.nodes[node_id]
    does = node.does
    if isinstance(does, Assess):
        return _assessment(workflow, node)
    inner = [line for child in node.children for line in _node(workflow, child)]
    if isinstance(does, Hooked) or (isinstance(does, Group) and not (node.role and inner)):
        return inner
    kind = _KINDS.get(type(does).__name__, type(does).__name__.lower())
    if isinstance(does, Work) and does.phase:
        kind = does.phase
    hook = f", {node.role}" if node.role not in ("", "step", kind) else ""
    if isinstance(does, Work):
        own = [*field(does.action, named_target(does.action, does.target))]
        own += _fields(workflow, does, _DERIVED | {"action", "target"})
    elif isinstance(does, Verify):
        own = field("judges", ", ".join(rule.id for rule in does.rules))
        own += _fields(workflow, does, frozenset({"rules"}))
    else:
        own = [*_fields(workflow, does, _DERIVED)]
    return [f"{node.name} ({kind}{hook})", *_inside(own + inner)]


def _assessment(workflow: Workflow, node: Node) -> list[str]:
    assess: Assess = node.does
    asking = workflow.nodes[node.children[0]]
    lines = _node(workflow, asking.id)
    for outcome in assess.outcomes:
        leads = "stop" if outcome.stops else "" if outcome.node else "go on"
        if outcome.goto:
            leads = f"go to {workflow.nodes[outcome.goto].path} {outcome.detail}"
        work = _node(workflow, outcome.node) if outcome.node else []
        if work[:1] == [f"{outcome.label} (steps)"]:
            work = [line.removeprefix(_INDENT) for line in work[1:]]
        lines += _inside([f"if {outcome.label}: {leads}".rstrip(), *_inside(work)])
    return lines


def _fields(workflow: Workflow, record: Any, hidden: frozenset[str]) -> Iterator[str]:
    """Yield all that differs from the defaults, so that a new field shows without being named."""
    defaults = record._field_defaults
    for name, each in record._asdict().items():
        if name in hidden or (name in defaults and each == defaults[name]):
            continue
        if name in _REFERENCES:
            targets = each if isinstance(each, tuple) else (each,)
            yield from field(
                _KEYS.get(name, name), ", ".join(workflow.nodes[target].path for target in targets)
            )
        elif name in ("instruction", "text"):
            yield from quoted(each)
        elif isinstance(each, Program):
            yield from program(each)
            yield from _fields(workflow, each, _IN_THE_LINE)
        elif isinstance(each, Rule):
            yield from field("rule", each.id)
        elif type(each) is tuple and each and isinstance(each[0], Rule | Variable | Save):
            for member in each:
                yield from field(name.removesuffix("s"), _declared(member))
        elif isinstance(each, Worker):
            yield from _fields(workflow, each, frozenset())
        else:
            yield from field(_KEYS.get(name, name), value(each))


def _invariant(what: Invariant) -> str:
    keys = {
        what.form: what.event,
        "never" if what.form == "after" else "requires": what.other,
        "since": "edits" if what.since_edits else what.since and value(what.since),
        "at_most": str(what.at_most) * (what.form == "of"),
    }
    return f"{what.name} ({', '.join(f'{key}: {text}' for key, text in keys.items() if text)})"


def _declared(what: Rule | Variable | Save) -> str:
    if isinstance(what, Rule):
        about = value(what.selector)
        limits = f"{what.max_fixes} fixes{about and ', '}{about}"
        return f"{what.id} ({limits}){what.text and ': '}{what.text}"
    if isinstance(what, Save):
        return f"{what.store}.{what.path}{' (append)' * what.append} {what.description}"
    return " ".join(filter(None, (what.name, what.schema, what.description)))
