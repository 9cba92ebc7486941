"""The commands that start a task and move it on, and the operator's decisions."""

import gc
import os
from typing import Any

from ww_spec.cli import BEGAN, common
from ww_spec.cli import options as shared
from ww_spec.cli.common import UsageError
from ww_spec.cli.options import Options, Parser
from ww_spec.engine import RefusedError, Task
from ww_spec.engine.answers import Chosen, Force, Records, Retry
from ww_spec.engine.requests import AgentWork, Approve, Choose, StartChild, Stop
from ww_spec.language.plan import Worker
from ww_spec.live import addressing, roles, tasks, terminal
from ww_spec.live.runs import Open, Run
from ww_spec.live.session import Session

_LAUNCHING = ("launch", "max_cost", "max_steps", "allow")
_AT_START = (
    *("requirements", "mode", "project", "variable", "branch_strategy", "fresh_items"),
    *("runtime", "agent", "model", "reasoning"),
)
_DECISIONS = ("outcome", "retry", "force", "replan", "keep_plan", "reassign")
_ONLY = "the items or children to run: IDs, positions, or ranges such as 3..5"


def run(arguments: list[str]) -> int:
    made = shared.task_parser("run", optional=True, step=True)
    _add_start(made, required=False)
    _add_decisions(made)
    named = {word.partition("=")[0].lstrip("-").replace("-", "_") for word in arguments}
    if named & {*_LAUNCHING, "help", "h"}:
        from ww_spec.cli import launch

        launch.add_options(made)
    options = made.parse_args(arguments)
    _refuse_idle_options(made, options)
    session = common.session(options)
    if options.workflow:
        started = _start(session, options)
    else:
        started = session.find(options.task)
        _decide(session, started, options)
    if getattr(options, "launch", None):
        gc.enable()
        return launch.launch(session, started, options)
    session.advance(started, start_children=True)
    return common.show(session, started, options)


def start(arguments: list[str]) -> int:
    made = shared.task_parser("start", optional=True)
    _add_start(made, required=True)
    options = made.parse_args(arguments)
    session = common.session(options)
    started = _start(session, options)
    session.advance(started)
    return common.show(session, started, options)


def go_on(arguments: list[str]) -> int:
    made = shared.task_parser("next", step=True)
    _add_decisions(made)
    shared.add_list(made, "only", _ONLY)
    shared.add_selected(made, "--model", "--reasoning", "--selected-agent")
    options, session, current = shared.opened(made, arguments)
    _decide(session, current, options)
    if options.by:
        current.note("selected", by=options.by)
    session.advance(current)
    return common.show(session, current, options)


def instruction(arguments: list[str]) -> int:
    made = shared.task_parser("instruction")
    shared.add_run(made)
    options, session, current = shared.opened(made, arguments)
    common.show(session, current, options)
    return 0


def handoff(arguments: list[str]) -> int:
    made = shared.task_parser("handoff")
    shared.add_run(made)
    options, session, current = shared.opened(made, arguments)
    ended = roles.ended(current)
    token = options.assignment or next(reversed(ended), "")
    if roles.assignment_of(token) not in ended:
        raise RefusedError(f"no such assignment of `{current.task}` has ended")
    options.role, options.assignment = "worker", token
    common.show(session, current, options)
    return 0


def start_child(arguments: list[str]) -> int:
    made = shared.task_parser("start-child")
    made.add_argument("child", nargs="?", help="the child's ID (default: the one that is due)")
    made.add_argument("-w", "--workflow", help="another workflow than the parent names")
    _add_worker(made)
    options, session, parent = shared.opened(made, arguments)
    due = [request for request in parent.pending() if isinstance(request, StartChild)]
    names = {request.label.scope.rpartition("/")[2]: request for request in due}
    name = (options.child or next(iter(names), "")).removeprefix(f"{parent.task}/")
    if name not in names:
        turn = f"it is the turn of {', '.join(names)}" if names else "no child is due"
        raise RefusedError(f"`{parent.task}` cannot start that child now: {turn}")
    if session.edit(parent):
        return common.show(session, parent, options)
    request = names[name]
    changes: dict[str, Any] = {"worker": _worker(options, request.task.worker)}
    changes |= {key: value for key in ("workflow", "runtime") if (value := getattr(options, key))}
    child = session.start_child(Open(parent, request), **changes)
    session.advance(child)
    return common.show(session, child, options)


def approve(arguments: list[str]) -> int:
    options, session, current = shared.opened(shared.task_parser("approve", step=True), arguments)
    gate = addressing.pick(session, current, Approve, options.step, children=True)
    if not (terminal.present() and os.isatty(1)):
        raise RefusedError("only a person approves, by typing this command in a terminal")
    if not terminal.decide(session, gate):
        raise RefusedError("it was not approved, and the gate stays open")
    session.advance(current)
    return common.show(session, current, options)


def reset(arguments: list[str]) -> int:
    made = shared.task_parser("reset")
    made.add_argument("--yes", action="store_true", help="the operator has agreed")
    options, session, current = shared.opened(made, arguments)
    if options.role == "worker":
        raise RefusedError("a worker forgets no task; that is for the operator")
    effect = f"This deletes the journal, artifacts and children of `{current.task}`."
    terminal.confirm(effect, options.yes)
    tasks.reset(session.store, current.task)
    return common.emit(options, {"task_id": current.task}, [f"{current.task} is forgotten."])


