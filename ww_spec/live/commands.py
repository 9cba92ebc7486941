"""An `Execute` request carried out: its environment, its files, and what came of it."""

import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ww_spec.engine import codec, programs
from ww_spec.engine.answers import Ran
from ww_spec.engine.requests import Execute
from ww_spec.live import processes
from ww_spec.live.runs import Run
from ww_spec.live.store import remove

MAX_VALUE = 4 * 1024 * 1024  # of output that the engine is to read
# Linux takes 128 KB for one variable, and macOS 1 MB for all of them with the arguments.
_MAX_VARIABLE = 100_000
_CHANGED = "WW_STEP_CHANGED_FILES"


class Job(NamedTuple):
    """All that is needed to run a command, so that a thread can do it without the store."""

    execute: Execute
    root: str
    env: dict[str, str]
    stdout: str
    stderr: str
    tag: str | None


def prepare(run: Run, execute: Execute, stdout: str, stderr: str, tag: str | None = None) -> Job:
    root = run.store.root
    own = (_CHANGED, "WW_ITEM_OPERATION_ID")  # an outer ww's must not leak in
    env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    env |= {"WW_ROOT": root, "WW_TASK_ID": run.task}
    env["PWD"] = os.path.normpath(os.path.join(root, execute.directory))
    if execute.changed is None:
        label = execute.label
        step = f"{label.path}:{label.role or 'step'}:{execute.operation.rpartition(':')[2]}"
        env["WW_ITEM_OPERATION_ID"] = f"{run.task}:{run.id}:{step}{run.stage(label)}"
    env |= execute.program.env
    return Job(execute, root, env, os.path.join(root, stdout), os.path.join(root, stderr), tag)


def perform(job: Job) -> Ran:
    execute = job.execute
    for path in execute.program.files:
        if not os.path.exists(os.path.join(job.root, path)):
            return Ran(127, error=f"it needs {path}, which is not there", unavailable=True)
    if not (execute.program.handler or os.path.isdir(job.env["PWD"])):
        return Ran(1, error=f"its directory {execute.directory} is not there")
    try:
        if execute.program.handler:
            return _handle(job)
        return _spawn(job) if execute.changed is None else _check(job, execute.changed)
    except OSError as error:
        return Ran(1, error=f"ww could not keep its files: {error}")


def _handle(job: Job) -> Ran:
    question, answer = f"{job.stdout}.question", f"{job.stdout}.answer"
    argv = (sys.executable, "-P", "-Xutf8", "-m", "ww_spec.live.handlers", answer)
    timeout = job.execute.program.timeout
    try:
        with open(question, "wb") as file:
            file.write(codec.dumps((job.root, job.execute)).encode())
        env = job.env | {"PWD": job.root}
        code = processes.run(
            argv, job.root, env, job.stdout, job.stderr, timeout, question, job.tag
        )
        if not os.path.exists(answer):
            return _timed_out(timeout) if code is None else Ran(code or 1, error="its process died")
        with open(answer, "rb") as result:
            ran: Ran = codec.loads(result.read())
        return ran
    finally:
        remove(question, answer)


def _timed_out(timeout: float) -> Ran:
    return Ran(124, error=f"timed out after {timeout:g} s")


def _spawn(job: Job, prelude: str = "") -> Ran:
    program = job.execute.program
    argv = program.argv or ("/bin/sh", "-c", prelude + program.shell, "ww", *program.args)
    try:
        code = processes.run(
            argv, job.env["PWD"], job.env, job.stdout, job.stderr, program.timeout, tag=job.tag
        )
    except (OSError, ValueError) as error:
        why = f"`{argv[0]}` could not be started: {getattr(error, 'strerror', None) or error}"
        absent = isinstance(error, FileNotFoundError | PermissionError)
        return Ran(127, error=why, unavailable=absent)
    if code is None:
        return _timed_out(program.timeout)
    if code or not job.execute.reads_output:
        return Ran(code)
    with open(job.stdout, "rb") as file:
        printed = file.read(MAX_VALUE + 1)
    if len(printed) > MAX_VALUE:
        return Ran(error=f"it printed over {MAX_VALUE >> 20} MB, too much to read as a value")
    return Ran(stdout=printed.decode("utf-8-sig", "replace"))


def _check(job: Job, changed: tuple[str, ...]) -> Ran:
    """Run a check with its files in a variable, and in two lists on the disk."""
    lists = {f"{_CHANGED}_FILE": b"\n", f"{_CHANGED}_NUL": b"\0"}
    paths = {name: f"{job.stdout}.{name[-4:].strip('_').lower()}" for name in lists}
    try:
        for name, end in lists.items():
            with open(paths[name], "wb") as file:
                file.writelines(os.fsencode(path) + end for path in changed)
        return _with_files(job._replace(env=job.env | paths), changed)
    finally:
        remove(*paths.values())


def _with_files(job: Job, changed: tuple[str, ...]) -> Ran:
    program = job.execute.program
    source = " ".join((program.shell, *program.argv))
    named = set(re.findall(rf"{_CHANGED}(\w*)", source))
    if named != {"_NUL"} and (odd := next((path for path in changed if "\n" in path), None)):
        advice = f"rename it, or have the check read ${_CHANGED}_NUL"
        return Ran(1, error=f"{odd!r} cannot be listed on one line; {advice}")
    batches = list(_batches(changed))
    if len(batches) > 1 and named and "" not in named:
        return _spawn(job)
    if len(batches) > 1 and named and program.shell:
        # A shell's own variables have no limit; only those that it exports do.
        return _spawn(job, f'{_CHANGED}=$(cat "${_CHANGED}_FILE") || exit 1; ')
    # Nothing shows how it takes its files, so it gets them in parts, and each part must pass.
    for batch in batches:
        ran = _spawn(job._replace(env=job.env | {_CHANGED: "\n".join(batch)}))
        if programs.fault(program, ran):
            break
    return ran


def _batches(paths: tuple[str, ...]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path in paths:
        if batch and size + len(os.fsencode(path)) >= _MAX_VARIABLE:
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += len(os.fsencode(path)) + 1
    yield batch
