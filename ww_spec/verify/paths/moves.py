"""Every answer that a request can get, worked out from what the request says of itself.

The first is always one that gets on with the work.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ww_spec.engine import defaults, forms
from ww_spec.engine.answers import (
    Answer,
    Approved,
    ChildStarted,
    Chosen,
    Force,
    GiveUp,
    HandIn,
    Ran,
    Records,
    Retry,
    Verdict,
)
from ww_spec.engine.kinds.loop import Round
from ww_spec.engine.requests import AgentWork, Approve, Choose, Execute, Form, Stop
from ww_spec.engine.state import Frame
from ww_spec.extensions.registry import Extensions
from ww_spec.language.plan import Node, Pairs, Plan, Variable
from ww_spec.verify.paths import edits, premises, texts, uses
from ww_spec.verify.paths.entries import SIZES, Entries
from ww_spec.verify.paths.position import Position, frames, visit

_GENERATIONS = 2
_MOST_TOGETHER = 200  # hand-ins that combine values
Forces = Callable[[Stop], bool]


class Move(NamedTuple):
    answer: Answer
    usual: Answer | None = None  # what a scenario that says nothing would give
    files: Pairs | None = None  # what the agent wrote, if it matters which
    mishap: bool = False


_FAILS = Move(Ran(exit=1), mishap=True)
_INTERRUPTED = Move(Ran(interrupted=True), mishap=True)
_NOT_THERE = Move(Ran(exit=127), mishap=True)
_GIVES_UP = Move(GiveUp("It cannot be done."), mishap=True)
_RETRY = Move(Retry())
_FORCE = Move(Force("Go on regardless."), mishap=True)


class Moves:
    def __init__(
        self,
        plan: Plan,
        workflow: str,
        extensions: Extensions,
        deciding: set[str],
        forces: Forces | None = None,
        sizes: tuple[int, ...] = SIZES,
    ) -> None:
        self.plan, self.extensions, self.deciding = plan, extensions, deciding
        self.forces = forces
        self.candidates = premises.candidates(plan, workflow)
        self._entries = Entries(plan, sizes, self.candidates)
        nodes = uses.nodes_of(uses.reached(plan, workflow))
        self._can_stick = any(map(uses.has_conditions, nodes))

    def of(self, leaf: Frame, position: Position) -> list[Move]:
        request = leaf.request
        if isinstance(request, Execute):
            return self._runs(request, leaf, position)
        if isinstance(request, AgentWork):
            # Elsewhere, giving up and being asked again leads to the same state.
            gives_up = leaf.scope.tolerant and request.label.phase != "input"
            return self._hand_ins(request, position) + [_GIVES_UP] * gives_up
        if isinstance(request, Stop):
            hopeless = request.missing or request.reason == "invariant_breached"
            retries = [_RETRY] * bool(request.retry and not hopeless)
            return retries + [_FORCE] * self.may_force(request)
        if isinstance(request, Choose):
            return [Move(Chosen(label)) for label, _ in request.outcomes]
        if isinstance(request, Approve):
            return [Move(Approved(str(position.edits)))]
        # By a handoff a child can come to have children, and those too, without end.
        return [Move(ChildStarted())] * (len(position.above) < _GENERATIONS)

    def may_force(self, stop: Stop) -> bool:
        return bool(stop.force and self.forces and self.forces(stop))

    def _node(self, request: AgentWork | Execute) -> Node:
        return self.plan.workflows[request.label.workflow].nodes[request.label.node]

    def _runs(self, execute: Execute, leaf: Frame, position: Position) -> list[Move]:
        program = execute.program
        usual = self.extensions.stand_in(execute) if program.handler else defaults.success(execute)
        passes = [usual]
        if execute.must_print == "items":
            passes = [Ran(stdout=text) for text in self._entries.printed(leaf.scope)]
        elif execute.reads_output and not (program.handler or program.empty or program.equals):
            names = (*program.outputs, *uses.saved(self._node(execute)))
            wanted = execute.prints or [v for name in names for v in self.candidates.get(name, ())]
            if wanted and program.at_least is None and program.at_most is None:
                passes = [Ran(stdout=text) for text in wanted]
        elif program.handler:
            for name in filter(self.candidates.__contains__, program.outputs):
                texts_for = self.candidates[name]
                passes = [
                    r._replace(values=_set(r.values, name, t)) for r in passes for t in texts_for
                ]
        moves = [Move(ran, usual) for ran in passes]
        return [*moves, _FAILS, _INTERRUPTED, *[_NOT_THERE] * bool(program.files)]

    def _hand_ins(self, work: AgentWork, position: Position) -> list[Move]:
        form = work.form
        usual = defaults.hand_in(work, position.state)
        found = [usual]
        if form.breaks or form.continues:
            ways = ["break"] * bool(form.breaks) + [""] + ["continue"] * bool(form.continues)
            found = [usual._replace(loop=way) for way in ways]
        if form.choices or form.collects:
            records = list(self._records(work, position, usual.records))
            found = [each._replace(records=chosen) for each in found for chosen in records]
        if form.selections:
            none = tuple((step, ()) for step, _ in form.selections)
            found += [each._replace(selections=none) for each in found]
        if form.variables or form.metadata:
            found = self._with_values(form, position, found)
        moves = [
            Move(each, usual, files) for files in self._files(work, position) for each in found
        ]
        for failed in form.verdicts:
            verdicts = tuple(Verdict(rule.id, rule is not failed) for rule in form.verdicts)
            moves.append(Move(usual._replace(verdicts=verdicts), usual, mishap=True))
        return moves

    def _records(self, work: AgentWork, position: Position, usual: Records) -> Iterator[Records]:
        form = work.form
        for added in self._entries.added(work, position) if form.collects else [Records()]:
            for choice in [label for label, _ in form.choices] or [""]:
                yield usual._replace(items=added.items, children=added.children, choice=choice)

    def _with_values(self, form: Form, position: Position, found: list[HandIn]) -> list[HandIn]:
        """Try each value of each variable; and together, those that decide something later."""
        slots = [("variables", v.name, v) for v in form.variables] + [
            ("metadata", save.key, Variable(f"ww.{save.store}.{save.path}", choices=save.choices))
            for save in form.metadata
            if not save.append or f"ww.{save.store}.{save.path}" in self.candidates
        ]
        if not any(
            v.choices or v.name in self.candidates or v.name == "task_id" for *_, v in slots
        ):
            return found
        alone = []
        for field, key, variable in slots:
            first, *others = self._values(variable, position)
            if variable.name in self.deciding and len(found) * len(others) < _MOST_TOGETHER:
                found = [_put(each, field, key, v) for v in (first, *others) for each in found]
            else:
                found = [_put(each, field, key, first) for each in found]
                alone += [(field, key, value) for value in others]
        return found + [_put(found[0], *one) for one in alone]

    def _values(self, variable: Variable, position: Position) -> tuple[str, ...]:
        if variable.choices:
            return variable.choices
        if variable.name == "task_id" and not position.state.task.id and position.above:
            return (position.above[-1][1].label.child.replace("REQUEST", "CHILD"),)
        wanted = self.candidates.get(variable.name, ()) if variable.name != "task_id" else ()
        if fitting := tuple(text for text in wanted if not forms.value_fault(variable, text)):
            return fitting
        path = variable.name.removeprefix("ww.metadata.").removeprefix(uses.PROJECT)
        return (texts.fitting(variable._replace(name=path)),)

    def _files(self, work: AgentWork, position: Position) -> list[Pairs | None]:
        found: list[Pairs | None] = [None]
        if not work.edits:
            return found
        rules = getattr(self._node(work).does, "rules", ())
        selectors = tuple(dict.fromkeys(rule.selector for rule in rules if any(rule.selector)))
        if selectors and not work.failures and visit(work.label) not in position.written:
            found += edits.choices(selectors, work.writes)
        if self._can_stick and _in_idle_round(position):
            found.append(())
        return found


def _in_idle_round(position: Position) -> bool:
    tree = str(position.edits)
    states = [position.state, *(state for state, _ in position.above)]
    return any(
        type(frame.data) is Round and frame.data.tree == tree
        for state in states
        for frame in frames(state.frame)
    )


def _put(hand_in: HandIn, field: str, key: str, value: str) -> HandIn:
    if field == "variables":
        return hand_in._replace(variables=_set(hand_in.variables, key, value))
    return hand_in._replace(metadata=_set(hand_in.metadata, key, value))


def _set(pairs: Pairs, key: str, value: str) -> Pairs:
    return tuple((dict(pairs) | {key: value}).items())
