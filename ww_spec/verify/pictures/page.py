"""The report: one HTML file that loads nothing, with a view for each workflow and for a task."""

import base64
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from os import cpu_count
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from ww_spec.language.plan import Place, Workflow
from ww_spec.verify.coverage import Coverage
from ww_spec.verify.pictures import canvas, marks
from ww_spec.verify.pictures.boxes import KINDS, Box, Flow
from ww_spec.verify.pictures.flow import flow_of
from ww_spec.verify.pictures.markup import add_classes, tag
from ww_spec.verify.pictures.timeline import Timeline, timeline_section

_COVERAGE_WORDS = {
    "partial": "a branch is not covered",
    "missed": "never runs in a test",
    "unreachable": "cannot be reached",
}


class Finding(NamedTuple):
    """Something that is wrong, with the run that shows it, if there is one."""

    workflow: str
    title: str
    message: str
    visits: list[marks.Visit]
    scenario: str = ""  # as YAML
    grave: bool = True  # as opposed to a warning


class Report(NamedTuple):
    title: str
    workflows: list[Workflow]
    coverage: Coverage | None = None
    findings: tuple[Finding, ...] = ()
    timeline: Timeline | None = None
    notes: tuple[tuple[str, str], ...] = ()  # each with its workflow, if it is about one


class Page(NamedTuple):
    html: str
    notes: list[str]  # why some workflow is not a graph


