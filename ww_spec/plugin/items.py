"""A test that is written in YAML. It is a Function, so that fixtures, marks and syrupy work."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from inspect import signature
from typing import Any, NoReturn

import pytest

from ww_spec.language.plan import Place
from ww_spec.language.problems import InvalidFileError, printable
from ww_spec.verify.suite import located

Run = Callable[[pytest.FixtureRequest], None]
_SIGNATURE = signature(lambda request: None)


class SpecItem(pytest.Function):
    at: Place  # with an absolute path

    def reportinfo(self) -> tuple[str, int, str]:
        return self.at.file, self.at.line - 1, self.nodeid.partition("::")[2].replace("::", ": ")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        shown = super().repr_failure(excinfo)
        # The summary has one line for a failure, and the place should come first on it.
        if crash := getattr(shown, "reprcrash", None):
            crash.message = crash.message.removeprefix("Failed: ")
        return shown


def make_item(
    parent: pytest.Collector,
    name: str,
    at: Place,
    root: str,
    run: Run,
    marks: Iterable[pytest.MarkDecorator] = (),
) -> pytest.Item:
    def test(request: pytest.FixtureRequest) -> None:
        with mistakes_shown(root):
            run(request)

    vars(test)["__signature__"] = _SIGNATURE  # pytest would work it out for each item
    for mark in marks:
        mark(test)  # `usefixtures` counts only if it is there before the item is
    item = SpecItem.from_parent(parent, name=node_name(name), callobj=test)
    item.at = at._replace(file=os.path.join(root, at.file))
    return remembered(item)


def remembered(item: pytest.Item) -> pytest.Item:
    """Let `--lf` and `--sw` know an item with a bracket in its name.

    From 9.2, pytest takes a bracket in a stored ID for parameters, and compares IDs by their parts.
    """
    if "[" in item.name and (parse := getattr(getattr(item, "_id", None), "parse", None)):
        setattr(item, "_id", parse(item.nodeid))  # noqa: B010
    return item


def node_name(name: str) -> str:
    """Return a name that a node ID can select."""
    selectable = re.sub(":+", ":", printable(" ".join(name.split())))
    # pytest puts the ID in an environment variable, which takes only the locale's characters.
    encoding = sys.getfilesystemencoding()
    return selectable.encode(encoding, "backslashreplace").decode(encoding)


def fail(text: str) -> NoReturn:
    raise pytest.fail.Exception(text, pytrace=False) from None


@contextmanager
def mistakes_shown(root: str) -> Iterator[None]:
    """Fail with a user's mistake, such as one in an extension, and not with a traceback."""
    try:
        yield
    except InvalidFileError as error:
        fail(located(error.problems, root))
