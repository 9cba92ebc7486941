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
    stepper = graph.stepper
    larger = larger_sizes(stepper.plan)
    if not graph.exhaustive:
        return _shrunk(sized(SIZES + larger), [], known, _RUNS_PAST_BUDGET, key), _RUNS_PAST_BUDGET
    batches = [(sized(larger), path, _RUNS_FOR_A_COLLECTION) for path in _to_collections(graph)]
    if not batches and _reads_text(stepper):
        batches = [(stepper, [next(stepper.starts())], _RUNS_FOR_TEXT)]
    found: list[Finding] = []
    for stepper, path, count in batches:
        seen = {*known, *(finding.identity for finding in found)}
        # Loading hypothesis would double pytest's start, so it waits for something to shrink.
        if drawn := _drawn(stepper, path, seen, count, key):
            drawn |= {each.identity: each for each in _shrunk(stepper, path, seen, count, key)}
            found += drawn.values()
    return found, sum(count for _, _, count in batches)


def _drawn(
    stepper: Stepper, path: list[Advance], known: Collection[object], count: int, key: str
) -> dict[object, Finding]:
    """Return what the plainest run from the end of a path shows, and then some random ones."""
    symptoms, random = Symptoms(stepper.plan, stepper.moves.candidates), Random(key)
    found: dict[object, Finding] = {}
    for number in range(count):
        walk = Walk(stepper, path).go_on(random.randrange if number else lambda _: 0)
        for steps, finding in walk.findings(symptoms, known):
            if finding.identity not in found:
                found[finding.identity] = walk.shown(steps, finding)
    return found


def _shrunk(
    stepper: Stepper, path: list[Advance], known: Collection[object], count: int, key: str
) -> list[Finding]:
    from ww_spec.verify.paths import sampling

    return sampling.search(stepper, path, known, count, key)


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


def _reads_text(stepper: Stepper) -> bool:
    nodes = uses.nodes_of(uses.reached(stepper.plan, stepper.workflow))
    return any(uses.is_users(name) for node in nodes for name in node.reads)
