"""What can still be read once a run has come to a node. In doubt, a thing counts as read.

Nodes are numbered in order, so it takes two numbers: the earliest node that the run can still come
to, and the latest one that reads the thing.
"""

from collections.abc import Iterator

from ww_spec.language import plan as kinds
from ww_spec.language import templates
from ww_spec.language.plan import Node, Plan, Workflow
from ww_spec.verify.paths import uses

ITEMS = "items:"  # stands among the names for the collections

_DECIDES = (kinds.Handoff, kinds.RunChild)
_COMES_BACK = (kinds.Loop, kinds.Each, kinds.Repeat, kinds.Parallel, kinds.Work, kinds.Command)
_IN_ORDER = (kinds.Main, kinds.Group, kinds.Hooked, kinds.Once, kinds.Report)


def monitor(index: int) -> str:
    """Return what stands among the names for an invariant's monitor."""
    return f"invariant:{index}"


class Liveness:
    def __init__(self, plan: Plan, start: str, skips: bool) -> None:
        """With `skips`, a step may be forced, and so not set what it declares."""
        self.plan, self.skips = plan, skips
        reached = uses.reached(plan, start)
        nodes = list(uses.nodes_of(reached))
        # Of any other value, only whether it is set makes a difference.
        self.deciding = {name for n in nodes if isinstance(n.does, _DECIDES) for name in n.reads}
        if any(isinstance(node.does, kinds.Handoff) for node in nodes):
            self.deciding |= {variable.name for each in reached for variable in each.inputs}
        arguments = [
            (variable, templates.names_in(dict(node.does.arguments)[variable.name]))
            for node in nodes
            if isinstance(node.does, kinds.Call)
            for variable in plan.workflows[node.does.workflow].inputs
        ]
        for _ in reached:
            for variable, names in arguments:
                if variable.schema or variable.name in self.deciding:
                    self.deciding.update(names)
        # A field that is not set reads as empty, which only these can refuse.
        passed = (name for n in nodes if isinstance(n.does, kinds.Call) for name in n.reads)
        self.fields = {name.partition(".field.")[2] for name in (*self.deciding, *passed)}
        self.fields.update(name for each in reached for p in each.pools for name in p.unique)
        saved = {name for node in nodes for name in uses.saved(node)}
        self._colliding = {
            name
            for one in saved
            for other in saved
            if other.startswith(f"{one}.")
            for name in (one, other)
        }
        self._judged_at: dict[str, list[str]] = {}
        for index, invariant in enumerate(plan.invariants):
            event = invariant.other if invariant.form == "after" else invariant.event
            self._judged_at.setdefault(uses.step_of(event), []).append(monitor(index))
        self._own: dict[str, dict[str, int]] = {}
        self._tables: dict[str, tuple[list[int], dict[str, int]]] = {}

    def of(self, name: str) -> tuple[list[int], dict[str, int]]:
        """Return each node's earliest successor, and each name's latest reader."""
        if name not in self._tables:
            workflow = self.plan.workflows[name]
            last = dict(self._reads(workflow))
            for node in workflow.nodes:
                for other in self._entered(name, node):
                    for read in self._reads(self.plan.workflows[other]):
                        last[read] = max(last.get(read, 0), node.id)
            last |= dict.fromkeys(self._colliding, len(workflow.nodes))
            closing = [
                n for n, each in enumerate(self.plan.invariants) if each.form == "completes_with"
            ]
            last |= dict.fromkeys(map(monitor, closing), len(workflow.nodes))
            self._tables[name] = (_horizons(workflow), last)
        return self._tables[name]

    def _entered(self, workflow: str, node: Node) -> list[str]:
        if isinstance(node.does, kinds.Call):
            return uses.reach(self.plan, node.does.workflow)
        if not isinstance(node.does, kinds.Handoff):
            return []
        known = node.does.target in self.plan.workflows
        return uses.reach(self.plan, node.does.target if known else workflow)

    def _reads(self, workflow: Workflow) -> dict[str, int]:
        """Return the latest reader of each name, leaving out reads that cannot tell paths apart."""
        if workflow.name in self._own:
            return self._own[workflow.name]
        nodes = workflow.nodes
        last = self._own[workflow.name] = dict.fromkeys((v.name for v in workflow.inputs), 0)
        last |= dict.fromkeys(workflow.outputs, len(nodes))
        landings = {target for _, target in _gotos(workflow)} | {nodes[0].does.identity}
        # A goto takes back the values that commands were given.
        fleeting = {v.name for n in nodes if type(n.does) is kinds.Command for v in n.does.inputs}

        def walk(node: Node, surely: frozenset[str]) -> frozenset[str]:
            if node.id in landings:
                surely = frozenset()
            for name in (*_needs(workflow.name, node), *self._judged_at.get(node.name, ())):
                if name in self.deciding or not (name in surely or name in workflow.lists):
                    last[name] = max(last.get(name, 0), node.end - 1)
            if isinstance(node.does, _IN_ORDER):
                for child in node.children:
                    surely = walk(nodes[child], surely)
                return surely
            sets = {*uses.handed_back(node), *uses.saved(node)} - fleeting
            after = surely | sets if sets else surely
            for child in node.children:
                # A check sees the hand-in that it checks.
                walk(nodes[child], after if isinstance(nodes[child].does, kinds.Check) else surely)
            skipped = self.skips or any(node.id < landing < node.end for landing in landings)
            return frozenset() if skipped else after

        walk(nodes[0], frozenset())
        return last


def _needs(workflow: str, node: Node) -> Iterator[str]:
    """Yield the values that a node reads, and the notes and collections as well."""
    does = node.does
    yield from node.reads
    if isinstance(does, kinds.Command):
        yield from (variable.name for variable in does.inputs)
    if isinstance(does, kinds.Work):
        if does.artifact_from:
            yield f"artifact:{workflow}:{does.artifact_from}"
        if does.rules:
            yield f"rules:{workflow}:{node.id}"
    uses_items = ("collects", "loads_items", "until_resolved")
    if isinstance(does, kinds.Each | kinds.Once) or any(getattr(does, k, "") for k in uses_items):
        yield ITEMS


def _gotos(workflow: Workflow) -> list[tuple[Node, int]]:
    found = []
    for node in workflow.nodes:
        if isinstance(node.does, kinds.Assess):
            found += [(node, outcome.goto) for outcome in node.does.outcomes if outcome.goto]
        elif isinstance(node.does, kinds.Work) and node.does.escape:
            found.append((node, node.does.escape))
    return found


def _horizons(workflow: Workflow) -> list[int]:
    nodes = workflow.nodes
    earliest = list(range(len(nodes)))
    for node in nodes:
        if earliest[node.id] == node.id and isinstance(node.does, _COMES_BACK):
            earliest[node.id : node.end] = [node.id] * (node.end - node.id)
    # A step's closing hooks run before its goto is taken.
    ends = {node.path: node.end for node in reversed(nodes)}
    jumps = sorted(((ends[s.path], earliest[t]) for s, t in _gotos(workflow)), reverse=True)
    for end, landing in jumps:
        earliest = [min(first, landing) if first < end else first for first in earliest]
    if identity := nodes[0].does.identity:
        earliest[identity : nodes[identity].end] = [0] * (nodes[identity].end - identity)
    return earliest
