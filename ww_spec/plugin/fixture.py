"""The `ww` fixture: scenarios written in Python, for what YAML cannot say."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import pytest

from ww_spec.engine.requests import AgentWork, Execute
from ww_spec.language.files import MemoryFiles, Source
from ww_spec.language.outline import outline
from ww_spec.language.plan import Place, Plan
from ww_spec.language.problems import InvalidFileError, unknown
from ww_spec.language.project import LEVELS
from ww_spec.plugin.items import fail, mistakes_shown
from ww_spec.plugin.projects import Loaded, Projects, announce
from ww_spec.verify.judge import check, report
from ww_spec.verify.result import Result, result_of, scenario_of
from ww_spec.verify.suite import Suite, located, project_root

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Given = Mapping[str, Any] | None
Answer = Given | Callable[[AgentWork], Given]
Fake = Given | Callable[[Execute], Given]


class Workflows:
    """The workflows of one project: at first, the nearest at or above the test's file."""

    def __init__(self, item: pytest.Item, suite: Suite | None = None) -> None:
        self._item, self._suite = item, suite
        self._projects = Projects.of(item.config)

    def load(
        self, path: str | os.PathLike[str], *, levels: Collection[str] = (), items: str = ""
    ) -> "Workflows":
        """Return the project of a folder or its ww.yaml. A relative path starts at the test's."""
        for what, given, known in (
            ("level", levels, LEVELS),
            ("`items`", [items], ("each", "once")),
        ):
            for word in given:
                if word and word not in known:
                    fail(unknown(what, word, known))
        full = self._item.path.parent / path
        root = os.path.abspath(full.parent if full.name == "ww.yaml" else full)
        return self._of(self._projects.at(root, levels, items), root)

    def parse(self, text: str, files: Mapping[str, str] = {}) -> "Workflows":
        """Return the project with this ww.yaml and these other files, held in memory."""
        texts = {"ww.yaml": text, **files}
        sources = {path: Source(path, dedent(each).encode()) for path, each in texts.items()}
        root = str(self._item.path.parent)
        return self._of(self._projects.load(MemoryFiles(root, sources), LEVELS), root)

    @property
    def suite(self) -> Suite:
        if self._suite is None:
            root = project_root(str(self._item.path.parent))
            if root is None:
                fail(f"there is no ww.yaml at or above {self._item.path.parent}; use `ww.load`")
            self._suite = self.load(root).suite
        return self._suite

    @property
    def plan(self) -> Plan:
        return self.suite.plan

    def outline(self, workflow: str) -> str:
        """Return the compiled workflow as text, as its plan snapshot has it."""
        return outline(self.suite.project.plan, self._known(workflow))

    def run(
        self,
        workflow: str,
        *,
        agent: Mapping[str, Answer | Sequence[Answer]] = {},
        commands: Mapping[str, Fake | Sequence[Fake]] = {},
        **keys: Any,
    ) -> Result:
        """Replay a workflow. The arguments are a scenario's keys, and fail the test as it would.

        An answer or a fake may be a function, which gets the request at each visit.
        """
        suite, caller = self.suite, sys._getframe(1)
        at = Place(caller.f_code.co_filename, caller.f_lineno)
        given = {"name": self._item.name, "workflow": workflow, **keys}
        given |= {"agent": agent, "commands": commands}
        with mistakes_shown(suite.root):
            played = check(scenario_of(given, at), suite)
        announce(self._item, suite, played.replay)
        if played.faults:
            fail(report(played, suite))
        return result_of(played.replay)

    def runs(self, workflow: str) -> "SearchStrategy[Result]":
        """Return a hypothesis strategy of a workflow's runs, to state a property of them all."""
        from ww_spec.verify.paths.sampling import runs

        return runs(self.suite, self._known(workflow))

    def _known(self, workflow: str) -> str:
        if workflow not in self.plan.workflows:
            fail(unknown("workflow", workflow, self.plan.names))
        return workflow

    def _of(self, suite: Loaded, root: str) -> "Workflows":
        if isinstance(suite, InvalidFileError):
            fail(located(suite.problems, root))
        return Workflows(self._item, suite)
