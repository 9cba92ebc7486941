"""The projects that a Markdown document shows in its fenced blocks, section by section."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from ww_spec.language.files import Source, user_folder
from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems, nearest

_PATH = r"[^\s<>]+\.\w+"
_FIRST_LINE = re.compile(rf"\s*(?:#\s*file:\s*(\S(?:.*\S)?)|<!--\s*({_PATH})\s*-->)\s*")
_COMMENT = re.compile(rf"\s*<!--\s*({_PATH})\s*-->\s*")
_WORD = re.compile(r"""([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_GLOBAL = re.compile(r"(~/\.config/ww|\$\{?XDG_CONFIG_HOME\}?/ww|\$\{?WW_USER_CONFIG_DIR\}?)/")
_TOP_KEY = re.compile(r"^(\w+):", re.MULTILINE)


class Example(NamedTuple):
    title: str
    at: Place
    sources: dict[str, Source]  # by path, for MemoryFiles
    refusal: str | None = None  # if it is to be refused: part of the message, or ""


class _Block(NamedTuple):
    path: str
    source: Source
    refusal: str | None

    @property
    def is_scenarios(self) -> bool:
        return self.path.endswith(".ww.yaml")


def examples(document: Source) -> list[Example]:
    """Return a document's projects, or raise InvalidFileError if it cannot be read."""
    problems = Problems()
    text = document.text(problems)
    problems.raise_errors()
    found: list[Example] = []
    for title, blocks in _sections(document.name, text or ""):
        valid = next((each.sources for each in reversed(found) if each.refusal is None), {})
        for own in _projects(blocks):
            if any(block.refusal is not None and not block.is_scenarios for block in own):
                # A mistake in a scenario must not pass for the project's.
                own = [block for block in own if not block.is_scenarios]
            sources = {block.path: block.source for block in own}
            if all(block.is_scenarios for block in own):
                earlier = {path: s for path, s in valid.items() if not path.endswith(".ww.yaml")}
                sources = earlier | sources
            at = sources.get("ww.yaml", own[0].source).at
            sources.setdefault("ww.yaml", Source(document.name, b"", 0))
            refusal = next((block.refusal for block in own if block.refusal is not None), None)
            found.append(Example(title, at, sources, refusal))
    return found


def _projects(blocks: list[_Block]) -> list[list[_Block]]:
    """Each ww.yaml is a project, with the scenarios after it and all the other files."""
    projects: list[list[_Block]] = [[]]
    shared: list[_Block] = []
    for block in blocks:
        if block.path == "ww.yaml" and any(each.path == "ww.yaml" for each in projects[-1]):
            projects.append([])
        (projects[-1] if block.path == "ww.yaml" or block.is_scenarios else shared).append(block)
    levels = ("ww.local.yaml", os.path.join(user_folder(), "ww.yaml"))
    if projects[0] or any(each.path in levels or each.refusal is not None for each in shared):
        return [own + shared for own in projects]
    return []


def _sections(name: str, text: str) -> Iterator[tuple[str, list[_Block]]]:
    title, blocks, named = "top", list[_Block](), ""
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            yield title, blocks
            title, blocks = " ".join(tokens[index + 1].content.split()) or "untitled", []
        elif token.type == "fence" and token.map:
            source = Source(name, token.content.encode(), token.map[0] + 2)
            if block := _block(token.info, source, named, blocks):
                blocks.append(block)
        comment = _COMMENT.fullmatch(token.content) if token.type == "html_block" else None
        named = comment[1] if comment else ""
    yield title, blocks


def _unnamed_scenarios(source: Source) -> str:
    return f"line-{source.first_line}.ww.yaml"


def _block(info: str, source: Source, path: str, earlier: list[_Block]) -> _Block | None:
    language, _, rest = info.strip().partition(" ")
    language = language.lower().replace("yml", "yaml")
    words = {word: "".join(values) for word, *values in _WORD.findall(rest)}
    if "fragment" in words:
        return None
    text = source.data.decode()
    first, _, body = text.partition("\n")
    if marker := _FIRST_LINE.fullmatch(first):
        path = marker[1] or marker[2]
        source = Source(source.name, body.encode(), source.first_line + 1)
    path = _GLOBAL.sub(lambda _: os.path.join(user_folder(), ""), words.get("file", path), count=1)
    taken = [block.path for block in earlier]
    if not path and language in ("yaml", "json"):
        path = f"ww.{language}"
        keys = _TOP_KEY.findall(text)
        has_scenarios = any(nearest(key, ["scenarios"], 0.85) for key in keys)
        only_promises = keys == ["invariants"] and not words.keys() & {"global", "refused"}
        if "scenarios" in words or has_scenarios or only_promises:
            path = _unnamed_scenarios(source)
        elif path == "ww.json" and "global" not in words and path in taken:
            return None
    elif path.endswith(".ww.yaml") and os.path.normpath(path) in taken:
        path = _unnamed_scenarios(source)  # it must not take the place of the earlier tests
    if path and "global" in words:
        path = os.path.join(user_folder(), path)
    return _Block(os.path.normpath(path), source, words.get("refused")) if path else None
