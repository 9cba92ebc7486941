"""Work that is open at the same time must not write the same files or values."""

import json
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from ww_spec.language import globs, templates
from ww_spec.language.builder import Shared
from ww_spec.language.plan import (
    Approval,
    Call,
    Check,
    Command,
    Each,
    Node,
    Parallel,
    RunChild,
    Work,
    Workflow,
)

_ANYTHING = "**"
_OWN = (
    "ww.item.id",
    "ww.item.field.",
    "ww.child.id",
    "ww.child.field.",
    "ww.task.id",
    "ww.task.slug",
)


class Write(NamedTuple):
    node: Node
    glob: str = ""
    value: str = ""

    @property
    def pattern(self) -> str:
        return templates.render(self.glob, lambda _: "*")

    def __str__(self) -> str:
        return "any file" if self.glob == _ANYTHING else f"`{self.glob or self.value}`"


def checked(workflow: Workflow, workflows: dict[str, Workflow], shared: Shared) -> Workflow:
    """Return the workflow with what each branch may write noted, or report where they clash."""
    changed = {}
    for node in workflow.nodes:
        if isinstance(node.does, Parallel):
            found = [list(_writes(workflow, child, workflows, shared)) for child in node.children]
            _compare(found, shared)
            writes = tuple(tuple({w.pattern: 0 for w in branch if w.glob}) for branch in found)
            changed[node.id] = node._replace(does=Parallel(writes))
        elif isinstance(node.does, Each) and node.does.concurrency > 1:
            stage = list(_writes(workflow, node.children[0], workflows, shared))
            _compare_with_itself(node, stage, shared)
            patterns = tuple({write.pattern: 0 for write in stage if write.glob})
            changed[node.id] = node._replace(does=node.does._replace(writes=patterns))
        else:
            continue
        for gate in workflow.nodes[node.id : node.end]:
            if isinstance(gate.does, Approval):
                message = (
                    "an approval is of the whole working tree, so no work may be open beside it"
                )
                shared.problems.error(gate.at, message)
    if not changed:
        return workflow
    return workflow._replace(nodes=tuple(changed.get(node.id, node) for node in workflow.nodes))


def _writes(
    workflow: Workflow, root: int, workflows: dict[str, Workflow], shared: Shared
) -> Iterator[Write]:
    """Yield what a node may write, itself or through the workflows that it runs."""
    # Each with how it was reached: a call keeps its variables, and a child all its values.
    todo = [(workflow.name, root, "")]
    seen = set(todo)
    for name, start, through in todo:
        nodes = (workflows[name] if through else workflow).nodes
        for node in nodes[start : nodes[start].end]:
            does = node.does
            other = workflows.get(does.workflow) if isinstance(does, Call | RunChild) else None
            yield from (Write(node, glob=glob) for glob in _files(does))
            if through != "child":
                yield from (Write(node, value=value) for value in _kept(does))
            if not through:
                yield from (Write(node, value=value) for value in _variables(does, other))
            if other and isinstance(does, Call):
                more = [(other.name, part, through or "call") for part in other.nodes[0].does.own]
            else:
                more = [(other.name, 0, "child")] if other and not _isolated(other, shared) else []
            todo += [each for each in more if each not in seen]
            seen.update(more)


def _files(does: object) -> tuple[str, ...]:
    if isinstance(does, Work) and does.writes is None:
        return (_ANYTHING,) if does.edits else ()
    return (does.writes or ()) if isinstance(does, Work | Command | Check) else ()


def _kept(does: object) -> Iterator[str]:
    """Yield what work sets for the whole task."""
    if isinstance(does, Work | Command):
        replaced = (s for s in does.saves if not s.append and s.store != "item.field")
        yield from (f"ww.{save.store}.{save.path}" for save in replaced)
    if isinstance(does, Work) and does.collects:
        yield f"the {does.collects}"
    if isinstance(does, Command) and does.loads_items:
        yield "the items"


def _variables(does: object, called: Workflow | None) -> list[str]:
    if isinstance(does, Work):
        return [variable.name for variable in does.variables]
    if isinstance(does, Command):
        return [*(variable.name for variable in does.inputs), *does.program.outputs]
    return list(called.outputs) if called and isinstance(does, Call) else []


def _isolated(workflow: Workflow, shared: Shared) -> bool:
    """Say whether a workflow gets a folder of its own before any agent works."""
    settings = json.loads(shared.settings.extensions)
    for node in workflow.nodes:
        if isinstance(node.does, Work) and node.does.edits and not node.does.binds_id:
            return False
        if isinstance(node.does, Command) and node.does.program.handler:
            extension, _, name = node.does.program.handler.partition(":")
            isolates = shared.catalog()[extension].handlers[name].isolates
            if isolates and isolates(settings.get(extension, {})):
                return True
    return False


def _compare(branches: list[list[Write]], shared: Shared) -> None:
    writing = [branch for branch in branches if branch]
    for first, second in combinations(writing, 2):
        for two in second:
            one = next((write for write in first if _clash(write, two)), None)
            if one:
                advice = "give each its own `writes`" if two.glob else "let one of them set it"
                message = (
                    f"`{two.node.path}` may write {two}, while `{one.node.path}` on line "
                    f"{one.node.at.line} may write {one}; {advice}"
                )
                shared.problems.error(two.node.at, message)
                break


def _clash(one: Write, two: Write) -> bool:
    if one.glob and two.glob:
        return globs.overlap(one.pattern, two.pattern)
    return bool(one.value) and one.value == two.value


def _compare_with_itself(each: Node, stage: list[Write], shared: Shared) -> None:
    what = "item" if each.does.collection == "items" else "child"
    for write in stage:
        own = any(name.startswith(_OWN) for name in templates.names_in(write.glob))
        if write.glob and not own:
            advice = f"give it `writes` that hold {{{{ww.{what}.id}}}}"
            if what == "child":
                advice = "give each child a worktree, or `writes` that hold {{ww.task.slug}}"
        elif write.value.startswith("ww."):
            advice = "append to it, or save a field"
        else:
            continue  # each entry has variables of its own
        message = (
            f"with `concurrency`, `{write.node.path}` may write {write} for two at once; {advice}"
        )
        shared.problems.error(write.node.at, message)
