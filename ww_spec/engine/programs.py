"""What commands and checks share: asking for a run, and judging how it went."""

import json
import re
import shlex

from ww_spec.engine import values
from ww_spec.engine.answers import Ran
from ww_spec.engine.requests import Execute, Failure
from ww_spec.engine.run import Ask, Run, wait
from ww_spec.engine.state import Exit, Frame, Scope
from ww_spec.language.plan import Node, Program

_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\].*?(?:\x07|\x1b\\)|\(B)"
_NUMBER = r"(?<!\w)(?<!\d\.)-?(?:(?<!\.)\.)?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?"


def request(run: Run, node: Node, scope: Scope, program: Program, workdir: str) -> Execute:
    reader = values.Reader(run, scope, workdir)
    program = reader.program(program)
    label = run.label(node, scope)
    ticket = run.ticket(label)
    reads = bool(program.empty or program.equals) or measures(program)
    execute = Execute(ticket, label, program, reader.directory(), ticket, reads)
    if program.handler:
        settings = json.loads(values.extension_settings(run, workdir))
        own = settings.get(program.handler.partition(":")[0], {})
        known = values.task_values(run, scope, workdir)
        execute = execute._replace(values=known, settings=json.dumps(own))
    run.emit("started", label)
    return execute


def failure(execute: Execute, name: str, why: str, text: str = "") -> Failure:
    program = execute.program
    # Quoted, so that an agent can run it as it stands.
    command = shlex.join(program.argv) if program.argv else execute.line
    return Failure(name, why, text, command, execute.id)


def measures(program: Program) -> bool:
    return program.at_least is not None or program.at_most is not None


def reading(stdout: str) -> float | None:
    """Return the number that a command printed, unless it is one such as `1,234` or `1.2.3`."""
    try:
        return float(_figure(stdout))
    except ValueError:
        return None


def _figure(stdout: str) -> str:
    """Return the first number on the last line that has one, as it is written."""
    plain = re.sub(_COLOUR, "", stdout).replace("\N{MINUS SIGN}", "-")
    found = (re.search(_NUMBER, line) for line in reversed(plain.splitlines()))
    return next((number[0] for number in found if number), "")


def fault(program: Program, ran: Ran) -> str:
    """Say why a run failed, or nothing if it passed."""
    if ran.error or ran.exit:
        return ran.error or f"exit {ran.exit}"
    output = ran.stdout.strip()
    if program.empty and output:
        return "it printed something, and must print nothing"
    for wanted in program.equals:
        if output.replace("\r\n", "\n") != wanted.strip():
            return f"its output is not {wanted!r}"
    if measures(program):
        number = reading(output)
        if number is None:
            unclear = _figure(output)[:40]
            return (
                f"`{unclear}` can be read as more than one number; print it like 1234.5"
                if unclear
                else "it printed no number"
            )
        if program.at_least is not None and number < program.at_least:
            return f"{number:g} is below {program.at_least:g}"
        if program.at_most is not None and number > program.at_most:
            return f"{number:g} is above {program.at_most:g}"
    return ""


def interrupted(run: Run, frame: Frame) -> Frame | Exit | Ask:
    """Run it again if that is harmless; otherwise only the operator can know."""
    execute: Execute = frame.request
    run.emit("ran", execute.label, "interrupted")
    if execute.program.idempotent:
        return wait(frame, execute._replace(id=run.ticket(execute.label)))
    message = f"`{execute.label.entry}` was interrupted, and may or may not have had its effect."
    return run.stop(frame, "handler_interrupted", message, "run it again", "go on without it")
