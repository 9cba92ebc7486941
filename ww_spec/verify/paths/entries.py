"""The items and children that a step may add."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import product

from ww_spec.engine import defaults
from ww_spec.engine.answers import Records
from ww_spec.engine.requests import AgentWork, Item
from ww_spec.engine.state import Collection, Scope
from ww_spec.language.plan import Plan
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.position import Position

SIZES = (1, 2, 0)
_MOST_ENTRIES = 100


def larger_sizes(plan: Plan) -> tuple[int, ...]:
    """Return sizes that exploration leaves out; the first exceeds every `at_most`."""
    most = max((invariant.at_most for invariant in plan.invariants), default=0)
    return tuple(dict.fromkeys([min(max(most + 1, 3), _MOST_ENTRIES), 3, 5]))


class Entries:
    def __init__(
        self, plan: Plan, sizes: tuple[int, ...], candidates: Mapping[str, tuple[str, ...]]
    ) -> None:
        self.plan, self.sizes, self.candidates = plan, sizes, candidates

    def added(self, work: AgentWork, position: Position) -> Iterator[Records]:
        form, state = work.form, position.state
        children = form.collects == "children"
        collection = state.collections.get("children" if children else form.context, Collection())
        there = len(collection.order)
        sizes = (1,) if children and position.above else self.sizes
        for count, chained in _shapes(sizes if self._adds(work) else (), there):
            if children and (not there + count or (chained and form.names_itself)):
                continue
            made = defaults.entries(form, state, count)
            owner = "ww.child." if children else "ww.item."
            for varied in self._varied(made.items or made.children, chained, owner):
                yield Records(children=varied) if children else Records(items=varied)

    def printed(self, scope: Scope) -> Iterator[str]:
        """Yield a command's listings. Its items have every field that anything reads."""
        pools = self.plan.workflows[scope.workflow].pools
        identity = next(pool.identity for pool in pools if pool.context == scope.context)
        reads = (name for node in uses.with_calls(self.plan, scope.workflow) for name in node.reads)
        fields = {
            identity,
            *(n.removeprefix(uses.FIELD) for n in reads if n.startswith(uses.FIELD)),
        }
        for count, chained in _shapes(self.sizes, 0):
            names = [f"item-{number + 1}" for number in range(count)]
            items = tuple(
                Item(name, fields=tuple((f, f"{f}-of-{name}") for f in sorted(fields - {""})))
                for name in names
            )
            for varied in self._varied(items, chained, "ww.item."):
                yield json.dumps([described(item) for item in varied])

    def _adds(self, work: AgentWork) -> bool:
        """The step that first collects may find more each time; a later one passes over those."""
        if work.form.first or work.form.context != "items" or work.form.collects != "items":
            return True
        earlier = self.plan.workflows[work.label.workflow].nodes[: work.label.node]
        return not any(
            getattr(node.does, "collects", "") == "items" or getattr(node.does, "loads_items", "")
            for node in earlier
        )

    def _varied(
        self, made: tuple[Item, ...], chained: bool, owner: str
    ) -> Iterator[tuple[Item, ...]]:
        """Yield the entries with each ID, text and field that has to name or fit something."""
        steered = {
            name.removeprefix(owner): values
            for name, values in self.candidates.items()
            if name.startswith((f"{owner}field.", f"{owner}id", f"{owner}text"))
            and not values[0].startswith("<")
        }
        for values in product(*steered.values()):
            given = dict(zip(steered, values, strict=True))
            first, text = given.pop("id", ""), given.pop("text", "")
            fields = {name.removeprefix("field."): value for name, value in given.items()}
            ids = [_like(first, entry.id) for entry in made]
            yield tuple(
                entry._replace(
                    id=ids[index],
                    text=text or entry.text,
                    fields=tuple((dict(entry.fields) | fields).items()),
                    depends_on=(ids[index - 1],) if chained and index else (),
                )
                for index, entry in enumerate(made)
            )


def _like(first: str, usual: str) -> str:
    """Return the ID in place of `item-N`, by counting on from the first one's number."""
    numbered = re.fullmatch(r"([\w-]*?)([0-9]{1,18})", first)
    if not (numbered and usual):
        return usual
    number = int(numbered[2]) + int(usual.rpartition("-")[2]) - 1
    return f"{numbered[1]}{number:0{len(numbered[2])}}"


def _shapes(sizes: tuple[int, ...], there: int) -> list[tuple[int, bool]]:
    """Return how many entries to add, and whether each depends on the one before."""
    counts = [size - there for size in sizes if size > there] + [0]
    return [(count, False) for count in counts] + [(count, True) for count in counts if count > 1]


def described(entry: Item) -> dict[str, object]:
    """Return a new entry as a scenario or a command gives it."""
    said = {"id": entry.id, "text": entry.text, "fields": dict(entry.fields)}
    return {k: v for k, v in (said | {"depends_on": list(entry.depends_on)}).items() if v}
