"""A flow in Graphviz's DOT. Each box and arrow has an `id`, by which a page can find it."""

from collections.abc import Iterator
from itertools import pairwise

from ww_spec.verify.pictures.boxes import JOIN, KINDS, Arrow, Box, Flow, Section, one_line

_DEFAULTS = (
    'graph [fontname="Helvetica", fontsize=12, fontcolor="#57606c", labeljust=l,'
    " nodesep=0.4, ranksep=0.32, pad=0.2]",
    'node [fontname="Helvetica", fontsize=12, shape=box, style="rounded,filled",'
    ' margin="0.16,0.09", height=0.4, width=1.6]',
    'edge [fontname="Helvetica", fontsize=11, color="#7d8794", fontcolor="#57606c", arrowsize=0.7]',
)
_FRAME = 'style="rounded,filled"; fillcolor="#7d879410"; color="#c4cad2"; margin=14'
_SMALL = ', height=0.3, width=0.8, margin="0.14,0.05"'
_SHAPES = {
    "junction": _SMALL,
    "terminal": f"{_SMALL}, penwidth=2",
    "command": ", style=filled",
    "workflow": ", peripheries=2",
}


def dot(flow: Flow) -> str:
    following = dict(pairwise(flow.boxes))
    arrows = (_arrow(arrow, following.get(arrow.source) == arrow.target) for arrow in flow.arrows)
    body = "".join(f"  {line}\n" for line in (*_DEFAULTS, *_parts(flow.parts), *arrows))
    return f"digraph {_quoted(flow.name)} {{\n{body}}}"


def _parts(parts: list[Box | Section]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Box):
            _, fill, outline = KINDS[part.kind]
            look = f'fillcolor="{fill}", color="{outline}"{_SHAPES.get(part.kind, "")}'
            yield f'"{part.id}" [id="{part.id}", label={_quoted(*part.lines)}, {look}]'
        elif part.framed:
            yield f"subgraph cluster_{part.id} {{"
            yield f"  label={_quoted(one_line(part.title, 60))}; {_FRAME}"
            yield from (f"  {line}" for line in _parts(part.parts))
            yield "}"
        else:
            yield from _parts(part.parts)


def _arrow(arrow: Arrow, to_next: bool) -> str:
    ends, look = [arrow.source, arrow.target], [f'id="{arrow.id}"']
    if arrow.label:
        look.append(f"label={_quoted(f'  {one_line(arrow.label, 60)}  ')}")
    if arrow.kind:
        look.append("style=invis" if arrow.kind == "order" else "style=dashed")
    if arrow.back:
        # Written downward, so that the boxes keep the order of the file.
        ends.reverse()
        look.append("dir=back")
    # What is heavy is kept short and straight: the way on, and the start of each branch.
    onward = not (arrow.back or arrow.kind == "failure") and (to_next or not arrow.label)
    lighter = arrow.kind == "order" or arrow.target.endswith(JOIN)
    look.append(f"weight={(4 if lighter else 12) if onward else 1}")
    return f'"{ends[0]}" -> "{ends[1]}" [{", ".join(look)}]'


def _quoted(*lines: str) -> str:
    # Graphviz reads `&name;` as an entity, and `\N` and the like as commands.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
