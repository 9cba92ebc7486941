"""The comments of a project's YAML, which the parser drops."""

import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import yaml

from ww_spec.language.files import Source
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems
from ww_spec.verify.suite import Suite

_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_HASH = re.compile(r"(?<!\S)#")


class Comment(NamedTuple):
    at: Place
    text: str  # after the `#`
    about: int  # its own line if there is more on that; or else the next that is not a comment
    indent: int  # of that line
    follows: Place | None = None  # the unquoted text that ends just before it
    gap: int = 0  # the spaces between them


def of_suite(suite: Suite) -> Iterator[Comment]:
    project = suite.project
    groups = project.shared.rules.members.values()
    rules = [rule.entry.at.file for group in groups for rule in group]
    for path in dict.fromkeys([*project.config.read_files, *suite.files, *rules]):
        if source := project.files.read(path):
            yield from _of(source)


def _of(source: Source) -> Iterator[Comment]:
    text = source.text(Problems()) or ""
    if not _HASH.search(text):
        return
    lines = _BREAK.split(text)
    scalars: list[yaml.ScalarEvent] = []
    # A rule file is YAML only up to its prose.
    with suppress(yaml.YAMLError):
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.ScalarEvent):
                scalars.append(event)
    starts = [_where(scalar.start_mark) for scalar in scalars]

    def place(line: int, column: int) -> Place:
        return Place(source.name, line + source.first_line, column + 1)

    about = [len(lines)] * (len(lines) + 1)
    for number in reversed(range(len(lines))):
        blank = lines[number].lstrip()[:1] in ("", "#")
        about[number] = about[number + 1] if blank else number
    for number, line in enumerate(lines):
        for found in _HASH.finditer(line):
            here = (number, found.start())
            index = bisect(starts, here) - 1
            before = scalars[index] if index >= 0 else None
            end = _where(before.end_mark) if before else (0, 0)
            in_header = before and before.style in ("|", ">") and starts[index][0] == number
            if here < end and not in_header:
                continue
            code = "".join(lines[about[number] : about[number] + 1])
            indent = len(code) - len(code.lstrip(" "))
            comment = Comment(
                place(*here), line[found.end() :], about[number] + source.first_line, indent
            )
            between = line[end[1] : found.start()]
            if before and not before.style and end[0] == number and not between.strip():
                comment = comment._replace(follows=place(*starts[index]), gap=len(between))
            yield comment
            break


def _where(mark: object) -> tuple[int, int]:
    return (getattr(mark, "line", 0), getattr(mark, "column", 0))
