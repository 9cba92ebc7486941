"""Runs drawn by hypothesis: beyond the state budget, with larger collections and awkward text."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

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

from ww_spec.engine import RefusedError
from ww_spec.engine.answers import HandIn, Ran
from ww_spec.engine.requests import AgentWork, Execute, Request, Stop
from ww_spec.language.plan import Pairs, Plan
from ww_spec.verify.paths import counterexamples, scenarios, texts, uses
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.moves import SIZES, Move
from ww_spec.verify.paths.position import Position, leaves
from ww_spec.verify.paths.stepping import Step, Stepper
from ww_spec.verify.paths.symptoms import Symptoms
from ww_spec.verify.replay import Replay
from ww_spec.verify.result import Result, result_of
from ww_spec.verify.suite import Suite

LARGER = (3, 5)
_MOST_ENTRIES = 50
_DRAWS = 600  # hypothesis drops a run that draws much more; the rest takes first moves
_RETRIES = 2  # at one stop
_SHRINKS = 150
_ODDS = 6  # against a mishap

Pick = Callable[[Sequence[Any]], Any]


class Walk(NamedTuple):
    steps: list[Step]
    positions: list[Position]  # after each step


def sizes(plan: Plan) -> tuple[int, ...]:
    """Return the sizes of collections to draw, among them one that exceeds each `at_most`."""
    counted = [min(each.at_most + 1, _MOST_ENTRIES) for each in plan.invariants if each.at_most]
    return tuple(dict.fromkeys([*SIZES, *LARGER, *counted]))


def runs(suite: Suite, workflow: str) -> st.SearchStrategy[Result]:
    """Return a strategy of a workflow's runs. A test that fails shows its run as a scenario."""
    stepper = Stepper(suite.plan, workflow, suite.extensions, sizes=sizes(suite.plan))

    def result(walk: Walk) -> Result:
        data = scenarios.scenario("a drawn run", walk.steps, stepper.presumed)
        if currently_in_test_context():
            note(scenarios.text([data]))
        last = walk.positions[-1]
        asked = [leaf.request for leaf in leaves(last.state)]
        stop = next((each for each in asked if isinstance(each, Stop)), None)
        status = "completed" if last.completed else "stopped" if stop else "endless"
        turns = [turn for step in walk.steps for turn in step.turns]
        top = last.above[0][0] if last.above else last.state
        message = stop.message if stop else ""
        return result_of(Replay(status, turns, top, dict(last.project), stop, message))

    return walks(stepper).map(result)


def walks(stepper: Stepper) -> st.SearchStrategy[Walk]:
    starts = list(stepper.starts())

    @st.composite
    def drawn(draw: st.DrawFn) -> Walk:
        left = iter(range(_DRAWS))

        def pick(options: Sequence[Any]) -> Any:
            if len(options) == 1 or next(left, None) is None:
                return options[0]
            # Only numbers from a fixed range are drawn alike in every project.
            return options[draw(st.sampled_from(range(len(options))))]

        step, position = pick(starts)
        walk = Walk([step], [position])
        retries: Counter[str] = Counter()
        while options := stepper.options(position):
            place = pick(range(len(options)))
            leaf, moves = options[place]
            request = leaf.request
            if isinstance(request, Stop):
                retries[request.id] += 1
                if retries[request.id] > _RETRIES:
                    break
            likely = [move for move in moves if not move.mishap]
            move = pick(moves if len(likely) == len(moves) else likely * _ODDS + moves)
            move = _awkward(stepper, request, move, pick)
            try:
                several = place if len(options) > 1 else None
                step, position = stepper.advance(position, request, move, several)
            except RefusedError:
                break
            walk.steps.append(step)
            walk.positions.append(position)
        return walk

    return drawn()


def _awkward(stepper: Stepper, request: Request, move: Move, pick: Pick) -> Move:
    """Put other text where any text is allowed."""
    given, deciding = move.answer, stepper.liveness.deciding

    def other(text: str) -> str:
        return str(pick((text, *texts.AWKWARD)))

    def among(pairs: Pairs, free: Collection[str]) -> Pairs:
        return tuple((name, other(text) if name in free else text) for name, text in pairs)

    if isinstance(request, AgentWork) and isinstance(given, HandIn):
        form = request.form
        variables = {v.name for v in form.variables if not (v.schema or v.choices)}
        metadata = {s.key for s in form.metadata if f"ww.{s.store}.{s.path}" not in deciding}
        items = tuple(item._replace(text=other(item.text)) for item in given.records.items)
        given = given._replace(
            variables=among(given.variables, variables - deciding - {"task_id"}),
            metadata=among(given.metadata, metadata),
            records=given.records._replace(items=items),
        )
    elif isinstance(request, Execute) and request.reads_output and given == Ran() == move.usual:
        node = stepper.plan.workflows[request.label.workflow].nodes[request.label.node]
        if not request.program.empty and deciding.isdisjoint(uses.saved(node)):
            given = Ran(stdout=other(""))
    return move._replace(answer=given)


class _FoundError(Exception):
    pass


class _ShortEnough(BaseException):
    """Ends the shrinking, which on a long run could take minutes."""


def search(stepper: Stepper, known: list[Finding], count: int, key: object) -> list[Finding]:
    """Return the further findings that so many runs show, each with its path shrunk."""
    symptoms = Symptoms(stepper.plan, stepper.moves.candidates)
    seen = {finding.identity for finding in known}
    found: list[Finding] = []
    latest: list[tuple[Finding, Walk, int]] = []
    tries = 0

    def new(walk: Walk) -> Iterator[tuple[Finding, Walk, int]]:
        for index, position in enumerate(walk.positions):
            for leaf in leaves(position.state):
                for finding in symptoms.of(leaf.request):
                    if finding.identity not in seen and not stepper.forces(finding.stop):
                        yield finding, walk, index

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
    @given(walks(stepper))
    def sound(walk: Walk) -> None:
        nonlocal tries
        tries += bool(latest)
        if tries > _SHRINKS:
            raise _ShortEnough
        if shown := next(new(walk), None):
            latest[:] = [min([*latest, shown], key=lambda each: each[2])]
            raise _FoundError

    # Shrinking is slow, and a workflow with more faults than this is told of them next time.
    for _ in range(3):
        tries = 0
        latest.clear()
        try:
            sound()
            break
        except (_FoundError, _ShortEnough):
            finding, walk, index = latest[0]
            seen.add(finding.identity)
            steps = walk.steps[: index + 1]
            found.append(counterexamples.shown(finding, stepper, steps, walk.positions[index]))
    return found
