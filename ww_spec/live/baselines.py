"""A step's changes in a run whose workflow was edited: where they start, and which are not its."""

import json
import posixpath

from ww_spec.engine.answers import HandIn, Surveyed
from ww_spec.engine.requests import Survey
from ww_spec.live import plans, trees
from ww_spec.live.runs import Run


def survey(run: Run, request: Survey) -> Surveyed:
    root = run.store.root
    if request.since:
        return _without_decided(run, request.directory, trees.survey(root, request))
    if not _was_begun(run, request):
        return trees.survey(root, request)
    label = request.label
    looks = [e for e in run.journal("dropped") if isinstance(e.answer, Surveyed)]
    own = [entry.answer for entry in looks if entry.step == label.entry]
    # If the step was not watched then, any change since the last commit may be its own.
    earlier = (own[0].earlier or own[0].tree) if own else trees.last_commit(root, request.directory)
    # What it had changed by its last hand-in is its own for certain.
    found = trees.survey(root, request._replace(since=own[-1].tree if own[1:] else earlier))
    return Surveyed(found.tree, earlier=earlier, since_earlier=found.files + found.deleted)


def _without_decided(run: Run, directory: str, found: Surveyed) -> Surveyed:
    """An edit of the workflow is the operator's, once they have kept or changed the plan for it."""
    decisions = sorted([*run.journal("keep"), *run.journal("replan")]) if found.files else []
    sums = {path: now for entry in decisions for path, now in entry.data.get("decided", {}).items()}
    theirs = {
        path for path in sums if not plans.edited(run.store.root, json.dumps({path: sums[path]}))
    }
    if not theirs:
        return found

    def own(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(p for p in paths if posixpath.normpath(f"{directory}/{p}") not in theirs)

    return found._replace(files=own(found.files), selected=tuple(map(own, found.selected)))


def _was_begun(run: Run, request: Survey) -> bool:
    label = request.label
    replans = [
        entry.seq
        for entry in run.journal("replan")
        if {label.entry, label.name}.intersection(entry.data.get("begun", ()))
    ]
    return bool(replans) and not any(
        entry.seq > replans[-1] and entry.step == label.entry and isinstance(entry.answer, HandIn)
        for entry in run.journal("answer")
    )
