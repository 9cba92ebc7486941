"""`items` and `children`: a step that collects, and what then runs for what it collected."""

from ww_spec.language.builder import Builder, Context, Source, inherit
from ww_spec.language.nodes import Text, text_at
from ww_spec.language.plan import Each, Group, Pool, RunChild
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import actions, flow, hooks, work

_HANDLE_ITEM = "Analyze this item, resolve it, and report the result."
_ONLY_FOR_EACH = (
    *("analyze", "resolve", "report", "variables", "saves", "interactive", "choices", "assignment"),
    *("concurrency", "on_failure", "skip_resolved"),
)


def compile_collection(
    builder: Builder, name: str, entry: Entry, context: Context, checks: list[Entry]
) -> Source:
    key = entry.given("items", "children")[0]
    settings = entry.get(key)
    if not isinstance(settings, Entry):
        guidance, settings = settings, Entry(entry.place(key))
        if guidance:
            settings.put("description", guidance)
    if context.repeating:
        builder.problems.error(entry.place(key), f"an assessment that repeats cannot hold `{key}`")
    path = context.under(name)
    special = {"collects": key, "guidance": str(settings.get("description", ""))}
    if key == "children":
        special["child_workflow"] = _child_workflow(builder, entry, settings, context)
    else:
        _pool(builder, name, entry, settings, context)
    with builder.node(name, path, entry.at, "") as index:
        builder.does(index, Group())
        collector = work.compile_action(builder, name, entry, context, checks, "step", **special)
        inside = context._replace(
            path=path, artifact_from=0, sources=({name: collector}, *context.sources)
        )
        known = set(builder.known)
        if key == "children":
            _children(builder, name, settings, inside)
        elif context.items == "once":
            flow.sequence(builder, settings.get("steps") or [], inside)
            return collector
        else:
            _items(builder, name, settings, inside)
        builder.known = known
    return collector


def _pool(builder: Builder, name: str, entry: Entry, settings: Entry, context: Context) -> None:
    problems, once = builder.problems, context.items == "once"
    builder.shared.item_stages = builder.shared.item_stages or entry.place("items")
    if context.items == "each" or (context.child and not once):
        problems.error(
            entry.place("items"), "`items` cannot stand in the stages of an item or a child"
        )
    if settings.get("from_output") and not entry.given("argv", "shell"):
        problems.error(settings.place("from_output"), "`from_output` needs a command on the step")
    if actions.is_automatic(entry) and not (settings.get("from_output") or builder.pools):
        message = "this command collects no items; to take them from its output, add `from_output`"
        problems.warn(entry.place("items"), message)
    for key in settings.given(*_ONLY_FOR_EACH) if once else ():
        problems.error(settings.place(key), f'`{key}` needs `"items": "each"` in ww.json')
    identity = str(settings.get("identity", ""))
    unique = tuple(sorted({*map(str, settings.get("unique", ())), identity} - {""}))
    pool = Pool(
        context.under(name) if once else "items",
        identity,
        unique,
        settings.get("persistent", False),
    )
    first, owner = builder.pools.setdefault(pool.context, (pool, name))
    pool = pool._replace(unique=tuple(sorted({*unique, first.identity} - {""})))
    for key in settings.given("identity", "unique", "persistent"):
        if getattr(pool, key) != getattr(first, key):
            problems.error(
                settings.place(key), f"`{key}` differs from that of `{owner}`, which collects first"
            )


def _each(settings: Entry, collection: str, assignment: str) -> Each:
    return Each(
        collection,
        str(settings.get("assignment", assignment)),
        settings.get("concurrency", 1),
        settings.get("on_failure") == "skip",
        settings.get("skip_resolved", False),
    )


def _items(builder: Builder, name: str, settings: Entry, context: Context) -> None:
    if "steps" in settings.places and not settings.get("steps"):
        return
    with builder.node(name, context.path, settings.at, "") as index:
        builder.does(index, _each(settings, "items", "together"))
        worker = inherit(context.worker, settings, builder.config.profiles)
        inside = context._replace(worker=worker, items="each", fence=index)
        with builder.node(name, context.path, settings.at, "") as stage:
            builder.does(stage, Group())
            if "steps" in settings:
                flow.sequence(builder, settings["steps"], inside)
            else:
                builder.step(_built_in_stage(settings), inside._replace(phase="whole"))


def _built_in_stage(settings: Entry) -> Entry:
    stage = Entry(settings.at)
    phases = [
        f"To {key}: {settings[key]}" for key in ("analyze", "resolve", "report") if key in settings
    ]
    stage.put("name", text_at("handle-item", settings.at))
    stage.put("kind", "prompt")
    stage.put("description", text_at("\n".join([_HANDLE_ITEM, *phases]), settings.at))
    for key in settings.keys() & {"variables", "saves", "interactive", "choices"}:
        stage.put(key, settings[key], settings.place(key))
    return stage


def _child_workflow(builder: Builder, entry: Entry, settings: Entry, context: Context) -> str:
    problems, at = builder.problems, entry.place("children")
    if builder.children_at or context.items == "each":
        problems.error(
            at, "a workflow has at most one `children` step, and none in an item's stages"
        )
    if "steps" in settings and context.can_continue:
        problems.error(
            settings.place("steps"), "a `children` step with stages cannot stand in a loop"
        )
    builder.children_at = at
    stages = [stage for stage in settings.get("steps", ()) if "workflow" in stage.places]
    if "steps" in settings and not stages:
        problems.error(settings.place("steps"), "one stage must run the child, with `workflow`")
    builder.child_stage = stages[0] if stages else None
    workflow: Text | None = (builder.child_stage or settings).get("workflow")
    if workflow and workflow not in builder.shared.workflows:
        builder.shared.unknown("workflow", workflow, builder.shared.workflows)
    elif workflow:
        builder.shared.child_workflows.append(workflow)
    return str(workflow or "")


def _children(builder: Builder, name: str, settings: Entry, context: Context) -> None:
    each = _each(settings, "children", "per_step")
    if "steps" in settings:
        with builder.node(name, context.path, settings.at, "") as index:
            builder.does(index, each)
            inside = context._replace(
                child="waiting", can_break=True, can_continue=False, fence=index
            )
            with builder.node(name, context.path, settings.at, "") as stage:
                builder.does(stage, Group())
                flow.sequence(builder, settings["steps"], inside)
        return
    # The children run as one step of their own, which hooks without a filter see too.
    run = Entry(settings.at)
    run.put("steps", [])
    with (
        hooks.wrapped(
            builder, "children", run, context, hooks.around(builder, "children", run, context)
        ),
        builder.node(name, context.path, settings.at, "") as index,
    ):
        builder.does(index, each)
        with builder.node(
            "children", context.under("children"), settings.place("workflow")
        ) as child:
            builder.does(child, RunChild(str(settings.get("workflow", ""))))
