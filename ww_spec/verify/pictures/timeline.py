"""A task's timeline, as a part of the report."""

from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ww_spec.verify.pictures.boxes import KINDS, one_line
from ww_spec.verify.pictures.markup import tag


class Moment(NamedTuple):
    """Something that was done for a task, from when it was open until it was answered."""

    task: str
    step: str
    kind: str  # a kind of box
    began: float  # in seconds since the epoch
    ended: float
    result: str = ""
    text: str = ""  # what there is to read: a handover, or a reason
    failed: bool = False


class Timeline(NamedTuple):
    task: str
    workflow: str
    status: str
    requirements: str
    moments: list[Moment]


def timeline_section(timeline: Timeline) -> list[Element]:
    moments = sorted(timeline.moments, key=lambda moment: moment.began)
    first = min((moment.began for moment in moments), default=0)
    whole = max((moment.ended for moment in moments), default=0) - first
    facts = [timeline.workflow, timeline.status]
    if moments:
        facts += [f"{datetime.fromtimestamp(first).astimezone():%Y-%m-%d %H:%M %Z}", _span(whole)]

    def row(moment: Moment) -> Element:
        seconds = moment.ended - moment.began
        left, width = (100 * part / (whole or 1) for part in (moment.began - first, seconds))
        bar = tag(f"i.{moment.kind}", style=f"left: {left:.2f}%; width: {width:.2f}%")
        child = tag("small", f" {moment.task}") if moment.task != timeline.task else None
        return tag(
            "tr.failed" if moment.failed else "tr",
            tag("td.number", f"+{_span(moment.began - first)}"),
            tag("td", tag("b", moment.step), child),
            tag("td.who", KINDS[moment.kind][0]),
            tag("td.bar", tag("div", bar)),
            tag("td.number", _span(seconds) if seconds else ""),
            tag("td.result", tag("span", moment.result), _folded(moment.text)),
        )

    heads = ("At", "Step", "By", "", "Took", "Result")
    return [
        tag("header", tag("h2", f"Task {timeline.task}"), tag("p.facts", " · ".join(facts))),
        tag("div.requirements", _folded(timeline.requirements)),
        tag("table", tag("tr", (tag("th", head) for head in heads)), map(row, moments)),
    ]


def _folded(text: str) -> Element:
    start = one_line(text, 100)
    if start == text.strip():
        return tag("p", start)
    return tag("details", tag("summary", start), tag("pre", text))


def _span(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min {rest} s"
