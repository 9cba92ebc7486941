"""From a configuration to its Plan: each workflow's frame, and the checks across workflows."""

from ww_spec.language import bounds, concurrency, supplies, templates
from ww_spec.language.builder import Builder, Context, Shared, Source, within
from ww_spec.language.grammar import PHASES
from ww_spec.language.invariants import with_invariants
from ww_spec.language.nodes import Text
from ww_spec.language.plan import (
    Call,
    Document,
    Each,
    Group,
    Handoff,
    Main,
    Place,
    Plan,
    Subproject,
    Work,
    Workflow,
)
from ww_spec.language.problems import unknown
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, flow, hooks, parts
from ww_spec.language.steps.step import compile_step


def compile_plan(shared: Shared, projects: tuple[Subproject, ...]) -> Plan:
    config, problems = shared.config, shared.problems
    for name, mode in config.modes.items():
        text = mode.get("description") or ""
        shared.modes[str(name)] = str(text) if isinstance(text, str) else " ".join(text)
    bounds.check_handlers(config.handlers, problems)
    hooks.check_scope(config.hooks, "global", problems)
    lineages = {name: _lineage(shared, name) for name in config.workflows}
    shared.workflows = {name: _inherited(shared, lineage) for name, lineage in lineages.items()}
    if shared.earlier is None:
        step_hooks = [hook for phase in hooks.STEP_PHASES for hook in config.hooks[phase]]
        bounds.check_size(shared.workflows, config.handlers, step_hooks, problems)
    workflows = {
        str(name): _unchanged(shared, lineage) or _workflow(shared, lineage)
        for name, lineage in lineages.items()
    }
    _check_filters(shared)
    _check_across(shared, workflows)
    _check_unused_groups(shared)
    problems.raise_errors()
    documents = [
        Document(str(name), **{key: str(entry[key]) for key in entry.keys() - {"name"}})
        for name, entry in config.documents.items()
    ]
    plan = Plan(
        _linked(shared, workflows),
        tuple(workflows),
        shared.settings,
        projects,
        tuple(shared.modes.items()),
        tuple(documents),
    )
    shared.compiled = workflows
    plan = with_invariants(plan, config.invariants, problems)
    problems.raise_errors()
    return plan


def _linked(shared: Shared, workflows: dict[str, Workflow]) -> dict[str, Workflow]:
    """Return the workflows with what each can know only from the others."""

    def saved(workflow: Workflow, append: bool) -> set[str]:
        saves = (save for node in workflow.nodes for save in getattr(node.does, "saves", ()))
        return {f"ww.{save.store}.{save.path}" for save in saves if save.append == append}

    lists = {name: saved(workflow, append=True) for name, workflow in workflows.items()}
    always_lists = set().union(*lists.values())
    if always_lists:
        always_lists.difference_update(*(saved(each, append=False) for each in workflows.values()))
    linked = {}
    for name, workflow in workflows.items():
        workflow = supplies.with_workflow_choices(workflow, workflows)
        workflow = concurrency.checked(workflow, workflows, shared)
        appended = tuple(sorted(lists[name] | always_lists))
        linked[name] = workflow if appended == workflow.lists else workflow._replace(lists=appended)
    return linked


def _lineage(shared: Shared, name: str) -> list[str]:
    """Return a workflow's name, and those of the workflows that it inherits from."""
    workflows, lineage = shared.config.workflows, [name]
    while parent := workflows[lineage[-1]].get("inherit"):
        if parent not in workflows:
            shared.unknown("workflow", parent, workflows)
            break
        if parent in lineage:
            if parent == name == min(lineage, key=lambda each: workflows[each].at):
                shared.problems.error(
                    parent.at, f"`inherit` goes in a circle: {' -> '.join([*lineage, name])}"
                )
            break
        if len(lineage) > bounds.MAX_DEPTH:
            message = f"`inherit` goes through more than {bounds.MAX_DEPTH} workflows"
            shared.problems.give_up(workflows[name].place("inherit"), message)
        lineage.append(parent)
    return lineage


def _inherited(shared: Shared, lineage: list[str]) -> Entry:
    entry = shared.config.workflows[lineage[0]]
    for parent in lineage[1:]:
        entry = entry.over(shared.config.workflows[parent], without=("manual",))
    return entry


