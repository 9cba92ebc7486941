"""Mistakes in users' files: where they are, what is wrong, and how that is printed."""

import re
from collections.abc import Iterable
from typing import NamedTuple, NoReturn

from ww_spec.language.plan import Place

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_EXCERPT_WIDTH = 160
_MAX_ERRORS = 100


class Problem(NamedTuple):
    at: Place
    message: str
    severity: str = "error"  # error, warning or notice
    excerpt: str = ""

    def __str__(self) -> str:
        prefix = "" if self.severity == "error" else f"{self.severity}: "
        lines = [f"{self.at}: {prefix}{self.message}"]
        if self.excerpt.strip():
            start = max(0, self.at.column - _EXCERPT_WIDTH // 2 - _EXCERPT_WIDTH // 4)
            shown = self.excerpt[start : start + _EXCERPT_WIDTH].replace("\t", " ")
            lines += [f"    {shown}", " " * (self.at.column - start + 3) + "^"]
        return printable("\n".join(lines))


class InvalidFileError(Exception):
    """A file that its author must correct: a workflow, a setting, a rule or a scenario."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Problems:
    """Collects all that is wrong, so that it is told at once, and each thing once."""

    def __init__(self) -> None:
        self._found: dict[tuple[Place, str], str] = {}
        self._texts: list[tuple[str, int, str]] = []
        self._lines: dict[str, dict[int, str]] = {}
        self.errors = 0
        self._distinct_errors = 0

    def show_lines_of(self, file: str, text: str, first_line: int = 1) -> None:
        self._texts.append((file, first_line, text))
        self._lines.pop(file, None)

    def line(self, at: Place) -> str:
        """Return the source line of a place."""
        if at.file not in self._lines:
            self._lines[at.file] = {
                number: line
                for file, first, text in self._texts
                if file == at.file
                # The breaks that YAML counts.
                for number, line in enumerate(re.split("\r\n|[\r\n\x85\u2028\u2029]", text), first)
            }
        return self._lines[at.file].get(at.line, "")

    def error(self, at: Place, message: str) -> None:
        self.errors += 1
        self._distinct_errors += (at, message) not in self._found
        if self._distinct_errors > _MAX_ERRORS:
            self.give_up(at, f"more than {_MAX_ERRORS} mistakes; the rest is not looked at")
        self._found[at, message] = "error"

    def give_up(self, at: Place, message: str) -> NoReturn:
        """Raise the mistakes so far, and then the one that ends the reading."""
        raise InvalidFileError([*self.of("error"), Problem(at, message, excerpt=self.line(at))])

    def warn(self, at: Place, message: str) -> None:
        self._found[at, message] = "warning"

    def notice(self, at: Place, message: str) -> None:
        self._found[at, message] = "notice"

    def unknown(self, at: Place, what: str, word: str, known: Iterable[str]) -> None:
        self.error(at, unknown(what, word, known))

    def of(self, severity: str) -> list[Problem]:
        return [
            Problem(at, message, severity, self.line(at))
            for (at, message), found in sorted(self._found.items())
            if found == severity
        ]

    def raise_errors(self) -> None:
        if self.errors:
            raise InvalidFileError(self.of("error"))


def nearest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word[:100].lower(), spellings, n=1, cutoff=cutoff)
    return spellings[close[0]] if close else ""


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    """Say that a word is not among the known ones, with the nearest, or else all of a few."""
    names = list(known)
    message = f"unknown {what} `{word[:100]}`"
    if close := nearest(word, names):
        return f"{message}; did you mean `{close}`?"
    return f"{message}; expected {one_of(names)}" if 0 < len(names) <= 12 else message


def one_of(words: Iterable[str], joint: str = "or") -> str:
    *first, last = (f"`{word}`" for word in words)
    return f"{', '.join(first)} {joint} {last}" if first else last


def printable(text: str) -> str:
    """Spell out the characters that would act on a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
