"""A test that is written in YAML. It is a Function, so that fixtures, marks and syrupy work."""

import os
import re
from collections.abc import Callable, Iterable
from typing import NoReturn

import pytest

from ww_spec.language.plan import Place
from ww_spec.language.problems import printable

Run = Callable[[pytest.FixtureRequest], None]


class SpecItem(pytest.Function):
    at: Place  # with an absolute path

    def reportinfo(self) -> tuple[str, int, str]:
        return self.at.file, self.at.line - 1, self.nodeid.partition("::")[2].replace("::", ": ")


def make_item(
    parent: pytest.Collector,
    name: str,
    at: Place,
    root: str,
    run: Run,
    marks: Iterable[pytest.MarkDecorator] = (),
) -> pytest.Item:
    def test(request: pytest.FixtureRequest) -> None:
        run(request)

    for mark in marks:
        mark(test)  # `usefixtures` counts only if it is there before the item is
    item = SpecItem.from_parent(parent, name=node_name(name), callobj=test)
    item.at = at._replace(file=os.path.join(root, at.file))
    return item


def node_name(name: str) -> str:
    """Return a name that a node ID can select."""
    return re.sub(":+", ":", printable(" ".join(name.split())))


def fail(text: str) -> NoReturn:
    pytest.fail(text, pytrace=False)
