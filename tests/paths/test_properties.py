"""What must hold of the engine and the explorer for any workflow."""

import pytest
from hypothesis import HealthCheck, assume, given, note, seed, settings
from hypothesis import strategies as st

from ww_spec.engine import RefusedError, codec
from ww_spec.engine.requests import Stop
from ww_spec.verify.paths import findings, sampling, scenarios
from ww_spec.verify.paths.graph import explore
from ww_spec.verify.paths.position import leaves
from ww_spec.verify.paths.stepping import Stepper
from ww_spec.verify.paths.symptoms import Symptoms

from . import generated
from .projects import assert_fails_alike, played


def over_projects(size, examples):
    @st.composite
    def suites(draw):
        made = generated.project(draw(st.randoms(use_true_random=False)), size)
        assume(made)
        note(made[0])
        return made[1]

    quiet = settings(
        max_examples=examples, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )
    return lambda test: seed(1)(quiet(given(suite=suites(), data=st.data())(test)))


def drawn_walk(suite, data):
    stepper = Stepper(suite.plan, "main", suite.extensions, sizes=(1, 2, 0, 3, 5))
    return stepper, data.draw(sampling.walks(stepper))


def assert_replays(suite, stepper, steps):
    text = scenarios.text([scenarios.scenario("walk", steps, stepper.presumed)])
    replay, faults = played(suite, text)
    assert replay.events == [event for step in steps for event in step.events], text
    assert (replay.status, faults) == ("completed", []), text


@over_projects(size=10, examples=60)
def test_the_engine_never_raises_and_a_drawn_run_replays(suite, data):
    stepper, walk = drawn_walk(suite, data)
    last = walk.positions[-1]
    if last.completed:
        assert_replays(suite, stepper, walk.steps)
    else:
        assert any(isinstance(leaf.request, Stop) for leaf in leaves(last.state))


@over_projects(size=10, examples=40)
def test_every_state_survives_being_stored(suite, data):
    for position in drawn_walk(suite, data)[1].positions[:60]:
        restored = codec.loads(codec.dumps(position.state))
        assert (restored, hash(restored)) == (position.state, hash(position.state))


class Seen:
    """What some paths show."""

    def __init__(self, plan):
        self.symptoms = Symptoms(plan)
        self.events, self.faults, self.completes, self.concurrent = set(), set(), False, False

    def add(self, step, position):
        for kind, label, detail, _ in step.events:
            if kind in ("started", "done", "chose"):
                self.events.add((kind, label.workflow, label.node, label.scope, detail))
        waiting = leaves(position.state)
        self.faults |= {f.identity for leaf in waiting for f in self.symptoms.of(leaf.request)}
        self.completes |= position.completed
        self.concurrent |= len(waiting) > 1


def enumerated(stepper, mishaps, most_steps):
    """Follow every path in every order, merging nothing. Retries make them endless, so a path
    has only so many mishaps and stops. Return what was seen, and whether that was all."""
    seen = Seen(stepper.plan)
    todo = [(advance, mishaps) for advance in stepper.starts()]
    for _ in range(most_steps):
        if not todo:
            break
        (step, position), left = todo.pop()
        seen.add(step, position)
        for leaf, moves in stepper.options(position):
            limit = getattr(leaf.request, "reason", "").startswith(
                ("loop", "goto", "assess", "hando", "pass")
            )
            for move in moves:
                if (cost := move.mishap or limit) <= left:
                    try:
                        todo.append(
                            (stepper.advance(position, leaf.request, move, None), left - cost)
                        )
                    except RefusedError:
                        continue
    return seen, not todo


def assert_agrees(suite, most_steps=2500):
    graph = explore(suite.plan, "main", suite.extensions, max_states=3000)
    if not graph.exhaustive:
        return False
    explored = Seen(suite.plan)
    for edge in graph.edges():
        explored.add(edge.step, graph.positions[edge.target])
    found = findings.of(graph)
    plain, _ = enumerated(graph.stepper, 2, most_steps)
    if plain.concurrent and any(finding.stop for finding in found):
        # One order is enough to fail, though it may hide what lies in another branch.
        assert plain.completes <= explored.completes
    else:
        assert plain.faults <= {finding.identity for finding in found}
        assert plain.events <= explored.events
        assert plain.completes <= explored.completes
    # The other way round, all that exploration tells of can be made to happen.
    for finding in found:
        if finding.scenario:
            assert_fails_alike(suite, finding)
    for state in list(graph.onward)[:: len(graph.onward) // 5 + 1]:
        path = graph.path_to(state) + graph.path_to_end(state)
        assert_replays(suite, graph.stepper, [edge.step for edge in path])
    # Every generated command and condition can pass, whatever is wrong beside it.
    traps = {finding.stop.reason for finding in found if finding.code == "cannot-pass"}
    assert traps <= {"loop_limit", "pass_incomplete", "items_unfinished"}
    if not graph.ends:
        assert any(finding.severity == "error" for finding in found)
    return True


@over_projects(size=4, examples=40)
def test_exploration_agrees_with_a_plain_enumeration(suite, data):
    assume(assert_agrees(suite))


@pytest.mark.slow
@over_projects(size=7, examples=600)
def test_exploration_agrees_on_larger_workflows(suite, data):
    assume(assert_agrees(suite, most_steps=10_000))