def _unchanged(shared: Shared, lineage: list[str]) -> Workflow | None:
    """Return a workflow as it was compiled before, if nothing that went into it differs."""
    earlier, name = shared.earlier, lineage[0]
    if earlier is None or name not in earlier.compiled:
        return None
    before, now = earlier.config.workflows, shared.config.workflows
    workflow = earlier.compiled[name]
    used = [*lineage, *(n.does.workflow for n in workflow.nodes if isinstance(n.does, Call))]
    used += _lineage(earlier, workflow.lane) if workflow.lane else ()
    if before.keys() != now.keys() or any(before[each] is not now[each] for each in used):
        return None
    shared.step_names[name] = earlier.step_names[name]
    shared.modes = earlier.modes | shared.modes
    return workflow


def _workflow(shared: Shared, lineage: list[str]) -> Workflow:
    name = lineage[0]
    entry = shared.workflows[name]
    shared.later(entry, "manual")
    builder = Builder(shared, entry, lineage, compile_step)
    lane = _lane(shared, entry)
    own = entry.get("hooks") or {}
    hooks.check_scope(own, "workflow", shared.problems)
    names = [*lineage, *(_lineage(shared, lane) if lane else ())]
    outer = {p: [h for h in shared.config.hooks[p] if parts.applies_to(h, names)] for p in PHASES}
    builder.hooks = {phase: [*outer[phase], *own.get(phase, ())] for phase in hooks.STEP_PHASES}
    with builder.node(name, "", entry.at, "") as root:
        inputs, _ = parts.variables(builder, entry, bare_is_output=False, key="inputs")
        builder.known = {variable.name for variable in inputs}
        builder.does(root, _main(builder, entry, outer, own))
    for link in builder.links:
        link()
    for output in entry.get("outputs", ()):
        if output not in builder.known:
            shared.problems.unknown(output.at, "variable", output, sorted(builder.known))
    supplies.assign(builder.nodes)
    needs_lane = entry.get("needs_hooks_from") and not lane
    return Workflow(
        name=str(name),
        at=entry.at,
        nodes=tuple(builder.nodes),
        description=str(entry.get("description") or ""),
        level=shared.config.levels[name],
        lane=lane,
        modes=tuple(dict.fromkeys(_mode(shared, mode) for mode in entry.get("modes", ()))),
        runtime=str(entry.get("runtime", "")),
        restartable=entry.get("restartable", False),
        manual=entry.get("manual", False),
        unstartable=f"`{name}` needs `hooks_from` in its definition" if needs_lane else "",
        recommends=_recommendation(builder, entry),
        pools=tuple(pool for pool, _ in builder.pools.values()),
        inputs=inputs,
        outputs=tuple(map(str, entry.get("outputs", ()))),
    )


def _main(
    builder: Builder, entry: Entry, outer: dict[str, list[Entry]], own: dict[str, list[Entry]]
) -> Main:
    context = within(builder, entry, Context())
    steps = entry.get("steps", [])
    opening, closing = hooks.BOUNDARIES

    def boundary(written: list[Entry], phase: str) -> None:
        hooks.compile_hooks(builder, hooks.flatten(builder, written, phase), phase, context)

    boundary(outer[opening], opening)
    first = len(builder.nodes)
    boundary(own.get(opening, []), opening)
    init = Entry(entry.at)
    init.put("steps", [])
    with (
        hooks.wrapped(builder, "init", init, context, hooks.around(builder, "init", init, context)),
        builder.node("init", "init", entry.at) as requirements,
    ):
        builder.does(requirements, Group())
    with builder.node(entry["name"], "", entry.at, "") as body:
        builder.does(body, Group())
        flow.sequence(
            builder, steps, context._replace(sources=({"init": Source(requirements, True)},))
        )
    called = builder.siblings_from(first)
    boundary(outer[closing], closing)
    first = len(builder.nodes)
    boundary(own.get(closing, []), closing)
    called += builder.siblings_from(first)
    if handoff := builder.handoff:
        name = actions.short_name(handoff) if "name" in handoff else "handoff"
        with builder.node(name, name, handoff.place("handoff_to")) as index:
            builder.does(index, Handoff(builder.reads(handoff.get("handoff_to"), context)))
    return Main(_identity(builder, steps), tuple(called))