def _refuse_idle_options(made: Parser, options: Options) -> None:
    """Refuse, before anything has changed, what `ww run` would otherwise pass over in silence."""

    def given(names: tuple[str, ...]) -> str:
        found = [name for name in names if getattr(options, name, None)]
        return f"--{found[0].replace('_', '-')}" if found else ""

    if not (options.workflow or options.task):
        made.error("name a task to resume, or start one with --workflow (see `ww discover`)")
    if options.workflow and (option := given(_DECISIONS)):
        made.error(f"{option} is for a task that is under way; leave out --workflow")
    if not options.workflow and (option := given(_AT_START)):
        made.error(f"{option} is for starting a task, with --workflow")
    if (option := given(_LAUNCHING)) not in ("", "--launch"):
        made.error(f"{option} goes with --launch")


def _add_start(made: Parser, required: bool) -> None:
    made.add_argument("-w", "--workflow", required=required, help="the workflow to start")
    shared.add_text(made, "requirements", "what the task is to achieve")
    shared.add_list(made, "mode", "modes, in place of the workflow's own")
    shared.add_pairs(made, "variable", "one of the workflow's inputs")
    shared.add_list(made, "only", _ONLY)
    made.add_argument("--project", help="the project of ww.json to work in")
    made.add_argument("--branch-strategy", help="one of ww/git's branch_name_formats")
    made.add_argument("--fresh-items", action="store_true", help="forget the persistent items")
    common.always_so(made, "--separate-store")
    _add_worker(made)


def _add_worker(made: Parser) -> None:
    made.add_argument("-r", "--runtime", choices=roles.RUNTIMES)
    made.add_argument("-a", "--agent", help="whose skills and profiles apply, such as codex")
    made.add_argument("--model", help="for steps that name none")
    made.add_argument("--reasoning", help="for steps that name none")


def _add_decisions(made: Parser) -> None:
    one = made.add_mutually_exclusive_group()
    one.add_argument("--outcome", help="the outcome of the assessment that was handed in")
    for name, purpose in (
        ("retry", "try again what has stopped"),
        ("force", "go on past a stop; needs --reason"),
        ("replan", "go on with the edited workflow"),
        ("keep-plan", "go on with the workflow as it was"),
        ("reassign", "give the open assignment a new token"),
    ):
        one.add_argument(f"--{name}", action="store_true", help=purpose)
    shared.add_text(made, "reason", "why the stop is forced")
    made.add_argument("--yes", action="store_true", help="the operator has agreed")


def _worker(options: Options, default: Worker) -> Worker:
    keys = ("agent", "model", "reasoning")
    return default._replace(**{key: value for key in keys if (value := getattr(options, key))})


def _start(session: Session, options: Options) -> Run:
    if options.role == "worker":
        raise RefusedError("a worker starts no task; that is for the manager")
    strategy = [("ww.git.branch_strategy", options.branch_strategy)] * bool(options.branch_strategy)
    if options.task == "":
        raise UsageError("the task's ID is empty")
    task = Task(
        options.workflow,
        options.task or "",
        requirements=options.requirements or "",
        project=options.project or "",
        runtime=options.runtime or "",
        modes=shared.listed(options.mode),
        worker=_worker(options, Worker(getattr(options, "launch", None) or "")),
        values=(*shared.pairs(options.variable), *strategy),
        only=tuple(options.only or ()),
    )
    return session.start(task, options.fresh_items)


def _decide(session: Session, run: Run, options: Options) -> None:
    """Give the answer that the options hold, if they hold one."""
    if not any(getattr(options, name) for name in (*_DECISIONS, "only")):
        return
    if shared.caller(options, run).role == "worker":
        raise RefusedError("that is for the manager to say; report back to them")
    if options.replan or options.keep_plan:
        terminal.take_edits(session, run, options.replan, options.yes)
    elif options.reassign:
        roles.reassign(addressing.pick(session, run, AgentWork, options.step, children=True))
    elif options.outcome:
        to = addressing.pick(session, run, Choose, options.step, BEGAN, children=True)
        session.submit(to, Chosen(options.outcome))
    elif options.retry or options.force:
        _resolve(session, run, options)
        return
    if options.only:
        with session.changing():
            to = addressing.for_records(session, run, None)
            session.submit(to, Records(only=tuple(options.only)))
            # To name what to run next is to answer a pass that has stopped with work left.
            if isinstance(to.request, Stop) and to.request.reason.endswith("_unfinished"):
                session.submit(to, Retry())


def _resolve(session: Session, run: Run, options: Options) -> None:
    # A command whose call was killed becomes a stop only once that is noticed.
    noticed = session.recover(run)
    to = addressing.pick(session, run, Stop, options.step, None if noticed else BEGAN, True)
    if session.edit(to.run):
        return  # the page offers the edited workflow before the old one runs again
    decision = Force(options.reason or "") if options.force else Retry()
    stop: Stop = to.request
    effect = stop.force if options.force else stop.retry
    if options.force and effect and not (options.reason or "").strip():
        raise RefusedError("--force needs a --reason")
    confirmed = effect and terminal.confirm_decision(to, options.force, options.yes)
    with session.changing():
        if options.only:
            session.submit(to, Records(only=tuple(options.only)))
        session.submit(to, decision, confirmed=confirmed)
