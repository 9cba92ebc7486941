"""The run that needs no scenario: all work succeeds, and each decision is the plainest one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ww_spec.engine import State, Task, defaults, forms
from ww_spec.engine.answers import Answer, Approved, Chosen, Force, HandIn, Ran
from ww_spec.engine.requests import AgentWork, Approve, Choose, Execute, Request, Stop
from ww_spec.extensions.registry import Extensions
from ww_spec.language import templates
from ww_spec.language.plan import Call, Plan
from ww_spec.verify.faults import Fault, Played
from ww_spec.verify.judge import breaches
from ww_spec.verify.paths import premises, texts, uses
from ww_spec.verify.replay import replay
from ww_spec.verify.transcript import ending
from ww_spec.verify.world import World

# Other answers might have stayed within these limits; whether any do is for exploration to say.
_LIMITS = frozenset({"loop_limit", "loop_stuck", "loop_blocked", "assessment_limit", "goto_limit"})


def default_run(plan: Plan, workflow: str, extensions: Extensions) -> Played:
    """Replay a workflow with no script."""
    player = _Default(plan, premises.candidates(plan, workflow))
    given = premises.presumed(plan, workflow, extensions)
    own = tuple(pair for pair in given.items() if not pair[0].startswith("ww.project_metadata."))
    project = plan.projects[0].name if plan.projects else ""
    task_id = "" if plan.workflows[workflow].nodes[0].does.identity else "TASK-1"
    task = Task(workflow, task_id, requirements="Do the work.", project=project, values=own)
    run = replay(plan, task, player, World(extensions, given))
    if run.status == "completed":
        return Played(run, [])
    if run.reason == "invariant_breached":
        return Played(run, breaches(run, plan))
    step = run.open.label if run.open else None
    at = step.at if step else plan.workflows[workflow].at
    causes = "".join(f" {each.id}: {each.why}" for each in getattr(run.open, "failures", ()))
    return Played(run, [Fault(at, f"the default run {ending(run)}{causes}", run.status, step)])


class _Default:
    def __init__(self, plan: Plan, candidates: Mapping[str, Sequence[str]]) -> None:
        self.plan = plan
        self.candidates = candidates  # for free text that has to name something
        self.visits: Counter[object] = Counter()
        self.entered: Counter[str] = Counter()  # the workflows so far
        self.forced = False

    def answers(self, request: Request, state: State, world: World) -> Iterable[Answer]:
        label = request.label
        self.entered[label.workflow] = self.entered[label.workflow] or 1
        place = (type(request), label.workflow, label.node, label.item)
        visit = self.visits[place]
        self.visits[place] += 1
        if getattr(request, "edits", False):
            world.edit()
        match request:
            case AgentWork():
                return [self._hand_in(request, state, visit)]
            case Execute() if request.program.handler:
                return [world.extensions.stand_in(request)]
            case Execute():
                return [self._run(request)]
            case Choose():
                # Those that go on come first. Another on each return finds the way out of a loop.
                return [Chosen(request.outcomes[visit % len(request.outcomes)][0])]
            case Approve():
                return [Approved(world.tree)]
        assert isinstance(request, Stop)
        # What a force has skipped may be missed later, which is no fault of the workflow.
        missed = self.forced and (request.missing or request.reason == "invariant_breached")
        if request.force and (request.reason in _LIMITS or missed or self._is_our_fault(request)):
            self.forced = True
            return [Force("the default run goes on")]
        return []

    def _is_our_fault(self, stop: Stop) -> bool:
        """Say whether a call refuses a value that we made up, which a real run would not have."""
        call = self.plan.workflows[stop.label.workflow].nodes[stop.label.node].does
        if stop.reason != "call_failed" or not isinstance(call, Call):
            return False
        for variable in self.plan.workflows[call.workflow].inputs:
            if variable.schema and f": `{variable.name}` " in stop.message:
                names = templates.names_in(dict(call.arguments)[variable.name])
                unmet = isinstance(texts.fitting(variable), forms.StandIn)
                return any(unmet or not uses.is_users(name) for name in names)
        return False

    def _run(self, execute: Execute) -> Ran:
        outputs = (
            text for name in execute.program.outputs for text in self.candidates.get(name, ())
        )
        choices = execute.prints or tuple(outputs)
        if choices and not execute.program.equals:
            return Ran(stdout=self._one_of(choices))
        return defaults.success(execute)

    def _hand_in(self, work: AgentWork, state: State, visit: int) -> HandIn:
        form = work.form
        usual = defaults.hand_in(work, state)
        variables, metadata = dict(usual.variables), dict(usual.metadata)
        for variable in form.variables:
            wanted = self.candidates.get(variable.name, ())
            fitting = [text for text in wanted if not forms.value_fault(variable, text)]
            if variable.choices or fitting:
                variables[variable.name] = self._one_of(variable.choices or fitting)
        for save in form.metadata:
            if choices := save.choices or self.candidates.get(f"ww.{save.store}.{save.path}"):
                metadata[save.key] = self._one_of(choices)
        if "task_id" in variables and state.task.parent:
            variables["task_id"] = f"child-{visit + 1}"
        records = usual.records
        # A child that collects children like its parent has none, or there would be no end.
        if form.collects and form.first and not (visit and state.task.parent):
            new = defaults.entries(form, state, 1)
            records = records._replace(items=new.items, children=new.children)
        return usual._replace(
            variables=tuple(variables.items()),
            metadata=tuple(metadata.items()),
            loop="break" if form.breaks else "",
            records=records,
        )

    def _one_of(self, choices: Sequence[str]) -> str:
        """Return the first choice; among workflows, the first of those entered least."""
        if not all(choice in self.plan.workflows for choice in choices):
            return choices[0]
        chosen = min(choices, key=self.entered.__getitem__)
        self.entered[chosen] += 1
        return chosen
