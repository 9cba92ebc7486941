"""A project together with its scenario files: all that a test of it needs."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ww_spec.language.files import Files, MemoryFiles
from ww_spec.language.invariants import with_invariants
from ww_spec.language.plan import Place, Plan
from ww_spec.language.problems import InvalidFileError, Problem, Problems
from ww_spec.language.project import Project, load
from ww_spec.language.shapes import Entry
from ww_spec.verify import scenario
from ww_spec.verify.scenario import ScenarioFile

if TYPE_CHECKING:
    from ww_spec.extensions.registry import Extensions

SUFFIX = ".ww.yaml"
LEVELS = ("project", "local")  # a test must not depend on whose machine it runs on
_NOT_SOURCE = frozenset({"node_modules", "__pycache__", "__ww_snapshots__"})


class Suite(NamedTuple):
    project: Project
    plan: Plan  # with the invariants of the scenario files
    extensions: "Extensions"
    files: dict[str, ScenarioFile]  # by path from the root

    @property
    def root(self) -> str:
        return self.project.files.root

    @property
    def scenarios(self) -> list[Entry]:
        return [each for file in self.files.values() for each in file.scenarios]

    @property
    def unskipped(self) -> list[Entry]:
        """The scenarios that pytest runs."""
        return [each for each in self.scenarios if not scenario.is_marked(each, "skip", "skipif")]

    def with_invariants(self, plan: Plan) -> Plan:
        """Return a plan with the scenario files' invariants, or raise InvalidFileError."""
        problems = Problems()
        entries = [each for file in self.files.values() for each in file.invariants]
        plan = with_invariants(plan, entries, problems)
        if problems.errors:
            raise InvalidFileError(
                p._replace(excerpt=self.line(p.at)) for p in problems.of("error")
            )
        return plan

    def including(self, paths: Iterable[str]) -> "Suite":
        """Return the suite with more scenario files, or raise InvalidFileError."""
        files, mistakes = dict(self.files), list[Problem]()
        for path in paths:
            try:
                files[path] = read_scenarios(self.project.files, path)
            except InvalidFileError as error:
                mistakes += error.problems
        if mistakes:
            raise InvalidFileError(mistakes)
        suite = self._replace(files=files)
        return suite._replace(plan=suite.with_invariants(self.project.plan))

    def line(self, at: Place) -> str:
        known = (self.project.problems, *(file.problems for file in self.files.values()))
        return next(filter(None, (problems.line(at) for problems in known)), "")

    def show(self, at: Place, message: str, severity: str = "error") -> str:
        """Return a message about a place, with its source line."""
        return located([Problem(at, message, severity, self.line(at))], self.root)


def load_suite(
    files: Files, extensions: "Extensions", levels: Collection[str] = LEVELS, items: str = ""
) -> Suite:
    """Compile a project and read its scenario files, or raise InvalidFileError."""
    project = load(files, extensions.catalog, levels, items)
    paths = [path for path in scenario_paths(files) if path not in project.read_files]
    return Suite(project, project.plan, extensions, {}).including(paths)


def read_scenarios(files: Files, path: str) -> ScenarioFile:
    problems = Problems()
    source = files.open(path, problems)
    if source is None:
        raise InvalidFileError(problems.of("error") or [Problem(Place(path), "cannot be read")])
    return scenario.read(source)


def project_root(folder: str) -> str | None:
    """Return the nearest folder with a ww.yaml, at or above an absolute one."""
    while not os.path.isfile(os.path.join(folder, "ww.yaml")):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder


def located(problems: Iterable[Problem], root: str) -> str:
    """Return problems as text, with paths that can be opened from the current folder."""
    return "\n".join(
        str(each._replace(at=each.at._replace(file=shown(os.path.join(root, each.at.file)))))
        for each in problems
    )


def shown(path: str) -> str:
    """Return a path from the current folder, unless it is shorter in full."""
    return min(os.path.relpath(path), os.path.abspath(path), key=len)


def misnamed(path: str) -> Problem:
    """Return what is wrong with a `.yml` file, whose tests would be left out in silence."""
    wanted = os.path.basename(path).removesuffix(".yml") + ".yaml"
    return Problem(Place(path), f"ww does not read this file; rename it to {wanted}")


def scenario_paths(files: Files, suffix: str = SUFFIX) -> Iterator[str]:
    if isinstance(files, MemoryFiles):
        yield from (path for path in files.sources if path.endswith(suffix))
        return
    for folder, folders, names in os.walk(files.root):
        if folder != files.root and ("ww.yaml" in names or "pyvenv.cfg" in names):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_SOURCE)
        # An editor's lock file has such a name too, and is a link to nothing.
        paths = sorted(os.path.join(folder, name) for name in names if name.endswith(suffix))
        yield from (os.path.relpath(path, files.root) for path in paths if os.path.isfile(path))
