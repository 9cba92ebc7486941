"""`goto`: where it leads, which can be checked only once every step is known."""

from collections.abc import Callable

from ww_spec.language import templates
from ww_spec.language.builder import Builder
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Each
from ww_spec.language.shapes import Entry


def link(builder: Builder, source: str, entry: Entry, found: Callable[[int, str], None]) -> None:
    """Have `found` called with the target's node and the detail, if the jump is possible."""
    builder.shared.later(entry, "goto")
    target, *detail = [entry["goto"]] if isinstance(entry["goto"], Text) else entry["goto"]
    for text in detail:
        if set(templates.names_in(text)) - {"ww.goto.from"} or templates.malformed(text):
            builder.problems.error(text.at, "a goto's detail can read only {{ww.goto.from}}")

    def resolve() -> None:
        if target not in builder.steps:
            builder.problems.unknown(target.at, "step path", target, builder.steps)
        elif fault := _fault(builder, source, target):
            builder.problems.error(target.at, fault)
        else:
            found(builder.steps[target][0], "".join(detail))

    builder.links.append(resolve)


def _fault(builder: Builder, source: str, target: Text) -> str:
    (start, here), (end, there) = builder.steps[source], builder.steps[target]
    if f"{target}/".startswith(f"{source}/"):
        return "a step cannot go to itself or into itself; to ask again, write `repeat_until`"
    if here.child or there.child:
        return "a `goto` cannot start or end in a child's stages"
    if here.fence != there.fence:
        return "a `goto` cannot enter or leave the steps of `items`, or a branch of `parallel`"
    if there.repeating and not here.repeating:
        return "a `goto` cannot enter an assessment that repeats"
    again = builder.nodes[end:start]
    if any(isinstance(node.does, Each) and node.does.collection == "children" for node in again):
        return "a `goto` cannot go back over a `children` step"
    return ""
