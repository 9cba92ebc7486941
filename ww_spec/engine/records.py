"""Items and children: adding and changing them, and the rules that every collection keeps."""

import re
from typing import Any

from rpds import HashTrieMap

from ww_spec.engine import ids, values
from ww_spec.engine.answers import Change, Records, RefusedError
from ww_spec.engine.requests import AgentWork, Form, Item, StartChild
from ww_spec.engine.run import Run
from ww_spec.engine.state import EMPTY, Collection, Frame, Scope
from ww_spec.language.plan import Pool, Workflow
from ww_spec.language.problems import unknown

_OUTCOMES = ("processed_item", "proposed_solution", "actual_solution", "resolved", "reported")


def carry_over(
    collections: "HashTrieMap[str, Collection]", workflow: Workflow
) -> "HashTrieMap[str, Collection]":
    """Return the collections that a new run starts with: the lasting ones, with no outcomes."""
    kept = EMPTY
    lasting = {pool.context for pool in workflow.pools if pool.persistent}
    in_use = {pool.context for pool in workflow.pools}
    for context, old in collections.items():
        if not old.persistent:
            continue
        key = context.removeprefix("kept:")
        records = {k: Item(*item[:5]) for k, item in old.records.items()}
        # A workflow with items of its own must not lose the task's lasting ones.
        key = f"kept:{key}" if key in in_use - lasting else key
        kept = kept.insert(key, old._replace(records=EMPTY.update(records)))
    return kept


def apply(run: Run, frame: Frame, records: Records) -> Frame:
    """Take the records into the state, and return the frame with its request brought up to date."""
    request, scope = frame.request, frame.scope
    form: Form = request.form if isinstance(request, AgentWork) else Form()
    if form.verdicts and records != Records():
        raise RefusedError("a verifier changes no records")
    if records.items or records.item_changes or records.removed:
        change_items(run, scope, records, collecting=form.collects == "items")
    if records.children or records.child_changes:
        _change_children(run, scope, records, form, request)
    if records.only is not None:
        _select(run, scope, records.only)
    if records.choice or records.talked:
        form = _converse(form, records)
    if not isinstance(request, AgentWork):
        return frame
    item = run.collection("items").records[scope.item] if scope.item else request.item
    return frame._replace(request=request._replace(form=form, item=item))


def _select(run: Run, scope: Scope, words: tuple[str, ...]) -> None:
    """Note which entries the pass under way, or else the next, is to run."""
    orders = [run.collection(context).order for context in ("children", scope.context)]
    known = [key for order in orders for key in order]
    for word in words if known else ():
        if not any(meant(word, order) for order in orders):
            raise RefusedError(f"{unknown('entry', word, known)}, or a position up to {len(known)}")
    run.note("only:", words or None)


def meant(word: str, order: tuple[str, ...]) -> tuple[str, ...]:
    """Return the entries that an ID, a position from 1, or a range such as `3..5` stands for."""
    if word in order:
        return (word,)
    span = re.fullmatch(r"([1-9]\d{0,8})(?:\.\.([1-9]\d{0,8}))?", word)
    last = int(span[2] or span[1]) if span else 0
    return order[int(span[1]) - 1 : last] if span and last <= len(order) else ()


def _converse(form: Form, records: Records) -> Form:
    if not form.interactive:
        raise RefusedError("this step is not a conversation with the operator")
    labels = [label for label, _ in form.choices]
    if records.choice and records.choice not in labels:
        if not labels:
            raise RefusedError("this step offers no choices")
        raise RefusedError(unknown("choice", records.choice, labels))
    return form._replace(choice=records.choice or form.choice, talked=form.talked or records.talked)


def put(run: Run, context: str, key: str, **changes: Any) -> None:
    """Change one record in ways that no rule restricts."""
    collection = run.collections[context]
    records = collection.records.insert(key, collection.records[key]._replace(**changes))
    run.collections = run.collections.insert(context, collection._replace(records=records))


