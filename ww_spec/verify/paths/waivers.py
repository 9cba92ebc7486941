"""`# ww: allow CODE reason`, in a step's lines or just above them."""

import re
from bisect import bisect
from collections.abc import Iterable
from typing import NamedTuple

from ww_spec.language.plan import Place
from ww_spec.language.problems import unknown
from ww_spec.verify.paths.comments import Comment
from ww_spec.verify.paths.finding import ERRORS, WARNINGS, Finding

_ADDRESSED = re.compile(r"(?:^|\s#)\s*ww:\s*(.*)")
_CODES = [code for code in ERRORS + WARNINGS if not code.endswith("-waiver")]


class Waiver(NamedTuple):
    at: Place
    code: str
    lines: tuple[int, int]  # the one that it is about, and the first of the step that holds it

    def covers(self, finding: Finding) -> bool:
        at = finding.at
        return finding.code == self.code and at.file == self.at.file and at.line in self.lines


def is_waiver(comment: Comment) -> bool:
    return bool(re.match(r"\s*ww:", comment.text))


def read(comments: Iterable[Comment], steps: list[Place]) -> tuple[list[Waiver], list[Finding]]:
    """Return the waivers, and what is wrong with those that are none. `steps` are sorted."""
    waivers, faults = [], []
    for comment in comments:
        if not (addressed := _ADDRESSED.search(comment.text)):
            continue
        verb, code, reason = [*addressed[1].split(maxsplit=2), "", "", ""][:3]
        code = code.rstrip(":,")
        if verb != "allow":
            continue  # prose that happens to begin with the tool's name
        if code not in _CODES:
            faults.append(Finding("bad-waiver", comment.at, unknown("finding", code, _CODES)))
        elif not re.search(r"\w", reason):
            message = f"a waiver needs a reason: `# ww: allow {code} WHY`"
            faults.append(Finding("bad-waiver", comment.at, message))
        else:
            waivers.append(Waiver(comment.at, code, (comment.about, _first_line(comment, steps))))
    return waivers, faults


def _first_line(comment: Comment, steps: list[Place]) -> int:
    """Return where the innermost step begins that holds the line which a comment is about."""
    file = comment.at.file
    for step in reversed(steps[: bisect(steps, Place(file, comment.about + 1, 0))]):
        if step.file == file and (step.line == comment.about or step.column <= comment.indent + 1):
            return step.line
    return comment.about
