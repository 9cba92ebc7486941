"""Tasks in the store: finding them, starting a run, and forgetting one."""

import os
import time

from ww_spec.engine import RefusedError, Task, codec, ids
from ww_spec.engine.runs import unstartable
from ww_spec.language.files import user_folder
from ww_spec.language.plan import Call, Plan, RunChild
from ww_spec.language.problems import InvalidFileError, Problem, nearest, unknown
from ww_spec.live import library, locks, plans
from ww_spec.live.runs import Run
from ww_spec.live.store import Store, remove


def run_ids(store: Store, task: str) -> list[int]:
    """Return a task's runs, oldest first."""
    found = store.rows("SELECT id FROM runs WHERE task = ?1 OR alias = ?1 ORDER BY id", task)
    return [row[0] for row in found]


def not_found(store: Store, task: str) -> RefusedError:
    close = nearest(task, (row[0] for row in store.rows("SELECT task FROM runs")), cutoff=0.8)
    advice = f"did you mean `{close}`?" if close else "`ww status` lists the tasks"
    return RefusedError(f"there is no task {task[:60]!r}; {advice}")


def start(store: Store, task: Task, fresh_items: bool = False) -> int:
    """Begin a run of the project as it is now, and return the run's ID."""
    project = plans.compile_project(store.root)
    plan = project.plan
    if plan.settings.enabled == "false":
        raise RefusedError('ww is turned off for this project: ww.json has `"enabled": false`')
    if reason := unstartable(plan, task.workflow):
        raise RefusedError(reason)
    if task.id:
        ids.check(task.id)
    if absent := library.missing(store.root, plan, task.worker.agent, bound(plan, task.workflow)):
        line = project.problems.line
        raise InvalidFileError(Problem(at, why, excerpt=line(at)) for at, why in absent)
    inputs = [variable.name for variable in plan.workflows[task.workflow].inputs]
    for name, _ in task.values:
        if name not in (*inputs, "ww.git.branch_strategy"):
            raise RefusedError(unknown(f"input of `{task.workflow}`:", name, inputs))
    task = task._replace(root=store.root, user_folder=user_folder())
    generated = not (task.id or plan.workflows[task.workflow].nodes[0].does.identity)
    if generated:  # before the lock is taken, since extensions are asked
        task = task._replace(id=_new_id(store, plan, task))
    with store.writing():
        if generated and run_ids(store, task.id):
            task = task._replace(id=_new_id(store, plan, task))
        earlier = _make_way(store, plan, task)
        digest = plans.freeze(store, plan, task.workflow)
        sources = plans.checksums(project.files.consulted)
        return create(store, task, plan, fresh_items, plan=digest, sources=sources, earlier=earlier)


def create(store: Store, task: Task, plan: Plan, fresh_items: bool, /, **columns: object) -> int:
    # The token tells this run's commits from those of an earlier task with the same ID.
    number = len(run_ids(store, task.id)) + 1
    own = ("ww.task.token", os.urandom(8).hex()), ("ww.task.run", f"{number:02}-{task.workflow}")
    task = task._replace(values=(*task.values, *own))
    columns |= {"status": "open", "workflow": task.workflow, "start": codec.dumps(task)}
    run = Run(store, store.insert("runs", task=task.id, **columns))
    if not task.id:
        alias = ids.numbered("REQUEST", lambda name: bool(run_ids(store, name)), run.id)
        run.update(task=alias, alias=alias)
    seq = run.note("start", workflow=task.workflow, fresh_items=fresh_items)
    state, events = run.begin(plan)
    run.annotate(seq, events)
    run.save(state, seq, whole=True)
    return run.id


def bound(plan: Plan, *workflows: str, children: bool = True) -> list[str]:
    """Return the workflows with those that they call, and that their children run."""
    found = list(dict.fromkeys(workflows))
    for name in found:
        for node in plan.workflows[name].nodes:
            if isinstance(node.does, Call | RunChild if children else Call):
                target = node.does.workflow
                found += [target] * (target in plan.workflows and target not in found)
    return found


