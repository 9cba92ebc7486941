"""A flow as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from ww_spec.verify.pictures.boxes import KINDS, Arrow, Box, Flow, Section, one_line

_BRACKETS = {
    "command": ("[", "]"),
    "question": ("{{", "}}"),
    "workflow": ("[[", "]]"),
    "junction": ("([", "])"),
    "terminal": ("([", "])"),
}
_LINES = {"": "-->", "failure": "-.->", "order": "~~~"}
# A label is read as HTML, Markdown, TeX and icon names, so only what none of them uses stays.
_ACTIVE = re.compile(r"[^\w ,.?/'()…-]|[_ﬂ]|^-|(?<=\d)[.)](?= |$)|(?<=www)\.|(?<=direction) ")


def mermaid(flow: Flow) -> str:
    kinds = dict.fromkeys(box.kind for box in flow.boxes.values())
    looks = (
        f"classDef {kind} fill:{KINDS[kind][1]},stroke:{KINDS[kind][2]},color:#1f2630"
        for kind in kinds
    )
    lines = (*_parts(flow.parts), *map(_arrow, flow.arrows), *looks)
    title = f'---\ntitle: "{flow.name}"\n---'
    return "\n".join([title, "flowchart TD", *(f"  {line}" for line in lines)])


def _parts(parts: list[Box | Section]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Box):
            title, *lines = part.lines
            # Mermaid wraps the text by itself.
            label = f"<b>{_escaped(title)}</b>" + f"<br>{_escaped(' '.join(lines))}" * bool(lines)
            left, right = _BRACKETS.get(part.kind, ("(", ")"))
            yield f'{_id(part.id)}{left}"{label}"{right}:::{part.kind}'
        elif part.framed:
            yield f'subgraph {part.id}["{_escaped(one_line(part.title, 60))}"]'
            yield from (f"  {line}" for line in _parts(part.parts))
            yield "end"
            yield f"style {part.id} fill:none,stroke:#c4cad2"
        else:
            yield from _parts(part.parts)


def _arrow(arrow: Arrow) -> str:
    label = f'|"{_escaped(one_line(arrow.label, 60))}"|' if arrow.label else ""
    return f"{_id(arrow.source)} {_LINES[arrow.kind]}{label} {_id(arrow.target)}"


def _id(box: str) -> str:
    return "finish" if box == "end" else box  # `end` closes a subgraph


def _escaped(text: str) -> str:
    escaped = _ACTIVE.sub(lambda found: f"#{ord(found[0])};", text)
    # Mermaid 11 acts on `\n`, `$$`, `fa:fa-` and its own placeholders however they are spelt.
    return re.sub("#92;(?=n)|#36;(?=#36;)|#58;(?=fa-)|#64258;|#182;", r"\g<0><b></b>", escaped)
