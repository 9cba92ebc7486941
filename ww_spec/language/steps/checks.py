"""A step's rules: the nodes for its checks and its verifiers, and for a loop's conditions."""

from ww_spec.language.builder import Builder, Context, inherit, within
from ww_spec.language.nodes import text_at
from ww_spec.language.plan import Check, Rule, Selector, Verify, Work, Worker
from ww_spec.language.rules import Declared
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, gotos, hooks, idle, parts

_BUILT_IN_REPAIR = "fix-rule-violations"
_REPAIR_TEXT = "Put right what the verifier found, without doing the step's work again."


def with_rules(
    builder: Builder, name: str, entry: Entry, context: Context, fix_hooks: list[Entry], work: Work
) -> Work:
    """Add the children that examine a step's hand-in, and return the step with them."""
    declared = _declared(builder, name, entry, context)
    if not (declared or fix_hooks or "verification" in entry):
        return work
    builder.shared.grow(entry.at, len(declared))
    inside = context._replace(path=context.under(name))
    rules = {each.id: _rule(builder, each) for each in declared}
    checks = [
        _check(builder, actions.short_name(each.check), rules[each.id], each.check, inside)
        for each in declared
        if each.check
    ]
    for hook in fix_hooks:
        called = actions.short_name(hook)
        rule_id = f"{name}/{called}"
        while rule_id in rules:
            rule_id += "+"
        rules[rule_id] = Rule(
            rule_id, str(hook.get("description") or ""), hook.at, builder.limits.fixes, checked=True
        )
        if not hook.given("argv", "shell") or hook.get("variables"):
            message = "a hook with `on_failure: fix` must be a command that needs no values"
            builder.problems.error(hook.at, message)
        checks.append(_check(builder, called, rules[rule_id], hook, inside))
    work = work._replace(rules=tuple(rules.values()), checks=tuple(checks))
    verification: Entry = entry.get("verification") or Entry(entry.at)
    # A check that cannot run leaves its rule to a verifier.
    judged = [each for each in declared if not each.check or ("files" in each.check and each.text)]
    work = work._replace(verifiers=_verifiers(builder, name, judged, rules, verification, context))
    if "verification" in entry:
        repair = verification.get("on_failure") or Entry(verification.at)
        return _after_failure(builder, name, repair, context, work)
    return work


def _declared(builder: Builder, name: str, entry: Entry, context: Context) -> list[Declared]:
    known, path = builder.shared.rules, context.under(name)
    found = [
        rule
        for group, filters in known.groups.items()
        if filters.get("steps") != [] and filters.get("workflows") != []
        if parts.applies_to(filters, builder.lineage) and builder.admits(filters, name, path)
        for rule in known.members[group]
    ]
    if "rules" in entry:
        found += known.own(name, entry["rules"])
    return list({rule.id: rule for rule in found}.values())


def _rule(builder: Builder, declared: Declared) -> Rule:
    entry = declared.entry
    keys = ("paths", "contains_in_file", "contains_in_diff")
    builder.shared.later(entry, *keys[1:])
    builder.shared.later(declared.check or entry, "files")
    selector = Selector(*(tuple(map(str, entry.get(key, ()))) for key in keys))
    limit = entry.get("max_fixes", builder.limits.fixes)
    return Rule(declared.id, str(declared.text), entry.at, limit, selector, bool(declared.check))


def _check(builder: Builder, name: str, rule: Rule, command: Entry, context: Context) -> int:
    with builder.node(name, context.under(name), command.at, "check") as index:
        program = parts.program(builder, command, context)
        instruction = builder.reads(command.get("on_failure_instruction"), context)
        workdir = str(command.get("workdir", context.workdir))
        writes = tuple(builder.reads(glob, context) for glob in command.get("writes", ()))
        builder.does(index, Check(rule, program, workdir, instruction, writes))
    if command.get("saves"):
        builder.problems.warn(command.place("saves"), "a check saves nothing")
    return index


def compile_condition(builder: Builder, loop: str, written: Entry, context: Context) -> None:
    entry, _ = actions.with_handler(builder, written, context)
    name = actions.short_name(entry)
    if not entry.given("argv", "shell"):
        builder.problems.error(
            entry.at, "a loop's condition needs `argv`, `shell`, or a handler that has one"
        )
    idle.in_condition(builder, entry)
    rule = Rule(name, str(entry.get("description") or ""), entry.at, 0, checked=True)
    _check(builder, name, rule, entry, context)


def _verifiers(
    builder: Builder,
    name: str,
    judged: list[Declared],
    rules: dict[str, Rule],
    verification: Entry,
    context: Context,
) -> tuple[tuple[int, tuple[str, ...]], ...]:
    context = within(builder, verification, context)
    by_worker: dict[Worker, list[Rule]] = {}
    for each in judged:
        worker = inherit(context.worker._replace(role="worker"), each.entry, {})
        by_worker.setdefault(worker, []).append(rules[each.id])
    own = verification.get("hooks") or {}
    hooks.check_scope(own, "step", builder.problems)
    before, *closing = (
        hooks.flatten(builder, own.get(phase, []), phase) for phase in hooks.STEP_PHASES
    )
    found = []
    for worker, theirs in by_worker.items():
        found.append((len(builder.nodes), tuple(rule.id for rule in theirs)))
        with (
            hooks.wrapped(builder, name, verification, context, hooks.Around(before, [], *closing)),
            builder.node(name, context.under(name), theirs[0].at, "check") as index,
        ):
            builder.does(index, Verify(tuple(theirs), worker, context.workdir))
    return tuple(found)


def _after_failure(
    builder: Builder, name: str, repair: Entry, context: Context, work: Work
) -> Work:
    path, step = context.under(name), builder.current()
    if "goto" in repair:
        gotos.link(builder, path, repair, lambda target, _: builder.change(step, escape=target))
        return work
    named = Entry(repair.at)
    named.put("name", text_at(_BUILT_IN_REPAIR, repair.at))
    handler = repair.get("handler", _BUILT_IN_REPAIR)
    built_in = handler == _BUILT_IN_REPAIR and handler not in builder.config.handlers
    if built_in and not repair.given("description", "steps", "argv", "shell", "handlers"):
        named.put("description", text_at(_REPAIR_TEXT, repair.at))
    elif not built_in:
        named.put("name", repair.get("handler", named["name"]))
    entry = named.over(repair, without=("handler",) if built_in else ())
    inside = context._replace(path=path, worker=context.worker._replace(role="worker"), phase="")
    index, known = len(builder.nodes), set(builder.known)
    with builder.without_outer_hooks():
        builder.step(entry, inside._replace(can_break=False, can_continue=False, fence=index))
    builder.known = known
    return work._replace(repair=index)
