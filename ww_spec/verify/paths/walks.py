"""One run, by someone else's choices, with the awkward text that exploration leaves out."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from ww_spec.engine import RefusedError
from ww_spec.engine.answers import HandIn, Ran
from ww_spec.engine.requests import AgentWork, Execute, Request, Stop
from ww_spec.language.plan import Pairs
from ww_spec.verify.paths import counterexamples, texts, uses
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.paths.moves import Move
from ww_spec.verify.paths.position import leaves
from ww_spec.verify.paths.stepping import Advance, Stepper
from ww_spec.verify.paths.symptoms import Symptoms

_CHOICES = 450  # hypothesis drops a run that draws much more; the rest takes first moves
_RETRIES = 2  # at one stop
_ODDS = 6  # against a mishap

Pick = Callable[[Sequence[Any]], Any]


class Walk:
    def __init__(self, stepper: Stepper, so_far: Sequence[Advance]) -> None:
        self.stepper = stepper
        self.steps = [step for step, _ in so_far]
        self.positions = [position for _, position in so_far]  # after each step

    def go_on(self, choose: Callable[[int], int]) -> "Walk":
        """Walk to the end, or to a stop that the operator gives up at. Choice 0 is the plainest."""
        stepper, left = self.stepper, iter(range(_CHOICES))

        def pick(options: Sequence[Any]) -> Any:
            free = len(options) > 1 and next(left, None) is not None
            return options[choose(len(options)) if free else 0]

        retries: Counter[str] = Counter()
        while options := stepper.options(position := self.positions[-1]):
            place = pick(range(len(options)))
            leaf, moves = options[place]
            retries[leaf.request.id] += isinstance(leaf.request, Stop)
            if retries[leaf.request.id] > _RETRIES:
                break
            likely = [move for move in moves if not move.mishap]
            move = pick(moves if len(likely) == len(moves) else likely * _ODDS + moves)
            move = _awkward(stepper, leaf.request, move, pick)
            try:
                among = place if len(options) > 1 else None
                step, position = stepper.advance(position, leaf.request, move, among)
            except RefusedError:
                break
            self.steps.append(step)
            self.positions.append(position)
        return self

    def findings(
        self, symptoms: Symptoms, known: Collection[object]
    ) -> Iterator[tuple[int, Finding]]:
        """Yield what is new, each with the number of steps to it."""
        for count, position in enumerate(self.positions, 1):
            for leaf in leaves(position.state):
                for finding in symptoms.of(leaf.request):
                    if finding.identity not in known and not self.stepper.forces(finding.stop):
                        yield count, finding

    def shown(self, count: int, finding: Finding) -> Finding:
        steps, position = self.steps[:count], self.positions[count - 1]
        return counterexamples.shown(finding, self.stepper, steps, position)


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