def page(report: Report) -> Page:
    gaps = set(report.coverage.gaps() if report.coverage else ())
    with ThreadPoolExecutor(cpu_count()) as pool:
        views = list(pool.map(lambda workflow: _View(report, workflow, gaps), report.workflows))
    links, sections = [view.link() for view in views], [view.section() for view in views]
    if report.timeline:
        links.insert(0, tag("a", tag("b", f"Task {report.timeline.task}"), href="#task"))
        sections.insert(0, tag("section", timeline_section(report.timeline), id="task"))
    covered = report.coverage and f"{int(report.coverage.percent)}% of steps and branches covered"
    notes = (tag("p.note", _with_code(note)) for about, note in report.notes if not about)
    nav = tag("nav", tag("h1", report.title), tag("p.facts", covered), links, notes)
    script, style = _asset("script", "page.js"), _asset("style", "page.css")
    digest = base64.b64encode(hashlib.sha256((script.text or "").encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{report.title}: workflows"),
        style,
    )
    html = tag("html", head, tag("body", nav, tag("main", sections), script), lang="en")
    reasons = list(dict.fromkeys(view.note for view in views if view.note))
    return Page(f"<!doctype html>\n{tostring(html, 'unicode', 'html')}\n", reasons)


def _asset(kind: str, name: str) -> Element:
    element = Element(kind)
    element.text = files("ww_spec.verify.pictures").joinpath(name).read_text("utf-8")
    return element


class _View:
    def __init__(self, report: Report, workflow: Workflow, gaps: set[tuple[Place, str]]) -> None:
        self.workflow, self.coverage, self.gaps = workflow, report.coverage, gaps
        self.others = report.workflows
        self.notes = [note for about, note in report.notes if about == workflow.name]
        self.flow: Flow = flow_of(workflow)
        self.findings = [
            finding
            for finding in report.findings
            if workflow.name in (finding.workflow, *(visit.workflow for visit in finding.visits))
        ]
        counted = report.coverage.counted if report.coverage else {}
        self.hit = report.coverage.hit if report.coverage else frozenset()
        self.points = {
            box.id: {p: counted[p] for p in marks.points_of(box, workflow) if p in counted}
            for box in self.flow.boxes.values()
        }
        self.note = ""
        try:
            self.picture = canvas.laid_out(self.flow)
        except canvas.LayoutError as error:
            self.picture, self.note = canvas.nested(self.flow), str(error)

    def link(self) -> Element:
        look = "em" if any(finding.grave for finding in self.findings) else "em.mild"
        count = tag(look, str(len(self.findings)), title="findings") if self.findings else None
        meter = None
        if own := {point for found in self.points.values() for point in found}:
            hit = len(own & self.hit)
            bar = tag("i", style=f"width: {100 * hit // len(own)}%")
            meter = tag("span.meter", tag("span", bar), f"{hit}/{len(own)}")
        name = self.workflow.name
        return tag("a", tag("b", name), count, meter, href=f"#workflow-{name}")

    def section(self) -> Element:
        workflow = self.workflow
        marked = marks.coverage_marks(self.flow, workflow, self.coverage) if self.coverage else {}
        for element in self.picture.iter():
            part = element.get("data-part", "")
            add_classes(element, marked.get(part, ""))
            if part in self.flow.boxes and self.flow.boxes[part].nodes:
                element.attrib |= {"tabindex": "0", "role": "button"}
        kinds = {box.kind for box in self.flow.boxes.values()}
        legend = [
            tag(f"span.{k}", word) for k, (word, _, _) in KINDS.items() if word and k in kinds
        ]
        legend += [tag(f"span.{m}", w) for m, w in _COVERAGE_WORDS.items() if m in marked.values()]
        if not self.note:
            legend.append(tag("label", tag("input", type="checkbox", checked=""), " fit to width"))
        facts = [workflow.description, f"{workflow.at.file}:{workflow.at.line}"]
        header = tag(
            "header",
            tag("h2", workflow.name),
            tag("p.facts", " · ".join(filter(None, facts))),
            tag("p.legend", legend),
            tag("p.note", _with_code(f"Shown as a tree: {self.note}.")) if self.note else None,
        )
        aside = tag(
            "aside",
            (self._card(box) for box in self.flow.boxes.values() if box.nodes),
            (self._finding(finding) for finding in self.findings),
            self._gaps(),
            (tag("p.note", _with_code(note)) for note in self.notes),
            tag("p.note", "Select a step to read it in full."),
        )
        body = tag("div.body", tag("div.canvas", self.picture), aside)
        return tag("section", header, body, id=f"workflow-{workflow.name}")

    def _card(self, box: Box) -> Element:
        node = self.workflow.nodes[box.nodes[0]]
        facts = [KINDS[box.kind][0], node.path, f"{node.at.file}:{node.at.line}"]
        writes = () if box.kind == "junction" else getattr(node.does, "writes", ())
        told = {
            "Breaks the loop when": getattr(node.does, "breaks", ""),
            "Starts the next round when": getattr(node.does, "continues", ""),
            "Writes": ", ".join(writes or ()),
        } | {f"Rule {rule.id}": rule.text for rule in getattr(node.does, "rules", ())}
        linked = box.workflow and any(box.workflow == other.name for other in self.others)
        return tag(
            "div.card",
            tag("h3", box.title),
            tag("p.facts", " · ".join(filter(None, facts))),
            tag("pre", box.text) if box.text else None,
            (tag("p", tag("b", f"{key}: "), text) for key, text in told.items() if text),
            tag("a", f"Open {box.workflow}", href=f"#workflow-{box.workflow}") if linked else None,
            tag("ul.points", self._standing(box.id)),
            data_about=box.id,
            hidden="",
        )

    def _standing(self, box: str) -> list[Element]:
        told = {words: point in self.hit for point, words in self.points[box].items()}
        return [tag("li.hit" if hit else "li.gap", _with_code(w)) for w, hit in told.items()]

    def _gaps(self) -> Element | None:
        listed = {
            words: tag("li.gap", _with_code(words), data_shows=box)
            for box, found in self.points.items()
            for point, words in found.items()
            if (point.at, words) in self.gaps
        }
        heading = tag("h3", "No scenario in which")
        return tag("div.card", heading, tag("ul.points", listed.values())) if listed else None

    def _finding(self, finding: Finding) -> Element:
        shown = marks.boxes_of(self.flow, finding.visits)
        steps = [
            tag("li", tag("b", visit.entry), f" {visit.result}", data_shows="".join(boxes[:1]))
            for visit, boxes in zip(finding.visits, shown, strict=True)
        ]
        scenario = tag("details", tag("summary", "As a scenario"), tag("pre", finding.scenario))
        path = marks.path_marks(self.flow, finding.visits) if steps else {}
        return tag(
            "details.card.finding" if finding.grave else "details.card.finding.mild",
            tag("summary", _with_code(finding.title)),
            tag("p", _with_code(finding.message)),
            tag("ol", steps),
            scenario if finding.scenario else None,
            data_path=json.dumps(path),
        )


def _with_code(message: str) -> list[Element | str]:
    return [tag("code", part) if i % 2 else part for i, part in enumerate(message.split("`"))]
