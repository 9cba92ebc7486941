"""YAML and JSON as nodes that know their place.

Scalars stay text. The field decides their type, so `3.10`, `yes` and `010` are what was typed.
"""

import json
import re
from bisect import bisect
from collections.abc import Iterable
from typing import Any

import yaml

from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems

MAX_DEPTH = 100
MAX_REPEATED = 300_000  # the values that aliases add

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_NO_BREAK_SPACE = re.compile(r"^[ -]*+(?:[\w.-]++:)?\xa0", re.MULTILINE)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s\[\]{}:,"]+')


class Text(str):
    __slots__ = ("at", "plain")
    at: Place
    plain: bool  # unquoted


class Items(list[Any]):
    __slots__ = ("at",)
    at: Place


class Pairs(dict[Text, Any]):
    __slots__ = ("at",)
    at: Place


Raw = Text | Items | Pairs


def text_at(value: str, at: Place, plain: bool = False) -> Text:
    text = Text(value)
    text.at, text.plain = at, plain
    return text


def items_at(values: Iterable[Any], at: Place) -> Items:
    items = Items(values)
    items.at = at
    return items


def pairs_at(pairs: Iterable[tuple[Text, Any]], at: Place) -> Pairs:
    mapping = Pairs(pairs)
    mapping.at = at
    return mapping


def is_null(node: object) -> bool:
    return isinstance(node, Text) and node.plain and node in _NULLS


class _UnreadableError(Exception):
    """Carries the place and the cause."""


class _Tree:
    """Folds a stream of scalars and brackets into nodes, within bounds and without recursion."""

    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        self.open: list[tuple[list[Raw], Place, str | None, int, int]] = []
        self.current: list[Raw] = []
        self.anchors: dict[str, tuple[Raw, int, int]] = {}
        self.size = 0
        self.repeated = 0
        self.deepest = 0

    def scalar(self, value: str, at: Place, plain: bool, anchor: str | None = None) -> None:
        text = text_at(value, at, plain)
        self.current.append(text)
        # Long text weighs more, so that aliases cannot multiply it freely.
        weight = 1 + len(value) // 100
        self.size += weight
        if anchor:
            self.anchors[anchor] = (text, weight, 0)

    def alias(self, anchor: str, at: Place) -> None:
        if anchor not in self.anchors:
            raise _UnreadableError(at, f"`*{anchor}` names no finished anchor; quote it if text")
        node, size, height = self.anchors[anchor]
        self.size += size
        self.repeated += size
        if self.repeated > MAX_REPEATED:
            raise _UnreadableError(at, f"aliases expand to more than {MAX_REPEATED:,} values")
        self._reach(len(self.open) + height, at)
        self.current.append(node)

    def start(self, at: Place, anchor: str | None = None) -> None:
        self.open.append((self.current, at, anchor, self.size, self.deepest))
        self.current, self.deepest = [], 0
        self.size += 1
        self._reach(len(self.open), at)

    def end(self, mapping: bool) -> None:
        parent, at, anchor, size, deepest = self.open.pop()
        node = self._mapping(at) if mapping else items_at(self.current, at)
        if anchor:
            self.anchors[anchor] = (node, self.size - size, self.deepest - len(self.open))
        parent.append(node)
        self.current, self.deepest = parent, max(deepest, self.deepest)

    def _reach(self, depth: int, at: Place) -> None:
        if depth > MAX_DEPTH:
            raise _UnreadableError(at, f"nested more than {MAX_DEPTH} levels deep")
        self.deepest = max(self.deepest, depth)

    def _mapping(self, at: Place) -> Pairs:
        pairs = pairs_at((), at)
        merged: list[Raw] = []
        for key, value in zip(self.current[::2], self.current[1::2], strict=True):
            if not isinstance(key, Text):
                raise _UnreadableError(at, "YAML reads this as a mapping; quote text with `{{`")
            if key == "<<" and key.plain:
                merged += value if isinstance(value, Items) else [value]
            elif key in pairs:
                first = next(other for other in pairs if other == key)
                self.problems.error(key.at, f"`{key}` is already set on line {first.at.line}")
            else:
                pairs[key] = value
        for other in merged:
            if not isinstance(other, Pairs):
                raise _UnreadableError(other.at, "`<<` merges only mappings")
            for key, value in other.items():
                pairs.setdefault(key, value)
        return pairs


