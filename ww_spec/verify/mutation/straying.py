"""A replay that ends at the first step which its scenario does not expect."""

from collections.abc import Iterable

from ww_spec.engine import State
from ww_spec.engine.answers import Answer
from ww_spec.engine.requests import AgentWork, Execute, Request
from ww_spec.language.plan import Plan
from ww_spec.language.shapes import Entry
from ww_spec.verify.script import Script, UnscriptedError
from ww_spec.verify.suite import Suite
from ww_spec.verify.world import World


class _Impatient(Script):
    def __init__(self, scenario: Entry, expected: list[str]) -> None:
        super().__init__(scenario, improvise=True)
        self._expected, self._strayed = iter(expected), False

    def answers(self, request: Request, state: State, world: World) -> Iterable[Answer]:
        if self._strayed:
            return ()
        if isinstance(request, AgentWork | Execute):
            self._strayed = request.label.entry != next(self._expected, None)
        return super().answers(request, state, world)


def strays(scenario: Entry, plan: Plan, suite: Suite) -> bool:
    """Say whether a run surely leaves the `steps` that are expected. If not, play it in full."""
    if not (expected := scenario.get("expect", {}).get("steps")):
        return False
    try:
        done = _Impatient(scenario, expected).run(plan, suite.extensions, suite.project.files).steps
    except UnscriptedError:
        return False
    return bool(done != expected[: len(done)])
