"""One piece of agent work, from its first turn until the engine has taken an answer.

An errand is a generator. It yields each turn for `loop` to run in a thread, and is sent the result.
"""

import os
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Chosen
from ww_spec.engine.requests import AgentWork, Choose
from ww_spec.live.launch import briefing, conversation, progress, reading, schema
from ww_spec.live.launch.casting import Cast
from ww_spec.live.launch.contract import Client, LaunchError, Reply, Turn
from ww_spec.live.launch.ledger import Ledger, key_of
from ww_spec.live.launch.turns import Job, Result
from ww_spec.live.session import Open, Session

Outcome = TypeVar("Outcome")
Turns = Generator[Job, Result, Outcome]

CORRECTIONS = 2  # how often an answer that is refused goes back
_TALK = "First talk this over with the operator. You will be told when to hand in."


class Setting(NamedTuple):
    """What the errands of one call share."""

    session: Session
    ledger: Ledger
    commands: tuple[str, ...]  # of `--allow`
    sharers: Callable[[], int]  # how many requests may need the budget at once


class Errand:
    def __init__(self, setting: Setting, to: Open, client: Client, cast: Cast) -> None:
        self.setting, self.to, self.client = setting, to, client
        self.work: AgentWork = to.request
        self.speaker, self.reasoning = cast.speaker, cast.reasoning
        self.fallback_models = list(cast.fallback_models)
        self.time_left = self.work.timeout
        self.first = briefing.first_turn(to, self.speaker.agent, setting.commands)
        self.transcript: list[str] = []  # for an agent that has no conversation to continue

    def carry_out(self) -> Turns[None]:
        message = self.first.prompt
        if conversation.is_due(self.work):
            message = yield from self._converse(f"{message}\n\n{_TALK}")
        yield from self._obtain(message, self.first.schema, self._hand_in)

    def _converse(self, message: str) -> Turns[str]:
        """Pass remarks to and fro until the operator ends that. Return the last message."""
        while True:
            remark = yield from self._obtain(message, schema.of_remark(), lambda data: data["say"])
            if not (message := conversation.hear(self.to, self.speaker.agent, remark)):
                return conversation.end(self.setting.session, self.to)

    def _hand_in(self, data: dict[str, Any]) -> None:
        run = self.to.run
        run.refresh()
        # If someone has answered by hand in the meantime, there is nothing to correct.
        if request := next((each for each in run.pending() if each.id == self.work.id), None):
            chosen = isinstance(request, Choose) and "outcome" in data
            answer = Chosen(data["outcome"]) if chosen else reading.answer(data)
            self.setting.session.submit(Open(run, request), answer)

    def _obtain(
        self, message: str, wanted: schema.Schema, take: Callable[[dict[str, Any]], Outcome]
    ) -> Turns[Outcome]:
        for _ in range(1 + CORRECTIONS):
            reply = yield from self._ask(message, wanted)
            try:
                return take(reading.checked(reply.answer, wanted))
            except RefusedError as error:
                fault = str(error)
            progress.tell(self.to, f"answer refused: {fault}")
            message = (
                f"ww refused your answer: {fault}\nYour work stands. Give the whole answer again."
            )
        raise LaunchError(f"no valid answer in {1 + CORRECTIONS} attempts: {fault}")

    def _ask(self, message: str, wanted: schema.Schema) -> Turns[Reply]:
        """Get a reply, from a new conversation or another model if need be."""
        self.transcript.append(message)
        while True:
            resumed = self.speaker.conversation
            prompt = message if resumed else "\n\n".join(self.transcript)
            reply, _, hopeless = yield from self._turn(prompt, wanted)
            if not reply.error:
                self.transcript.append(f"You answered: {reading.as_text(reply.answer)}")
                return reply
            if not hopeless and resumed and not reply.conversation:
                instead = "a new conversation"
                self.speaker = self.speaker._replace(conversation="")
            elif not hopeless and self.fallback_models:
                instead = self.fallback_models.pop(0)
                self.speaker = self.speaker._replace(model=instead, conversation=resumed)
            else:
                raise LaunchError(f"{self.speaker.agent}: {reply.error}")
            progress.tell(self.to, f"trying {instead}, after: {reply.error}")

    def _turn(self, prompt: str, wanted: schema.Schema) -> Turns[Result]:
        ledger, key = self.setting.ledger, key_of(self.to)
        if self.time_left <= 0:
            raise LaunchError("the step's time limit has passed")
        budget = ledger.reserve(key, self.setting.sharers)
        progress.began(self.to, self.speaker)
        turn = self.first._replace(
            prompt=prompt,
            schema=wanted,
            conversation=self.speaker.conversation,
            model=self.speaker.model,
            reasoning=self.reasoning,
            budget=budget,
        )
        result = yield self._job(turn)
        reply = result.reply
        ledger.reserved.pop(key, None)
        self.time_left -= result.seconds
        if reply.conversation:
            self.speaker = self.speaker._replace(conversation=reply.conversation)
        used = ledger.record(self.to, self.speaker, reply, result.seconds)
        if not reply.error:
            progress.ended(self.to, result.seconds, used, ledger.total)
            if used.cost is None:
                ledger.uncounted = self.speaker.agent
        return result

    def _job(self, turn: Turn) -> Job:
        run, work, root = self.to.run, self.work, self.setting.session.root
        number = run.note("launch", work.id, step=turn.step, agent=self.speaker.agent)
        env = {
            "WW_ROOT": root,
            "WW_TASK_ID": run.task,
            "WW_REQUEST": work.id,
            "PWD": turn.directory,
        }
        stem = os.path.join(root, run.file(number, work, ".agent"))
        tag = os.path.join(run.folder, f"agent-{crc32(work.id.encode()):08x}.group")
        return Job(self.client, turn, env, self.time_left, stem, tag)
