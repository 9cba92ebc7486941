"""Which steps and branches of a project's files its scenarios reach.

`branches` says what there is to cover, `reach` what of it can be, and `tally` adds it up.
"""

from collections.abc import Set

from ww_spec.extensions.registry import Extensions
from ww_spec.language.project import Project
from ww_spec.verify.coverage.branches import Point, hits, points
from ww_spec.verify.coverage.reach import unreachable
from ww_spec.verify.coverage.tally import Coverage, count

__all__ = ["Coverage", "Point", "hits", "measure", "points"]


def measure(project: Project, hit: Set[Point], extensions: Extensions) -> Coverage:
    """Return the coverage that these hits give, of all that some scenario could reach."""
    return count(project, hit, unreachable(project.plan, extensions, hit))
