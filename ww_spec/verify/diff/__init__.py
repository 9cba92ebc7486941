"""What an edit does to a project's behaviour, told by comparing all paths before and after."""

from typing import NamedTuple

from ww_spec.extensions.registry import Extensions
from ww_spec.language.plan import Plan
from ww_spec.verify.diff import changes, order
from ww_spec.verify.diff.behaviour import Past, pasts
from ww_spec.verify.diff.calls import agent_calls
from ww_spec.verify.diff.steps import Names, steps
from ww_spec.verify.diff.wording import Section, code, listed, render
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.graph import explore
from ww_spec.verify.sameness import changed_workflows

__all__ = ["NO_PROJECT", "Section", "compare", "render"]

NO_PROJECT = Plan({}, ())


class _Walked(NamedTuple):
    pasts: dict[str, Past] | None  # None if there are too many paths
    calls: str


def compare(old: Plan, new: Plan, extensions: Extensions) -> list[Section]:
    """Return a section for the project, and one for each workflow that behaves otherwise."""
    changed = changed_workflows(old, new) | (old.workflows.keys() ^ new.workflows.keys())
    sections = [Section("Project", list(changes.of_project(old, new)))]
    for name in new.workflows | old.workflows:
        plans = [plan for plan in (old, new) if name in plan.workflows]
        reached = {each for plan in plans for each in uses.reach(plan, name)}
        if changed.isdisjoint(reached) and old.settings.limits == new.settings.limits:
            continue
        names = Names(plans, name)
        walked = [_walk(plan, name, names, extensions) for plan in plans]
        if len(plans) == 1:
            own = [step.name for step in steps(plans[0].workflows[name]) if step.kind == "step"]
            lines = [f"steps: {listed(map(code, own))}"] if own else []
            title = f"Workflow {code(name)} is {'new' if name in new.workflows else 'gone'}"
            sections.append(Section(title, [*lines, f"agent calls: {walked[0].calls}"]))
            continue
        before, after = walked
        lines = list(changes.of_workflow(old.workflows[name], new.workflows[name]))
        if before.pasts is None or after.pasts is None:
            lines.append("there are too many paths to compare the order of its steps")
        else:
            lines += order.differences(before.pasts, after.pasts, names)
        if name in changed and not lines:
            lines.append("it is set up otherwise, with the same steps and the same order")
        if before.calls != after.calls:
            lines.append(f"agent calls: {before.calls} before, {after.calls} now")
        elif lines:
            lines.append(f"agent calls: {after.calls}" + ", as before" * (after.pasts is not None))
        if lines and (others := sorted(changed & reached - {name})):
            lines.insert(0, f"it leads to what has changed in {listed(map(code, others))}")
        sections.append(Section(f"Workflow {code(name)}", lines))
    return [section for section in sections if section.lines]


def _walk(plan: Plan, name: str, names: Names, extensions: Extensions) -> _Walked:
    if plan.workflows[name].unstartable:
        return _Walked({}, "none (it cannot be started)")
    # An invariant would stop the very runs that a reviewer should hear of.
    plan = plan._replace(invariants=())
    graph = explore(plan, name, extensions, budgets=True)
    if graph.exhaustive:
        return _Walked(pasts(graph, names), _range(agent_calls(graph)))
    graph = explore(plan, name, extensions)
    if not graph.exhaustive:
        return _Walked(None, "not known")
    calls = agent_calls(graph)
    return _Walked(pasts(graph, names), _range(calls and (calls[0], None)))


def _range(calls: tuple[int, int | None] | None) -> str:
    if calls is None:
        return "none (no run completes without the operator)"
    fewest, most = calls
    if most is None:
        return f"{fewest} or more"
    return f"{fewest} to {most}" if most > fewest else str(most)
