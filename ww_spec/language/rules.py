"""Rule files and groups, and which of them a step gets."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from ww_spec.language import grammar
from ww_spec.language.bounds import MAX_DEPTH
from ww_spec.language.catalog import Offer
from ww_spec.language.conflicts import MODEL_KEYS
from ww_spec.language.files import Files
from ww_spec.language.nodes import Text, parse_yaml, text_at
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import INVALID, Entry

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_REFERENCE = re.compile(r"[\w.-]*[\w-](/([\w.-]*[\w-])?)?", re.A)
_PATH = re.compile(r"[^\s/]*+/\S*+")


class Declared(NamedTuple):
    id: str
    text: str
    entry: Entry  # its settings
    check: Entry | None


class Rules:
    def __init__(
        self,
        groups: dict[Text, Entry],
        offers: Mapping[str, Offer],
        files: Files,
        problems: Problems,
    ) -> None:
        self.files, self.problems = files, problems
        self.groups: dict[str, Entry] = {}
        for extension, offer in offers.items():
            for name, paths in offer.rules.items():
                self.groups[name] = shipped = Entry(Place(extension))
                shipped.put("rules", [text_at(path, shipped.at) for path in paths])
        for name, group in groups.items():
            if name in self.groups:
                problems.error(
                    name.at, f"{self.groups[name].at.file} has a rule group `{name}` too"
                )
            self.groups[name] = group
        self._files: dict[str, tuple[str, Entry] | None] = {}
        self.members: dict[str, list[Declared]] = {}
        for name in self.groups:
            self._group(name, ())

    def own(self, step: str, entries: list[Text | Entry]) -> list[Declared]:
        """Return the rules that a step lists."""
        found: list[Declared] = []
        for position, entry in enumerate(entries, 1):
            number = f"{step}/{position}"
            if isinstance(entry, Entry):
                check = entry if entry.given("argv", "shell") else None
                found.append(Declared(number, entry.get("text", ""), entry, check))
            elif entry in self.groups:
                found += self.members[entry]
            elif (filed := self._at_path(step, entry)) is not None:
                found += filed
            elif _REFERENCE.fullmatch(entry):
                self.problems.unknown(entry.at, "rule group or file", entry, self.groups)
            else:
                if _PATH.fullmatch(entry):
                    message = f"there is no `{entry}`, so those words are the rule"
                    self.problems.warn(entry.at, message)
                found.append(Declared(number, entry, Entry(entry.at), None))
        return found

    def _group(self, name: str, above: tuple[str, ...]) -> list[Declared]:
        if name in self.members:
            return self.members[name]
        group = self.groups[name]
        defaults = Entry(group.at)
        for key in group.keys() & MODEL_KEYS:
            defaults.put(key, group[key])
        rules: dict[str, Declared] = {}
        for item in group["rules"]:
            if len(above) > MAX_DEPTH:
                self.problems.give_up(item.at, f"rule groups nest more than {MAX_DEPTH} deep")
            if item in (*above, name):
                self.problems.error(item.at, f"rule group `{item}` includes itself")
            elif item in self.groups:
                rules |= {rule.id: rule for rule in self._group(item, (*above, name))}
            elif (filed := self._at_path(name, item)) is None:
                self.problems.unknown(item.at, "rule group or file", item, self.groups)
            else:
                for rule in filed:
                    if rules.setdefault(rule.id, rule).entry.at != rule.entry.at:
                        self.problems.error(item.at, f"two files would have the ID `{rule.id}`")
        self.members[name] = [r._replace(entry=r.entry.over(defaults)) for r in rules.values()]
        return self.members[name]

    def _at_path(self, owner: str, item: Text) -> list[Declared] | None:
        """Return the rules of a file or a folder, or None if the text names neither."""
        if not item.isprintable() or len(item) > 250:
            return None
        path = self.files.beside(item.at, item)
        names = self.files.names_in(path)
        if names is None and self.files.open(path, self.problems) is None:
            return None
        if os.path.isabs(item) and item.at.file.endswith(".yaml"):
            self.problems.notice(item.at, "an absolute path works on this machine only")
        inside = [os.path.join(path, name) for name in names or () if name.endswith(".md")]
        found = []
        for file in [path] if names is None else inside:
            if file not in self._files:
                self._files[file] = self._read(file)
            if read := self._files[file]:
                stem = os.path.splitext(os.path.basename(file))[0]
                found.append(Declared(f"{owner}/{stem}", *read, read[1].get("check")))
        return found

    def _read(self, path: str) -> tuple[str, Entry] | None:
        source = self.files.open(path, self.problems)
        text = source and source.text(self.problems)
        if source is None or text is None:
            return None
        entry, text = Entry(source.at), re.sub("\r\n?", "\n", text)
        if front := _FRONT_MATTER.match(text):
            node = parse_yaml(front[1], source.name, self.problems, source.first_line + 1)
            if node is not None:
                read = grammar.RULE_FILE.read(node, "the front matter", self.problems)
                entry = entry if read is INVALID else entry.over(read)
            text = text[front.end() :]
        elif re.match(r"---\s", text):
            self.problems.error(source.at, "the front matter has no closing `---`")
        if not text.strip():
            self.problems.error(source.at, "the rule has no text")
        return text.strip(), entry