def _identity(builder: Builder, steps: list[Entry]) -> int:
    """Return the first step, if it is plain work that hands back the task's ID and nothing else."""
    first = steps[0]["name"] if steps else None
    for node in builder.nodes:
        if node.path == first and isinstance(node.does, Work) and node.role == "step":
            work = node.does
            if [v.name for v in work.variables] == ["task_id"] and not (
                work.collects or work.outcomes
            ):
                builder.change(node.id, binds_id=True)
                return node.id
    return 0


def _lane(shared: Shared, entry: Entry) -> str:
    lane = entry.get("hooks_from")
    if lane is None:
        return ""
    if lane not in shared.workflows:
        shared.unknown("workflow", lane, shared.workflows)
        return ""
    if "hooks_from" in shared.workflows[lane]:
        shared.problems.error(
            lane.at, "`hooks_from` must name another workflow, with none of its own"
        )
    return str(lane)


def _mode(shared: Shared, name: Text) -> str:
    if "/" not in name:
        if name not in shared.config.modes:
            shared.unknown("mode", name, shared.config.modes)
    elif found := shared.extension_part(name, "modes"):
        shared.modes[str(name)] = shared.catalog()[found[0]].modes[found[1]]
    return str(name)


def _recommendation(builder: Builder, entry: Entry) -> str:
    name = entry.get("recommended_next_workflow")
    if name and name not in builder.shared.workflows:
        builder.shared.unknown("workflow", name, builder.shared.workflows)
    elif name and builder.handoff:
        builder.problems.error(name.at, "a workflow that hands off cannot recommend another")
    return str(name or "")


def _check_filters(shared: Shared) -> None:
    config = shared.config
    everywhere = set().union(*shared.step_names.values())
    outer = [hook for entries in config.hooks.values() for hook in entries]
    filtered = [(e, everywhere) for e in (*outer, *config.modes.values(), *config.rules.values())]
    for name, workflow in config.workflows.items():
        for entries in (workflow.get("hooks") or {}).values():
            filtered += [(hook, shared.step_names[name]) for hook in entries]
    for entry, steps in filtered:
        for key, known in (("workflows", config.workflows.keys()), ("steps", steps)):
            for name in entry[key] if isinstance(entry.get(key), list) else ():
                if name not in known:
                    shared.unknown(key[:-1], name, sorted(known))


def _check_across(shared: Shared, workflows: dict[str, Workflow]) -> None:
    problems = shared.problems

    def has_children(name: str) -> bool:
        kinds = (node.does for node in workflows[name].nodes)
        return any(isinstance(does, Each) and does.collection == "children" for does in kinds)

    for name in shared.child_workflows:
        if has_children(name):
            problems.error(name.at, f"`{name}` has children itself, and a child can have none")
    for node in (node for workflow in workflows.values() for node in workflow.nodes):
        does = node.does
        if isinstance(does, Call):
            if isinstance(workflows[does.workflow].nodes[-1].does, Handoff) or has_children(
                does.workflow
            ):
                problems.error(
                    node.at, f"`{does.workflow}` hands off or has children, so it cannot be called"
                )
        elif (
            isinstance(does, Handoff)
            and does.target not in workflows
            and not templates.names_in(does.target)
        ):
            problems.warn(node.at, unknown("workflow", does.target, workflows))
    if shared.item_stages and shared.later_key and not shared.states_items:
        key, at = shared.later_key
        problems.error(
            shared.item_stages,
            f"`items` is ambiguous beside `{key}` ({at}): its steps may run for each item, or once "
            'over all of them. Set "items" to "each" or "once" in ww.json',
        )


def _check_unused_groups(shared: Shared) -> None:
    """A group of handlers must be sound even if nothing uses it yet."""
    builder = Builder(shared, Entry(Place()), [], compile_step)
    for name, handler in shared.config.handlers.items():
        if "handler" in handler:
            actions.with_handler(builder, handler, Context(handlers=(name,)))
        if "handlers" in handler:
            used = Entry(handler.at)
            used.put("name", name)
            hooks.flatten(builder, [used], "before_start")
