"""A flow for a page: laid out by Graphviz, or as nested boxes.

In both, the element of each box and arrow has its ID as `data-part`.
"""

import subprocess
from xml.etree.ElementTree import Element, fromstring

from ww_spec.verify.pictures.boxes import Flow, one_line
from ww_spec.verify.pictures.dot import dot
from ww_spec.verify.pictures.markup import add_classes, tag
from ww_spec.verify.pictures.tree import Twig, twigs_of

_LAYOUT_SECONDS = 60


class LayoutError(Exception):
    """Graphviz gave no picture. The message is for the user."""


def laid_out(flow: Flow) -> Element:
    svg = fromstring(_graphviz(dot(flow)))
    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]
        # A page holds many pictures, so IDs would repeat; and Graphviz's titles are those IDs.
        part = element.attrib.pop("id", "")
        element[:] = [child for child in element if not child.tag.endswith("}title")]
        if element.get("class") in ("node", "edge"):
            element.set("data-part", part)
        if part in flow.boxes:
            add_classes(element, flow.boxes[part].kind)
    width = float(svg.attrib.pop("width").removesuffix("pt"))
    del svg.attrib["height"]
    svg.set("style", f"--width: {width * 1.15:.0f}px")
    return svg


def _graphviz(source: str) -> bytes:
    try:
        ran = subprocess.run(
            ["dot", "-Tsvg"], input=source.encode(), capture_output=True, timeout=_LAYOUT_SECONDS
        )
    except FileNotFoundError:
        raise LayoutError("install Graphviz, with `dot` on PATH, to get it as a graph") from None
    except subprocess.TimeoutExpired:
        raise LayoutError(f"Graphviz did not lay it out in {_LAYOUT_SECONDS} seconds") from None
    except OSError as error:
        raise LayoutError(f"Graphviz's `dot` cannot be run: {error.strerror}") from None
    if ran.returncode:
        said = one_line(ran.stderr.decode(errors="replace"), 200) or f"exit {ran.returncode}"
        raise LayoutError(f"Graphviz failed: {said}")
    return ran.stdout


def nested(flow: Flow) -> Element:
    return tag("ol.tree", map(_twig, twigs_of(flow)))


def _twig(twig: Twig) -> Element:
    sort = {"section": "head", "outcome": "edge", "jump": "edge"}.get(twig.kind, "node")
    text = one_line(twig.text, 160)
    own = tag(f"div.{sort}.{twig.kind}", tag("b", twig.title), " ", tag("span", text))
    if twig.id:
        own.set("data-part", twig.id)
    return tag(f"li.{twig.kind}-twig", own, tag("ol", map(_twig, twig.twigs)) if twig.twigs else "")
