"""`select_rules_for`: a step chooses the judged rules of later ones."""

from ww_spec.language.builder import Builder, Context
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Node, Work
from ww_spec.language.shapes import Entry

_INSTRUCTION = "Choose the judged rules that each later step needs for this change, and say why."


def compile_selection(builder: Builder, entry: Entry, context: Context) -> None:
    if context.child:
        builder.problems.error(
            entry.place("select_rules_for"), "a child's stage cannot choose rules"
        )
    with builder.node(
        "select-rules", context.under("select-rules"), entry.at, "before_complete"
    ) as index:
        work = Work(
            _INSTRUCTION,
            worker=context.worker,
            workdir=context.workdir,
            ordinary=False,
            edits=False,
        )
        builder.does(index, work)

    def link() -> None:
        chosen: dict[str, int] = {}
        for name in entry["select_rules_for"]:
            for step in _targets(builder, index, name):
                if step.name in chosen:
                    builder.problems.error(
                        name.at, f"a step named `{step.name}` is chosen for twice"
                    )
                chosen[step.name] = step.id
        builder.change(index, selects=tuple(chosen.values()))

    builder.links.append(link)


def _targets(builder: Builder, after: int, name: Text) -> list[Node]:
    later = {
        path: builder.nodes[node]
        for path, (node, context) in builder.steps.items()
        if node > after and not context.child
    }
    named = [later[name]] if name in later else [n for n in later.values() if n.name == name]
    if len(named) != 1:
        if named:
            builder.problems.error(name.at, f"several later steps are named `{name}`; give a path")
        else:
            builder.problems.unknown(name.at, "later step", name, later)
        return []
    inside = builder.nodes[named[0].id : named[0].end]
    steps = [node for node in inside if isinstance(node.does, Work) and node.does.ordinary]
    own = [step for step in steps if step.path == named[0].path and step.role == "step"]
    found = own[:1] or [s for s in steps if any(not rule.checked for rule in s.does.rules)]
    if not found:
        builder.problems.error(name.at, f"`{name}` has no agent step with judged rules")
    return found
