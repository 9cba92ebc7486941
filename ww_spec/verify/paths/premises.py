"""What a walk takes as given: the values that count as set, and values that name something."""

import re
from collections.abc import Iterable, Iterator

from ww_spec.engine.state import Value
from ww_spec.extensions.registry import Extensions
from ww_spec.language import templates
from ww_spec.language.plan import (
    Call,
    Command,
    Handoff,
    Node,
    Plan,
    RunChild,
    Variable,
    Work,
    Workflow,
)
from ww_spec.verify.paths import texts, uses


def presumed(plan: Plan, workflow: str, extensions: Extensions) -> dict[str, Value]:
    """Return what an earlier run may have left: all that only other workflows save or record."""
    reached = uses.reached(plan, workflow)
    own_reads = {name for node in plan.workflows[workflow].nodes for name in node.reads}
    wanted = {
        name
        for node in uses.nodes_of(reached)
        for name in node.reads
        if name.startswith("ww.") and not name.startswith(("ww.item.", "ww.child.", "ww.task."))
    }
    if not wanted:
        return {}
    family = [workflow]
    for name in family:
        family += uses.links(plan.workflows[name]).called.difference(family)
    own = _kept((plan.workflows[name] for name in family), extensions)
    # What a workflow that leads here has saved is checked on that one's paths.
    own -= _kept(uses.predecessors(plan, workflow), extensions)
    kept = _kept(plan.workflows.values(), extensions)
    return {
        name: f"<{name.removeprefix('ww.')}>"
        for name in sorted((wanted & kept) - own - set(plan.workflows[workflow].lists))
        # A task's own values come from earlier runs only for the workflow that is started.
        if name in own_reads or name.startswith(uses.PROJECT)
    }


def _kept(workflows: Iterable[Workflow], extensions: Extensions) -> set[str]:
    """Return what some workflows leave for later runs."""
    links = [uses.links(workflow) for workflow in workflows]
    kept = {name for each in links for name in each.saves if name.startswith(uses.METADATA)}
    for reference in {handler for each in links for handler in each.handlers}:
        owner, _, name = reference.partition(":")
        extension = extensions.find(owner)
        for handler in extension.handlers if extension else ():
            kept.update(handler.records if handler.name == name else ())
    return kept


def candidates(plan: Plan, workflow: str) -> dict[str, tuple[str, ...]]:
    """Return the values to try for each free text that names a workflow or feeds a call.

    That an agent could write something else there is no fault of the workflow.
    """
    reached = uses.reached(plan, workflow)
    nodes = list(uses.nodes_of(reached))
    found: dict[str, dict[str, None]] = {}
    passed_on: list[tuple[str, str]] = []
    for node in nodes:
        for template, wanted in _wishes(plan, node):
            names = templates.names_in(template)
            pattern = re.escape(templates.render(template, lambda _: "\0").strip())
            for text in wanted:
                if fit := re.fullmatch(pattern.replace("\0", "(.+)"), text, re.S):
                    for name, value in zip(names, fit.groups(), strict=True):
                        found.setdefault(name, {})[value] = None
        if isinstance(node.does, Call):
            for parameter, template in node.does.arguments:
                for name in templates.names_in(template):
                    passed_on.append((name, parameter))
    for _ in reached:
        for name, parameter in passed_on:
            if parameter in found:
                found[name] = found[parameter] | found.get(name, {})
    for name, _ in passed_on:
        found.setdefault(name, {f"<{name}>": None})
    declared = [variable for each in reached for variable in each.inputs]
    declared += [variable for node in nodes for variable in _declared(node)]
    fixed = {v.name for v in declared} - {v.name for v in declared if not v.choices}
    return {name: tuple(values) for name, values in found.items() if name not in fixed}


def _wishes(plan: Plan, node: Node) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield each template of a node that must come out as one of some texts, and those texts."""
    does = node.does
    if not isinstance(does, Handoff | RunChild | Call):
        return
    startable = [each for each in plan.workflows.values() if not each.unstartable]
    if isinstance(does, Handoff):
        yield does.target, [each.name for each in startable]
    elif isinstance(does, RunChild):
        childless = [
            each.name
            for each in startable
            if not any(isinstance(other.does, RunChild) for other in each.nodes)
        ]
        known = {"workflow": childless, "runtime": ["single"]}
        yield from ((template, known[key]) for key, template in does.overrides if key in known)
    else:
        inputs = {variable.name: variable for variable in plan.workflows[does.workflow].inputs}
        for name, template in does.arguments:
            if inputs[name].schema:
                yield template, inputs[name].choices or [texts.fitting(inputs[name])]


def _declared(node: Node) -> list[Variable]:
    does = node.does
    if isinstance(does, Command):
        printed = [*does.program.outputs, *uses.saved(node)]
        return [*does.inputs, *(Variable(name, choices=does.prints) for name in printed)]
    if isinstance(does, Work):
        saves = zip(uses.saved(node), does.saves, strict=True)
        return [*does.variables, *(Variable(name, choices=save.choices) for name, save in saves)]
    return []
