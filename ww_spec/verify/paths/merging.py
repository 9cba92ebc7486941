"""Which positions are one state: those that differ only in what nothing later reads.

A key leaves out only what is named here, so whatever the engine comes to keep tells states apart.
The walk goes on from the real position that it found first, never from a key.
"""

from collections.abc import Hashable
from typing import Any

from ww_spec.engine import State
from ww_spec.engine.kinds.approval import Seal
from ww_spec.engine.kinds.loop import Round
from ww_spec.engine.kinds.parallel import Branches
from ww_spec.engine.kinds.work import Progress
from ww_spec.engine.requests import Item
from ww_spec.engine.state import Frame
from ww_spec.language.plan import Handoff, Plan
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.liveness import ITEMS, Liveness, monitor
from ww_spec.verify.paths.position import Position

# Notes that only end up on a page, and one about strays, which no walk writes.
_UNREAD = ("handover:", "arrival:", "assignment:", "settled:")


class Merger:
    def __init__(self, plan: Plan, liveness: Liveness, budgets: bool) -> None:
        self.plan, self.liveness, self.budgets = plan, liveness, budgets
        self._collections: dict[Any, int] = {}
        self._numbers: dict[Hashable, int] = {}

    def key(self, position: Position) -> Hashable:
        key = self._task(position.state, position)
        for state, request in position.above:
            key += (request.id, *self._task(state, position))
        return tuple(key)

    def _task(self, state: State, position: Position) -> list[Any]:
        task, frame, tree = state.task, state.frame, str(position.edits)
        key: list[Any] = [task.workflow, task.id, task.tolerant]
        if frame is None:
            return key
        own, leaf = self._frames(frame, tree, key)
        horizons, last = self.liveness.of(task.workflow)
        horizon = horizons[own]
        if state.values or position.project:
            key.append(
                self._values([*state.values.items(), *position.project.items()], last, horizon)
            )
        if state.collections and last.get(ITEMS, -1) >= horizon:
            key.append(self._entries(state))
        if state.notes:
            key.append(self._notes(state, leaf, last, horizon, tree))
        for index, seen in enumerate(state.monitors):
            if seen.due or last.get(monitor(index), -1) >= horizon:
                key.append(
                    seen._replace(
                        undone_by=seen.undone_by and "some",
                        tree=seen.tree and str(seen.tree == tree),
                        suspect=seen.suspect and not seen.tree,
                        latest="",
                    )
                )
        if position.written:
            key.append(position.written)
        return key

    def _frames(self, frame: Frame, tree: str, key: list[Any]) -> tuple[int, Frame]:
        """Add to the key. Return an open node of the task's own workflow, and an open frame."""
        own = 0
        while True:
            node, scope, data, inner, request, deferred = frame
            if not scope.caller:
                own = node
            if data is not None:
                key += (node, self.data(frame, tree))
            if not inner:
                break
            for beside in inner[1:]:
                self._frames(beside, tree, key)
            frame = inner[0]
        key += (node, request.id, getattr(request, "reason", ""), deferred and deferred.guard)
        if hasattr(request, "artifacts"):
            key.append(bool(request.artifacts))
        elif hasattr(request, "task"):
            seal = request.task.seal
            key += (request.task._replace(seal=None), seal and _standing(seal, tree))
        return own, frame

    def data(self, frame: Frame, tree: str) -> Hashable:
        data = frame.data
        kind = type(data)
        if kind is Round:
            return (data.number, data.tree and data.tree == tree, data.progress, bool(data.unmet))
        if kind is Progress:
            review = data.review
            left = self._attempts_left(frame) if data.counts or review else None
            if review is None:
                return (left, data.waived)
            standing = (review.confirming, review.judged, review.repaired, bool(review.failures))
            return (left, data.waived, review.held, len(review.checks), review.to_judge, standing)
        if kind is Branches:
            return (any(artifacts for _, _, artifacts in data.results), data.leaving)
        return data  # type: ignore[no-any-return]

    def _attempts_left(self, frame: Frame) -> Hashable:
        """Which rule has used up the attempts makes no difference to what follows."""
        progress: Progress = frame.data
        counts = dict(progress.counts)
        for failure in progress.review.failures if progress.review else ():
            counts[failure.id] = counts.get(failure.id, 0) + 1
        if not counts:
            return None
        rules = self.plan.workflows[frame.scope.workflow].nodes[frame.node].does.rules
        limits, usual = {rule.id: rule.max_fixes for rule in rules}, self.plan.settings.limits.fixes
        if not self.budgets:
            return int(min(limits.get(rule, usual) - count for rule, count in counts.items()))
        return tuple(sorted(limits.get(r, usual) - counts.get(r, 0) for r in limits | counts))

    def _values(self, values: list[Any], last: dict[str, int], horizon: int) -> Hashable:
        kept = []
        for full, value in values:
            name = full.rpartition("|")[2]
            # What extensions record is handed to their handlers, and to children.
            if not uses.is_users(name):
                kept.append((full, value))
            elif last.get(name, -1) >= horizon:
                kept.append((full, name in self.liveness.deciding and value))
        return frozenset(kept)

    def _entries(self, state: State) -> int:
        """Return a number for the collections, but for what only words a page or a command."""
        if (number := self._collections.get(state.collections)) is None:
            plain = frozenset(
                (context, each.opened, *map(self._entry, each.listed()))
                for context, each in state.collections.items()
            )
            number = self._numbers.setdefault(plain, len(self._numbers))
            self._collections[state.collections] = number
        return number

    def _entry(self, entry: Item) -> Item:
        fields = tuple(pair for pair in entry.fields if pair[0] in self.liveness.fields)
        return entry._replace(why="", fields=fields)

    def _notes(
        self, state: State, leaf: Frame, last: dict[str, int], horizon: int, tree: str
    ) -> Hashable:
        kept, gotos = [], []
        for name, note in state.notes.items():
            if name.startswith(_UNREAD):
                continue
            if name.startswith(("artifact:", "rules:")):
                if last.get(":".join(name.split(":")[:3]), -1) >= horizon:
                    kept.append((name, note if name.startswith("rules:") else True))
            elif name.startswith("joined:"):
                kept.append((name, True))
            elif name.startswith("goto:"):
                origin, _, rest = name.rpartition(">")
                target, _, item = rest.partition("@")
                ahead = leaf.scope.caller if ">" in origin else int(target) >= horizon
                if ahead and item in ("", leaf.scope.item):
                    gotos.append((note, name))
            elif name == "approval:":
                kept.append((name, _standing(note, tree)))
            elif name != "handoffs:" or self._hands_off(state):
                kept.append((name, note))
        # A goto's count only decides when the operator is asked, so the highest stands for all.
        return frozenset(kept + (gotos if self.budgets else sorted(gotos)[-1:]))

    def _hands_off(self, state: State) -> bool:
        return isinstance(self.plan.workflows[state.task.workflow].nodes[-1].does, Handoff)


def _standing(seal: Seal, tree: str) -> Hashable:
    return seal.label, seal.tree and seal.tree == tree, seal.committed, seal.away
