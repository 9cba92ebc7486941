"""Taking a task to its end: an errand for each piece of agent work, as many at once as are open."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from ww_spec.engine.requests import AgentWork
from ww_spec.extensions.registry import Extensions
from ww_spec.live import locks, roots, terminal
from ww_spec.live.launch import briefing, casting, clients, conversation, progress, turns
from ww_spec.live.launch.contract import Client, LaunchError
from ww_spec.live.launch.errand import Errand, Setting, Turns
from ww_spec.live.launch.ledger import Key, Ledger, Limits, key_of
from ww_spec.live.runs import Open, Run
from ww_spec.live.session import Session


class Options(NamedTuple):
    agent: str
    limits: Limits = Limits()
    commands: tuple[str, ...] = ()


def launch(session: Session, run: Run, options: Options) -> list[str]:
    """Go as far as the task can without a person. Return what kept agents from their work."""
    turns.refuse_under_test()
    top = run
    while top.parent:
        top = session.run(top.parent)
    lock = os.path.join(top.folder, "launch.lock")
    if locks.is_held(lock):
        raise LaunchError(f"another `ww run --launch` is working on {top.task}")
    with ExitStack() as held:
        held.callback(os.close, locks.hold(lock))
        return _Launch(session, run, top, options).go()


class _Launch:
    def __init__(self, session: Session, run: Run, top: Run, options: Options) -> None:
        self.session, self.run, self.options = session, run, options
        self.folder = roots.here() or session.root  # a step may remove it
        self.starter = top.state.task.worker.agent
        self.ledger = Ledger(session.family(top), options.limits)
        self.setting = Setting(session, self.ledger, options.commands, self._open_requests)
        self.errands: dict[Key, Errand] = {}
        self.troubles: list[str] = []
        self.clients: dict[str, Client] = {}
        self.events_shown = len(session.events)

    def go(self) -> list[str]:
        self.session.progress = progress.show
        while True:
            waiting = self.session.advance(self.run, wait=False, start_children=True)
            self._show_events()
            for to in self._unattended(waiting):
                # After trouble, those at work may finish, so that their results are not lost.
                if not (self.troubles or self.ledger.is_all_reserved):
                    self._begin(to)
            if not (self.session.wait() or self._ask_operator(waiting)):
                return self.troubles

    def _unattended(self, waiting: list[Open]) -> Iterator[Open]:
        for to in map(briefing.as_work, waiting):
            is_work = isinstance(to.request, AgentWork) and not conversation.is_due(to.request)
            if is_work and key_of(to) not in self.errands:
                yield to

    def _ask_operator(self, waiting: list[Open]) -> bool:
        """Ask only while nothing runs, so that the person sees a tree and a terminal at rest."""
        if self.troubles or not terminal.present():
            return False
        for to in waiting:
            if conversation.is_due(to.request):
                self._begin(to)
                return True
            if terminal.decide(self.session, to):
                return True
        return False

    def _begin(self, to: Open) -> None:
        busy = {(run, errand.speaker.thread) for (run, _), errand in self.errands.items()}
        cast = casting.cast(to, self.options.agent, self.starter, self.ledger, busy)
        try:
            client = self._client(cast.speaker.agent)
            self.ledger.admit(key_of(to))
        except LaunchError as error:
            self._trouble(to, error)
            return
        errand = self.errands[key_of(to)] = Errand(self.setting, to, client, cast)
        self._go_on(to, errand.carry_out(), None)

    def _go_on(self, to: Open, errand: Turns[None], result: turns.Result | None) -> None:
        try:
            job = errand.send(result) if result else next(errand)
        except StopIteration:
            del self.errands[key_of(to)]
        except LaunchError as error:
            self._trouble(to, error)
        else:
            self.session.spawn(lambda: turns.perform(job), lambda r: self._go_on(to, errand, r))

    def _client(self, agent: str) -> Client:
        if agent not in self.clients:
            root = self.session.root
            folder = self.folder if agent == self.options.agent else root
            self.clients[agent] = clients.find(agent, folder, Extensions(root).agent_client)
        if not getattr(self.clients[agent], "tells_cost", True):
            self.ledger.uncounted = agent
        return self.clients[agent]

    def _trouble(self, to: Open, error: LaunchError) -> None:
        self.troubles.append(progress.one_line(f"{to.request.label.entry}: {error}"))

    def _open_requests(self) -> int:
        return len(self.session.waiting(self.session.current(self.run)))

    def _show_events(self) -> None:
        for event in self.session.events[self.events_shown :]:
            progress.happened(event)
        self.events_shown = len(self.session.events)
