"""Invariants, as small machines that watch events. `guards` acts on what they have seen."""

from typing import NamedTuple

from ww_spec.engine.state import Event
from ww_spec.language.plan import Invariant

_WORK = ("handed_in", "ran", "edited", "approved", "stopped")
_WATCHED = frozenset({*_WORK, "began", "started", "done", "chose"})


class Monitor(NamedTuple):
    bound: bool  # the task has been in a workflow that the invariant is about
    times: int = 0  # how often the awaited event was done, as far as that matters
    due: bool = False  # what is about to start needs a look
    undone_by: str = ""  # the step since which the awaited event has to be done again
    tree: str = ""  # the working tree as the awaited event left it
    suspect: bool = False  # work that may change files came since
    latest: str = ""  # the step that came since the last look at the tree


def fresh(invariants: tuple[Invariant, ...]) -> tuple[Monitor, ...]:
    return tuple(Monitor(bound=not invariant.workflows) for invariant in invariants)


def names(event: Event) -> tuple[str, ...]:
    """Return the ways in which an invariant may name what happened."""
    label = event.label
    if event.kind == "chose":
        return (f"{label.name}={event.detail}", f"{label.path}={event.detail}")
    return (label.name, label.path) if label.role and not label.phase else ()


def observe(
    invariants: tuple[Invariant, ...], monitors: tuple[Monitor, ...], event: Event
) -> tuple[Monitor, ...]:
    if event.kind not in _WATCHED:
        return monitors
    return tuple(_observe(*pair, event) for pair in zip(invariants, monitors, strict=True))


def _observe(invariant: Invariant, monitor: Monitor, event: Event) -> Monitor:
    if event.kind == "began":
        return monitor._replace(bound=monitor.bound or event.detail in invariant.workflows)
    if event.kind in _WORK:
        if not (invariant.since_edits and monitor.times) or monitor.undone_by:
            return monitor
        if event.kind == "edited":
            return monitor._replace(suspect=True, latest=event.label.entry)
        return monitor._replace(latest=monitor.latest or event.label.entry)
    named = names(event)
    if event.kind != "done":
        monitor = _on_start(invariant, monitor, named)
    return monitor if event.kind == "started" else _on_done(invariant, monitor, named)


def _on_start(invariant: Invariant, monitor: Monitor, named: tuple[str, ...]) -> Monitor:
    match invariant.form:
        case "before":
            due = invariant.event in named
        case "after":
            due = invariant.other in named and monitor.times > 0
        case "of":
            due = invariant.event in named and monitor.times >= invariant.at_most
        case _:
            due = False
    return monitor._replace(due=True) if due and monitor.bound else monitor


def _on_done(invariant: Invariant, monitor: Monitor, named: tuple[str, ...]) -> Monitor:
    if invariant.form != "before":
        if invariant.event not in named:
            return monitor
        return monitor._replace(times=min(monitor.times + 1, max(invariant.at_most, 1)))
    if invariant.other in named:
        return Monitor(monitor.bound, 1, monitor.due)
    since = next((name for name in invariant.since if name in named), "")
    return Monitor(monitor.bound, 0, monitor.due, since) if since and monitor.times else monitor


def breach(invariant: Invariant, monitor: Monitor, closing: bool) -> str:
    """Say what is wrong with going on now, if anything."""
    event, other = f"`{invariant.event}`", f"`{invariant.other}`"
    if invariant.form == "completes_with":
        unmet = closing and monitor.bound and not monitor.times
        return f"the run is about to complete without {event}" if unmet else ""
    if not monitor.due:
        return ""
    if invariant.form == "after":
        return f"{other} is about to start after {event}"
    if invariant.form == "of":
        return f"{event} is about to start, and was done {monitor.times} time(s) already"
    if monitor.times and not monitor.undone_by:
        return ""
    if monitor.times:
        during = f"during `{monitor.undone_by}`"
        return f"{event} is about to start, and after {other}, files changed {during}"
    since = f" since `{monitor.undone_by}`" if monitor.undone_by else ""
    return f"{event} is about to start, and {other} was not done{since}"
