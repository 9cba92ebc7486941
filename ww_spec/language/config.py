"""The YAML levels and their imports, folded into one configuration and checked for shape."""

import os
from collections.abc import Iterable
from typing import Any

from ww_spec.language import conflicts, grammar
from ww_spec.language.files import Files
from ww_spec.language.nodes import Items, Pairs, Raw, Text, is_null, items_at, pairs_at, parse_yaml
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import INVALID, Entry

_CATALOGS = ("workflows", "handlers", "modes", "documents")


class Config:
    """Every definition in force, by name. Each is an Entry, and all its text knows its place."""

    def __init__(self) -> None:
        self.workflows: dict[str, Entry] = {}
        self.handlers: dict[str, Entry] = {}
        self.modes: dict[str, Entry] = {}
        self.documents: dict[str, Entry] = {}
        self.profiles: dict[str, str | None] = {}
        self.rules: dict[Text, Entry] = {}
        self.hooks: dict[str, list[Entry]] = {phase: [] for phase in grammar.PHASES}
        self.invariants: list[Entry] = []
        self.levels: dict[str, str] = {}  # of each workflow: global, project or local
        self.read_files: list[str] = []
        self.whole = True  # every file could be parsed, so a missing name is really missing


class ConfigReader:
    def __init__(self, files: Files, problems: Problems) -> None:
        self.files, self.problems = files, problems
        self.config = Config()

    def read(self, roots: dict[str, str]) -> Config:
        """Fold the levels, which `roots` gives in order with the path of each one's root file."""
        documents: list[tuple[str, Pairs]] = []
        for level, path in roots.items():
            own = self._level(path, required=level == "project", roots=roots.values())
            if any(self._key(document, "extends") is False for document in own):
                for _, dropped in documents:
                    self.problems.notice(dropped.at, f"left out, since {path} has `extends: false`")
                documents = []
            documents += [(level, document) for document in own]
        for level, document in documents:
            self._fold(level, self._in_force(document, documents))
        for key in _CATALOGS:
            valid = {name: entry for name, entry in getattr(self.config, key).items() if entry}
            setattr(self.config, key, valid)
        if not (self.problems.errors or any("workflows" in each for _, each in documents)):
            self.problems.error(documents[-1][1].at, "there are no `workflows`")
        return self.config

    def _level(self, path: str, required: bool, roots: Iterable[str]) -> list[Pairs]:
        root = self._document(path, Place(path) if required else None)
        if root is None:
            return []
        if "imports" in root and next(key for key in root if key != "extends") != "imports":
            at = next(key.at for key in root if key == "imports")
            self.problems.error(at, "`imports` must come before every key but `extends`")
        documents, seen = [], {os.path.normpath(other) for other in roots}
        for name in self._key(root, "imports") or ():
            imported = self.files.beside(name.at, name)
            if imported in seen:
                self.problems.error(name.at, f"`{name}` is read already, as an import or a level")
            elif (document := self._document(imported, name.at)) is not None:
                if not document:
                    self.problems.error(name.at, f"`{name}` is empty")
                for key in document.keys() & {"imports"}:
                    at = next(own.at for own in document if own == key)
                    self.problems.error(at, f"imports do not nest; list these in {path}")
                documents.append(document)
            seen.add(imported)
        return [*documents, root]

    def _document(self, path: str, needed_at: Place | None) -> Pairs | None:
        errors = self.problems.errors
        source = self.files.open(path, self.problems)
        text = source and source.text(self.problems)
        node = None
        if source and text is not None:
            self.config.read_files.append(path)
            node = parse_yaml(text, source.name, self.problems, source.first_line)
            if node is not None and not isinstance(node, Pairs):
                grammar.ROOT.refuse(node, "the file", self.problems)
        elif needed_at and errors == self.problems.errors:
            self.problems.error(needed_at, f"there is no file `{path}`")
        if isinstance(node, Pairs):
            return node
        self.config.whole &= errors == self.problems.errors
        return None

    def _key(self, document: Pairs, key: Any) -> Any:
        if key not in document:
            return None
        value = grammar.ROOT.keys[key][0].read(document[key], f"`{key}`", self.problems)
        return None if value is INVALID else value

    def _in_force(self, document: Pairs, documents: list[tuple[str, Pairs]]) -> Pairs:
        """Blank the definitions that a later file replaces: they need not be valid any more."""
        later = [other for _, other in documents]
        later = later[next(i for i, other in enumerate(later) if other is document) + 1 :]
        if not later:
            return document
        kept = pairs_at(document.items(), document.at)
        for key in (key for key in document if key in _CATALOGS):
            replaced = {name: name for other in later for name in _names(other.get(key)) if name}
            entries = document[key]
            if replaced and isinstance(entries, Items):
                kept[key] = items_at((), entries.at)
                for entry, name in zip(entries, _names(entries), strict=True):
                    getattr(self.config, key).setdefault(name, None)  # keeps its place in the order
                    if name and name in replaced:
                        self.problems.notice(
                            replaced[name].at, f"replaces `{name}` of {name.at.file}"
                        )
                    else:
                        kept[key].append(entry)
        return kept

    def _fold(self, level: str, document: Pairs) -> None:
        config = self.config
        entry: Entry = grammar.ROOT.read(document, "the file", self.problems)
        # What could not be read may be the very thing that something else names.
        config.whole &= all(key in entry for key in entry.places)
        for key in _CATALOGS:
            definitions = entry.get(key) or []
            conflicts.repeated([each["name"] for each in definitions], key[:-1], self.problems)
            getattr(config, key).update({each["name"]: each for each in definitions})
        config.levels |= {workflow["name"]: level for workflow in entry.get("workflows", ())}
        config.profiles |= entry.get("profiles") or {}
        for name, group in (entry.get("rules") or {}).items():
            config.rules[name] = group if isinstance(group, Entry) else Entry(name.at)
            if not isinstance(group, Entry):
                config.rules[name].put("rules", group)
        for phase, hooks in (entry.get("hooks") or {}).items():
            config.hooks[phase] += hooks
        config.invariants += entry.get("invariants", ())


def _names(entries: Raw | None) -> list[Text | None]:
    def name(entry: Raw) -> Text | None:
        if not (isinstance(entry, Pairs) and entry):
            return None
        found = next((value for key, value in entry.items() if key == "name"), next(iter(entry)))
        return found if isinstance(found, Text) and not is_null(found) else None

    return [name(entry) for entry in entries] if isinstance(entries, Items) else []
