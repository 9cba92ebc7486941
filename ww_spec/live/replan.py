"""A workflow that was edited in the middle of a run: the difference, and the two ways on."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ww_spec import engine
from ww_spec.engine import RefusedError, State
from ww_spec.engine.answers import HandIn, Ran
from ww_spec.engine.requests import AgentWork, Approve, Execute, Request, Stop
from ww_spec.language.plan import Approval, Node, Place, Plan, Workflow
from ww_spec.language.problems import InvalidFileError
from ww_spec.live import claims, plans, tasks
from ww_spec.live.runs import Entry, Run

REASON = "plan_changed"
_LINES_SHOWN = 30
_WIDTH = 200
# What an edit elsewhere shifts, and what only `ww discover` shows.
_POSITIONS = {"id", "at", "children", "end", "body", "node", "identity", "own", "checks", "goto"}
_POSITIONS |= {"again", "verifiers", "selects", "repair", "escape", "artifact_from"}
_OUTSIDE_A_RUN = {"description": "", "level": "", "manual": False, "restartable": False}


class Edit(NamedTuple):
    plan: Plan
    sources: str
    workflows: list[str]  # those that the run has been in
    difference: str
    stop: Stop


class Replayed(NamedTuple):
    state: State
    turns: list[tuple[Request, Entry]]
    dropped: list[Entry]


def examine(run: Run, remarks: list[str]) -> Edit | None:
    """Return an edit that the operator must decide on. One that leaves the run as it is, take."""
    try:
        project = plans.compile_project(run.store.root)
    except InvalidFileError as error:
        remarks[:] = [f"{error.problems[0].at} has a mistake, so the task keeps its saved plan."]
        return None
    # Compiling took time, in which another call may have ended the run.
    run.refresh()
    if not (pending := run.pending()):
        return None
    new, sources = project.plan, plans.checksums(project.files.consulted)
    entered = [workflow for _, _, workflow in run.events("began")]
    workflows = list(dict.fromkeys([run.start.workflow, *entered]))
    lines = list(_differences(run.plan, new, workflows))
    difference = "\n".join(lines)
    if difference and difference != run.kept:
        more = len(lines) - _LINES_SHOWN
        shown = "\n".join([*lines[:_LINES_SHOWN], *[f"and {more} more"] * (more > 0)])
        message = f"The workflow was edited since the task began:\n{shown}"
        stop = Stop(REASON, pending[0].label, REASON, message)
        return Edit(new, sources, workflows, difference, stop)
    with run.store.writing():
        run.refresh()
        if not difference and run.status == "open":
            run.save(run.state, run.version, whole=True)
            run.update(plan=plans.freeze(run.store, new, *workflows))
        run.update(sources=sources)
    return None


def keep(run: Run, edit: Edit) -> None:
    run.note("keep", difference=edit.difference, decided=_edited(run, edit))
    run.update(sources=edit.sources, kept=edit.difference)


def _edited(run: Run, edit: Edit) -> dict[str, Any]:
    """Return the files that the decision is about, with their checksums."""
    before = json.loads(run.sources)
    return {path: now for path, now in json.loads(edit.sources).items() if before.get(path) != now}


def replay(run: Run, plan: Plan) -> Replayed:
    """Give the journal's answers to a plan, as far as it asks for them and takes them."""
    state, _ = run.begin(plan)
    turns, dropped = [], []
    for entry in run.journal("answer"):
        request = next((r for r in engine.pending(state) if r.id == entry.request), None)
        try:
            if request is None or run.fingerprint(request) != entry.data["asked"]:
                raise RefusedError
            state, _ = engine.answer(plan, state, entry.request, entry.answer)
            turns.append((request, entry))
        except RefusedError:
            dropped.append(entry)
    return Replayed(state, turns, dropped)


def repeats(run: Run, edit: Edit) -> list[str]:
    """Return the finished work that the new plan may have done again."""
    old, new = (_step_names(plan, edit.workflows) for plan in (run.plan, edit.plan))
    # What an earlier replan left out comes back with its step.
    restored = [entry for entry in run.journal("dropped") if _name(entry.step) in new - old]
    done = [
        entry.step
        for entry in (*restored, *replay(run, edit.plan).dropped)
        if isinstance(entry.answer, HandIn | Ran)
        # A step that is gone is not done again, unless a new one is the same by another name.
        if new - old or _name(entry.step) in new
    ]
    return list(dict.fromkeys(done))


def _name(entry: str) -> str:
    return entry.partition(" [")[0].partition(" (")[0]


def lifted_gates(run: Run, edit: Edit) -> list[str]:
    """Return the approval gates that the new plan drops, or that no longer hold the run up."""
    after = {request.id for request in engine.pending(replay(run, edit.plan).state)}
    passed = [r.label.path for r in run.pending() if isinstance(r, Approve) and r.id not in after]
    lost = _gates(run.plan, edit.workflows) - _gates(edit.plan, edit.workflows)
    return sorted({*passed, *(path for _, path in lost)})


