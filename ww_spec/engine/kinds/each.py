"""A pass: a stage runs for each item or child, and then the items must hold what it asked for."""

from ww_spec.engine import records, schedule, values
from ww_spec.engine.answers import Answer, Force
from ww_spec.engine.run import Descend, Move, Run, holding
from ww_spec.engine.schedule import Schedule
from ww_spec.engine.state import DONE, Exit, Frame, Scope
from ww_spec.language.plan import Each, Node


def enter(run: Run, node: Node, frame: Frame) -> Move:
    return fill(run, node, holding(frame, schedule.begin(run, node.does, everything=True)))


def resume(run: Run, node: Node, frame: Frame, child: Frame, exit: Exit) -> Move:
    each: Each = node.does
    key = child.scope.item if each.collection == "items" else child.scope.child
    plan: Schedule = frame.data
    if each.concurrency > 1:
        values.forget_variables(run, child.scope.prefixes[0])
        if handover := values.close_branch(run, child.scope).get("handover"):
            plan = plan._replace(handovers=plan.handovers.insert(key, handover))
    if exit.how == "failed":
        plan = schedule.finish(run, each, plan, key, "failed", exit.detail)
        run.emit("set_aside", run.label(node, child.scope), f"failed: {exit.detail}")
    else:
        plan = schedule.finish(run, each, plan, key, "completed")
        if not exit.goes_on:
            # Work that is open beside this one is finished first, so that none of it is lost.
            plan = plan._replace(leaving=plan.leaving or exit)
    return fill(run, node, holding(frame, plan))


def fill(run: Run, node: Node, frame: Frame) -> Move:
    each: Each = node.does
    plan: Schedule = frame.data
    if not plan.leaving and len(frame.inner) < each.concurrency:
        plan, key, skipped = schedule.take(run, each, plan)
        for entry in skipped:
            why = run.collection(each.collection).records[entry].why
            run.emit("set_aside", run.label(node, _at(each, frame.scope, entry)), f"skipped: {why}")
        frame = holding(frame, plan)
        if key:
            return Descend(frame, node.children[0], _stage(run, node, frame, key))
    return frame if frame.inner else _close(run, node, frame)


def answer(run: Run, node: Node, frame: Frame, given: Answer) -> Move:
    if frame.request.reason == "pass_incomplete":
        return _close(run, node, frame)
    if isinstance(given, Force):
        return _gate(run, node, frame)
    plan = schedule.begin(run, node.does, everything=False)
    return fill(run, node, holding(frame, plan._replace(handovers=frame.data.handovers)))


def _at(each: Each, scope: Scope, key: str) -> Scope:
    return scope._replace(item=key) if each.collection == "items" else scope._replace(child=key)


def _stage(run: Run, node: Node, frame: Frame, key: str) -> Scope:
    each: Each = node.does
    collection = run.collection(each.collection)
    outer = frame.scope
    span = {"together": node.path, "per_item": f"{node.path}@{key}"}.get(each.assignment, "")
    scope = _at(each, outer, key)._replace(
        span=span,
        tolerant=outer.tolerant or each.sets_aside or collection.ordered,
        more=schedule.has_more(frame.data),
    )
    if why := collection.records[key].why:
        scope = scope._replace(notes=(*scope.notes, f"`{key}` is being done again: {why}"))
    if each.concurrency == 1:
        return scope
    branch = f"{outer.branch}\n{key}"
    # Which entries run beside this one is not known in advance, so all of their files are theirs.
    return scope._replace(
        span=span and f"{node.path}@{key}",
        branch=branch,
        prefixes=(f"{branch}|", *outer.prefixes),
        foreign=outer.foreign + each.writes,
        more=False,
    )


def _close(run: Run, node: Node, frame: Frame) -> Move:
    each: Each = node.does
    plan: Schedule = frame.data
    if plan.leaving:
        if each.collection != "children" or plan.leaving.how != "break":
            return plan.leaving
        for key in run.collection("children").order:
            if run.collection("children").records[key].status == "pending":
                records.put(run, "children", key, status="skipped", why="The loop was broken.")
        return DONE
    if plan.at_gate or not (plan.unfinished or plan.waiting):
        return _gate(run, node, frame)
    if frame.scope.redoes and plan.only is None:
        return _gate(run, node, frame)
    listed = run.collection(each.collection).listed()
    left = [
        f"`{e.id}` {e.status}" + f": {e.why}" * bool(e.why)
        for e in listed
        if e.status != "completed"
    ]
    mistake = f" The selection has `{plan.unknown}`, which is none of them." * bool(plan.unknown)
    heading = f"Not all {each.collection} of `{node.name}` are done.{mistake}"
    message = "\n".join([heading, *left[:50]])
    return run.stop(
        frame, f"{each.collection}_unfinished", message, "do those", "go on without them"
    )


def _gate(run: Run, node: Node, frame: Frame) -> Move:
    if handovers := frame.data.handovers:
        order = run.collection(node.does.collection).order
        joined = tuple(ticket for key in order for ticket in handovers.get(key, ()))
        run.note(f"handover:{frame.scope.branch}", joined)
    if node.does.collection != "items":
        return DONE
    items = run.collection("items")
    owing = [item for item in items.listed() if item.owes and item.status == "completed"]
    if gaps := records.gaps({i.id: records.lacks(items, i, i.owes, borrow=True) for i in owing}):
        frame = holding(frame, frame.data._replace(at_gate=True))
        message = f"The pass `{node.name}` is incomplete: {gaps}."
        return run.stop(frame, "pass_incomplete", message, "look again, once that is recorded", "")
    for item in owing:
        records.put(run, "items", item.id, owes=())
    return DONE
