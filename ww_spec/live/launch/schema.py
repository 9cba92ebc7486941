"""The JSON Schema of a launched agent's answer, made from the request's form.

It keeps to what every client's structured output takes: closed objects, arrays, strings, booleans
and enums. The engine holds an answer to the rest, such as a typed variable's own schema.
"""

from collections.abc import Collection, Iterable
from typing import Any

from ww_spec.engine.forms import MAX_SUMMARY
from ww_spec.engine.requests import AgentWork, Form
from ww_spec.language.plan import Pairs, Save, Variable

Schema = dict[str, Any]


def of(request: AgentWork, collections: Collection[str] = ()) -> Schema:
    """`collections` names those that have entries, which any step may change."""
    form = request.form
    due, free = _results(form), _ways_out(request)
    if not form.verdicts and request.label.phase != "input":
        for needed, name, schema in _records(request, collections):
            (due if needed else free)[name] = schema
    return _object(due, free)


def of_remark() -> Schema:
    """The answer while a conversation with the operator goes on."""
    return _object({"say": _text("What you say to the operator, who will answer.")})


def _results(form: Form) -> dict[str, Schema]:
    due = {}
    if form.artifact:
        due["artifact"] = _text("The result of this step, in full.")
    if form.summary:
        due["summary"] = _text(f"What the next step should know, in {MAX_SUMMARY} characters.")
    if form.variables:
        due["variables"] = _object({v.name: _variable(v) for v in form.variables})
    if form.metadata:
        due["metadata"] = _object({save.key: _saved(save) for save in form.metadata})
    if form.outcomes:
        due["outcome"] = _outcome(form.question, form.outcomes)
    if form.verdicts:
        verdict = _object({"passed": _flag()}, {"why": _text("If it failed: where, and what.")})
        due["verdicts"] = _object({r.id: {**verdict, "description": r.text} for r in form.verdicts})
    if form.selections:
        due["selections"] = _object(
            {
                step: _list(_text(choices=[rule.id for rule in rules]), "The rules that it needs.")
                for step, rules in form.selections
            }
        )
    return due


def _ways_out(work: AgentWork) -> dict[str, Schema]:
    form, free = work.form, {}
    moves = {"break": form.breaks, "continue": form.continues}
    if offered := {move: when for move, when in moves.items() if when}:
        free["loop"] = _text(_explained(offered.items()), offered)
    if form.disputable:
        rules = _list(_text(choices=form.disputable))
        reason = _text("Why the check is wrong. The operator decides.")
        free["dispute"] = _object({"rules": rules, "reason": reason})
    if work.label.phase != "input":
        free["fail"] = _text("Only if the work cannot be done: why. The rest is then ignored.")
    return free


def _records(work: AgentWork, collections: Collection[str]) -> Iterable[tuple[bool, str, Schema]]:
    """Yield what can be recorded on items and children, each with whether it has to be."""
    form = work.form
    named = _text("Its ID.")
    described = [(save.path, save.description) for save in form.fields]
    has_items = form.context in collections
    collecting = form.collects == "items"
    if collecting or has_items:
        wanted = described + [(form.identity, "What identifies it.")] * bool(form.identity)
        item = _entry(wanted, refers_to=_text("The item that it repeats."))
        yield collecting, "items", _list(item, "New items.")
    if work.item:
        # The engine would notice a gap only when the pass ends, and then stop for the operator.
        lacking = tuple(need for need in form.needs if not getattr(work.item, need, ""))
        change = _change(described, lacking)
        yield bool(change["required"]), "item", change
    if has_items:
        owed = not work.item and not collecting and bool(form.needs or form.fields)
        change = _change([] if work.item else described, (), id=named)
        change["properties"] |= {"text": _text("Its new wording.")} if collecting else {}
        yield owed, "update_items", _list(change, "Changes to items, by ID.")
    if collecting and has_items:
        yield False, "remove_items", _list(named, "The items to remove.")
    project = _text("The project that it belongs to.")
    if form.collects == "children" or work.label.child:
        child = _entry([(name, "") for name in form.child_fields], project=project)
        yield form.collects == "children", "children", _list(child, "New child tasks.")
    if "children" in collections:
        change = _object({"id": named}, {"text": _text(), "project": project, "fields": _fields()})
        yield False, "update_children", _list(change, "Changes to child tasks, by ID.")


def _entry(fields: list[tuple[str, str]], **more: Schema) -> Schema:
    due = {"text": _text("What is to be done.")}
    free = {"id": _text("Left out, ww gives it one."), "depends_on": _dependencies(), **more}
    (due if fields else free)["fields"] = _fields(fields)
    return _object(due, free)


def _change(fields: list[tuple[str, str]], needs: tuple[str, ...], **due: Schema) -> Schema:
    free = {
        "processed_item": _text("Your analysis of it."),
        "proposed_solution": _text("What should be done."),
        "actual_solution": _text("What was done."),
        "resolved": _flag(),
        "reported": _flag(),
        "rejected": _text("Only if it has to be done again: why."),
        "depends_on": _dependencies(),
        "fields": _fields(fields),
    }
    needed = [name for name in free if name in needs or (name == "fields" and fields and not due)]
    return _object(due | {name: free.pop(name) for name in needed}, free)


def _dependencies() -> Schema:
    return _list(_text(), "The IDs of those that must be finished first.")


def _fields(wanted: Iterable[tuple[str, str]] = ()) -> Schema:
    needed = _explained(wanted)
    return _list(_object({"name": _text(), "value": _text()}), needed and f"Needed: {needed}")


def _variable(variable: Variable) -> Schema:
    if variable.choices or not variable.schema:
        return _text(variable.description, variable.choices)
    fit = f"As text (JSON, unless it is a string), a value that fits {variable.schema}"
    return _text(f"{variable.description} {fit}".strip())


def _saved(save: Save) -> Schema:
    if save.append:
        return _list(_text(choices=save.choices), save.description)
    return _text(save.description, save.choices)


def _outcome(question: str, outcomes: Pairs) -> Schema:
    return _text(f"{question} {_explained(outcomes)}".strip(), dict(outcomes))


def _explained(pairs: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"`{name}`: {meaning}" if meaning else f"`{name}`" for name, meaning in pairs)


def _object(due: dict[str, Schema], free: dict[str, Schema] | None = None) -> Schema:
    return {
        "type": "object",
        "properties": due | (free or {}),
        "required": list(due),
        "additionalProperties": False,
    }


def _text(description: str = "", choices: Collection[str] = ()) -> Schema:
    return _set(type="string", description=description, enum=list(choices))


def _list(entry: Schema, description: str = "") -> Schema:
    return _set(type="array", items=entry, description=description)


def _flag() -> Schema:
    return {"type": "boolean"}


def _set(**keywords: object) -> Schema:
    return {keyword: value for keyword, value in keywords.items() if value}
