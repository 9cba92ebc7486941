"""The files that hold tests: a ww.yaml, a scenario file, and a Markdown document."""

import os
import re
from collections.abc import Iterator
from itertools import count
from types import ModuleType
from typing import TYPE_CHECKING

import pytest

from ww_spec.language import grammar
from ww_spec.language.files import Files, MemoryFiles, Source
from ww_spec.language.nodes import Pairs, parse_yaml
from ww_spec.language.plan import Place
from ww_spec.language.problems import InvalidFileError, Problems, nearest
from ww_spec.language.project import LEVELS
from ww_spec.plugin import snapshots
from ww_spec.plugin.checks import invalid_item, scenario_item, workflow_items
from ww_spec.plugin.items import fail, make_item, node_name
from ww_spec.plugin.orphans import orphans
from ww_spec.plugin.projects import Loaded, Projects
from ww_spec.verify.scenario import slug
from ww_spec.verify.suite import (
    SUFFIX,
    Suite,
    located,
    misnamed,
    project_root,
    read_scenarios,
    shown,
)

if TYPE_CHECKING:
    from ww_spec.language.markdown import Example

Nodes = Iterator[pytest.Item | pytest.Collector]

_KEY = re.compile(r"""\b(\w{1,40})["']?:""")
_NEAR = 0.82  # `workflow` and `hook` are; `nodes` and `roles` are words of their own


class _Document(pytest.Module):
    """A Module, as module-scoped fixtures need one, with nothing to import."""

    def collect(self) -> Nodes:
        self.obj = ModuleType(self.path.name)
        self.obj.__file__ = str(self.path)
        return self.nodes(str(self.path.parent))

    def nodes(self, folder: str) -> Nodes:
        raise NotImplementedError


class ProjectFile(_Document):
    def nodes(self, folder: str) -> Nodes:
        projects = Projects.of(self.config)
        suite, at = projects.collect(folder), Place("ww.yaml")
        if isinstance(suite, InvalidFileError):
            ours = any(name == "ww.json" or name.endswith(SUFFIX) for name in os.listdir(folder))
            if not ours and _is_foreign(Files(folder).open("ww.yaml", Problems())):
                yield _foreign_item(self, at, folder)
            else:
                yield invalid_item(self, at, folder, suite)
            return
        yield from workflow_items(self, suite)
        stored = snapshots.folder_of(self.path)
        # The local level may hide a workflow that everyone else has.
        if os.path.isdir(stored) and isinstance(shared := projects.without_local(suite), Suite):
            names = (*suite.plan.names, *shared.plan.names)
            yield from orphans(self, stored, [snapshots.plan_name(name) for name in names])


class ScenarioFile(_Document):
    def nodes(self, folder: str) -> Nodes:
        root = project_root(folder)
        if root is None:
            raise self.CollectError(f"{shown(str(self.path))}: there is no ww.yaml at or above it")
        path = os.path.relpath(self.path, root)
        suite = Projects.of(self.config).collect(root)
        try:
            if isinstance(suite, InvalidFileError):
                file = read_scenarios(Files(root), path)
            elif path in suite.project.read_files:
                return  # an import with a name like ours
            else:
                suite = suite if path in suite.files else suite.including([path])
                file = suite.files[path]
        except InvalidFileError as error:
            raise self.CollectError(located(error.problems, root)) from None
        yield from (scenario_item(self, suite, root, each) for each in file.scenarios)
        live = [slug(each["name"]) for each in file.scenarios]
        yield from orphans(self, snapshots.folder_of(self.path), live)


class MisnamedFile(_Document):
    """A `.yml` file, whose tests would be left out in silence."""

    def nodes(self, folder: str) -> Nodes:
        name, root = self.path.name, project_root(folder)
        if name == "ww.yml" and _is_foreign(Files(folder).open(name, Problems())):
            return
        suite = root and Projects.of(self.config).at(root)
        if (
            isinstance(suite, Suite)
            and os.path.relpath(self.path, root) in suite.project.read_files
        ):
            return  # an import with a name like ours
        yield invalid_item(self, Place(name), folder, InvalidFileError([misnamed(name)]))


class MarkdownFile(_Document):
    def nodes(self, folder: str) -> Nodes:
        from ww_spec.language.markdown import examples

        problems = Problems()
        try:
            source = Files(folder).open(self.path.name, problems)
            problems.raise_errors()
            found = examples(source) if source else []
        except InvalidFileError as error:
            raise self.CollectError(located(error.problems, folder)) from None
        taken: set[str] = set()
        for example in found:
            # A node ID could not select what lies under a name with a bracket.
            name = node_name(example.title).replace("[", "(").replace("]", ")")
            section = Section.from_parent(self, name=_claim(name, taken))
            section.example = example
            yield section


class Section(pytest.Collector):
    example: "Example"

    def collect(self) -> Nodes:
        example, root = self.example, str(self.path.parent)
        suite = Projects.of(self.config).load(MemoryFiles(root, example.sources), LEVELS)
        if example.refusal is not None:
            yield make_item(self, "refused", example.at, root, lambda _: self._refused(suite))
        elif isinstance(suite, Suite):
            items = list(workflow_items(self, suite))
            yield from items
            taken = {item.name for item in items}
            for each in suite.scenarios:
                yield scenario_item(self, suite, root, each, _claim(node_name(each["name"]), taken))
        elif len(example.sources) == 1 and _is_foreign(example.sources["ww.yaml"]):
            yield _foreign_item(self, example.at, root)
        else:
            yield invalid_item(self, example.at, root, suite)

    def _refused(self, suite: Loaded) -> None:
        at, wanted, root = self.example.at, self.example.refusal or "", str(self.path.parent)
        if isinstance(suite, Suite):
            fail(suite.show(at, "this example is marked `refused`, but ww takes it"))
        if not any(wanted in problem.message for problem in suite.problems):
            heading = f'{shown(str(self.path))}:{at.line}: expected a refusal with "{wanted}", not:'
            fail(f"{heading}\n{located(suite.problems, root)}")


def _claim(name: str, taken: set[str]) -> str:
    """Return a name that no sibling has, with a number if need be, and add it to theirs."""
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    taken.add(free := next(each for each in names if each not in taken))
    return free


def _is_foreign(source: Source | None) -> bool:
    """Say whether YAML is another tool's: it has content, and no key that is even near ours."""
    problems = Problems()
    text = source and source.text(problems)
    if not text:
        return False
    try:
        node = parse_yaml(text, "", problems)
    except InvalidFileError:
        node = None
    # Other tools' tags and templates may keep it from being parsed.
    keys = _KEY.findall(text) if node is None else node if isinstance(node, Pairs) else ()
    return bool(node or keys) and not any(nearest(key, grammar.ROOT.keys, _NEAR) for key in keys)


def _foreign_item(parent: pytest.Collector, at: Place, root: str) -> pytest.Item:
    skip = pytest.mark.skip(reason="it has no key of a ww.yaml, so it is taken for another tool's")
    return make_item(parent, "not ww", at, root, lambda _: None, [skip])
