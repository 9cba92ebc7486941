"""What is tried beyond a graph: the paths past its budget, larger collections and awkward text."""

from collections.abc import Callable, Collection
from random import Random

from ww_spec.engine.answers import Answer, HandIn
from ww_spec.engine.requests import AgentWork, Execute
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.entries import SIZES, larger_sizes
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.graph import Graph
from ww_spec.verify.paths.stepping import Advance, Stepper
from ww_spec.verify.paths.symptoms import Symptoms
from ww_spec.verify.paths.walks import Walk

_RUNS_PAST_BUDGET = 100
_RUNS_FOR_A_COLLECTION = 6
_RUNS_FOR_TEXT = 3

Sized = Callable[[tuple[int, ...]], Stepper]  # one that draws collections of these sizes


def search(
    graph: Graph, sized: Sized, known: Collection[object], key: str
) -> tuple[list[Finding], int]:
    """Return the further findings, and the most runs that were drawn."""
    larger = larger_sizes(graph.stepper.plan)
    if graph.exhaustive:
        batches = [(path, larger, _RUNS_FOR_A_COLLECTION) for path in _to_collections(graph)]
    else:
        batches = [([], SIZES + larger, _RUNS_PAST_BUDGET)]
    if not batches:
        return _with_awkward_text(graph.stepper, known, key)
    from ww_spec.verify.paths import sampling

    found: list[Finding] = []
    for path, sizes, count in batches:
        seen = {*known, *(finding.identity for finding in found)}
        found += sampling.search(sized(sizes), path, seen, count, key)
    return found, sum(count for _, _, count in batches)


def _to_collections(graph: Graph) -> list[list[Advance]]:
    """Return a shortest path to each step that adds items or children."""
    first: dict[tuple[str, int], int] = {}
    for source, _, (request, move, *_) in graph.edges():
        if isinstance(request, AgentWork | Execute) and move and _adds(request, move.answer):
            first.setdefault((request.label.workflow, request.label.node), source)
    paths = map(graph.path_to, first.values())
    return [[(edge.step, graph.positions[edge.target]) for edge in path] for path in paths]


def _adds(request: AgentWork | Execute, given: Answer) -> bool:
    if isinstance(given, HandIn):
        return bool(given.records.items or given.records.children)
    return isinstance(request, Execute) and request.must_print == "items"


def _with_awkward_text(
    stepper: Stepper, known: Collection[object], key: str
) -> tuple[list[Finding], int]:
    """Text alone leaves nothing to shrink, and loading hypothesis would double pytest's start."""
    plan = stepper.plan
    nodes = uses.nodes_of(plan.workflows[name] for name in uses.reach(plan, stepper.workflow))
    reads = (name for node in nodes for name in node.reads)
    if not any(name.startswith(uses.METADATA) or not name.startswith("ww.") for name in reads):
        return [], 0
    symptoms, choose = Symptoms(plan, stepper.moves.candidates), Random(key).randrange
    found: dict[object, Finding] = {}
    for _ in range(_RUNS_FOR_TEXT):
        walk = Walk(stepper, [next(stepper.starts())]).go_on(choose)
        found |= {each[1].identity: walk.shown(*each) for each in walk.findings(symptoms, known)}
    return list(found.values()), _RUNS_FOR_TEXT