def change_items(run: Run, scope: Scope, records: Records, collecting: bool) -> None:
    pools = run.plan.workflows[scope.workflow].pools
    pool = next((pool for pool in pools if pool.context == scope.context), Pool())
    if pool.context == "items" and run.plan.settings.items == "once":
        raise RefusedError("items can be changed only within the `items` step that holds them")
    edit = _Edit(run.collection(pool.context), "item", pool)
    for key in records.removed:
        if not (collecting or pool.context != "items"):
            raise RefusedError("items can be removed only while they are collected")
        edit.remove(key)
    for item in records.items:
        item = item._replace(id=item.id or ids.numbered("item", edit.has, len(edit.order) + 1))
        ids.check_item(item.id)
        if pool.identity and not dict(item.fields).get(pool.identity, "").strip():
            raise RefusedError(f"item `{item.id}` needs the field `{pool.identity}`")
        edit.add(item)
    for change in records.item_changes:
        key = change.id or scope.item
        if change.text is not None and not (collecting or pool.context != "items"):
            raise RefusedError("an item can be reworded only while items are collected")
        item = edit.change(key, change)
        if pool.context != "items" and item.reported and not item.resolved:
            raise RefusedError(f"item `{key}` must be resolved before it is reported")
    run.collections = run.collections.insert(pool.context, edit.result())


def _change_children(run: Run, scope: Scope, records: Records, form: Form, request: object) -> None:
    edit = _Edit(run.collection("children"), "child", Pool())
    if records.children and not (form.collects == "children" or scope.child):
        raise RefusedError("children can be added only at a `children` step or in its stages")
    projects = [project.name for project in run.plan.projects]
    for project in [
        *(c.project for c in records.children),
        *(c.project for c in records.child_changes),
    ]:
        if project and project not in projects:
            raise RefusedError(unknown("project", project, projects))
    for child in records.children:
        if child.id:
            ids.check(child.id, "child")
        else:
            pattern = "REQUEST" if form.names_itself else _task_format(run, child.project)
            name = ids.numbered(pattern, edit.has, len(edit.order) + 1)
            child = child._replace(id=name, unnamed=form.names_itself)
        edit.add(child)
    for change in records.child_changes:
        key = next((key for key in edit.order if edit.records[key].id == change.id), change.id)
        status = edit.get(key).status
        waiting = key == scope.child and not getattr(request, "started", True)
        unstarted = status == "pending" or (isinstance(request, StartChild) and waiting)
        if not unstarted and (change.text is not None or change.project is not None):
            raise RefusedError(f"child `{change.id}` is {status}; only its fields can change")
        edit.change(key, change)
    run.collections = run.collections.insert("children", edit.result())


def _task_format(run: Run, project: str) -> str:
    own = next((known.task_format for known in run.plan.projects if known.name == project), "")
    pattern = own or run.plan.settings.task_format
    if pattern == "explicit":
        raise RefusedError("`task_format` is `explicit`, so each child needs an ID")
    return pattern


