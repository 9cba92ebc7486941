"""The failures that lead back to where they began, and so need not be walked in every round.

A check fails, the agent tries again, perhaps the operator retries, and the run goes on just as if
it had passed at once. Such a detour is walked once, whatever the round or the item. One that can
leave a trace, on an invariant, a value or an item, is walked everywhere.
"""

from collections.abc import Hashable

from ww_spec.engine.state import Frame
from ww_spec.language.plan import Approval, Check, Command, Node, Verify, Work
from ww_spec.verify.paths import races, uses
from ww_spec.verify.paths.merging import Merger
from ww_spec.verify.paths.position import Position, frames
from ww_spec.verify.paths.stepping import Stepper

Owners = dict[tuple[str, int], Node]  # by workflow and node, the step that it is a part of


class Detours:
    def __init__(self, stepper: Stepper, merger: Merger) -> None:
        plan, self.merger = stepper.plan, merger
        reached = uses.reached(plan, stepper.workflow)
        self._edits_matter = any(each.since_edits for each in plan.invariants) or any(
            isinstance(node.does, Approval) or uses.has_conditions(node)
            for node in uses.nodes_of(reached)
        )
        # To do once more what an invariant only requires can break nothing.
        self._watched = stepper.races.names.union(
            *(
                races.named(each._replace(other="") if each.form == "before" else each)
                for each in plan.invariants
            )
        )
        self.owners: Owners = {
            (workflow.name, part.id): node
            for workflow in reached
            for node in workflow.nodes
            if isinstance(node.does, Work | Command) and not stepper.moves.forces
            for part in self._traceless(node, workflow.nodes[node.id + 1 : node.end])
        }
        self._walked: set[Hashable] = set()

    def _traceless(self, node: Node, inside: tuple[Node, ...]) -> tuple[Node, ...]:
        """Return the parts of a step whose failures leave no trace."""
        does = node.does
        if isinstance(does, Work):
            plain = all(
                isinstance(part.does, Verify)
                or (isinstance(part.does, Check) and not part.does.program.files)
                for part in inside
            )
            watched = any(part.name in self._watched for part in inside)
            return inside if plain and not (watched or does.escape) else ()
        if node.name in self._watched:
            return ()
        edits = self._edits_matter and (does.edits or inside)
        return () if edits or any(repair.reads for repair in inside) else (node,)

    def is_known(self, leaf: Frame, position: Position) -> bool:
        """Say whether the one open request's mishaps were walked; if not, they now will be."""
        owner = self.owners.get((leaf.scope.workflow, leaf.node))
        # A command's failure is how its item comes to be set aside; an agent can also give up.
        if owner is None or (leaf.scope.tolerant and owner.id == leaf.node):
            return False
        frame = leaf if owner.id == leaf.node else list(frames(position.state.frame))[-2]
        standing = self.merger.data(frame, "")
        files = frozenset(position.written.values())  # which decide what else is checked
        request = type(leaf.request).__name__
        key = (leaf.scope.workflow, leaf.node, request, leaf.scope.tolerant, standing, files)
        known = key in self._walked
        self._walked.add(key)
        return known
