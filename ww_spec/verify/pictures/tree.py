"""A flow as a tree: a twig for each box, and under it the jumps that leave it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ww_spec.verify.pictures.boxes import KINDS, Arrow, Box, Flow, Section, one_line

_WIDTH = 100


class Twig(NamedTuple):
    id: str  # of the box or the arrow that it shows, if any
    kind: str  # a box's, or `section`, `outcome` or `jump`
    title: str
    text: str
    twigs: list["Twig"]


def twigs_of(flow: Flow) -> list[Twig]:
    return _Tree(flow).twigs(flow.parts)


def tree(flow: Flow) -> str:
    return "\n".join([flow.name, *_lines(twigs_of(flow))])


class _Tree:
    def __init__(self, flow: Flow) -> None:
        self.boxes = flow.boxes
        self.leaving: dict[str, list[Arrow]] = defaultdict(list)
        for arrow in flow.arrows:
            self.leaving[arrow.source].append(arrow)
        self.heads: dict[str, str] = {}  # the junction that opens a section goes by its name
        self._name_heads(flow.parts)

    def _name_heads(self, parts: list[Box | Section]) -> None:
        for section in (part for part in parts if isinstance(part, Section)):
            if head := _head(section):
                self.heads[head.id] = f"{section.title}: {head.title}"
            self._name_heads(section.parts)

    def twigs(self, parts: list[Box | Section]) -> list[Twig]:
        twigs: list[Twig] = []
        for part in parts:
            if isinstance(part, Box):
                if part.kind not in ("terminal", "junction"):
                    twigs.append(Twig(part.id, part.kind, part.title, part.text, self._jumps(part)))
            elif part.framed:
                key = head.id if (head := _head(part)) else ""
                title = self.heads.get(key, part.title)
                twigs.append(Twig(key, "section", title, "", self.twigs(part.parts)))
            elif not part.title:
                twigs[-1].twigs.extend(self.twigs(part.parts))
            elif inside := self.twigs(part.parts):
                # The work that a jump leads to takes its place, under the box just before it.
                jumps = twigs[-1].twigs
                index = next(i for i, jump in enumerate(jumps) if jump.title == part.title)
                jumps[index] = jumps[index]._replace(kind="outcome", text="", twigs=inside)
        return twigs

    def _jumps(self, box: Box) -> list[Twig]:
        """Return the arrows that the shape of the tree does not tell."""
        return [
            Twig(arrow.id, "jump", arrow.label or "then", f"→ {self._name(arrow.target)}", [])
            for arrow in self.leaving[box.id]
            if arrow.label or (arrow.back and arrow.target not in self.heads)
        ]

    def _name(self, box: str) -> str:
        return self.heads.get(box) or self.boxes[box].title


def _head(section: Section) -> Box | None:
    first = section.parts[0] if section.parts else None
    return first if isinstance(first, Box) and first.kind == "junction" else None


def _lines(twigs: list[Twig], margin: str = "") -> Iterator[str]:
    for twig in twigs:
        last = twig is twigs[-1]
        kind = f"[{KINDS[twig.kind][0]}]" if twig.kind in KINDS else ""
        text = one_line(f"{twig.title} {kind} {twig.text}", max(_WIDTH - len(margin) - 3, 60))
        yield f"{margin}{'└─' if last else '├─'} {text}"
        yield from _lines(twig.twigs, margin + ("   " if last else "│  "))
