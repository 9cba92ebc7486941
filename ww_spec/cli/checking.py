"""`ww check`: the open step's checks, on a copy of the state that is then thrown away."""

import os
from tempfile import TemporaryDirectory

from ww_spec import engine
from ww_spec.cli import common
from ww_spec.cli import options as shared
from ww_spec.engine import defaults, strays
from ww_spec.engine.answers import Answer, HandIn
from ww_spec.engine.requests import AgentWork, Execute, Failure, Lookup, Stop, Survey
from ww_spec.language.plan import Pairs
from ww_spec.live import addressing, commands, trees
from ww_spec.live.pages import data
from ww_spec.live.pages.work import Writer, some
from ww_spec.live.runs import Open
from ww_spec.live.session import Session


def check(arguments: list[str]) -> int:
    made = shared.task_parser("check", step=True)
    shared.add_pairs(made, "variable", "a value that a check reads (default: a placeholder)")
    options, session, run = shared.opened(made, arguments)
    to = addressing.pick(session, run, AgentWork, options.step)
    with TemporaryDirectory() as scratch:
        trial = _Trial(session, to, scratch)
        failures = trial.failures(shared.pairs(options.variable))
        lines = list(Writer(run, True, lambda key: trial.output.get(key, [])).failures(failures))
    judged = [rule.id for rule in to.request.rules if not rule.checked]
    lines = ["To put right:", *lines] if failures else [_all_well(to.request, bool(trial.output))]
    lines += [f"A verifier may judge: {', '.join(judged)}"] * bool(judged)
    if left := trial.left_behind():
        lines.append(
            f"The checks wrote outside `writes`; undo that before you hand in: {some(left)}"
        )
    told = {"passed": not failures, "failures": data.plain(failures), "judged": judged}
    common.emit(options, told | {"text": "\n".join(lines)}, lines)
    return int(bool(failures))


def _all_well(work: AgentWork, ran: bool) -> str:
    if work.label.phase == "repair" and not ran:
        return "No check was run. What failed is tried again when you hand in the repair."
    surveyed = work.writes is not None and not work.label.phase
    return "All checks pass." if ran or surveyed else "No check was run."


class _Trial:
    def __init__(self, session: Session, to: Open, scratch: str) -> None:
        self.session, self.to, self.scratch = session, to, scratch
        self.output: dict[str, list[str]] = {}
        self._tree = ""  # before the first check

    def left_behind(self) -> list[str]:
        work = self.to.request
        if work.writes is None or not self.output:
            return []
        look = Survey(work.id, work.label, work.directory, self._tree)
        return strays.outside(work.writes, trees.survey(self.session.root, look))

    def failures(self, variables: Pairs) -> tuple[Failure, ...]:
        run, work = self.to
        if not work.rules and (work.writes is None or work.label.phase):
            return ()
        state, others = run.state, {request.id for request in run.pending()}
        request = work.id
        answer: Answer | None = self._hand_in(variables)
        while answer is not None:
            state, events = engine.answer(run.plan, state, request, answer)
            new = [each for each in engine.pending(state) if each.id not in others]
            own = [event for event in events if event.label.entry == work.label.entry]
            if any(event.kind == "rejected" for event in own):
                rules = next(event.detail for event in own if event.kind == "rejected")
                told = getattr(new[0], "failures", ()) if new else ()
                return told or (Failure(rules, "failed"),)
            if any(event.kind == "done" for event in own) or not new:
                break
            if isinstance(stop := new[0], Stop):
                return (Failure(stop.label.entry, f"it would stop the task: {stop.message}"),)
            request, answer = new[0].id, self._answer(new[0])
        return ()

    def _hand_in(self, variables: Pairs) -> HandIn:
        run, work = self.to
        usual = defaults.hand_in(work, run.state)
        if work.form.collects == "children":
            added = defaults.entries(work.form, run.state, 1).children
            usual = usual._replace(records=usual.records._replace(children=added))
        return usual._replace(variables=tuple(dict(usual.variables + variables).items()))

    def _answer(self, request: object) -> Answer | None:
        if isinstance(request, Survey | Lookup):
            found = self.session.look(Open(self.to.run, request))
            self._tree = self._tree or getattr(found, "tree", "")
            return found
        if not isinstance(request, Execute) or request.changed is None:
            return None
        stem = os.path.join(self.scratch, str(len(self.output)))
        self.output[request.id] = files = [f"{stem}.log", f"{stem}.err.log"]
        job = commands.prepare(self.to.run, request, files[0], files[1])
        ended: list[Answer] = []
        self.session.spawn(lambda: commands.perform(job), ended.append)
        self.session.wait()
        return ended[0]
