"""Runs drawn by hypothesis: for users' own properties, and for what exploration does not reach."""

from collections.abc import Collection, Sequence

from hypothesis import (
    HealthCheck,
    Phase,
    Verbosity,
    currently_in_test_context,
    given,
    note,
    seed,
    settings,
)
from hypothesis import strategies as st

from ww_spec.engine.requests import Stop
from ww_spec.verify.paths import scenarios
from ww_spec.verify.paths.confined import confined
from ww_spec.verify.paths.entries import SIZES, larger_sizes
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.position import leaves
from ww_spec.verify.paths.stepping import Advance, Stepper
from ww_spec.verify.paths.symptoms import Symptoms
from ww_spec.verify.paths.walks import Walk
from ww_spec.verify.replay import Replay
from ww_spec.verify.result import Result, result_of
from ww_spec.verify.suite import Suite

_SHRINKS = 150
_FINDINGS = 3  # shrinking is slow, so any more are told of once these are mended


def runs(suite: Suite, workflow: str) -> st.SearchStrategy[Result]:
    """Return a strategy of a workflow's runs. A test that fails shows its run as a scenario."""
    sizes = SIZES + larger_sizes(suite.plan)
    return walks(Stepper(suite.plan, workflow, suite.extensions, sizes=sizes)).map(_result)


def _result(walk: Walk) -> Result:
    if currently_in_test_context():
        note(_Scenario(walk))
    last = walk.positions[-1]
    asked = [leaf.request for leaf in leaves(last.state)]
    stop = next((each for each in asked if isinstance(each, Stop)), None)
    status = "completed" if last.completed else "stopped" if stop else "endless"
    turns = [turn for step in walk.steps for turn in step.turns]
    top = last.above[0][0] if last.above else last.state
    message = stop.message if stop else ""
    return result_of(Replay(status, turns, top, dict(last.project), stop, message))


class _Scenario:
    """Written out only for the run that is shown."""

    def __init__(self, walk: Walk) -> None:
        self.walk = walk

    def __repr__(self) -> str:
        walk = self.walk
        return scenarios.text(
            [scenarios.scenario("a drawn run", walk.steps, walk.stepper.presumed)]
        )


def walks(stepper: Stepper, so_far: Sequence[Advance] = ()) -> st.SearchStrategy[Walk]:
    starts = [so_far] if so_far else [[start] for start in stepper.starts()]

    @st.composite
    def drawn(draw: st.DrawFn) -> Walk:
        def choose(count: int) -> int:
            # For a number, hypothesis would first read every module of the project for constants.
            left = range(count)
            while (half := len(left) // 2) > 0:
                left = left[-half:] if draw(st.booleans()) else left[:-half]
            return left[0]

        return Walk(stepper, starts[choose(len(starts))]).go_on(choose)

    return drawn()


class _FoundError(Exception):
    pass


class _ShortEnough(BaseException):
    """Ends the shrinking, which on a long run could take minutes."""


@confined()
def search(
    stepper: Stepper, so_far: Sequence[Advance], known: Collection[object], count: int, key: str
) -> list[Finding]:
    """Return the further findings that so many runs show, each with its path shrunk."""
    symptoms = Symptoms(stepper.plan, stepper.moves.candidates)
    found: list[Finding] = []
    while len(found) < _FINDINGS:
        seen = {*known, *(finding.identity for finding in found)}
        if not (finding := _one(walks(stepper, so_far), symptoms, seen, count, key)):
            break
        found.append(finding)
    return found


def _one(
    strategy: st.SearchStrategy[Walk], symptoms: Symptoms, known: set[object], count: int, key: str
) -> Finding | None:
    shortest: tuple[int, Finding, Walk] | None = None
    shrinks = 0

    @seed(key)
    @settings(
        parent=settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink],
        verbosity=Verbosity.quiet,
    )
    @given(strategy)
    def sound(walk: Walk) -> None:
        nonlocal shortest, shrinks
        if (shrinks := shrinks + bool(shortest)) > _SHRINKS:
            raise _ShortEnough
        if shown := next(walk.findings(symptoms, known), None):
            if not shortest or shown[0] <= shortest[0]:
                shortest = (*shown, walk)
            raise _FoundError

    try:
        sound()
    except (_FoundError, _ShortEnough):
        assert shortest
        return shortest[2].shown(*shortest[:2])
    return None
