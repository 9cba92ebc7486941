"""Pages: what a caller is told. An agent pays for each word, so a page holds only what it needs.

`work` describes a piece of agent work, `calls` spells the commands that answer a request, `text`
puts a whole page together, and `data` is the same page as JSON.
"""

from ww_spec.language.problems import printable
from ww_spec.live.pages.work import Writer
from ww_spec.live.runs import Open


def brief(to: Open) -> str:
    """Return all that a fresh agent needs for a piece of work, without ww's own commands."""
    writer = Writer(to.run, absolute=True)
    lines = [f"{to.run.task}: {to.request.label.entry}", *writer.requirements()]
    return printable("\n".join([*lines, *writer.work(to.request)]))