class _Edit:
    """Several changes to one collection, which are all kept or all refused."""

    def __init__(self, collection: Collection, what: str, pool: Pool) -> None:
        self.collection, self.what, self.pool = collection, what, pool
        self.order = collection.order
        self.added: list[str] = []
        self.records, self.taken = collection.records, collection.taken
        self.linked: list[str] = []

    def has(self, key: str) -> bool:
        return key in self.records

    def get(self, key: str) -> Item:
        if key not in self.records:
            raise RefusedError(unknown(self.what, key, self.records.keys()))
        return self.records[key]

    def add(self, item: Item) -> None:
        if self.has(item.id):
            raise RefusedError(
                f"there is already {'an' if self.what == 'item' else 'a'} {self.what} `{item.id}`"
            )
        if not item.text.strip():
            raise RefusedError(f"{self.what} `{item.id}` needs a text")
        if item.refers_to:
            self.get(item.refers_to)
        self.added.append(item.id)
        self._store(item.id, Item(), item)

    def change(self, key: str, change: Change) -> Item:
        old = self.get(key)
        plain = ("text", "project", "depends_on", *_OUTCOMES)
        given = {name: value for name in plain if (value := getattr(change, name)) is not None}
        if change.rejected is not None:
            given |= {"resolved": False, "reported": False, "why": change.rejected}
        elif change.resolved:
            given["why"] = ""
        if not given.get("text", old.text).strip():
            raise RefusedError(f"{self.what} `{key}` needs a text")
        new = old._replace(fields=tuple(dict(old.fields + change.fields).items()), **given)
        self._store(key, old, new)
        return new

    def remove(self, key: str) -> None:
        old = self.get(key)
        for other in self.records.values():
            if key == other.refers_to or key in other.depends_on:
                raise RefusedError(f"item `{key}` cannot be removed: `{other.id}` refers to it")
        self._store(key, old, Item())
        self.records = self.records.remove(key)
        self.order = tuple(other for other in self.order if other != key)

    def _store(self, key: str, old: Item, new: Item) -> None:
        for name, value in old.fields:
            if name in self.pool.unique:
                self.taken = self.taken.discard(value)
        for name, value in new.fields:
            if not value.strip() or "\0" in value:
                raise RefusedError(f"the field `{name}` of `{key}` needs a value")
            if name in self.pool.unique:
                if holder := self.taken.get(value):
                    raise RefusedError(
                        f"`{name}` must be unique, and item `{holder}` has `{value}`"
                    )
                self.taken = self.taken.insert(value, key)
        if new.depends_on != old.depends_on:
            self.linked.append(key)
        self.records = self.records.insert(key, new)

    def result(self) -> Collection:
        ordered = self.collection.ordered or bool(self.linked)
        if self.linked:
            self._refuse_cycle()
        return self.collection._replace(
            order=self.order + tuple(self.added),
            records=self.records,
            taken=self.taken,
            ordered=ordered,
            persistent=self.pool.persistent,
        )

    def _refuse_cycle(self) -> None:
        from graphlib import CycleError, TopologicalSorter

        graph: dict[str, tuple[str, ...]] = {}
        while self.linked:
            key = self.linked.pop()
            if key not in graph and key in self.records:
                graph[key] = self.records[key].depends_on
                self.linked += graph[key]
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = " -> ".join(reversed(error.args[1]))
            raise RefusedError(f"these would wait for each other: {cycle}") from None


def close(run: Run, context: str) -> None:
    """End a collecting step: from here on, every dependency must exist."""
    collection = run.collection(context)
    if collection.ordered:
        for item in collection.listed():
            for key in item.depends_on:
                if key not in collection.records:
                    known = unknown("dependency", key, collection.order)
                    raise RefusedError(f"`{item.id}` has an {known}")
    run.collections = run.collections.insert(context, collection._replace(opened=True))


def lacks(collection: Collection, item: Item, needs: tuple[str, ...], borrow: bool) -> list[str]:
    """Return what an item has yet to record. One that refers to another may borrow its work."""
    lenders = [item]
    while borrow and lenders[-1].refers_to:
        lenders.append(collection.records[lenders[-1].refers_to])

    def has(holder: Item, need: str) -> bool:
        return (
            bool(getattr(holder, need))
            if need in _OUTCOMES
            else bool(values.item_value(holder, need).strip())
        )

    shared = ("processed_item", "actual_solution", "resolved")
    return [n for n in needs if not any(has(h, n) for h in (lenders if n in shared else [item]))]


def owe(run: Run, scope: Scope, needs: tuple[str, ...]) -> None:
    """Note that a stage was done, so that the end of the pass looks for what it should record."""
    if needs and scope.item:
        owes = run.collections["items"].records[scope.item].owes
        put(run, "items", scope.item, owes=tuple(sorted({*owes, *needs})))
    elif needs:
        key = f"owed:{scope.context}"
        run.note(key, tuple(sorted({*run.notes.get(key, ()), *needs})))


def gaps(lacking: dict[str, list[str]]) -> str:
    found = [f"`{key}` lacks {', '.join(needs)}" for key, needs in lacking.items() if needs]
    return "; ".join(found[:20]) + (f"; and {len(found) - 20} more" if len(found) > 20 else "")
