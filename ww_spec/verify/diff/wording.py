"""Changes as sentences, for a terminal or a pull request. All of a user's text is in code spans."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ww_spec.language.problems import printable

_LONGEST = 80
_AT_EACH_END = 3


class Section(NamedTuple):
    title: str
    lines: list[str]


def code(text: object) -> str:
    """Return text as a Markdown code span that nothing in it can end."""
    words = " ".join(str(text).split()) or " "
    words = words if len(words) <= _LONGEST else f"{words[: _LONGEST - 3]}..."
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    space = " " * (len(fence) > 1)
    return f"{fence}{space}{words}{space}{fence}"


def listed(words: Iterable[str]) -> str:
    """Join words with commas. Of very many, those in the middle are only counted."""
    *first, last = shown = list(words)
    if (more := len(shown) - 2 * _AT_EACH_END) > 2:
        first[_AT_EACH_END : _AT_EACH_END + more] = [f"{more} more"]
    return f"{', '.join(first)} and {last}" if first else last


def render(sections: Sequence[Section], markdown: bool) -> str:
    heading, bullet = ("### {}\n", "- ") if markdown else ("{}", "  ")
    blocks = [
        "\n".join([heading.format(title), *(bullet + line for line in lines)])
        for title, lines in sections
    ]
    return printable("\n\n".join(blocks))
