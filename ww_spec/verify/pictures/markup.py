"""HTML as a tree of elements, so that text cannot become markup."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from ww_spec.language.problems import printable

Content = Element | str | None


def tag(name: str, /, *content: Content | Iterable[Content], **attributes: str) -> Element:
    """Make an element. `name` may go on with classes, as in `div.box.agent`."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    add_classes(element, *classes)
    for given in content:
        for part in [given] if isinstance(given, Element | str | None) else given:
            if isinstance(part, Element):
                element.append(part)
            elif part and len(element):
                element[-1].tail = (element[-1].tail or "") + _shown(part)
            elif part:
                element.text = (element.text or "") + _shown(part)
    return element


def add_classes(element: Element, *classes: str) -> None:
    if joined := " ".join(filter(None, (element.get("class"), *classes))):
        element.set("class", joined)


def _shown(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))
