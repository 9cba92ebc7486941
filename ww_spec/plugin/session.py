"""What `--ww` turns on: collection, the header, and the features that were asked for."""

import gc
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from ww_spec.language import globs
from ww_spec.language.problems import printable
from ww_spec.plugin import hooks, snapshots
from ww_spec.plugin.collectors import MarkdownFile, MisnamedFile, ProjectFile, ScenarioFile
from ww_spec.plugin.orphans import SnapshotFolder
from ww_spec.plugin.projects import Projects, local_files
from ww_spec.verify.suite import SUFFIX, Suite, project_root, shown

_MARKERS = (
    "ww_default: the default run and the plan of a workflow",
    "ww_scenario: a scenario of a *.ww.yaml",
    "ww_paths: the exploration of a workflow's paths",
)
_PROJECTS_NAMED = 5


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)


def pytest_configure(config: pytest.Config) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    # No test may start a paid agent, not even through a `ww` process of its own.
    environment = pytest.MonkeyPatch()
    environment.setenv("WW_NO_LAUNCH", "1")
    config.add_cleanup(environment.undo)
    config.add_cleanup(gc.unfreeze)  # added this early, it follows pytest's own last collection
    if not config.option.ww_no_paths:
        config.pluginmanager.import_plugin("ww_spec.plugin.paths")
    if config.option.ww_cov:
        config.pluginmanager.import_plugin("ww_spec.plugin.coverage")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """`testpaths` says where the Python tests are, and must not hide the workflows beside them."""
    config = session.config
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        named = set(_arguments(config))
        config.args += map(str, _ours_in(config.rootpath, named, session))


def _ours_in(folder: Path, named: set[Path], session: pytest.Session) -> Iterator[Path]:
    """Yield what we would collect in a folder, outside the paths that are named already."""
    if folder in named or not os.access(folder, os.R_OK | os.X_OK):
        return
    for path in sorted(set(folder.iterdir()) - named):
        is_ours = path.name == snapshots.FOLDER or _collector_for(path, session)
        is_folder = not is_ours and path.is_dir() and not path.is_symlink()
        if (
            (is_ours or is_folder)
            and path.exists()
            and not session.ihook.pytest_ignore_collect(collection_path=path, config=session.config)
        ):
            yield from _ours_in(path, named, session) if is_folder else [path]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    kind = _collector_for(file_path, parent)
    return kind.from_parent(parent, path=file_path) if kind else None


def _collector_for(path: Path, parent: pytest.Collector) -> type[pytest.Module] | None:
    if path.name == "ww.yaml":
        return ProjectFile
    if path.name.endswith(SUFFIX):
        return ScenarioFile
    if f".{path.name}".endswith(".ww.yml"):
        return MisnamedFile
    if path.suffix in (".md", ".markdown") and _is_wanted(path, parent):
        return MarkdownFile
    return None


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return SnapshotFolder.from_parent(parent, path=path) if path.name == snapshots.FOLDER else None


def pytest_collection_finish() -> None:
    # Plans and scenarios last to the end, so the garbage collector need not keep looking at them.
    gc.freeze()


def pytest_report_header(config: pytest.Config) -> list[str]:
    suites = [Projects.of(config).at(root) for root in _roots_of_arguments(config)]
    levels = f"ww levels: {', '.join(config.option.ww_levels)}"
    return [levels, *(_files(suite) for suite in suites if isinstance(suite, Suite))]


def pytest_report_collectionfinish(config: pytest.Config) -> list[str]:
    """Name the projects that lay below the arguments, and so were not known to the header."""
    if config.option.verbose < 0 or config.option.no_header:
        return []
    named = _roots_of_arguments(config)
    suites = [suite for root, suite in Projects.of(config).collected.items() if root not in named]
    if len(suites) <= _PROJECTS_NAMED or config.option.verbose:
        return [_files(suite) for suite in suites]
    local = [_files(suite) for suite in suites if local_files(suite)]
    return [*local, f"ww files: {len(suites) - len(local)} more projects; -v names them"]


def _is_wanted(markdown: Path, parent: pytest.Collector) -> bool:
    path = Path(os.path.relpath(markdown, parent.config.rootpath)).as_posix()
    patterns = parent.config.getini("ww_markdown")
    # Not `isinitpath`: pytest forgets an argument that lies within another.
    return markdown in _arguments(parent.config) or globs.matches(path, tuple(patterns))


def _arguments(config: pytest.Config) -> list[Path]:
    paths = (config.invocation_params.dir / arg.partition("::")[0] for arg in config.args)
    return [Path(os.path.abspath(path)) for path in paths]


def _roots_of_arguments(config: pytest.Config) -> list[str]:
    roots = [project_root(str(p)) for p in _arguments(config) if p.is_dir() or p.suffix == ".yaml"]
    return [root for root in dict.fromkeys(roots) if root]


def _files(suite: Suite) -> str:
    paths = [shown(os.path.join(suite.root, path)) for path in suite.project.read_files]
    return printable(f"ww files: {', '.join(paths)}")
