"""The faults that one request shows, whatever came before it or comes after."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from ww_spec.engine.requests import AgentWork, Approve, Execute, Request, Stop
from ww_spec.language import templates
from ww_spec.language.plan import Call, Command, Node, Plan
from ww_spec.language.problems import nearest, one_of
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.replay import Turn

MISLEADS = {"handoff_failed": "bad-handoff", "child_failed": "bad-call", "call_failed": "bad-call"}


class Symptoms:
    def __init__(self, plan: Plan, guessed: Collection[str] = ()) -> None:
        """`guessed` are the values whose text the walk made up: the workflow is not to blame."""
        self.plan, self.guessed = plan, guessed
        self._fields: dict[str, set[str] | None] = {}

    def node(self, request: Request) -> Node:
        return self.plan.workflows[request.label.workflow].nodes[request.label.node]

    def is_guess(self, stop: Stop) -> bool:
        return stop.reason in MISLEADS and any(n in self.guessed for n in self.node(stop).reads)

    def of(self, request: Request) -> Iterator[Finding]:
        label = request.label
        if isinstance(request, Stop):
            yield from self._of_stop(request)
            return
        if isinstance(request, AgentWork) and request.artifact_from and not request.artifacts:
            message = (
                f"`{label.name}` takes its artifact from `{request.artifact_from}`, "
                "which has saved none on this path"
            )
            yield Finding("empty-artifact", label.at, message)
        if isinstance(request, AgentWork | Execute) and self.node(request).reads:
            yield from self._unfilled(request)
        if label.item and isinstance(request, AgentWork | Execute | Approve):
            # A call asks for nothing itself, so what it reads shows in the steps inside it.
            paths = label.path.split(">")[:-1]
            calls = [
                (workflow, node)
                for workflow, node in self._calls
                if node.path in paths
                and label.workflow in uses.reach(self.plan, node.does.workflow)
            ]
            for workflow, node in ((label.workflow, self.node(request)), *calls):
                yield from self._of_fields(workflow, node)

    def _unfilled(self, request: AgentWork | Execute) -> Iterator[Finding]:
        """In these texts, a value that is not set stops nothing: the templates stay as they are."""
        if isinstance(request, Execute):
            texts = request.program.equals
        else:
            texts = (*request.notes, request.form.breaks, request.form.continues)
        node = self.node(request)
        for text in texts:
            left = [name for name in templates.names_in(text) if name in node.reads]
            # An agent knows what it is about to hand back.
            own = (*uses.saved(node), *uses.handed_back(node))
            if left and all(uses.is_users(name) and name not in own for name in left):
                named = ", ".join(f"{{{{{name}}}}}" for name in dict.fromkeys(left))
                message = (
                    f"`{node.name}` is left with {named} unfilled: on this path, a value is not set"
                )
                yield Finding("unfilled", node.at, message, named)

    @cached_property
    def _calls(self) -> list[tuple[str, Node]]:
        return [
            (workflow.name, node)
            for workflow in self.plan.workflows.values()
            for node in workflow.nodes
            if isinstance(node.does, Call) and any(n.startswith(uses.FIELD) for n in node.reads)
        ]

    def _of_stop(self, stop: Stop) -> Iterator[Finding]:
        at = stop.label.at
        if stop.missing:
            message = (
                f"`{stop.label.name}` reads {{{{{stop.missing}}}}}, {self._lack(stop.missing)}"
            )
            yield Finding("unset-value", at, message, stop.missing, stop)
        elif stop.reason == "invariant_breached":
            broken = next(i for i in self.plan.invariants if f'"{i.name}" does not' in stop.message)
            yield Finding("invariant", at, stop.message.removesuffix("."), broken.name, stop)
        elif stop.reason == "pass_incomplete":
            message = (
                f"{stop.message} No step on this path records that; "
                "only an agent's stage with the right `item_phase` does"
            )
            yield Finding("cannot-pass", at, message, stop=stop)
        elif (
            stop.reason == "call_failed"
            and stop.label.item
            and (empty := list(self._of_fields(stop.label.workflow, self.node(stop))))
        ):
            yield from (finding._replace(stop=stop) for finding in empty)
        elif stop.reason in MISLEADS and not self.is_guess(stop):
            yield Finding(MISLEADS[stop.reason], at, stop.message.removesuffix("."), stop=stop)

    def _lack(self, name: str) -> str:
        if name.startswith("ww.item."):
            return "but it is not in a stage that runs for an item"
        if setters := self._setters.get(name):
            named = one_of(list(setters)[:4], "and")
            return f"which nothing has set on this path; it is set by {named}"
        if not name.startswith(uses.METADATA):
            return "which nothing has set on this path"
        close = nearest(name, self._setters, 0.9)
        return "which no step saves" + f"; did you mean `{close}`?" * bool(close)

    @cached_property
    def _setters(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = {}
        for workflow in self.plan.workflows.values():
            prefix = f"{workflow.name}: " * (len(self.plan.workflows) > 1)
            for node in workflow.nodes:
                for name in (*uses.saved(node), *uses.handed_back(node)):
                    found.setdefault(name, {})[prefix + node.path] = None
        return found

    def _of_fields(self, workflow: str, node: Node) -> Iterator[Finding]:
        for name in (name for name in node.reads if name.startswith(uses.FIELD)):
            if workflow not in self._fields:
                self._fields[workflow] = self._named_fields(workflow)
            named, field = self._fields[workflow], name.removeprefix(uses.FIELD)
            if named is not None and field not in named:
                close = nearest(field, sorted(named))
                message = (
                    f"`{node.name}` reads {{{{{name}}}}}, which is empty: "
                    f"no `saves`, `identity` or `unique` names the field `{field}`"
                )
                advice = f"; did you mean `{close}`?" * bool(close)
                yield Finding("unset-field", node.at, message + advice, name)

    def _named_fields(self, workflow: str) -> set[str] | None:
        """Return the fields that a workflow's items have, or None if they may have any."""
        plan = self.plan
        family = [workflow, *uses.callers(plan, workflow)]
        lasting = [w.name for w in plan.workflows.values() if any(p.persistent for p in w.pools)]
        if set(family) & set(lasting):
            family += lasting
        nodes = [node for name in family for node in uses.with_calls(plan, name)]
        if any(isinstance(node.does, Command) and node.does.loads_items for node in nodes):
            return None
        saved = [name for node in nodes for name in uses.saved(node) if name.startswith(uses.FIELD)]
        unique = [name for each in family for p in plan.workflows[each].pools for name in p.unique]
        return {*(name.removeprefix(uses.FIELD) for name in saved), *unique}


def shown(plan: Plan, turns: Iterable[Turn]) -> list[Finding]:
    """Return the faults of one run that do not stop it."""
    symptoms = Symptoms(plan)
    asked = [turn.request for turn in turns if turn.request and type(turn.request) is not Stop]
    return list({f.identity: f for request in asked for f in symptoms.of(request)}.values())
