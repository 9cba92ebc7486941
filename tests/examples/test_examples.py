"""The examples pass for a user who copies them, and show the whole language."""

import re
import shutil
import subprocess
import sys

import pytest

from ww_spec.extensions.registry import Extensions
from ww_spec.language import grammar, shapes
from ww_spec.language.files import Files
from ww_spec.language.project import load

from .conftest import EXAMPLES, LEFTOVERS

NAMES = sorted(path.parent.name for path in EXAMPLES.glob("*/ww.yaml"))
FULLY_COVERED = [
    "bug-fix",
    "design-then-build",
    "library-survey",
    "phased-delivery",
    "plan-in-waves",
]
NOT_SHOWN = {
    "action": "another spelling of keys that are shown",
    "type": "belongs to `action`",
    "learnable": "has no effect",
}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=LEFTOVERS)


@pytest.fixture
def run_pytest(environment):
    # syrupy prints no summary if it takes itself for a worker of the outer run.
    environment = {k: v for k, v in environment.items() if not k.startswith("PYTEST_XDIST")}

    def run(folder, *words):
        argv = [sys.executable, "-m", "pytest", "--ww", "-q", *words]
        return subprocess.run(argv, cwd=folder, env=environment, capture_output=True, text=True)

    return run


def test_a_copy_passes_strictly_with_a_snapshot_for_each_scenario_and_workflow(copy, run_pytest):
    done = run_pytest(copy, "--ww-strict", "-rA")
    assert done.returncode == 0, done.stdout
    passed = re.findall(r"^PASSED ([\w-]+)/(.*)", done.stdout, re.MULTILINE)
    assert sorted({name for name, _ in passed}) == NAMES
    replays = [test for _, test in passed if not test.endswith(("[paths]", "[findings]"))]
    assert f"\n{len(replays)} snapshots passed" in done.stdout


def test_the_scenarios_of_the_main_examples_take_every_branch(copy, run_pytest):
    done = run_pytest(copy, "--ww-no-paths", "--ww-cov-fail-under=100", *FULLY_COVERED)
    assert done.returncode == 0, done.stdout


def test_a_deleted_step_shows_as_a_diff(copy, run_pytest):
    workflow = copy / "bug-fix" / "ww.yaml"
    workflow.write_text(re.sub(r" *- reproduce:.*\n.*\n", "", workflow.read_text()))
    done = run_pytest(workflow.parent)
    assert done.returncode == 1
    assert "- agent    reproduce\n-            | Write a test that fails because" in done.stdout
    assert re.search(r"^fix\.ww\.yaml:\d+:\d+: .*`reproduce`", done.stdout, re.MULTILINE)
    assert "--snapshot-update" in done.stdout
    assert "Traceback" not in done.stdout and ".py:" not in done.stdout


def records(shape, seen):
    if shape in seen:
        return
    seen.add(shape)
    if isinstance(shape, shapes.Record):
        yield shape
        inner = [each for each, _ in shape.keys.values()]
    else:
        inner = getattr(shape, "shapes", None) or [getattr(shape, "shape", shape)]
    for each in inner:
        yield from records(each, seen)


def test_every_key_of_the_grammar_is_used(monkeypatch):
    used = set()
    convert = shapes.Record.convert

    def noting(record, *arguments):
        entry = convert(record, *arguments)
        used.update(entry.places)
        return entry

    monkeypatch.setattr(shapes.Record, "convert", noting)
    for name in NAMES:
        root = str(EXAMPLES / name)
        load(Files(root), Extensions(root).catalog, levels=["project"])

    both_files = shapes.Either(grammar.ROOT, grammar.RULE_FILE)
    keys = {key for record in records(both_files, set()) for key in record.keys}
    assert keys - used == NOT_SHOWN.keys()


def test_the_readme_lists_every_example():
    listed = re.findall(r"^\| \[([\w-]+)\]\(\1\)", (EXAMPLES / "README.md").read_text(), re.M)
    assert sorted(listed) == NAMES
