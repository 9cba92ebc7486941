"""Which item or child comes next in a pass. One step costs the same however many there are."""

from typing import NamedTuple

from rpds import HashTrieMap, Queue

from ww_spec.engine import records
from ww_spec.engine.run import Run
from ww_spec.engine.state import EMPTY, Exit
from ww_spec.language.plan import Each


class Schedule(NamedTuple):
    size: int  # the entries of this pass; an item added later joins the next
    cursor: int = 0
    ready: "Queue[str]" = Queue()  # behind the cursor, and no longer waiting for what they were
    waiting: "HashTrieMap[str, Queue[str]]" = EMPTY  # by what they wait for
    only: frozenset[str] | None = None
    unknown: str = ""  # what the selection named in vain
    unfinished: bool = False
    leaving: Exit | None = None
    at_gate: bool = False
    handovers: "HashTrieMap[str, tuple[str, ...]]" = EMPTY  # of entries that ran side by side


def begin(run: Run, each: Each, everything: bool) -> Schedule:
    """Start a pass over everything, or over what the last attempt at it left unfinished."""
    collection = run.collection(each.collection)
    for key in collection.order:
        entry = collection.records[key]
        # A child is a task of its own, which is never run twice.
        again = entry.status != "completed" or (everything and each.collection == "items")
        status = "pending" if again and not (each.skip_resolved and entry.resolved) else "completed"
        why = "" if entry.status == "skipped" else entry.why
        owes = entry.owes if status == "completed" else ()
        if (status, why, owes) != (entry.status, entry.why, entry.owes):
            records.put(run, each.collection, key, status=status, why=why, owes=owes)
    return Schedule(len(collection.order))


def has_more(plan: Schedule) -> bool:
    return plan.cursor < plan.size or bool(plan.ready) or bool(plan.waiting)


def take(run: Run, each: Each, plan: Schedule) -> tuple[Schedule, str, list[str]]:
    """Return the next entry that can start, if any, and those that turned out to be skipped."""
    context = each.collection
    if context == "children":
        plan = plan._replace(size=len(run.collection(context).order))
    if words := run.notes.get("only:"):
        run.note("only:", None)
        order = run.collection(context).order
        meant = {word: records.meant(word, order) for word in words}
        # A selection that was given before there was a collection may be mistaken: run none of it.
        unknown = next((word for word, keys in meant.items() if not keys), "")
        chosen = frozenset(() if unknown else (key for keys in meant.values() for key in keys))
        plan = plan._replace(only=chosen, unknown=unknown)
    skipped = []
    while plan.ready or plan.cursor < plan.size:
        collection = run.collection(context)
        if plan.ready:
            key, plan = next(iter(plan.ready)), plan._replace(ready=plan.ready.dequeue())  # type: ignore[call-arg]
        else:
            key, plan = collection.order[plan.cursor], plan._replace(cursor=plan.cursor + 1)
        entry = collection.records[key]
        if entry.status != "pending":
            continue
        if plan.only is not None and key not in plan.only:
            plan = finish(run, each, plan, key, "skipped", "It was not selected.")
            continue
        needed = [collection.records.get(other) for other in entry.depends_on]
        unmet = [other for other in needed if other and other.status != "completed"]
        lost = next((other for other in unmet if other.status in ("failed", "skipped")), None)
        if lost:
            verb = "failed" if lost.status == "failed" else "was skipped"
            plan = finish(
                run, each, plan, key, "skipped", f"It depends on `{lost.id}`, which {verb}."
            )
            skipped.append(key)
        elif unmet:
            others = plan.waiting.get(unmet[0].id, Queue()).enqueue(key)
            plan = plan._replace(waiting=plan.waiting.insert(unmet[0].id, others))
        else:
            if context == "items":
                records.put(run, context, key, status="in_progress")
            return plan, key, skipped
    return plan, "", skipped


def finish(run: Run, each: Each, plan: Schedule, key: str, status: str, why: str = "") -> Schedule:
    """Record how an entry ended, and have those that waited for it looked at again."""
    entry = run.collection(each.collection).records[key]
    # An item that was rejected during its own stages keeps the reason for its next turn.
    why = why or ("" if entry.resolved else entry.why)
    records.put(run, each.collection, key, status=status, why=why)
    ready = plan.ready
    for other in plan.waiting.get(key, ()):
        ready = ready.enqueue(other)
    unfinished = plan.unfinished or status != "completed"
    return plan._replace(ready=ready, waiting=plan.waiting.discard(key), unfinished=unfinished)
