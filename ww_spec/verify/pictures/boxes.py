"""What a picture is made of, and the box that each kind of node is shown as."""

import textwrap
from typing import NamedTuple

from ww_spec.language import outline, plan
from ww_spec.language.problems import printable

JOIN = "_join"  # ends the ID of the box at which the branches of `parallel` meet
_WIDTH = 28
_HOOK_ROLES = {
    "before_start_workflow": "opening hook",
    "before_start": "before",
    "before_complete": "before completion",
    "after_complete": "after",
    "before_complete_workflow": "closing hook",
}

# Each kind of box: what it is called in a legend, its fill and its outline.
KINDS = {
    "agent": ("agent", "#e8f0fe", "#5b7fd6"),
    "command": ("command", "#f1f3f5", "#7d8794"),
    "check": ("check", "#e3f6f5", "#3a9a96"),
    "question": ("assessment", "#f3ebfd", "#9166d1"),
    "person": ("operator", "#fdeef6", "#c764a0"),
    "workflow": ("workflow", "#f6f1e7", "#a08a5b"),
    "junction": ("", "#ffffff", "#7d8794"),
    "terminal": ("", "#ffffff", "#39424e"),
}


class Box(NamedTuple):
    id: str
    kind: str
    title: str
    text: str = ""  # the instruction, the command or the question
    nodes: tuple[int, ...] = ()  # those of the plan that it stands for
    workflow: str = ""  # that it runs, or hands off to

    @property
    def lines(self) -> list[str]:
        """The title, and as much of the text as a box has room for."""
        text = textwrap.wrap(one_line(self.text, 5 * _WIDTH), _WIDTH, break_on_hyphens=False)
        shown = text if len(text) <= 3 else [*text[:2], f"{text[2]} …"]
        return [one_line(self.title, 60), *shown]


class Section(NamedTuple):
    """Boxes that belong together."""

    id: str
    title: str
    parts: list["Box | Section"]
    framed: bool = True  # or else it hangs from the box before it, by the arrow that has its title


class Arrow(NamedTuple):
    source: str
    target: str
    label: str = ""
    kind: str = ""  # `failure`, or `order` for one that only keeps a layout top to bottom
    branches: tuple[tuple[int, str], ...] = ()  # each node and branch, as coverage names it
    back: bool = False
    id: str = ""


class Flow(NamedTuple):
    name: str
    parts: list[Box | Section]
    boxes: dict[str, Box]  # in the order written
    arrows: list[Arrow]


def one_line(text: str, width: int) -> str:
    """Return the start of a text, with nothing that acts on a terminal or that XML cannot hold."""
    line = printable(" ".join(text.split())).translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})
    return line if len(line) <= width else f"{line[: width - 1]}…"


def box_of(node: plan.Node) -> Box:
    """Return the box of a node in which something is done."""
    note, workflow = _HOOK_ROLES.get(node.role, ""), ""
    match does := node.does:
        case plan.Work():
            kind = "person" if does.interactive else "agent"
            text = does.instruction or does.guidance or _action(does)
            if does.choices:
                text = f"{text} [{' | '.join(label for label, _ in does.choices)}]"
            note = does.phase or note or (does.collects and f"collects {does.collects}")
        case plan.Command():
            kind, text = "command", "\n".join(outline.program(does.program))
        case plan.Check():
            kind, text = "check", "\n".join(outline.program(does.program))
        case plan.Verify():
            kind, text, note = "check", " ".join(rule.text for rule in does.rules), "verify"
        case plan.Assess():
            kind, text = "question", does.question
        case plan.Approval():
            kind, text, note = "person", does.text, "approval"
        case plan.Call(workflow):
            kind, text = "workflow", f"calls {workflow}"
        case plan.RunChild(workflow):
            kind, text = "workflow", f"runs the child in {workflow}"
        case plan.Handoff(workflow):
            kind, text = "workflow", f"hands off to {workflow}"
        case _:
            raise TypeError(f"there is no box for {type(does).__name__}")
    title = f"{node.name} ({note})" if note else node.name
    return Box(f"n{node.id}", kind, title, text, (node.id,), workflow)


def _action(work: plan.Work) -> str:
    return "" if work.action in ("auto", "prompt") else f"{work.action} {work.target}"
