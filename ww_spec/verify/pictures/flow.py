"""A workflow as boxes and arrows: every way that a run can go without an operator's decision.

Each node is drawn knowing where the run goes after it. That place may not be drawn yet, so an arrow
points at a node's number until the end, when `_starts` says which box each node begins with.
"""

from itertools import pairwise
from typing import Any, NamedTuple

from ww_spec.language import plan
from ww_spec.language.plan import Node
from ww_spec.verify.pictures.boxes import JOIN, Arrow, Box, Flow, Section, box_of

Target = int | str  # the start of a node, or a box


class _Exits(NamedTuple):
    """Where a node is drawn, and where each way of ending it leads."""

    parts: list[Box | Section]
    onward: Target = "end"
    breaks: Target = "end"
    continues: Target = "end"
    again: Target = "end"
    hooked: Node | None = None  # the nearest step that has hooks after its work


def flow_of(workflow: plan.Workflow) -> Flow:
    return _Drawing(workflow).finished()


class _Drawing:
    def __init__(self, workflow: plan.Workflow) -> None:
        self.name, self.nodes = workflow.name, workflow.nodes
        self.boxes: dict[str, Box] = {}
        self._arrows: list[tuple[Target, Arrow]] = []
        self._starts: dict[int, Target] = {}

    def finished(self) -> Flow:
        exits = _Exits([])
        self.box(Box("start", "terminal", "start"), exits)
        self.arrow("start", 0)
        self.draw(self.nodes[0], exits)
        identity = self.nodes[0].does.identity
        if identity and self._resolve(identity) != self._resolve(0):
            # The step that gets a task its ID then runs before the hooks that precede it.
            self.arrow("start", identity, "with no ID")
            self.arrow(self._resolve(identity), 0, "if it got the ID")
        if any(self._resolve(target) == "end" for target, _ in self._arrows):
            self.order("end")
            self.box(Box("end", "terminal", "end"), exits)
        return Flow(self.name, exits.parts, self.boxes, self._joined())

    def box(self, box: Box, exits: _Exits, *starts: int) -> str:
        self.boxes[box.id] = box
        exits.parts.append(box)
        self._starts |= dict.fromkeys(starts, box.id)
        return box.id

    def arrow(self, source: str, target: Target, label: str = "", *rest: Any) -> None:
        self._arrows.append((target, Arrow(source, "", label, *rest)))

    def order(self, target: Target) -> None:
        """Keep a target below all that is drawn so far, though no run goes straight there."""
        self.arrow(next(reversed(self.boxes)), target, "", "order")

    def leave(self, node: Node, box: str, target: Target, branch: str, exits: _Exits) -> None:
        """Add a jump. The step's own closing hooks run before it is taken."""
        label, branches = branch.removeprefix("="), ((node.id, branch),)
        if exits.hooked and exits.hooked.path == node.path:
            if branch != label:
                self.arrow(box, exits.onward, label, "", branches)
            box, label = f"n{exits.hooked.children[-1]}", f"after {label}"
        self.arrow(box, target, label, "", branches)

    def draw(self, node: Node, exits: _Exits) -> None:
        match node.does:
            case plan.Work():
                self._work(node, exits)
            case plan.Command():
                self._command(node, exits)
            case plan.Assess():
                self._assessment(node, exits)
            case plan.Loop():
                self._loop(node, exits)
            case plan.Each():
                self._each(node, exits)
            case plan.Parallel():
                self._parallel(node, exits)
            case plan.Hooked():
                self._hooked(node, exits)
            case plan.Repeat(again=again):
                self._sequence(node, exits._replace(again=again or node.id))
            case plan.Once():
                self._once(node, exits)
            case plan.Group() if node.role and node.children:
                self._sequence(node, _inside(node, node.name, exits))
            case plan.Main() | plan.Group() | plan.Report():
                self._sequence(node, exits)
            case plan.Handoff():
                self.box(box_of(node), exits, node.id)
            case _:
                self.arrow(self.box(box_of(node), exits, node.id), exits.onward)

    def _sequence(self, node: Node, exits: _Exits) -> None:
        self._starts[node.id], *following = [*node.children, exits.onward]
        for child, onward in zip(node.children, following, strict=True):
            self.draw(self.nodes[child], exits._replace(onward=onward))

    def _hooked(self, node: Node, exits: _Exits) -> None:
        closes = node.children[-1] != node.does.body
        self._sequence(node, exits._replace(hooked=node) if closes else exits)

    def _work(self, node: Node, exits: _Exits) -> None:
        work: plan.Work = node.does
        if self._only_asks(node):
            self._starts[node.id] = exits.onward
            return
        last = self.box(box_of(node), exits, node.id)
        inside = _inside(node, "", exits, framed=False) if node.children else exits
        examiners = [*work.checks, *(verifier for verifier, _ in work.verifiers)]
        for examiner in examiners:
            self.arrow(last, examiner)
            last = self._examiner(self.nodes[examiner], node, inside)
        self.arrow(last, exits.onward, "", "", ((node.id, "goes on"),))
        if work.breaks:
            self.leave(node, last, exits.breaks, "break", exits)
        if work.continues:
            self.leave(node, last, exits.continues, "continue", exits)
        if work.repair:
            self.order(exits.onward)
            again = examiners[0] if examiners else node.id
            self.draw(self.nodes[work.repair], inside._replace(onward=again))

    def _examiner(self, node: Node, step: Node, exits: _Exits) -> str:
        """Draw a check, or a verifier between its hooks, and return the last box."""
        last = ""
        for part in [self.nodes[child] for child in node.children] or [node]:
            box = self.box(box_of(part), exits, part.id, *([] if last else [node.id]))
            if last:
                self.arrow(last, box)
            last = box
        work: plan.Work = step.does
        elsewhere = node.id not in work.checks and (work.escape or work.repair)
        examined = getattr(node.does, "body", node.id)
        self.arrow(last, elsewhere or step.id, "fails", "failure", ((examined, "fails"),))
        return last

    def _command(self, node: Node, exits: _Exits) -> None:
        box = self.box(box_of(node), exits, node.id)
        self.arrow(box, exits.onward, "", "", ((node.id, "passes"),))
        for repair in node.children:
            self.arrow(box, repair, "fails", "failure", ((node.id, "fails"),))
            inside = _inside(node, "fails", exits, framed=False)
            self.draw(self.nodes[repair], inside._replace(onward=box))
            self.order(exits.onward)

    def _only_asks(self, node: Node) -> bool:
        """Say whether work is no more than the question that its assessment's box shows."""
        work = node.does
        return bool(getattr(work, "question", "") and not (work.instruction or node.children))

    def _assessment(self, node: Node, exits: _Exits) -> None:
        assess: plan.Assess = node.does
        box, first = box_of(node), self.nodes[node.children[0]]
        self._starts[node.id] = first.id
        askers = [first, *([self.nodes[assess.again]] if assess.again else [])]
        for asker in askers:
            self.draw(asker, exits._replace(onward=box.id))
        own = [self.nodes[child] for child in first.children[-1:]] + askers
        shown = tuple(asker.id for asker in own if self._only_asks(asker))
        self.box(box._replace(nodes=(*box.nodes, *shown)), exits)
        for outcome in assess.outcomes:
            branch = f"={outcome.label}"
            if outcome.goto:
                self.leave(node, box.id, outcome.goto, branch, exits)
                continue
            target = "end" if outcome.stops else outcome.node or exits.onward
            self.arrow(box.id, target, outcome.label, "", ((node.id, branch),))
            if outcome.node:
                self._outcome(node, outcome, exits)

    def _outcome(self, node: Node, outcome: plan.Outcome, exits: _Exits) -> None:
        work = self.nodes[outcome.node]
        inside = _inside(work, outcome.label, exits, framed=False)
        if node.does.repeat_until not in ("", outcome.label):
            if exits.hooked and exits.hooked.path == node.path and node.name == "assess":
                self.arrow(f"n{exits.hooked.children[-1]}", exits.again, f"after {outcome.label}")
            else:
                inside = inside._replace(onward=exits.again)
        if isinstance(work.does, plan.Group):
            self._sequence(work, inside)
        else:
            self.draw(work, inside)

    def _loop(self, node: Node, exits: _Exits) -> None:
        loop: plan.Loop = node.does
        inside = _inside(node, node.name, exits)
        title = f"round, at most {loop.rounds}"
        head = self.box(Box(f"n{node.id}", "junction", title, nodes=(node.id,)), inside, node.id)
        body, *checks = node.children
        conditions = [box_of(self.nodes[check]) for check in checks]
        if loop.until_resolved:
            conditions.append(Box(f"n{node.id}_resolved", "check", "items_resolved"))
        after = conditions[0].id if conditions else head
        self.arrow(head, body)
        self.draw(
            self.nodes[body], inside._replace(onward=after, continues=after, breaks=exits.onward)
        )
        # All the conditions have their say before the round is weighed.
        for condition, following in pairwise(conditions):
            self.arrow(self.box(condition, inside), following.id)
        if conditions:
            last, every = self.box(conditions[-1], inside), "all " * (len(conditions) > 1)
            self.arrow(last, exits.onward, f"{every}met", "", ((node.id, "ends satisfied"),))
            self.arrow(last, head, f"not {every}met", "failure")
        elif any(getattr(each.does, "breaks", "") for each in self.nodes[node.id : node.end]):
            self.order(exits.onward)
        else:
            self.arrow(head, exits.onward, "operator", "failure")
            self.order(exits.onward)

    def _each(self, node: Node, exits: _Exits) -> None:
        each: plan.Each = node.does
        one = {"items": "item", "children": "child"}[each.collection]
        together = f", {each.concurrency} at once" * (each.concurrency > 1)
        inside = _inside(node, node.name, exits)
        box = Box(f"n{node.id}", "junction", f"each {one}{together}", nodes=(node.id,))
        head = self.box(box, inside, node.id)
        self.arrow(head, node.children[0])
        self.arrow(head, exits.onward, f"no {one} left")
        breaks = exits.onward if each.collection == "children" else exits.breaks
        self.draw(self.nodes[node.children[0]], inside._replace(onward=head, breaks=breaks))
        self.order(exits.onward)

    def _once(self, node: Node, exits: _Exits) -> None:
        inside = _inside(node, f"{node.name}: once, for all items", exits)
        settled = Box(f"n{node.id}", "junction", "all items settled", nodes=(node.id,))
        self._sequence(node, inside._replace(onward=settled.id))
        self.arrow(self.box(settled, inside), exits.onward)

    def _parallel(self, node: Node, exits: _Exits) -> None:
        inside = _inside(node, node.name, exits)
        box = Box(f"n{node.id}", "junction", "all at once", nodes=(node.id,))
        fork, join = self.box(box, inside, node.id), f"n{node.id}{JOIN}"
        for child in node.children:
            self.arrow(fork, child)
            self.draw(self.nodes[child], inside._replace(onward=join))
        self.arrow(self.box(Box(join, "junction", "all done"), inside), exits.onward)

    def _resolve(self, target: Target) -> str:
        while isinstance(target, int):
            target = self._starts[target]
        return target

    def _joined(self) -> list[Arrow]:
        """Return the arrows between boxes, with those that run side by side as one."""
        position = {box: index for index, box in enumerate(self.boxes)}
        joined: dict[tuple[str, str, str], Arrow] = {}
        for target, arrow in sorted(self._arrows, key=lambda pair: pair[1].kind == "order"):
            source, box = arrow.source, self._resolve(target)
            back = position[box] <= position[source]
            if arrow.kind == "order" and (back or (source, box, "") in joined):
                continue
            if twin := joined.get((source, box, arrow.kind)):
                labels = [each.label for each in (twin, arrow)]
                label = ", ".join(labels) if all(labels) else ""
                arrow = twin._replace(label=label, branches=twin.branches + arrow.branches)
            joined[source, box, arrow.kind] = arrow._replace(target=box, back=back)
        return [arrow._replace(id=f"a{index}") for index, arrow in enumerate(joined.values())]


def _inside(node: Node, title: str, exits: _Exits, framed: bool = True) -> _Exits:
    section = Section(f"s{node.id}", title, [], framed)
    exits.parts.append(section)
    return exits._replace(parts=section.parts)
