"""A gate that only a person passes. The latest approval stands until the working tree changes."""

from typing import NamedTuple

from ww_spec.engine import values
from ww_spec.engine.answers import Answer, Approved
from ww_spec.engine.requests import Approve, Execute, Label
from ww_spec.engine.run import Ask, Move, Run
from ww_spec.engine.state import DONE, Exit, Frame, Scope
from ww_spec.language.plan import Node


class Seal(NamedTuple):
    label: Label
    text: str
    directory: str
    tree: str  # empty just after a change of branch, until the tree has been looked at
    committed: bool = False
    away: bool = False  # the branch that it was committed on has been left
    workdir: str = "task"
    inherited: bool = False  # from the parent task, which looks at it again before it ends


def enter(run: Run, node: Node, frame: Frame) -> Move:
    reader = values.Reader(run, frame.scope, node.does.workdir)
    text, label = reader.render(node.does.text), run.label(node, frame.scope)
    run.emit("started", label)
    handovers = values.handovers(run, frame.scope)
    return Ask(frame, Approve(run.ticket(label), label, text, reader.directory(), handovers))


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    assert isinstance(given, Approved)
    gate: Approve = frame.request
    run.note(
        "approval:", Seal(gate.label, gate.text, gate.directory, "", workdir=node.does.workdir)
    )
    renew(run, given.tree)
    return DONE


def is_due(seal: Seal, request: object) -> bool:
    """Say whether the tree has to be looked at before a request, or before an exit."""
    if not seal.tree:
        return True
    if isinstance(request, Execute):
        return request.program.commits or (request.program.switches and seal.committed)
    return isinstance(request, Exit) and not seal.inherited


def after(run: Run, done: Execute) -> None:
    """To leave the branch with the approved work, or to land that elsewhere, is no edit."""
    seal: Seal | None = run.notes.get("approval:")
    if seal is None:
        return
    program = done.program
    committed = seal.committed or program.commits
    away = seal.away or (committed and program.switches)
    lands = program.commits and seal.committed and (away or done.directory != seal.directory)
    tree = "" if lands or (committed and program.switches) else seal.tree
    run.note("approval:", seal._replace(tree=tree, committed=committed, away=away))


def follow(run: Run, scope: Scope) -> Seal:
    """Return the standing approval, for where the task works now: it may have got a worktree."""
    seal: Seal = run.notes["approval:"]
    seal = seal._replace(directory=values.Reader(run, scope, seal.workdir).directory())
    if seal.inherited:
        own = run.task.id.rpartition("/")[2]
        seal = seal._replace(label=seal.label._replace(scope=own, item="", child=""))
    run.note("approval:", seal)
    return seal


def ask_again(run: Run, scope: Scope, changed: tuple[str, ...]) -> Approve:
    seal: Seal = run.notes["approval:"]
    ticket, handovers = run.ticket(seal.label), values.handovers(run, scope)
    return Approve(ticket, seal.label, seal.text, seal.directory, handovers, changed, again=True)


def renew(run: Run, tree: str) -> None:
    seal: Seal = run.notes["approval:"]
    run.note("approval:", seal._replace(tree=tree))
    run.emit("approved", seal.label)
    run.emit("done", seal.label)
