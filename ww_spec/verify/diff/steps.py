"""The steps of a workflow as a reviewer tells them apart: by name, and by their settings."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ww_spec.language.plan import (
    Assess,
    Call,
    Check,
    Command,
    Each,
    Handoff,
    Node,
    Parallel,
    Plan,
    Program,
    Rule,
    RunChild,
    Verify,
    Work,
    Workflow,
)
from ww_spec.verify.paths import uses

# The fields worth telling of, by the key that sets each. The others follow from these, or from
# the steps around.
_KEYS = {
    "instruction": "description",
    "text": "description",
    "action": "kind",
    "variables": "variables",
    "inputs": "variables",
    "breaks": "break",
    "continues": "continue",
    "rounds": "max_rounds",
    "until_resolved": "until",
    "sets_aside": "on_failure: skip",
    "arguments": "with",
    "overrides": "start_child",
    **{key: key for key in ("workdir", "modes", "artifact", "saves", "interactive", "choices")},
    **{key: key for key in ("question", "writes", "timeout", "concurrency")},
    **{key: key for key in ("repeat_until", "skip_resolved")},
}


class Step(NamedTuple):
    kind: str  # step, check, rule, or a hook's phase
    name: str
    within: str  # the path of the step that holds it


class Profile(NamedTuple):
    name: str
    text: str


def command_line(program: Program) -> str:
    words = program.argv or (program.handler, *program.args)
    return program.shell.strip() or shlex.join(words)


def title(node: Node) -> str:
    """Return a node's name. A command without one goes by its whole line, not by its program."""
    program: Program | None = getattr(node.does, "program", None)
    if (
        program
        and node.role != "step"
        and [node.name] == [*(program.argv or program.shell.split())[:1]]
    ):
        return command_line(program)
    return node.name


def steps(workflow: Workflow) -> dict[Step, dict[str, Any]]:
    """Return each step, hook, check and judged rule, with its settings."""
    found: dict[Step, dict[str, Any]] = {}
    plumbing: dict[str, dict[str, Any]] = defaultdict(dict)
    for node in workflow.nodes[1:]:
        does, within = node.does, node.path.removesuffix(node.name).rstrip("/")
        if isinstance(does, Verify):
            for rule in does.rules:
                settings = {"max_fixes": rule.max_fixes, **_selector(rule)}
                found[Step("rule", rule.text, node.path)] = settings | _worker(does)
        elif not node.role and isinstance(does, Assess | Each):
            plumbing[node.path] |= dict(_settings(workflow, node))
        elif node.role and node.path != "init" and getattr(does, "phase", "") != "repair":
            settings = found.setdefault(Step(node.role, title(node), within), {})
            settings |= dict(_settings(workflow, node))
    for step, settings in found.items():
        if step.kind == "step":
            settings |= plumbing[f"{step.within}/{step.name}".lstrip("/")]
    return found


def _worker(does: Any) -> dict[str, Any]:
    if not isinstance(does, Work | Verify):
        return {}
    settings = does.worker._asdict()
    text = settings.pop("profile_text")
    return settings | {"profile": Profile(does.worker.profile, text)}


def _selector(rule: Rule) -> dict[str, Any]:
    return dict(zip(("paths", "contains_in_file", "contains_in_diff"), rule.selector, strict=True))


def _settings(workflow: Workflow, node: Node) -> Iterator[tuple[str, Any]]:
    does = node.does
    if node.role:
        yield "type", type(does).__name__
    own = {_KEYS[key]: value for key, value in does._asdict().items() if key in _KEYS}
    if isinstance(does, Parallel | Each):
        del own["writes"]  # gathered from the steps inside
    if isinstance(does, Work) and does.action == "mcp":
        own["mcp"] = does.target
    yield from own.items()
    yield from _worker(does).items()
    if isinstance(does, Command | Check):
        program = does.program
        key = "argv" if program.argv else "shell" if program.shell else "handler"
        yield key, command_line(program)
        yield "assert", (program.empty, program.equals, program.at_least, program.at_most)
        yield from ((key, getattr(program, key)) for key in ("env", "timeout", "idempotent"))
        yield "args", program.args if program.shell else ()
    if isinstance(does, Command):
        yield "on_failure", "fix" if node.children else "operator"
    elif isinstance(does, Check):
        yield from (("max_fixes", does.rule.max_fixes), ("files", does.program.files))
        yield from _selector(does.rule).items()
    elif isinstance(does, Work):
        yield does.collects or "items", does.guidance
        yield "artifact_from", workflow.nodes[does.artifact_from].path
        yield "verification", (bool(does.repair), workflow.nodes[does.escape].path)
    elif isinstance(does, Assess):
        leads = {(o.label, o.stops, workflow.nodes[o.goto].path) for o in does.outcomes}
        yield "outcomes", leads
    elif isinstance(does, Handoff):
        yield "handoff_to", does.target
    elif isinstance(does, Call | RunChild):
        yield "call" if isinstance(does, Call) else "workflow", does.workflow


class Names:
    """What steps are called in statements about their order, the same before and after."""

    def __init__(self, plans: list[Plan], start: str) -> None:
        self._start = start
        self._homes: dict[str, str] = {}  # of the steps of workflows that have their own section
        self._others = {name for plan in plans for name in uses.startable(plan)} - {start}
        self._vague: set[tuple[str, str]] = set()
        for plan in plans:
            for workflow in uses.reached(plan, start):
                paths: dict[str, str] = {}
                for node in workflow.nodes:
                    if node.role == "step" and paths.setdefault(node.name, node.path) != node.path:
                        self._vague.add((workflow.name, node.name))
                    for outcome in node.does.outcomes if isinstance(node.does, Assess) else ():
                        self._vague.add((workflow.name, outcome.label))
        written = [
            {self.of(each.name, n) for each in uses.reached(plan, start) for n in each.nodes[1:]}
            for plan in plans
        ]
        self.kept = set.intersection(*written)

    def of(self, workflow: str, node: Node) -> str:
        is_vague = node.role in ("step", "") and (workflow, node.name) in self._vague
        name = node.path if is_vague else title(node)
        name = name if workflow == self._start else f"{workflow}: {name}"
        if workflow in self._others:
            self._homes[name] = workflow
        return name

    def told_elsewhere(self, step: str, other: str) -> bool:
        """Say whether both are in one other workflow, whose own section tells of their order."""
        home = self._homes.get(step)
        return home is not None and home == self._homes.get(other.partition("=")[0])
