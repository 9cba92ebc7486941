"""What a file may hold, said once: a shape reads a node, and describes itself as a JSON Schema.

A value that does not fit is reported and left out, so that the rest of the file is still checked.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ww_spec.language.nodes import Items, Pairs, Raw, Text, is_null, items_at, pairs_at, text_at
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems, nearest, one_of, unknown

Schema = dict[str, Any]
INVALID: Any = object()
_DESCRIPTION: Schema = {"type": ["string", "null"]}

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NOT_PROSE = re.compile(r"(?i:true|false)|[-+]?\d+(\.\d+)?")


class Entry(dict[str, Any]):
    """A mapping that fits its record. `places` also has the keys whose values did not fit."""

    __slots__ = ("at", "places")

    def __init__(self, at: Place) -> None:
        self.at = at
        self.places: dict[str, Place] = {}

    def place(self, key: str) -> Place:
        return self.places.get(key, self.at)

    def given(self, *keys: str) -> list[str]:
        """Return those of the keys that were written, in the order written."""
        return [key for key in self.places if key in keys]

    def put(self, key: str, value: Any, at: Place | None = None) -> None:
        self[key], self.places[key] = value, at or self.at

    def over(self, base: "Entry", without: tuple[str, ...] = ()) -> "Entry":
        """Return this entry, with what `base` says where it is silent."""
        merged = Entry(self.at)
        for entry, skipped in ((base, without), (self, ())):
            merged.update({key: entry[key] for key in entry if key not in skipped})
            merged.places.update({k: at for k, at in entry.places.items() if k not in skipped})
        return merged


class Shape:
    expected = ""

    def fits(self, node: Raw) -> bool:
        """Say whether the node is of this shape's sort, before its content is looked at."""
        return isinstance(node, Text) and not is_null(node)

    def read(self, node: Any, key: str, problems: Problems) -> Any:
        if self.fits(node):
            return self.convert(node, key, problems)
        return self.refuse(node, key, problems)

    def convert(self, node: Any, key: str, problems: Problems) -> Any:
        return node

    def refuse(self, node: Raw, key: str, problems: Problems, at: Place | None = None) -> Any:
        found = {Pairs: "a mapping", Items: "a list"}.get(type(node)) or f"`{str(node)[:60]}`"
        if is_null(node) or not str(node).strip():
            found = "nothing"
        problems.error(at or node.at, f"{key} must be {self.expected}, not {found}")
        return INVALID

    def schema(self, definitions: Schema) -> Schema:
        raise NotImplementedError


class Word(Shape):
    """Any scalar, as typed."""

    expected = "text"

    def fits(self, node: Raw) -> bool:
        return isinstance(node, Text) and (node != "" or not node.plain)

    def schema(self, definitions: Schema) -> Schema:
        return {"type": ["string", "number", "boolean", "null"]}


class Prose(Shape):
    """Words for someone to read. A bare `true` or a number there is a misunderstanding."""

    def __init__(self, expected: str = "text", blank: bool = False) -> None:
        self.expected, self.blank = expected, blank

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        if (node.plain and _NOT_PROSE.fullmatch(node)) or not (self.blank or node.strip()):
            return self.refuse(node, key, problems)
        return node

    def schema(self, definitions: Schema) -> Schema:
        return {"type": "string"}


class Matching(Shape):
    def __init__(self, pattern: str, expected: str) -> None:
        self.pattern, self.expected = re.compile(pattern), expected

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        return node if self.pattern.fullmatch(node) else self.refuse(node, key, problems)

    def schema(self, definitions: Schema) -> Schema:
        # An editor reads `5` and `true` as what they look like.
        return {"type": ["string", "number", "boolean"], "pattern": f"^({self.pattern.pattern})$"}


class Flag(Shape):
    expected = "`true` or `false`"

    def fits(self, node: Raw) -> bool:
        return isinstance(node, Text) and node.plain and node.lower() in _FLAGS

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        return _FLAGS[node.lower()]

    def schema(self, definitions: Schema) -> Schema:
        words = "|".join(f"{word}|{word.title()}|{word.upper()}" for word in _FLAGS)
        return {"type": ["boolean", "string"], "pattern": f"^({words})$"}


