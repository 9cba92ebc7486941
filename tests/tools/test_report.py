import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import pytest

from tests.tools.corpus import CONTROL, TEXTS, awkward_project

FILES = {
    "ww.yaml": """\
        invariants:
          - {name: Reviewed first, before: ship, requires: review}
        workflows:
          - name: task
            steps:
              - build: ~
                argv: [git, --version]
              - assess:
                  question: Is it risky?
                  positive:
                    steps:
                      - review: Review it.
                  negative:
                    steps:
                      - skim: Skim it.
              - ship: Ship it.
    """,
    "task.ww.yaml": """\
        scenarios:
          - name: risky
            workflow: task
            agent: {assess: {outcome: positive}}
            expect: {status: completed}
    """,
}


class Parsed(HTMLParser):
    """A page as a tree, by a parser that knows nothing of how it was written."""

    def __init__(self, html):
        super().__init__()
        self.built = TreeBuilder()
        self.feed(html)
        self.root = self.built.close()

    def handle_starttag(self, tag, attributes):
        self.built.start(tag, dict(attributes))
        if tag in ("meta", "input"):
            self.built.end(tag)

    def handle_endtag(self, tag):
        self.built.end(tag)

    def handle_data(self, data):
        self.built.data(data)

    def of(self, name):
        return [each for each in self.root.iter() if name in each.get("class", "").split()]


def words(element):
    return [text.strip() for text in element.itertext() if text.strip()]


@pytest.fixture(params=["graph", "tree"])
def layout(request, monkeypatch):
    if request.param == "tree":
        monkeypatch.setenv("PATH", "")
    elif not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    return request.param


def test_coverage_is_marked_on_the_steps(ww, layout):
    ran = ww("report", "-o", "-", files=FILES)
    page = Parsed(ran.out)
    marks = {words(node)[0]: node.get("class").split()[-1] for node in page.of("node")}
    assert marks.items() >= {
        ("build", "partial"),
        ("assess", "partial"),
        ("review", "covered"),
        ("skim", "missed"),
    }
    labels = {
        words(edge)[0]: edge.get("class").split()[-1] for edge in page.of("edge") if words(edge)
    }
    assert (labels["positive"], labels["negative"]) == ("covered", "missed")
    assert ("install Graphviz" in ran.err) == (layout == "tree") == ("<svg" not in ran.out)


def test_a_counterexample_has_its_path_and_its_scenario(ww, layout):
    page = Parsed(ww("report", "-o", "-", files=FILES).out)
    (finding,) = page.of("finding")
    path = json.loads(finding.get("data-path"))
    taken = {words(node)[0] for node in page.of("node") if node.get("data-part") in path}
    assert {"build", "assess", "ship"} <= taken
    assert "review" not in taken
    assert "Reviewed first" in " ".join(words(finding))
    assert "workflow: task" in finding.find(".//pre").text


def test_a_failing_scenario_is_shown(ww):
    failing = FILES["task.ww.yaml"].replace("completed", "stopped")
    out = ww("report", "-o", "-", files={**FILES, "task.ww.yaml": failing}).out
    assert 'The scenario "risky" fails' in [words(each)[0] for each in Parsed(out).of("finding")]


def test_text_stays_text_and_nothing_is_loaded(ww, layout):
    out = ww("report", "-o", "-", files=awkward_project()).out
    page = Parsed(out)
    boxes = [" ".join(words(node)[1:]) for node in page.of("node")]
    cards = [each.text for each in page.root.iter("pre")]
    assert [text for text in TEXTS if text not in boxes or text not in cards] == []
    assert [each.tag for each in page.root.iter() if each.tag in ("script", "img")] == ["script"]
    assert not re.search(r"[\x1b\x07\u202e]|https?://|url\(|@import", out)


def test_a_graphviz_that_fails_leaves_a_whole_report(ww, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "dot").write_text("#!/bin/sh\necho 'out of memory' >&2\nexit 1\n")
    (tmp_path / "dot").chmod(0o755)
    ran = ww("report", "-o", "-", files=FILES)
    assert (ran.code, len(Parsed(ran.out).of("node"))) == (0, 5)
    assert "Graphviz failed: out of memory" in ran.err


def test_by_default_it_leaves_the_working_tree_clean(ww, tmp_path):
    subprocess.run(["git", "init", "-q"], check=True)
    assert ww("report", files=FILES).out == "Wrote .ww/report/index.html.\n"
    assert (tmp_path / ".ww/report/index.html").read_text("utf-8").startswith("<!doctype html>")
    untracked = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"])
    assert untracked.split() == [b"task.ww.yaml", b"ww.yaml"]


def test_the_timeline_tells_a_real_task(ww):
    workflows = """\
        workflows:
          - name: task
            steps:
              - write: Write it.
              - check: ~
                shell: test -f fixed
                on_failure: fix
              - close: Close it.
    """
    ww("run", "T-1", "--workflow", "task", "--requirements", TEXTS[1], files={"ww.yaml": workflows})
    for step, summary, files in [
        ("write:1", TEXTS[0] + CONTROL, {}),
        ("check+repair:1", "Fixed.", {"fixed": ""}),
    ]:
        said = ["--step", step, "--artifact", "Done.", "--summary", summary]
        assert ww("complete", "T-1", *said, files=files).err == ""
    page = Parsed(ww("report", "--task", "T-1", "-o", "-").out)
    rows = [words(row) for row in page.root.iter("tr")][1:]
    assert [(row[1], row[-1][:14]) for row in rows] == [
        ("write", TEXTS[0][:14]),
        ("check", "exit 1"),
        ("check (repair)", "Fixed."),
        ("check", "passed"),
        ("close", "still open"),
    ]
    assert [words(row)[1] for row in page.of("failed")] == ["check"]
    assert words(page.of("requirements")[0]) == [TEXTS[1]]
    missing = ww("report", "--task", "T-2")
    assert (missing.code, "T-2" in missing.err) == (1, True)