def _gates(plan: Plan, workflows: list[str]) -> set[tuple[str, str]]:
    """Return each gate that a run can come to, by its workflow and path."""
    reached = {name for each in _known(plan, workflows) for name in plan.reach(each)}
    nodes = ((name, node) for name in reached for node in plan.workflows[name].nodes)
    return {(name, node.path) for name, node in nodes if isinstance(node.does, Approval)}


def _step_names(plan: Plan, workflows: list[str]) -> set[str]:
    names = tasks.bound(plan, *_known(plan, workflows), children=False)
    return {node.name for name in names for node in plan.workflows[name].nodes}


def adopt(run: Run, edit: Edit) -> None:
    """Put the run on the new plan. Call it inside a transaction."""
    run.refresh()
    if any(isinstance(r, Execute) and claims.find(run, r) for r in run.pending()):
        raise RefusedError(f"a command of `{run.task}` is still running")
    state, _, dropped = replay(run, edit.plan)
    for entry in dropped:
        run.store.rows("UPDATE journal SET kind = 'dropped' WHERE seq = ?", entry.seq)
    digest = plans.freeze(run.store, edit.plan, *_known(edit.plan, edit.workflows))
    noted = {"begun": _begun(run, edit, dropped), "decided": _edited(run, edit)}
    run.update(plan=digest, sources=edit.sources, kept="")
    run.save(state, run.note("replan", difference=edit.difference, **noted), whole=True)


def _begun(run: Run, edit: Edit, dropped: list[Entry]) -> list[str]:
    """Return the steps of the new plan whose edits may be in the working tree already."""
    old, new = (_step_names(plan, edit.workflows) for plan in (run.plan, edit.plan))
    begun = {entry.step for entry in dropped if isinstance(entry.answer, HandIn)}
    begun |= {request.label.entry for request in run.pending() if isinstance(request, AgentWork)}
    renamed = any(_name(step) not in new for step in begun)
    return sorted(begun | (new - old if renamed else set()))


def _known(plan: Plan, workflows: list[str]) -> list[str]:
    return [name for name in workflows if name in plan.workflows]


def _differences(old: Plan, new: Plan, workflows: list[str]) -> Iterator[str]:
    bound = tasks.bound(old, *_known(old, workflows), children=False)
    # A workflow that the run has yet to enter may change unasked, but not lose a gate.
    for name, path in sorted(_gates(old, workflows) - _gates(new, workflows)):
        if name not in bound:
            yield f"- {path} (an approval gate of {name})"
    for name in bound:
        if name not in new.workflows:
            yield f"- workflow {name}"
        elif _placeless(old.workflows[name]) != _placeless(new.workflows[name]):
            yield from _steps(old.workflows[name], new.workflows[name])
    for setting in ("limits", "items", "extensions"):
        yield from _fields(setting, getattr(old.settings, setting), getattr(new.settings, setting))
    for kind in ("modes", "documents", "projects"):
        now = {each[0]: each for each in getattr(new, kind)}
        for each in getattr(old, kind):
            yield from _fields(f"{kind[:-1]} {each[0]}", each, now.get(each[0]))
    if _placeless(old.invariants) != _placeless(new.invariants):
        yield f"~ invariants, now: {_shown(tuple(each.name for each in new.invariants))}"


def _steps(old: Workflow, new: Workflow) -> list[str]:
    before, after = _by_path(old), _by_path(new)
    lines = [f"- {key[0]}" for key, node in before.items() if key not in after and node.role]
    for key, node in after.items():
        if key in before:
            lines += _fields(key[0] or new.name, before[key].does, node.does)
        elif node.role:
            lines.append(f"+ {key[0]} ({node.at.file}:{node.at.line})")
    if [key for key in before if key in after] != [key for key in after if key in before]:
        lines.append(f"~ {new.name}: its steps are in another order")
    lines += _fields(new.name, *(w._replace(nodes=(), **_OUTSIDE_A_RUN) for w in (old, new)))  # type: ignore[arg-type]
    return lines or [f"~ {new.name}: its steps are connected differently"]


def _by_path(workflow: Workflow) -> dict[tuple[str, type], Node]:
    return {(node.path, type(node.does)): node for node in workflow.nodes}


def _fields(name: str, old: Any, new: Any) -> Iterator[str]:
    if _placeless(old) == _placeless(new):
        return
    if hasattr(old, "_fields") and type(old) is type(new):
        for field, before, after in zip(old._fields, old, new, strict=True):
            if field not in _POSITIONS:
                yield from _fields(f"{name} {field}".removesuffix(" program"), before, after)
    else:
        yield f"~ {name}: {_shown(old)} -> {_shown(new)}"


def _shown(value: Any) -> str:
    if hasattr(value, "_fields"):
        words = [each for each in value if isinstance(each, str) and each]
        return ": ".join(words[:2])
    text = f"[{', '.join(map(_shown, value))}]" if isinstance(value, tuple) else repr(value)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH // 2]} ... {text[-_WIDTH // 2 :]}"


def _placeless(value: Any) -> Any:
    if isinstance(value, Workflow):
        value = value._replace(**_OUTSIDE_A_RUN)  # type: ignore[arg-type]
    if isinstance(value, Place):
        return None
    return (type(value), *map(_placeless, value)) if isinstance(value, tuple) else value
