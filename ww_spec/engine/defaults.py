"""The least answer that a request takes, for whoever has nothing to say but must get past it."""

from typing import Any

from ww_spec.engine import examples, records
from ww_spec.engine.answers import Change, HandIn, Ran, Records, Verdict
from ww_spec.engine.requests import AgentWork, Execute, Form, Item
from ww_spec.engine.state import Collection, State
from ww_spec.language.plan import Pairs, Variable

_RECORDED: dict[str, Any] = {
    "processed_item": "Analyzed.",
    "actual_solution": "Resolved.",
    "resolved": True,
    "reported": True,
}


def hand_in(work: AgentWork, state: State) -> HandIn:
    """Return placeholders for all that the form demands. It takes no decision and adds nothing."""
    form = work.form
    return HandIn(
        artifact="Done.",
        summary="Done.",
        variables=tuple((variable.name, placeholder(variable)) for variable in form.variables),
        metadata=tuple(
            (save.key, placeholder(Variable(save.path, choices=save.choices)))
            for save in form.metadata
            if not save.append
        ),
        verdicts=tuple(Verdict(rule.id, True) for rule in form.verdicts),
        selections=tuple((step, tuple(r.id for r in rules)) for step, rules in form.selections),
        records=Records(
            item_changes=_item_changes(work, state),
            choice=form.choice or (form.choices[0][0] if form.choices else ""),
            talked=form.interactive,
        ),
    )


def entries(form: Form, state: State, count: int) -> Records:
    """Return new items or children for a step that collects them."""
    children = form.collects == "children"
    there = state.collections.get("children" if children else form.context, Collection())
    names = [f"{'child' if children else 'item'}-{len(there.order) + n + 1}" for n in range(count)]
    if children:
        made = [
            Item("" if form.names_itself else name, f"<{name}>", _fields(form.child_fields, name))
            for name in names
        ]
        return Records(children=tuple(made))
    wanted = (*(save.path for save in form.fields), *[form.identity] * bool(form.identity))
    return Records(items=tuple(Item(name, f"<{name}>", _fields(wanted, name)) for name in names))


def _fields(names: tuple[str, ...], owner: str) -> Pairs:
    return tuple((name, f"<{name} of {owner}>") for name in dict.fromkeys(names))


def _item_changes(work: AgentWork, state: State) -> tuple[Change, ...]:
    form = work.form
    needs = (*form.needs, *(f"field.{save.path}" for save in form.fields))
    if not needs:
        return ()
    collection = state.collections.get(form.context, Collection())
    changes = []
    for item in [work.item] if work.item else collection.listed():
        lacking = records.lacks(collection, item, needs, borrow=False)
        fields = _fields(tuple(need[6:] for need in lacking if need not in _RECORDED), item.id)
        recorded = {
            need: _RECORDED[need] for need in (needs if work.item else lacking) if need in _RECORDED
        }
        changes.append(Change(item.id, fields=fields, **recorded))
    return tuple(changes)


def success(execute: Execute) -> Ran:
    """Return a run of a command that meets all that is asked of its output."""
    program = execute.program
    bound = program.at_least if program.at_least is not None else program.at_most
    if program.empty or program.equals:
        return Ran(stdout="".join(program.equals[:1]))
    if bound is not None:
        return Ran(stdout=f"{bound:f}".rstrip("0").rstrip("."))
    if execute.must_print == "items":
        return Ran(stdout='[{"id": "item-1", "text": "<item-1>"}]')
    if execute.must_print:
        return Ran(stdout=f"<output of {execute.label.entry}>")
    return Ran(stdout="".join(execute.prints[:1]))


def placeholder(variable: Variable) -> str:
    """Return a value that the variable takes, as far as one can be worked out."""
    if variable.choices:
        return variable.choices[0]
    plain = "TASK-1" if variable.name == "task_id" else f"<{variable.name}>"
    if not variable.schema:
        return plain
    return examples.fitting(variable.schema, plain)