class Number(Shape):
    def __init__(self, least: float | None = None, whole: bool = True) -> None:
        self.least, self.whole = least, whole
        self.pattern = re.compile(
            r"[-+]?[0-9]{1,15}" + ("" if whole else r"(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
        )
        bound = "" if least is None else f" of at least {least:g}"
        self.expected = f"a {'whole ' if whole else ''}number{bound}"

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        if node.plain and self.pattern.fullmatch(node):
            number = int(node) if self.whole else float(node)
            if self.least is None or number >= self.least:
                return number
        return self.refuse(node, key, problems)

    def schema(self, definitions: Schema) -> Schema:
        bound = {} if self.least is None else {"minimum": self.least}
        return {"type": "integer" if self.whole else "number", **bound}


class Choice(Shape):
    def __init__(self, *words: str, otherwise: str = "") -> None:
        """`otherwise` says what else may stand there."""
        self.words, self.expected, self.otherwise = words, one_of(words), otherwise

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        if node in self.words:
            return node
        message = unknown(f"value for {key}:", node, self.words)
        advised = self.otherwise and not message.endswith("?")
        problems.error(node.at, f"{message}, or {self.otherwise}" if advised else message)
        return INVALID

    def schema(self, definitions: Schema) -> Schema:
        return {"enum": list(self.words)}


class Null(Shape):
    expected = "`~`"

    def fits(self, node: Raw) -> bool:
        return is_null(node)

    def convert(self, node: Text, key: str, problems: Problems) -> Any:
        return None

    def schema(self, definitions: Schema) -> Schema:
        return {"type": "null"}


class Anything(Shape):
    """Left as a node, for someone else to check."""

    def fits(self, node: Raw) -> bool:
        return True

    def schema(self, definitions: Schema) -> Schema:
        return {}


class Either(Shape):
    """The first of some shapes whose sort the node is of."""

    def __init__(self, *shapes: Shape) -> None:
        self.shapes = shapes
        self.expected = " or ".join(s.expected for s in shapes if not isinstance(s, Null))

    def fits(self, node: Raw) -> bool:
        return any(shape.fits(node) for shape in self.shapes)

    def read(self, node: Any, key: str, problems: Problems) -> Any:
        for shape in self.shapes:
            if shape.fits(node):
                return shape.read(node, key, problems)
        return self.refuse(node, key, problems)

    def schema(self, definitions: Schema) -> Schema:
        return {"anyOf": [shape.schema(definitions) for shape in self.shapes]}


class ListOf(Shape):
    def __init__(self, shape: Shape, empty: bool = True) -> None:
        self.shape, self.empty = shape, empty
        self.expected = "a list"

    def fits(self, node: Raw) -> bool:
        return isinstance(node, Items)

    def convert(self, node: Items, key: str, problems: Problems) -> Any:
        if not node and not self.empty:
            problems.error(node.at, f"{key} needs at least one entry")
            return INVALID
        each = f"an entry of {key}"
        values = [self.shape.read(item, each, problems) for item in node]
        valid = items_at((value for value in values if value is not INVALID), node.at)
        return valid if valid or not node else INVALID

    def schema(self, definitions: Schema) -> Schema:
        items = self.shape.schema(definitions)
        return {"type": "array", "items": items, "minItems": int(not self.empty)}


class MapOf(Shape):
    """A mapping whose keys the author chooses."""

    expected = "a mapping"

    def __init__(self, shape: Shape, keys: Shape | None = None) -> None:
        self.shape, self.keys = shape, keys or Word()

    def fits(self, node: Raw) -> bool:
        return isinstance(node, Pairs)

    def convert(self, node: Pairs, key: str, problems: Problems) -> Any:
        pairs = [
            (name, self.shape.read(value, f"`{name}`", problems))
            for name, value in node.items()
            if self.keys.read(name, f"a key of {key}", problems) is not INVALID
        ]
        return pairs_at((pair for pair in pairs if pair[1] is not INVALID), node.at)

    def schema(self, definitions: Schema) -> Schema:
        keys, values = self.keys.schema(definitions), self.shape.schema(definitions)
        return {"type": "object", "propertyNames": keys, "additionalProperties": values}


Keys = Mapping[str, tuple[Shape, str]]  # each key's shape and meaning


class Record(Shape):
    """A mapping with known keys.

    A `named` one takes the shorthand `name: description` as its first pair that is none of
    `not_names`. `check` states the rules between keys, and `advice` explains keys that people try.
    """

    expected = "a mapping"

    def __init__(
        self,
        what: str,
        keys: Keys,
        required: tuple[str, ...] = (),
        named: bool = False,
        not_names: tuple[str, ...] = (),
        check: Callable[[Entry, Problems], None] | None = None,
        advice: Mapping[str, str] | None = None,
    ) -> None:
        self.what, self.keys, self.required = what, dict(keys), required
        self.named, self.not_names = named, not_names
        self.check, self.advice = check, advice or {}

    def fits(self, node: Raw) -> bool:
        return isinstance(node, Pairs)

    def refuse(self, node: Raw, key: str, problems: Problems, at: Place | None = None) -> Any:
        if self.named and isinstance(node, Text) and node and not is_null(node):
            problems.error(node.at, f"a {self.what} is a mapping; write `{node[:60]}: ~`")
            return INVALID
        return super().refuse(node, key, problems, at)

    def pairs(self, node: Pairs, problems: Problems) -> list[tuple[Text, Raw]]:
        """Return the node's pairs, with the shorthand written out."""
        pairs = list(node.items())
        if self.named and "name" not in node:
            for index, (name, value) in enumerate(pairs):
                if name not in self.not_names:
                    named: tuple[Text, Raw] = (text_at("name", name.at), name)
                    pairs[index : index + 1] = [named, *self.beside_name(name, value, problems)]
                    break
        return pairs

    def beside_name(self, name: Text, value: Raw, problems: Problems) -> list[tuple[Text, Raw]]:
        if isinstance(value, Pairs) and value.keys() & self.keys.keys():
            message = f"the keys of `{name}` go beside its name, not under it; indent them less"
            problems.error(name.at, message)
            return list(value.items())
        return [(text_at("description", name.at), value)]

    def convert(self, node: Pairs, key: str, problems: Problems) -> Any:
        entry = Entry(node.at)
        meant = set()
        for name, value in self.pairs(node, problems):
            if name in entry.places:
                problems.error(name.at, f"`{name}` is given twice for this {self.what}")
            elif name in self.keys:
                entry.places[name] = name.at
                shape = self.keys[name][0]
                if value.at.line != name.at.line and not shape.fits(value):
                    shape.refuse(value, f"`{name}`", problems, name.at)
                elif (read := shape.read(value, f"`{name}`", problems)) is not INVALID:
                    entry[name] = read
            else:
                meant.add(self._unknown(name, value, problems))
        for needed in self.required:
            if needed not in entry.places and needed not in meant:
                problems.error(node.at, f"this {self.what} has no `{needed}`")
        # A misspelt key counts as written, so that nothing else complains of its absence.
        if "description" in entry and entry["description"] is None:
            del entry["description"], entry.places["description"]
        entry.places.update(dict.fromkeys(meant - {""} - entry.places.keys(), node.at))
        if any(name not in entry for name in self.required):
            return INVALID
        if self.check and not meant:
            self.check(entry, problems)
        return entry

    def _unknown(self, name: Text, value: Raw, problems: Problems) -> str:
        message = f"unknown key `{name[:100]}` in this {self.what}"
        close = "" if name in self.advice else nearest(name, self.keys)
        if name in self.advice:
            message += f"; {self.advice[name]}"
        elif close:
            message += f"; did you mean `{close}`?"
        elif self.named and isinstance(value, Text):
            message += f"; if it is the next {self.what}, start it with `- `"
        elif len(self.keys) <= 12:
            message += f"; expected {one_of(self.keys)}"
        problems.error(name.at, message)
        return close

    def schema(self, definitions: Schema) -> Schema:
        usual = self.keys_schema(definitions)
        if not self.named:
            return usual
        # Where every key is a known one, one of them is the name, as in `approval: Ask the owner.`
        # A pattern, since while it completes, an editor takes `work` to be in an enum of `workdir`.
        keys = "|".join(key for key in self.keys if key not in ("name", "assess"))
        known = {"type": "object", "propertyNames": {"pattern": f"^({keys})$"}}
        namesake = known | {"not": {"additionalProperties": {"not": _DESCRIPTION}}}
        name = f"named-{self.what.replace(' ', '-')}"
        # With `anyOf`, an editor would complete and complain by the wrong alternative.
        nameless = {"if": known, "then": {"required": ["name"]}}
        definitions[name] = {"if": namesake, "else": {"allOf": [usual, nameless]}}
        return {"$ref": f"#/$defs/{name}"}

    def keys_schema(self, definitions: Schema) -> Schema:
        name = self.what.replace(" ", "-")
        if name not in definitions:
            definitions[name] = {}  # so that a record that holds itself ends the descent
            properties = {
                key: {"description": meaning, **shape.schema(definitions)}
                for key, (shape, meaning) in self.keys.items()
            }
            definitions[name] = {
                "type": "object",
                "properties": properties,
                "required": [key for key in self.required if not (self.named and key == "name")],
                "additionalProperties": self.named and self.beside_name_schema(definitions),
            }
            if self.named:
                # A schema sees no order, so only beside `name` can it tell that a key is misspelt.
                known = {"enum": list(self.keys)}
                definitions[name] |= {
                    "if": {"required": ["name"]},
                    "then": {"propertyNames": known},
                    "else": {"propertyNames": {"anyOf": [properties["name"], known]}},
                }
        return {"$ref": f"#/$defs/{name}"}

    def beside_name_schema(self, definitions: Schema) -> Schema:
        return _DESCRIPTION


def json_schema(shape: Shape) -> Schema:
    definitions: Schema = {}
    root = shape.schema(definitions)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
