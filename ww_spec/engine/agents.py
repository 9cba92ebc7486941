"""What all requests for agent work share: who does it, and how they give up."""

from typing import Any
from zlib import crc32

from ww_spec.engine import values
from ww_spec.engine.answers import GiveUp, RefusedError
from ww_spec.engine.requests import AgentWork, Form, Label
from ww_spec.engine.run import Run
from ww_spec.engine.state import Exit, Frame, Scope
from ww_spec.language.plan import Node, Variable, Worker


def request(
    run: Run,
    scope: Scope,
    label: Label,
    worker: Worker,
    instruction: str,
    form: Form,
    guidance: str = "",
    continues: bool = False,
    **fields: Any,
) -> AgentWork:
    """Return a request for agent work. One that `continues` goes to whoever worked just before."""
    ticket = run.ticket(label)
    worker = _chosen(run.task.worker, worker)
    notes = scope.notes
    if arrival := run.notes.get("arrival:"):
        run.note("arrival:", None)
        notes = (*notes, arrival)
    handovers = fields.pop("handovers", None) or values.handovers(run, scope)
    return AgentWork(
        ticket,
        label,
        instruction,
        form,
        worker=worker,
        notes=(*notes, guidance) if guidance else notes,
        handovers=handovers,
        failures=scope.failures,
        item=run.collection("items").records[scope.item] if scope.item else None,
        follows=handovers[-1] if continues and handovers else "",
        assignment=_assignment(run, scope, label, worker, ticket),
        timeout=fields.pop("timeout", 0) or run.limits.agent_timeout,
        **fields,
    )


def _chosen(default: Worker, worker: Worker) -> Worker:
    if not (default.agent or default.model or default.reasoning):
        return worker
    same_model = worker.model in ("", default.model)
    return worker._replace(
        agent=worker.agent or default.agent,
        model=worker.model or default.model,
        reasoning=worker.reasoning or (default.reasoning if same_model else ""),
    )


def _assignment(run: Run, scope: Scope, label: Label, worker: Worker, ticket: str) -> str:
    """Return the token of the worker who is at it already, if this work is theirs, or a new one."""
    if run.task.runtime != "auto":
        return ""
    alone = label.phase in ("repair", "verify") or worker.role == "manager" or not scope.span
    span = f"{label.path}+{label.phase}@{label.scope}" if alone else scope.span
    key = f"assignment:{scope.branch}"
    open_span, open_worker, token = run.notes.get(key, ("", worker, ""))
    # Hooks and values go to whoever did the step; another step needs a worker of its own kind.
    same_worker = worker == open_worker or label.role != "step" or label.phase == "input"
    if not (span == open_span and same_worker):
        token = f"{crc32(f'{run.task.id} {ticket}'.encode()):08x}"
        run.note(key, (span, worker, token))
    return str(token)


def described(reader: values.Reader, variables: tuple[Variable, ...]) -> tuple[Variable, ...]:
    return variables and tuple(
        each._replace(description=reader.describe(each.description)) for each in variables
    )


def inputs(
    run: Run, node: Node, scope: Scope, wanted: tuple[Variable, ...], worker: Worker
) -> AgentWork:
    """Ask on its own for values that no hand-in has brought."""
    reader = values.Reader(run, scope)
    form = Form(variables=described(reader, wanted), context=scope.context)
    label = run.label(node, scope, "input")
    instruction = f"Give the values that `{node.name}` needs."
    fields: dict[str, Any] = {"directory": reader.directory(), "edits": False, "writes": ()}
    return request(run, scope, label, worker, instruction, form, continues=True, **fields)


def give_up(run: Run, frame: Frame, given: GiveUp) -> Frame | Exit:
    work: AgentWork = frame.request
    if work.label.phase == "input":
        raise RefusedError("only values are asked for here, so there is no work to give up")
    if not given.reason.strip():
        raise RefusedError("say why the work cannot be done")
    run.emit("handed_in", work.label, given.reason)
    if work.edits:
        run.emit("edited", work.label)
    message = f"The agent gave up on `{work.label.entry}`: {given.reason}"
    return run.stop(frame, "work_failed", message, "hand it back to the agent")
