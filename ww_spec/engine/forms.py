"""A hand-in against its form. All that is wrong with it is told at once."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ww_spec.engine import records
from ww_spec.engine.answers import HandIn, Records, RefusedError
from ww_spec.engine.requests import Form
from ww_spec.engine.run import Run
from ww_spec.engine.state import Frame, Scope, Value
from ww_spec.language.plan import Save, Variable
from ww_spec.language.problems import one_of, unknown

MAX_SUMMARY = 500
_NO_RECORDS = Records()


class StandIn(str):
    """Stands for any value that fits, where none can be made from the schema. No agent has one."""


def accept(run: Run, frame: Frame, given: HandIn) -> Form:
    """Take a hand-in's records, and return the form as filled in, or raise RefusedError."""
    if given.records != _NO_RECORDS:
        frame = records.apply(run, frame, given.records)
    form: Form = frame.request.form
    problems = list(_texts(form, given))
    # Most steps ask for none of the rest, and exploration hands in very many of them.
    if form.variables or given.variables:
        problems += _variables(form, given)
    if form.metadata or given.metadata:
        problems += _metadata(run, form, given)
    if given.outcome or given.loop or form.interactive:
        problems += _decisions(form, given)
    if form.verdicts or form.selections or given.verdicts or given.selections:
        problems += _rules(form, given)
    if form.collects or form.fields or form.needs:
        problems += _records(run, frame.scope, form)
    if problems:
        raise RefusedError("; ".join(problems))
    if form.collects:
        records.close(run, "children" if form.collects == "children" else form.context)
    run.emit("handed_in", frame.request.label)
    if frame.request.edits:
        run.emit("edited", frame.request.label)
    return form


def metadata(form: Form, given: HandIn) -> tuple[tuple[str, Value], ...]:
    """Return what an accepted hand-in saves, by template name."""
    saved: list[tuple[str, Value]] = []
    for save in form.metadata:
        if found := tuple(value for key, value in given.metadata if key == save.key):
            saved.append((f"ww.{save.store}.{save.path}", found if save.append else found[0]))
    return tuple(saved)


def _texts(form: Form, given: HandIn) -> Iterator[str]:
    if form.artifact and not given.artifact.strip():
        yield "the artifact is missing"
    if form.summary and not given.summary.strip():
        yield "the summary is missing"
    for path in given.unwritten:
        yield f"the document {path} is not written"
    if len(given.summary) > MAX_SUMMARY:
        yield f"the summary has {len(given.summary)} characters; keep it to {MAX_SUMMARY}"


def _exactly(what: str, given: list[str], due: list[str], free: list[str]) -> Iterator[str]:
    """Each of `due` must come once, each of `free` may come at will, and no other may come."""
    counts = Counter(given)
    for name, count in counts.items():
        if name not in due and name not in free:
            yield unknown(what, name, due + free) if due + free else f"no {what} is asked for here"
        elif count > 1 and name not in free:
            yield f"{what} `{name}` is given {count} times"
    yield from (f"{what} `{name}` is missing" for name in due if name not in counts)


def _variables(form: Form, given: HandIn) -> Iterator[str]:
    declared = {variable.name: variable for variable in form.variables}
    yield from _exactly("variable", [name for name, _ in given.variables], list(declared), [])
    for name, value in given.variables:
        if name in declared and (fault := value_fault(declared[name], value)):
            yield f"variable `{name}` {fault}"


def value_fault(variable: Variable, value: str) -> str:
    """Say what is wrong with a value, if anything. Under a schema, it is text or else JSON."""
    if not value.strip():
        return "is empty"
    if "\0" in value:
        return "holds a NUL character, which no command can be given"
    if variable.choices:
        return "" if value in variable.choices else f"must be {one_of(variable.choices)}"
    if not variable.schema or isinstance(value, StandIn):
        return ""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    validator = Draft202012Validator(json.loads(variable.schema))
    error = best_match(validator.iter_errors(value))
    if error:
        with suppress(ValueError, RecursionError):
            error = best_match(validator.iter_errors(json.loads(value)))
    return f"does not fit its schema at {error.json_path}: {error.message[:300]}" if error else ""


def _metadata(run: Run, form: Form, given: HandIn) -> Iterator[str]:
    due = [save.key for save in form.metadata if not save.append]
    free = [save.key for save in form.metadata if save.append]
    yield from _exactly("metadata", [key for key, _ in given.metadata], due, free)
    for save in form.metadata:
        for key, value in given.metadata:
            if key == save.key and (
                fault := value_fault(Variable(key, choices=save.choices), value)
            ):
                yield f"metadata `{key}` {fault}"
        if clash := collision(run, save):
            yield clash


def collision(run: Run, save: Save) -> str:
    """Say so if a path would be both a value and a mapping of values."""
    name = f"ww.{save.store}.{save.path}"
    for other in run.values:
        if other.startswith(f"{name}.") or name.startswith(f"{other}."):
            return f"metadata `{save.key}` collides with the saved `{other[3:]}`"
    return ""


def _decisions(form: Form, given: HandIn) -> Iterator[str]:
    if given.outcome and (
        fault := outcome_fault([label for label, _ in form.outcomes], given.outcome)
    ):
        yield fault
    if given.loop and not {"break": form.breaks, "continue": form.continues}.get(given.loop):
        yield f"this step may not {given.loop} a loop"
    if form.interactive and not (form.talked or form.choice):
        yield "this step is a conversation: say what the operator said, or chose"
    elif form.choices and not form.choice:
        yield f"the operator's choice is missing: {one_of(label for label, _ in form.choices)}"


def outcome_fault(labels: list[str], outcome: str) -> str:
    if not labels:
        return "this step has no outcomes"
    return "" if outcome in labels else unknown("outcome", outcome, labels)


def _rules(form: Form, given: HandIn) -> Iterator[str]:
    judged = [verdict.rule for verdict in given.verdicts]
    yield from _exactly("verdict", judged, [rule.id for rule in form.verdicts], [])
    candidates = {step: [rule.id for rule in rules] for step, rules in form.selections}
    yield from _exactly("selection", [step for step, _ in given.selections], list(candidates), [])
    for step, chosen in given.selections:
        yield from _exactly("rule", list(chosen), [], candidates.get(step, list(chosen)))


def _records(run: Run, scope: Scope, form: Form) -> Iterator[str]:
    if form.collects == "children":
        if not run.collection("children").order:
            yield "add at least one child"
        return
    needs = tuple(f"field.{save.path}" for save in form.fields)
    if not scope.item:
        needs += form.needs
    if needs:
        collection = run.collection(form.context)
        keys = (scope.item,) if scope.item else collection.order
        lacking = {k: records.lacks(collection, collection.records[k], needs, False) for k in keys}
        if gaps := records.gaps(lacking):
            yield gaps
