"""A page as JSON. Its own fields are about the first thing that is open, and `open` lists all."""

from typing import Any

from ww_spec.engine.requests import AgentWork, Approve, Choose, Item, StartChild, Stop
from ww_spec.live import claims, library, roles
from ww_spec.live.pages.text import Page, activity, recommended
from ww_spec.live.runs import Open, Run

_NOTHING_OPEN = {
    **dict.fromkeys(("step", "item_name", "item_id", "action_kind", "operator_reason", "message")),
    **dict.fromkeys(("choosing_outcome_of", "verification", "handler_repair", "assignment")),
    **dict.fromkeys(("collects_items", "interactive", "interaction_ended"), False),
}
_ITEM_FIELDS = [field for field in Item._fields if field not in ("owes", "unnamed", "values")]


def page(shown: Page) -> dict[str, Any]:
    run = shown.run
    opens = [request(each) for each in shown.opens]
    first = opens[0] if opens else {"task_id": run.task, "status": run.status, **_NOTHING_OPEN}
    owner = shown.opens[0].run if opens else run
    return {
        **first,
        "workflow": owner.state.task.workflow,
        "task_requirements": owner.state.task.requirements,
        "child_tasks": children(owner),
        "recommended_next_workflow": recommended(run) or None,
        "open": opens,
        "text": shown.text(),
    }


def request(to: Open) -> dict[str, Any]:
    run, asked = to
    label = asked.label
    data = {"task_id": run.task, "status": state(to), **_NOTHING_OPEN}
    data |= {"step": asked.id, "item_name": label.name, "item_id": label.path + run.stage(label)}
    match asked:
        case AgentWork():
            data |= _work(to)
        case Choose():
            data |= {"choosing_outcome_of": label.name, "outcomes": dict(asked.outcomes)}
        case Stop():
            data |= {"operator_reason": asked.reason, "message": asked.message}
            data["failures"] = plain(asked.failures)
        case Approve():
            data |= {"operator_reason": "approval_needed", "message": asked.text}
        case StartChild():
            data["action_kind"] = "child_workflow"
        case _:
            data["message"] = f"`{label.entry}` {activity(to)}"
    return data


def state(to: Open) -> str:
    match to.request:
        case AgentWork(label=label) if label.phase == "input":
            return "awaiting_input"
        case AgentWork() | StartChild():
            return "in_progress"
        case Stop() | Approve():
            return "stopped"
        case Choose():
            return "pending"
    standing = claims.standing(*to)
    return "interrupted" if standing == "surviving" else standing


def children(run: Run) -> list[dict[str, Any]]:
    collection = run.state.collections.get("children")
    return [item(child) for child in collection.listed()] if collection else []


def item(entry: Item) -> dict[str, Any]:
    return {field: getattr(entry, field) for field in _ITEM_FIELDS} | {"fields": dict(entry.fields)}


def plain(value: Any) -> Any:
    """Return records as mappings."""
    if hasattr(value, "_fields"):
        return {field: plain(each) for field, each in zip(value._fields, value, strict=True)}
    return list(map(plain, value)) if isinstance(value, tuple) else value


def _work(to: Open) -> dict[str, Any]:
    run, work = to
    form, label = work.form, work.label
    kind, _ = library.resolve(run.store.root, work.action, work.target, work.worker.agent)
    data = {
        "action_kind": kind,
        "instruction": work.instruction,
        "directory": work.directory,
        "worker": plain(work.worker),
        "assignment": roles.token(to) or None,
        "item": work.item and item(work.item),
        "form": plain(form),
        "failures": plain(work.failures),
        "collects_items": form.collects == "items",
        "interactive": form.interactive,
        "interaction_ended": form.talked,
    }
    if form.verdicts:
        data["item_name"] = f"{label.name}-verify-{work.id.rpartition(':')[2]}"
        data["verification"] = {"rules": [{"id": r.id, "text": r.text} for r in form.verdicts]}
    if label.phase == "repair":
        data["handler_repair"] = {"failures": data["failures"]}
    return data