def parse_yaml(text: str, file: str, problems: Problems, first_line: int = 1) -> Raw | None:
    """Return the document's root, or None after telling why it cannot be read."""
    tree = _Tree(problems)

    def place(mark: Any) -> Place:
        return Place(file, mark.line + first_line, mark.column + 1)

    try:
        event: Any
        for event in yaml.parse(text, _LOADER):
            kind = type(event)
            if getattr(event, "tag", None) not in (None, "!", "tag:yaml.org,2002:str"):
                raise _UnreadableError(place(event.start_mark), "quote text that starts with `!`")
            if kind is yaml.ScalarEvent:
                plain = not event.style and not event.tag
                tree.scalar(event.value, place(event.start_mark), plain, event.anchor)
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                tree.start(place(event.start_mark), event.anchor)
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                tree.end(kind is yaml.MappingEndEvent)
            elif kind is yaml.AliasEvent:
                tree.alias(event.anchor, place(event.start_mark))
    except _UnreadableError as error:
        problems.error(*error.args)
    except yaml.MarkedYAMLError as error:
        # What was left open is where the author has to look.
        unclosed = re.search("flow|quoted|simple key", error.context or "")
        mark = error.context_mark if unclosed else error.problem_mark
        problems.error(place(mark), _syntax_message(error))
        if odd := _NO_BREAK_SPACE.search(text):
            at = Place(file, text.count("\n", 0, odd.start()) + first_line, len(odd[0]))
            problems.error(at, "this is a no-break space, which YAML takes for text; retype it")
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + first_line
        problems.error(Place(file, line), f"YAML allows no character 0x{error.character:02x}")
    else:
        documents = [node for node in tree.current if not is_null(node)]
        if len(documents) > 1:
            problems.error(documents[1].at, "a second YAML document; remove the `---` before it")
        return documents[0] if documents else pairs_at((), Place(file, first_line))
    return None


def _syntax_message(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or ""
    message = f"invalid YAML: {problem} {error.context or ''}".rstrip()
    if "mapping values are not allowed" in problem:
        return f"{message}; quote text that holds `: `, or check the indentation"
    if "cannot start any token" in problem or "tab character" in problem:
        return f"{message}; indent with spaces, and quote text that starts with `` ` ``, `@` or `%`"
    if "expected key" in problem:
        return (
            f"{message}; check the indentation, and quote text that starts with `{{{{` or a quote"
        )
    return message


def parse_json(text: str, file: str, problems: Problems, first_line: int = 1) -> Raw | None:
    tree = _Tree(problems)
    breaks = [-1, *(found.start() for found in re.finditer("\n", text))]
    try:
        json.loads(text)
        for token in _JSON_TOKEN.finditer(text):
            line = bisect(breaks, token.start())
            at = Place(file, line + first_line - 1, token.start() - breaks[line - 1])
            if token[0] in "[{":
                tree.start(at)
            elif token[0] in "]}":
                tree.end(token[0] == "}")
            elif token[0][0] == '"':
                tree.scalar(json.loads(token[0]), at, plain=False)
            else:
                tree.scalar(token[0], at, plain=True)
    except json.JSONDecodeError as error:
        at = Place(file, error.lineno + first_line - 1, error.colno)
        problems.error(at, f"invalid JSON: {error.msg}")
    except (RecursionError, ValueError):
        problems.error(Place(file, first_line), "the JSON is nested too deep, or a number too long")
    except _UnreadableError as error:
        problems.error(*error.args)
    else:
        return tree.current[0]
    return None


def plain_data(node: Raw) -> Any:
    """Return a node as JSON would hold it."""
    if isinstance(node, Pairs):
        return {str(key): plain_data(value) for key, value in node.items()}
    if isinstance(node, Items):
        return [plain_data(value) for value in node]
    if is_null(node):
        return None
    if node.plain and re.fullmatch(r"true|false|-?(0|[1-9]\d{0,99})(\.\d+)?([eE][-+]?\d+)?", node):
        return json.loads(node)
    return str(node)
