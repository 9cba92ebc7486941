"""Which edits to a project its tests would let through. Every edit is made in memory.

Only an `expect` or an invariant notices an edit. That a scenario's answer goes unused, or that a
snapshot differs, says that something changed, but not that anyone had promised otherwise.
"""

from ww_spec.verify.mutation.edits import Edit
from ww_spec.verify.mutation.trial import AlreadyFailingError, Verdict, verdicts

__all__ = ["AlreadyFailingError", "Edit", "Verdict", "verdicts"]
