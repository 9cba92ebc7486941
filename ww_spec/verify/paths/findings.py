"""All that a workflow's graph shows to be wrong, each with its shortest path."""

from collections.abc import Iterator
from itertools import chain

from ww_spec.engine import monitors
from ww_spec.language.plan import Command, Node, Work
from ww_spec.verify.paths import counterexamples, traps
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.graph import Graph
from ww_spec.verify.paths.position import leaves
from ww_spec.verify.paths.symptoms import Symptoms

_PATHS_TRIED = 30


def of(graph: Graph) -> list[Finding]:
    stepper = graph.stepper
    symptoms = Symptoms(stepper.plan, stepper.moves.candidates)
    found = list(traps.refused(graph))
    for state, position in enumerate(graph.positions):
        for leaf in leaves(position.state):
            found += [(state, finding) for finding in symptoms.of(leaf.request)]
    found = [(state, finding) for state, finding in found if not stepper.forces(finding.stop)]
    blocked = {state for state, finding in found if finding.stop} | set(graph.refusals)
    found += traps.find(graph, symptoms, blocked)
    sightings: dict[object, list[traps.Found]] = {}
    for state, finding in found:
        sightings.setdefault(finding.identity, []).append((state, finding))
    findings = [_plainest(graph, each[:_PATHS_TRIED]) for each in sightings.values()]
    return findings + list(_unreachable(graph)) if is_whole(graph, findings) else findings


def _plainest(graph: Graph, sightings: list[traps.Found]) -> Finding:
    """Return a finding with the first path that runs into no other breach, or else the first."""
    cases = (
        (finding, graph.stepper, [edge.step for edge in graph.path_to(at)], graph.positions[at])
        for at, finding in sightings
    )
    first = next(cases)
    alone = (case for case in chain([first], cases) if not counterexamples.breaches_another(*case))
    return counterexamples.shown(*next(alone, first))


def is_whole(graph: Graph, findings: list[Finding]) -> bool:
    """Say whether what the graph lacks cannot happen, and is not merely hidden behind a fault."""
    return graph.exhaustive and not graph.refusals and not any(each.stop for each in findings)


def happenings(graph: Graph) -> set[str]:
    """Return every name of every event on some path, if there is an invariant to ask."""
    events = set(graph.events("started", "chose") if graph.stepper.plan.invariants else ())
    return {name for event in events for name in monitors.names(event)}


def _unreachable(graph: Graph) -> Iterator[Finding]:
    workflow = graph.stepper.plan.workflows[graph.stepper.workflow]
    labels = (event.label for event in graph.events("started", "stopped"))
    reached = {label.node for label in labels if label.workflow == workflow.name}
    missed: list[Node] = []
    index = 0
    while index < len(workflow.nodes):
        node = workflow.nodes[index]
        unreached = node.role == "step" and node.id not in reached
        if unreached and not any(node.path == other.path for other in missed):
            missed.append(node)
        # Repairs, and the steps inside one that is told of already, are not told of.
        index = node.end if unreached or isinstance(node.does, Work | Command) else index + 1
    for node in missed:
        yield Finding("unreachable", node.at, f"no path of `{workflow.name}` reaches `{node.path}`")
