"""What a step's changes are measured from, when a replan has it begin a second time."""

from ww_spec.engine.answers import HandIn, Surveyed
from ww_spec.engine.requests import Survey
from ww_spec.live import trees
from ww_spec.live.runs import Run


def survey(run: Run, request: Survey) -> Surveyed:
    root = run.store.root
    if request.since or not _was_begun(run, request):
        return trees.survey(root, request)
    label = request.label
    looks = [e for e in run.journal("dropped") if isinstance(e.answer, Surveyed)]
    own = next((entry.answer for entry in looks if entry.step == label.entry), None)
    # If the step was not watched then, any change since the last commit may be its own.
    earlier = (own.earlier or own.tree) if own else trees.last_commit(root, request.directory)
    found = trees.survey(root, request._replace(since=earlier))
    return Surveyed(found.tree, earlier=earlier, since_earlier=found.files + found.deleted)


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
