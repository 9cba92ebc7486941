"""A real run's journal as the data of a scenario.

Artifacts, summaries, reasons and the texts of items never go in. All other text is listed among the
`doubts`, each with something plainer that may do in its place. What is left of it is `kept`.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ww_spec.engine import defaults, programs
from ww_spec.engine.answers import (
    Approved,
    Chosen,
    Dispute,
    Force,
    Found,
    GiveUp,
    HandIn,
    Ran,
    Records,
    Retry,
    Surveyed,
)
from ww_spec.engine.requests import AgentWork, Execute, Label, Request, Stop, Survey
from ww_spec.engine.state import Collection
from ww_spec.language.globs import matches
from ww_spec.language.plan import Variable
from ww_spec.live import replan
from ww_spec.live.recording import disguise, spelling
from ww_spec.live.recording.spelling import Data
from ww_spec.live.runs import Entry, Run

OMIT = object()


class Doubt(NamedTuple):
    holder: Data
    key: str
    plainer: Any = OMIT


class Visit(NamedTuple):
    run: Run
    request: Any
    said: Data
    usual: Data | None = None  # for a command: what a replay takes if it is not faked


class Recording:
    def __init__(self, family: list[Run]) -> None:
        task = family[0].start
        self.head: Data = {"workflow": task.workflow, "task": task.id or None}
        self.head |= {
            "project": task.project,
            "runtime": task.runtime,
            "modes": list(task.modes or ()),
        }
        self.head["inputs"] = {name: value for name, value in task.values if name[:3] != "ww."}
        self.head |= {"metadata": {}, "values": {}}
        self.visits: list[Visit] = []
        self.operator: list[Any] = []
        self.finished: list[Request] = []  # in order
        self._open: defaultdict[tuple[int, str], Data] = defaultdict(dict)
        self._trees: dict[str, int] = {}  # how many visits came before each was last seen
        self._changed: dict[str, set[str]] = {}  # by the tree that they differ from
        self._before: dict[str, set[str]] = {}  # likewise, what differed before the step began
        self._written: dict[str, int] = {}
        self._made: set[str] = set()  # the files that the run was seen to add or change
        first, _ = family[0].begin(family[0].plan)
        self._know(
            tuple(pair for pair in first.values.items() if pair[0].startswith("ww.metadata."))
        )
        turns = [
            (e.seq, run, r, e) for run in family for r, e in replan.replay(run, run.plan).turns
        ]
        for _, run, request, entry in sorted(turns, key=lambda turn: turn[0]):
            self._take(run, request, entry)
        forms = [v.request.form for v in self.visits if isinstance(v.request, AgentWork)]
        declared = [family[0].plan.workflows[task.workflow].inputs, *(f.variables for f in forms)]
        self._typed = {each.name: each for some in declared for each in some if each.schema}
        self._begin_collection(first.collections.get("items"), task.only)
        self._stand_ins: set[str] = set()
        self._neutral = self._neutral_ids(family, first.collections.get("items"))
        self._ids = {text: text for text in self._neutral}  # as the scenario has them

    def _neutral_ids(self, family: list[Run], lasting: Collection | None) -> dict[str, str]:
        loaders = [visit for visit in self.visits if _loads_items(visit)]
        printed = [each for v in loaders for each in disguise.entries(v.said.get("stdout", ""))]
        texts = [each for each in printed if isinstance(each, str)]
        texts += [item.id for item in (lasting.listed() if lasting else ()) if item.id == item.text]
        taken = {visit.request.label.item for visit in self.visits}
        taken |= {key for run in family for c in run.state.collections.values() for key in c.order}
        return disguise.neutral_ids(dict.fromkeys(texts), taken)

    def _begin_collection(self, lasting: Collection | None, only: tuple[str, ...]) -> None:
        """Have the first collecting step give what the run began with."""
        for visit in self.visits:
            if isinstance(visit.request, AgentWork) and visit.request.form.collects:
                if lasting:
                    gone = visit.said.pop("remove_items", ())
                    if others := [key for key in gone if key not in lasting.records]:
                        visit.said["remove_items"] = others
                    visit.said["items"] = [
                        *(spelling.listed(e) for e in lasting.listed() if e.id not in gone),
                        *visit.said.get("items", ()),
                    ]
                visit.said.update({"only": list(only)} if only else {})
                break

    def scenario(self, name: str, expect: Data) -> Data:
        """Return it as it stands, without what a replay would do by itself."""
        head = {key: value for key, value in self.head.items() if value or value is None}
        parts: Data = {"agent": self._by_step(AgentWork), "commands": self._by_step(Execute)}
        parts = {k: v for k, v in (parts | {"operator": self.operator}).items() if v}
        cover = disguise.Disguise(self._ids, (request.label for request in self.finished))
        return dict(cover.over({"name": name, **head, **parts, "expect": expect}))

    def doubts(self, fitting: Callable[[Variable], str]) -> Iterator[list[Doubt]]:
        """Yield rounds of what may be left out or made plainer, the boldest first.

        `fitting` makes up a value that a variable's schema takes.
        """
        holders = [self.head, *(visit.said for visit in self.visits)]
        whole = ("inputs", "order", "variables", "metadata", "values", "files", "item")
        yield [
            Doubt(each, key) for each in holders for key in (*whole, "update_items") if key in each
        ]
        yield [Doubt(each["files"], path) for each in holders for path in each.get("files", ())]
        for choice in range(4):
            printed = [visit for visit in self.visits if "stdout" in visit.said]
            yield [Doubt(v.said, "stdout", _plainer_output(v)[choice]) for v in printed]
        mappings = [found for each in (*holders, *self.operator) for found in _values(each)]
        yield [Doubt(mapping, name) for mapping in mappings for name in mapping]
        made_up = [
            Doubt(mapping, name, self._placeholder(name, value, number, fitting))
            for number, mapping in enumerate(mappings, 1)
            for name, value in mapping.items()
        ]
        self._stand_ins = {str(doubt.plainer) for doubt in made_up}
        yield made_up
        yield [Doubt(self._ids, text, neutral) for text, neutral in self._neutral.items()]

    def kept(self) -> Iterator[str]:
        """Name the real text that is left once the doubts are settled, and quote none of it."""
        for holder in (self.head, *(visit.said for visit in self.visits), *self.operator):
            for mapping in _values(holder):
                real = [key for key, value in mapping.items() if str(value) not in self._stand_ins]
                yield from (f"the value of `{name}`" for name in real)
        for visit in self.visits:
            if self._has_real_output(visit):
                yield f"output of `{visit.request.label.title}`"
            if visit.said.get("files"):
                yield f"the names of files that `{visit.request.label.title}` changed"
        if any(text == given for text, given in self._ids.items()):
            yield "the texts of items, as their IDs"

    def _has_real_output(self, visit: Visit) -> bool:
        printed = visit.said.get("stdout", "")
        if printed in ("", "<output>", (visit.usual or {}).get("stdout")):
            return False
        if not (_loads_items(visit) and (listed := disguise.entries(printed))):
            return bool(printed.strip() != "[]")
        ids = (e.get("id") if isinstance(e, dict) and len(e) == 1 else e for e in listed)
        return not all(isinstance(each, str) and each in self._ids for each in ids)

    def _placeholder(
        self, name: str, value: object, number: int, fitting: Callable[[Variable], str]
    ) -> object:
        if name in self._typed:
            return str(fitting(self._typed[name]))
        return f"<{name} {number}>" if isinstance(value, str) else [f"<{name}>"]

    def _by_step(self, kind: type) -> Data:
        visits = [visit for visit in self.visits if isinstance(visit.request, kind)]
        needed = {v.request.label.entry for v in visits if v.said != (v.usual or {})}
        needed |= {visit.request.label.entry for visit in visits if _loads_items(visit)}
        found: dict[str, list[Data]] = {}
        for visit in visits:
            label: Label = visit.request.label
            # A key without a scope would answer for the entries that have one, too.
            if label.entry in needed or label.title in needed:
                found.setdefault(label.entry, []).append(visit.said)
        for said in found.values():
            while said[-2:-1] == said[-1:]:
                said.pop()
        return {entry: said if len(said) > 1 else said[0] for entry, said in found.items()}

    def _take(self, run: Run, request: Any, entry: Entry) -> None:
        answer, key = entry.answer, (run.id, request.id)
        match answer:
            case Records():
                own = isinstance(request, AgentWork | Stop)
                spelling.note(
                    self._open[key] if own else self._latest(run), answer, request.label.item
                )
                return
            case Surveyed():
                self._survey(run, request, answer)
                return
            case Found(values):
                self._know(values)
                return
            case HandIn() | GiveUp() | Dispute():
                self.visits.append(
                    Visit(run, request, spelling.said_by(request, answer, self._open.pop(key, {})))
                )
            case Ran():
                usual = spelling.fake(defaults.success(request))
                self.visits.append(Visit(run, request, spelling.fake(answer), usual))
            case Chosen(outcome):
                self._latest(run, request.label)["outcome"] = outcome
            case Retry() | Force():
                noted = self._open.pop(key, {})
                if own := noted.pop("item", None):
                    noted.setdefault("update_items", {})[request.label.item] = own
                forced = {"force": spelling.REASON} if isinstance(answer, Force) else {}
                self.operator.append(noted | forced or "retry")
            case Approved():
                self._trees[answer.tree] = len(self.visits)
                self.operator.append("approve")
            case _:
                return
        if not isinstance(answer, Chosen):
            self.finished.append(request)

    def _latest(self, run: Run, label: Label | None = None) -> Data:
        """Return the last answer of an agent, for a given step if any."""
        for owner, request, said, _ in reversed(self.visits):
            if owner is run and isinstance(request, AgentWork):
                own = request.label
                if not label or (own.path, own.scope) == (label.path, label.scope):
                    found: Data = said
                    return found
        return {}

    def _know(self, values: tuple[tuple[str, Any], ...]) -> None:
        for name, value in values:
            saved = name.startswith(("ww.metadata.", "ww.project_metadata."))
            path = name.removeprefix("ww.").removeprefix("metadata.") if saved else name
            given = value if isinstance(value, str) else list(value)
            self.head["metadata" if saved else "values"].setdefault(path, given)

    def _survey(self, run: Run, survey: Survey, found: Surveyed) -> None:
        """Have the work before a survey write what it found. No file's content is copied."""
        since = self._trees.get(survey.since, 0)
        self._trees[found.tree] = len(self.visits)
        if found.earlier:
            self._trees[found.earlier] = len(self.visits)
            self._before[found.earlier] = set(found.since_earlier)
        if not survey.since:
            return
        # What came before a replan was not held against the step, as a replay would hold it.
        spared = self._before.get(survey.since, set()).difference(*found.selected)
        changed, deleted = (
            tuple(p for p in ps if p not in spared) for ps in (found.files, found.deleted)
        )
        found = found._replace(files=changed, deleted=deleted)
        later = self.visits[since:]
        editors = [visit for visit in later if visit.request.label == survey.label]
        editors = [visit for visit in editors if isinstance(visit.request, AgentWork)]
        editors = editors or [visit for visit in later if visit.request.edits] or later
        if not editors:
            return
        files = editors[-1].said.setdefault("files", {})
        now = self._contents(survey, found, f"change {since}")
        for path, content in now.items():
            if survey.selectors or self._written.get(path, -1) <= since:
                files[path], self._written[path] = content, len(self.visits)
        for path in sorted(self._changed.get(survey.since, set()) - now.keys()):
            files[self._stand_in(run, path, later)] = None
        self._changed[survey.since] = set(now)

    def _contents(self, survey: Survey, found: Surveyed, text: str) -> dict[str, str | None]:
        """Return what a replay has to write, by path from the root, to find the same."""

        def full(path: str) -> str:
            return posixpath.normpath(f"{survey.directory}/{path}")

        self._made.update(map(full, found.files))
        contents: dict[str, str | None] = dict.fromkeys(found.files, text)
        watched = [glob for selector in survey.selectors for glob in selector.paths]
        for path in found.deleted:
            # A replay cannot delete what it never had, so it writes that, if no rule would mind.
            contents[path] = None if full(path) in self._made or matches(path, watched) else text
        for selector, paths in zip(survey.selectors, found.selected, strict=False):
            for path in paths:
                needles = (*selector.in_file[:1], *selector.in_diff[:1])
                contents[path] = " ".join((str(contents[path]), *needles))
        return {full(path): content for path, content in contents.items()}

    def _stand_in(self, run: Run, path: str, visits: list[Visit]) -> str:
        """A replay can undo only the making of a file, so an edit that was undone becomes that."""
        if not os.path.lexists(os.path.join(run.store.root, path)):
            return path
        folder, name = posixpath.split(path)
        other = posixpath.join(folder, f"undone-{name}")
        for visit in visits:
            if path in (files := visit.said.get("files", {})):
                files[other] = files.pop(path) or "change"
        return other


def _loads_items(visit: Visit) -> bool:
    return getattr(visit.request, "must_print", "") == "items"


def _plainer_output(visit: Visit) -> tuple[Any, ...]:
    """Return what may do for a command's output. A later choice never undoes an earlier one."""
    printed, usual = visit.said["stdout"], (visit.usual or {}).get("stdout", OMIT)
    if printed in (usual, "<output>"):
        return (printed,) * 4
    if _loads_items(visit):
        with suppress(ValueError, TypeError, AttributeError):
            return usual, "<output>", *spelling.bare_items(printed)
    number = programs.reading(printed) if programs.measures(visit.request.program) else None
    essence = printed.strip() if number is None else f"{number:f}".rstrip("0").rstrip(".")
    return usual, "<output>" if number is None else essence, essence, essence


def _values(data: Any) -> Iterator[Data]:
    """Yield each mapping of names to values that a run brought."""
    for key, value in data.items() if isinstance(data, dict) else ():
        if key in ("inputs", "variables", "metadata", "values", "fields"):
            yield value
        elif key != "files":
            for each in value if isinstance(value, list) else [value]:
                yield from _values(each)
