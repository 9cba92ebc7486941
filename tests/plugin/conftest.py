"""A pytest run of its own, in a folder of its own."""

from textwrap import dedent, indent

import pytest

# pytester forgets what an inner run imports, and importing it all anew for each would be slow.
import ww_spec.extensions.discovery
import ww_spec.language.markdown
import ww_spec.plugin.fixture
import ww_spec.plugin.session  # noqa: F401
from tests.projects import write
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.verify.judge import check, report
from ww_spec.verify.suite import load_suite

RELEASE = """\
workflows:
  - name: release
    steps:
      - pick: Pick the version.
        variables: [{version: The version.}]
      - verify: ~
        argv: [run-tests, -q]
        on_failure: fix
      - tag: ~
        argv: [git-tag, "v{{version}}"]
"""
CASES = """\
scenarios:
  - name: green
    workflow: release
    expect: {steps: [pick, verify, tag]}
  - name: green after a repair
    workflow: release
    marks: [repairs]
    commands:
      verify: [{exit: 1, stderr: 2 failed}, {}]
    expect: {status: completed}
"""


class Folder:
    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path

    def write(self, files):
        write(self.path, files)

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def pytest(self, *arguments):
        return self.pytester.runpytest("-p", "no:cov", *arguments)

    def ww(self, *arguments):
        return self.pytest("--ww", "--ww-no-paths", *arguments)

    def ids(self, *arguments):
        return [
            line for line in self.ww("--collect-only", "-q", *arguments).outlines if "::" in line
        ]

    def files(self):
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return {
            path.relative_to(self.path).as_posix(): path.read_bytes()
            for path in paths
            if not {".pytest_cache", "__pycache__"} & set(path.parts)
        }

    def snapshots(self):
        return {name: data for name, data in self.files().items() if "snapshots__" in name}


@pytest.fixture
def folder(pytester, monkeypatch, tmp_path):
    monkeypatch.setenv("WW_USER_CONFIG_DIR", str(tmp_path))
    pytester.makeini("[pytest]\nmarkers = repairs")
    return Folder(pytester)


@pytest.fixture
def release(folder):
    folder.write({"ww.yaml": RELEASE, "cases.ww.yaml": CASES})
    return folder


@pytest.fixture
def suite_of(tmp_path, monkeypatch):
    """Load a workflow `task` with these steps, and a scenario of it with these keys."""
    monkeypatch.chdir(tmp_path)

    def suite_of(steps, keys="", rest="", files=None):
        head = "workflows:\n  - name: task\n    steps:\n"
        case = "scenarios:\n  - name: case\n    workflow: task\n"
        own = {
            "ww.yaml": f"{head}{_nested(steps, 6)}{rest}",
            "case.ww.yaml": case + _nested(keys, 4),
        }
        write(tmp_path, own | (files or {}))
        return load_suite(Files(str(tmp_path)), Extensions(str(tmp_path)))

    return suite_of


@pytest.fixture
def verdict(suite_of):
    """Return the report on such a scenario, or nothing if it passes."""

    def verdict(*arguments, **options):
        suite = suite_of(*arguments, **options)
        played = check(suite.files["case.ww.yaml"].scenarios[0], suite)
        return report(played, suite) if played.faults else ""

    return verdict


def _nested(text, depth):
    return indent(dedent(text).strip("\n"), " " * depth) + "\n"
