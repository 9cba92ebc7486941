"""What must hold of the engine and the explorer for any workflow."""

import math
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, assume, event, given, note, seed, settings
from hypothesis import strategies as st

from ww_spec.engine import RefusedError, codec
from ww_spec.engine.requests import Stop
from ww_spec.language.plan import Command
from ww_spec.verify.diff.calls import agent_calls
from ww_spec.verify.mutation import AlreadyFailingError, trial, verdicts
from ww_spec.verify.paths import findings, sampling, scenarios
from ww_spec.verify.paths.detours import Detours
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

    def __init__(self, graph):
        self.symptoms, self.spared = Symptoms(graph.stepper.plan), graph.spared
        self.events, self.faults, self.completes, self.concurrent = set(), set(), False, False

    @property
    def shown(self):
        return (self.events, self.faults, self.completes)

    def add(self, step, position):
        for kind, label, detail, _ in step.events:
            if kind in ("started", "done", "chose"):
                # A repair that leaves no trace is walked for one item or child, not for each.
                owner = self.spared.get((label.workflow, label.node - 1))
                once = label.phase == "repair" and owner and isinstance(owner.does, Command)
                scope = "" if once else label.scope
                self.events.add((kind, label.workflow, label.node, scope, detail))
        waiting = leaves(position.state)
        self.faults |= {f.identity for leaf in waiting for f in self.symptoms.of(leaf.request)}
        self.completes |= position.completed
        self.concurrent |= len(waiting) > 1


def enumerated(graph, mishaps, most_steps):
    """Follow every path in every order, merging nothing. Retries make them endless, so a path
    has only so many mishaps and stops. Return what was seen, and whether that was all."""
    seen, stepper = Seen(graph), graph.stepper
    todo = [(advance, mishaps) for advance in stepper.starts()]
    for _ in range(most_steps):
        if not todo:
            break
        (step, position), left = todo.pop()
        seen.add(step, position)
        for leaf, moves in stepper.options(position):
            for move in moves:
                if (cost := cost_of(leaf.request, move)) <= left:
                    with suppress(RefusedError):
                        advance = stepper.advance(position, leaf.request, move, None)
                        todo.append((advance, left - cost))
    return seen, not todo


def cost_of(request, move):
    limits = ("loop", "goto", "assess", "hando", "pass")
    return bool(move and move.mishap) or getattr(request, "reason", "").startswith(limits)


def within(graph, mishaps):
    """Return what the graph shows on paths with only so many mishaps."""
    seen, most_left = Seen(graph), {}
    todo = [(edge, mishaps) for edge in graph.starts]
    while todo:
        edge, left = todo.pop()
        if (left := left - cost_of(edge.step.request, edge.step.move)) >= 0:
            seen.add(edge.step, graph.positions[edge.target])
            if left > most_left.get(edge.target, -1):
                most_left[edge.target] = left
                todo += [(following, left) for following in graph.after(edge.target)]
    return seen


def assert_agrees(suite, most_steps=2500):
    graph = explore(suite.plan, "main", suite.extensions, max_states=3000)
    if not graph.exhaustive:
        return False
    found, explored = findings.of(graph), within(graph, math.inf)
    plain, complete = enumerated(graph, 2, most_steps)
    assert explored.faults <= {finding.identity for finding in found}
    # One order is enough to fail, though it may hide what lies in another branch.
    if not (plain.concurrent and any(finding.stop for finding in found)):
        assert plain.completes <= explored.completes
        assert plain.faults <= explored.faults
        assert plain.events <= explored.events
        # Unless the graph has something that takes more mishaps than the enumeration tries.
        if complete and within(graph, 2).shown == explored.shown:
            assert plain.shown == explored.shown
            event("equal")
    # The other way round, all that exploration tells of can be made to happen.
    for finding in found:
        if finding.scenario:
            assert_fails_alike(suite, finding)
    for state in list(graph.onward)[:: len(graph.onward) // 5 + 1]:
        path = graph.path_to(state) + graph.path_to_end(state)
        assert_replays(suite, graph.stepper, [edge.step for edge in path])
    # Every generated command and condition can pass, whatever is wrong beside it.
    traps = {finding.stop.reason for finding in found if finding.code == "cannot-pass"}
    assert traps <= {"loop_limit", "goto_limit", "pass_incomplete", "items_unfinished"}
    if not graph.ends:
        assert any(finding.severity == "error" for finding in found)
    return True


@over_projects(size=4, examples=40)
def test_exploration_agrees_with_a_plain_enumeration(suite, data):
    assume(assert_agrees(suite))


@over_projects(size=5, examples=40)
def test_a_failure_that_is_walked_once_counts_in_every_visit(suite, data):
    def calls():
        plan = suite.plan._replace(invariants=())
        graph = explore(plan, "main", suite.extensions, 1000, budgets=True)
        assume(graph.exhaustive)
        return agent_calls(graph)

    with patch.object(Detours, "_traceless", return_value=()):
        in_full = calls()
    assert calls() == in_full


@over_projects(size=4, examples=20)
def test_no_invariant_notices_an_edit_that_is_not_walked(suite, data):
    assume(suite.plan.invariants)
    assume(explore(suite.plan, "main", suite.extensions, 150).exhaustive)
    with suppress(AlreadyFailingError):
        quick = list(verdicts(suite))
        with patch.object(trial, "only_bystanders", return_value=False):
            assert quick == list(verdicts(suite))


@pytest.mark.slow
@over_projects(size=7, examples=150)
def test_exploration_agrees_on_larger_workflows(suite, data):
    assume(assert_agrees(suite, most_steps=10_000))
