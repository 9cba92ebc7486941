"""A project's points, and how many of them are covered."""

import os
from collections.abc import Iterable, Set
from typing import NamedTuple

from ww_spec.language.plan import Place
from ww_spec.language.project import Project
from ww_spec.verify.coverage.branches import Point, Worded, all_points
from ww_spec.verify.paths import handlers


class Line(NamedTuple):
    """The points of one line, as a line and its branches."""

    steps: tuple[Point, ...]
    branches: tuple[Point, ...]  # none, or at least two


class Coverage(NamedTuple):
    counted: Worded
    hit: frozenset[Point]  # those of them that are covered
    unreachable: Worded  # the steps that are not counted, since no run can get there

    @property
    def missing(self) -> list[Point]:
        return sorted(self.counted.keys() - self.hit)

    @property
    def percent(self) -> float:
        """Lines and branches together, which is how coverage.py counts."""
        lines = [line for file in self.by_line().values() for line in file.values()]
        covered = [not self.hit.isdisjoint(line.steps) for line in lines]
        covered += [branch in self.hit for line in lines for branch in line.branches]
        return 100 * sum(covered) / len(covered) if covered else 100.0

    def by_line(self) -> dict[str, dict[int, Line]]:
        """Return each file's lines, such that every missing point shows as something missing."""
        grouped: dict[tuple[str, int], list[Point]] = {}
        for point in self.counted:
            grouped.setdefault((point.at.file, point.at.line), []).append(point)
        files: dict[str, dict[int, Line]] = {}
        for (file, number), found in sorted(grouped.items()):
            steps = [point for point in found if not point.branch] or found
            branches = [point for point in found if point.branch or len(steps) > 1]
            if len(branches) == 1:
                # To coverage.py, one way out of a line is no branch.
                branches = found if len(found) > 1 else []
            files.setdefault(file, {})[number] = Line(tuple(steps), tuple(branches))
        return files

    def gaps(self) -> list[tuple[Place, str]]:
        """Return what is missing, without the branches of a step that never ran."""
        missing = set(self.missing)
        # An outcome with no work is a line of its own, which says no more than its branch does.
        branches = {words for point, words in self.counted.items() if point.branch}
        return [
            (point.at, words)
            for point, words in sorted(self.counted.items(), key=lambda pair: pair[0].at)
            if point in missing
            and not (Point(point.at) in missing if point.branch else words in branches)
        ]


def count(project: Project, hit: Set[Point], unreachable: Set[Point]) -> Coverage:
    known = all_points(project.plan.workflows.values())
    counted = {point: words for point, words in known.items() if point not in unreachable}
    covered = counted.keys() & hit
    for user, name in handlers.copies(project):
        if Point(user.at) in counted:
            handler = Point(project.config.handlers[name].at)
            counted.setdefault(handler, f"the handler `{name}` is used")
            covered |= {handler} if Point(user.at) in hit else set()
    dead = {p: words for p, words in known.items() if p not in counted and not p.branch}
    return Coverage(counted, frozenset(covered), dead)


def merged(parts: Iterable[tuple[str, Coverage]]) -> Coverage:
    """Return the coverage of several projects, given with their roots, by absolute paths."""
    counted: Worded = {}
    dead: Worded = {}
    hit: set[Point] = set()
    for root, part in parts:
        moved = {
            point: point._replace(
                at=point.at._replace(file=os.path.realpath(os.path.join(root, point.at.file)))
            )
            for point in (*part.counted, *part.unreachable)
        }
        counted |= {moved[point]: words for point, words in part.counted.items()}
        dead |= {moved[point]: words for point, words in part.unreachable.items()}
        hit |= {moved[point] for point in part.hit}
    return Coverage(counted, frozenset(hit), {p: w for p, w in dead.items() if p not in counted})
