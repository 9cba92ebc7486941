"""The report in a real browser, and the diagrams in the real Mermaid."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.tools.corpus import FIXTURES, TEXTS, awkward_project

CHROMIUM = shutil.which("chromium")
PACKAGES = ["mermaid@13.0.0", "mermaid-11@npm:mermaid@11.17.2", "playwright-core@1.66.1"]
EVERY_KIND = FIXTURES / "tools" / "every-kind"
HELPERS = """
const all = (query) => [...document.querySelectorAll(query)].filter((e) => e.checkVisibility());
const texts = (selector) => all(selector).map((element) => element.textContent.trim());
const settle = () => new Promise((done) => setTimeout(done, 50));
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (CHROMIUM and shutil.which("npm")), reason="needs Chromium and npm"),
]


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--loglevel=error"]
    subprocess.run(["npm", "install", *options, *PACKAGES], check=True)
    return folder / "node_modules"


@pytest.fixture
def browse(modules):
    node, environment = shutil.which("node"), {**os.environ, "NODE_PATH": str(modules)}

    def run(page, body):
        command = [node, Path(__file__).with_name("browser.cjs"), CHROMIUM, page.as_uri()]
        told = json.loads(subprocess.check_output([*command, HELPERS + body], env=environment))
        assert told["troubles"] == []
        return told["result"]

    return run


@pytest.fixture(params=["mermaid", "mermaid-11"])
def mermaid_labels(request, browse, modules, tmp_path):
    """Render a diagram, and return the text of each box. Wrapping loses spaces, so it has none."""
    library = (modules / request.param / "dist" / "mermaid.min.js").read_text("utf-8")
    page = tmp_path / "mermaid.html"
    page.write_text(f"<meta charset=utf-8><script>{library}</script><body>", "utf-8")
    return lambda diagram: browse(
        page,
        f"""document.body.innerHTML = (await mermaid.render("made", {json.dumps(diagram)})).svg;
        return texts(".node").map((text) => text.replace(/\\s/g, ""));""",
    )


def test_mermaid_shows_text_as_it_was_written(ww, mermaid_labels):
    boxes = mermaid_labels(ww("graph", "--format", "mermaid", files=awkward_project()).out)
    written = [f"step-{n}{text.replace(' ', '')}" for n, text in enumerate(TEXTS)]
    assert [box for box in boxes if box.startswith("step-")][: len(TEXTS)] == written


@pytest.mark.parametrize("workflow", ["feature", "release"])
def test_mermaid_draws_every_kind(ww, mermaid_labels, workflow):
    diagram = ww("graph", workflow, "--format", "mermaid", "--root", EVERY_KIND).out
    assert len(mermaid_labels(diagram)) == diagram.count(":::")


@pytest.mark.parametrize("graphviz", [True, False])
def test_the_report_follows_clicks(ww, browse, tmp_path, monkeypatch, graphviz):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.environ["PATH"] if graphviz else "")
        ww("report", "--root", EVERY_KIND, "-o", "page.html")
    steps = """
    await settle();
    const named = (name) => all(".node").find((node) => node.textContent.trim().startsWith(name));
    const seen = { view: texts("h2") };
    seen.taken = ["triage", "mend"].map((name) => named(name).matches(".taken"));
    seen.number = named("triage").querySelector(".badge").textContent;
    named("ship").dispatchEvent(new MouseEvent("click", { bubbles: true }));
    seen.card = texts("[data-about] h3");
    all(".finding > summary")[0].click();
    await settle();
    seen.closed = all(".taken, .badge").length;
    all("[data-about] a")[0].click();
    await settle();
    return { ...seen, next: texts("h2") };
    """
    assert browse(tmp_path / "page.html", steps) == {
        "view": ["feature"],
        "taken": [True, False],
        "number": "2",
        "card": ["ship"],
        "closed": 0,
        "next": ["release"],
    }


def test_the_report_shows_text_as_it_was_written(ww, browse, tmp_path):
    ww("report", "-o", "page.html", files=awkward_project())
    steps = """
    const lines = (node) => [...node.querySelectorAll("text, b, span")].map((e) => e.textContent);
    return all(".node").map((node) => lines(node).slice(1).join(" "));
    """
    shown = browse(tmp_path / "page.html", steps)
    assert [text for text in TEXTS if text not in shown] == []
