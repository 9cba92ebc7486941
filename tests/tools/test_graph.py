import re
import shutil
import subprocess
from xml.etree.ElementTree import fromstring

import pytest

from tests.tools.corpus import FIXTURES, FOLDERS, TEXTS, awkward_project
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.project import load
from ww_spec.verify.pictures.dot import dot
from ww_spec.verify.pictures.flow import flow_of

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
RELEASE = FIXTURES / "conformance" / "combo-release"


def graphviz(source, kind):
    ran = subprocess.run(["dot", f"-T{kind}"], input=source.encode(), capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
    return ran.stdout.decode()


def test_the_tree_shows_nesting_and_jumps(ww):
    assert ww("graph", "service", "--root", RELEASE).out.splitlines() == [
        "service",
        "└─ harden: round, at most 2",
        "   ├─ audit [agent] Audit the service.",
        "   │  └─ break → end",
        "   ├─ findings (collects items) [agent] Make an item of each new finding.",
        "   └─ findings: each item",
        "      ├─ patch [agent] Patch this finding.",
        "      │  └─ smoke [check] $ smoke-test",
        "      │     └─ fails → patch",
        "      └─ tell [command] $ tell-security {{ww.task.id}} {{ww.item.id}}",
    ]


def test_a_diagram_is_of_one_workflow(ww):
    assert re.findall(r"^\w+$", ww("graph", "--root", RELEASE).out, re.M) == [
        "rollout",
        "service",
        "debrief",
    ]
    ran = ww("graph", "--format", "mermaid", "--root", RELEASE)
    assert (ran.code, ran.out) == (1, "")
    assert "rollout, service, debrief" in ran.err


@pytest.mark.parametrize("form", ["tree", "mermaid", "dot"])
def test_nothing_acts_on_the_terminal(ww, form):
    out = ww("graph", "--format", form, files=awkward_project()).out
    assert "x1b" in out
    assert not re.search("[\x1b\x07\u202e]", out)


@needs_graphviz
def test_graphviz_shows_text_as_it_was_written(ww):
    svg = fromstring(graphviz(ww("graph", "--format", "dot", files=awkward_project()).out, "svg"))
    shown = [" ".join(line.text for line in box.findall("{*}text")[1:]) for box in svg.iter()]
    assert [text for text in TEXTS if text not in shown] == []


@needs_graphviz
def test_graphviz_lays_out_every_workflow_without_a_warning():
    plans = [load(Files(str(each)), Extensions(str(each)).catalog, ()).plan for each in FOLDERS]
    flows = [flow_of(workflow) for plan in plans for workflow in plan.workflows.values()]
    laid_out = graphviz("\n".join(map(dot, flows)), "plain")
    assert laid_out.count("\nnode ") == sum(len(flow.boxes) for flow in flows)
    assert laid_out.count("\nedge ") == sum(len(flow.arrows) for flow in flows)