def _make_way(store: Store, plan: Plan, task: Task) -> int | None:
    """Return the task's last run, if it has one, once that is out of the way."""
    earlier = run_ids(store, task.id)
    if not earlier:
        return None
    last = Run(store, earlier[-1])
    if last.status == "open":
        workflow = last.state.task.workflow
        if not (workflow == task.workflow and plan.workflows[workflow].restartable):
            raise RefusedError(
                f"`{last.task}` is in the middle of `{workflow}`: `ww run {last.task}` resumes it, "
                f"and `ww reset {last.task}` forgets it"
            )
        for run in _idle(store, descendants(store, [last.id])):
            if run.status == "open":
                run.update(status="abandoned", step="")
                run.publish([])
    return last.id


def _new_id(store: Store, plan: Plan, task: Task) -> str:
    project = next((each for each in plan.projects if each.name == task.project), None)
    pattern = (project and project.task_format) or plan.settings.task_format
    if pattern == "explicit":
        raise RefusedError("`task_format` is `explicit`, so name the task: `ww run TASK ...`")
    pattern = pattern.replace("{{timestamp}}", time.strftime("%Y%m%d%H%M%S"))
    if "{{uuid}}" in pattern:
        from uuid import uuid4

        pattern = pattern.replace("{{uuid}}", str(uuid4()))
    known = {name for row in store.rows("SELECT task, alias FROM runs") for name in row}
    extensions = plans.extensions(store.root)
    given = tuple((name, str(value)) for name, value in task.values)

    def taken(name: str) -> bool:
        values = {"task.id": name, "task.slug": name, "task.workflow": task.workflow}
        values["task.lane"] = plan.workflows[task.workflow].lane or task.workflow
        values["project.name"] = task.project
        values["project.dir"] = os.path.join(store.root, project.path) if project else ""
        pairs = tuple((f"ww.{key}", value) for key, value in values.items()) + given
        return name in known or extensions.claims(pairs, (project or plan.settings).extensions)

    return pattern if "{{" not in pattern and not taken(pattern) else ids.numbered(pattern, taken)


def descendants(store: Store, runs: list[int]) -> list[int]:
    """Return the runs with those of their children, and of theirs."""
    found = list(runs)
    for run in found:
        found += [row[0] for row in store.rows("SELECT id FROM runs WHERE parent = ?", run)]
    return found


def _idle(store: Store, identifiers: list[int]) -> list[Run]:
    """Return the runs, once sure that no command of theirs is running."""
    from ww_spec.live import claims, processes

    runs = [Run(store, identifier) for identifier in identifiers]
    for run in runs:
        for (number,) in store.rows("SELECT claim FROM running WHERE run = ?", run.id):
            owner, tag = claims.lock_files(run, number)
            if locks.is_held(owner) or not processes.end_survivor(tag):
                raise RefusedError(f"a command of `{run.task}` is still running")
    return runs


def reset(store: Store, task: str) -> None:
    """Forget a task, its children, their artifacts and the documents that ww kept for them."""
    from shutil import rmtree

    with store.writing():
        runs = _idle(store, descendants(store, run_ids(store, task)))
        if runs and runs[0].parent and Run(store, runs[0].parent).status != "open":
            raise RefusedError(f"`{task}` is part of a task that has ended; reset that one")
        documents = [path for run in runs for path in _documents(run)]
        for run in runs:
            store.rows("DELETE FROM runs WHERE id = ?", run.id)
            for table in ("states", "journal", "running", "open_work"):
                store.rows(f"DELETE FROM {table} WHERE run = ?", run.id)
    remove(*documents)
    for run in runs:
        rmtree(run.folder, ignore_errors=True)


def _documents(run: Run) -> list[str]:
    try:
        kept = [each for each in run.plan.documents if each.scope == "task" and not each.path]
    except OSError:  # a task that cannot be read can still be forgotten
        return []
    return [f"{run.store.root}/.ww/tasks/{run.task}/documents/{each.name}.md" for each in kept]
