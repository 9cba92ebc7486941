"""Who does a piece of work: which agent, with which models, in which conversation."""

from collections.abc import Collection
from typing import NamedTuple

from ww_spec.engine.requests import AgentWork
from ww_spec.live.launch.ledger import Key, Ledger, Speaker
from ww_spec.live.runs import Open


class Cast(NamedTuple):
    speaker: Speaker
    reasoning: str
    fallback_models: tuple[str, ...]


def cast(to: Open, launched: str, starter: str, ledger: Ledger, busy: Collection[Key]) -> Cast:
    """`launched` is the agent of `--launch`, which takes the place of the task's `starter`.

    `busy` are the threads that have a turn under way, and so cannot take another.
    """
    run, work = to
    worker = work.worker
    node = run.plan.workflows[work.label.workflow].nodes[work.label.node]
    written = getattr(node.does, "worker", worker).agent
    named = written or (worker.agent if worker.agent != starter else "")
    model, reasoning = ("" if word == "auto" else word for word in (worker.model, worker.reasoning))
    speaker = Speaker(named or launched, model, "", work.id, bool(named), work.edits)
    earlier = _earlier(to, work, ledger)
    if earlier and earlier.named and not named:
        speaker = speaker._replace(agent=earlier.agent, named=True)
    if earlier and earlier.agent == speaker.agent and (run.id, earlier.thread) not in busy:
        speaker = speaker._replace(
            conversation=earlier.conversation,
            thread=earlier.thread,
            edits=earlier.edits | work.edits,
        )
        if not model and earlier.thread != work.id:
            speaker = speaker._replace(model=earlier.model)
    return Cast(speaker, reasoning, worker.fallback_models)


def _earlier(to: Open, work: AgentWork, ledger: Ledger) -> Speaker | None:
    followed = ledger.speaker(to.run, work.follows) if work.follows else None
    if work.label.phase == "repair" and not (followed and followed.edits):
        # The step just before only looked, so the fault is in the work before that.
        followed = ledger.editor(to.run, work.label.scope) or followed
    return ledger.speaker(to.run, work.id) or followed
