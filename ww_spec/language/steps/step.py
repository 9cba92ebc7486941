"""What every step goes through: its handler is copied in, and its hooks are put around it."""

from ww_spec.language import conflicts
from ww_spec.language.bounds import MAX_DEPTH
from ww_spec.language.builder import Builder, Context, Source, within
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Group, Once, Report
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, assess, collections, flow, hooks, idle, work


def compile_step(builder: Builder, written: Entry, context: Context) -> Source:
    """Add a step's nodes, and return the one whose artifact a later step would get."""
    name = actions.short_name(written)
    if context.hook:
        return work.compile_action(builder, name, written, context, [], context.hook)
    path = context.under(name)
    if name == "init":
        builder.problems.error(written.at, "`init` is the built-in first step; use another name")
    builder.step_names |= {name, path}
    idle.key_as_name(builder, written)
    entry, context = actions.with_handler(builder, written, context)
    if path.count("/") >= MAX_DEPTH:
        builder.problems.error(entry.at, f"steps are nested more than {MAX_DEPTH} deep")
        entry = Entry(entry.at)
    entry = assess.with_settings(entry)
    builder.shared.later(entry, "select_rules_for", "verification")
    if entry.get("learnable"):
        builder.problems.notice(entry.place("learnable"), "`learnable` has no effect in ww-spec")
    _check_phase(builder, entry, context)
    idle.in_step(builder, entry)
    builder.steps[path] = (len(builder.nodes), context)
    context = within(builder, entry, context)
    if source := entry.get("artifact_from"):
        context = context._replace(artifact_from=_artifact_source(builder, source, context))
    if "items" in entry.places and builder.shared.settings.items == "once":
        with builder.node(name, path, entry.at, "") as index:
            builder.does(index, Once(context.worker))
            return _hooked(builder, name, entry, context._replace(items="once", fence=index))
    if entry.get("item_phase") == "report" and hooks.runs_command(builder, name, entry, context):
        with builder.node(name, path, entry.at, "") as index:
            builder.does(index, Report())
            return _hooked(builder, name, entry, context)
    return _hooked(builder, name, entry, context)


def _check_phase(builder: Builder, entry: Entry, context: Context) -> None:
    if "item_phase" not in entry.places:
        return
    at = entry.place("item_phase")
    if context.items != "each":
        builder.problems.error(at, "`item_phase` belongs in a stage that runs for each item")
    elif entry.get("name") == "assess":
        builder.problems.error(at, "`item_phase` belongs on the steps of an assessment's outcomes")


def _artifact_source(builder: Builder, name: Text, context: Context) -> int:
    source = next((level[name] for level in context.sources if name in level), None)
    if source is None:
        earlier = [known for level in context.sources for known in level]
        builder.problems.unknown(name.at, "earlier step", name, earlier)
        return 0
    if not source.saves:
        builder.problems.error(name.at, f"`{name}` saves no artifact")
    builder.nodes[source.node] = builder.nodes[source.node]._replace(is_source=True)
    return source.node


def _hooked(builder: Builder, name: str, entry: Entry, context: Context) -> Source:
    around = hooks.around(builder, name, entry, context)
    if "assess" not in entry:
        with hooks.wrapped(builder, name, entry, context, around):
            return _body(builder, name, entry, context, around.checks)
    wrappers = [
        hooks.wrapped(builder, name, entry, context, around),
        assess.repeated(builder, name, entry, context),
    ]
    # An assessment on its own repeats with its hooks; one that is attached, between them.
    outer, inner = reversed(wrappers) if name == "assess" else wrappers
    with outer, inner:
        return assess.compile_assessment(builder, name, entry, context, around.checks, _body)


def _body(
    builder: Builder, name: str, entry: Entry, context: Context, checks: list[Entry]
) -> Source:
    if entry.given("items", "children"):
        return collections.compile_collection(builder, name, entry, context, checks)
    control = next(iter(entry.given(*conflicts.CONTROLS)), None)
    if control is None:
        return work.compile_action(builder, name, entry, context, checks)
    actions.refuse_repair_keys(builder, entry)
    with builder.node(name, context.under(name), entry.at) as index:
        # One whose content was reported as wrong stays empty.
        kind, saves = (
            flow.KINDS[control](builder, name, entry, context)
            if control in entry
            else (Group(), True)
        )
        builder.does(index, kind)
    return Source(index, saves)
