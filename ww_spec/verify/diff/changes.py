"""What differs in how two plans are set up: their steps, settings and invariants."""

from collections.abc import Iterator
from typing import Any

from ww_spec.language.plan import Invariant, Plan, Workflow
from ww_spec.verify.diff.steps import Profile, Step, steps
from ww_spec.verify.diff.wording import code, listed
from ww_spec.verify.sameness import same

_WORKFLOW_KEYS = {
    **{key: key for key in ("modes", "runtime", "restartable", "manual", "inputs", "outputs")},
    "recommended_next_workflow": "recommends",
}
# Too long to show before and after.
_PROSE = frozenset(
    {"description", "question", "items", "children", "extensions", "break", "continue"}
)


def of_project(old: Plan, new: Plan) -> Iterator[str]:
    def promises(plan: Plan) -> dict[str, Invariant]:
        return {invariant.name: invariant for invariant in plan.invariants}

    before, after = promises(old), promises(new)
    for name in before | after:
        if name not in before or name not in after:
            yield f"{'added' if name in after else 'gone'}: the invariant {code(name)}"
        elif not same(before[name], after[name]):
            yield f"changed: the invariant {code(name)}"
    if not old.names:
        return
    settings = [
        {f"limits.{key}": value for key, value in plan.settings.limits._asdict().items()}
        | {key: value for key, value in plan.settings._asdict().items() if key != "limits"}
        | {"projects": plan.projects, "documents": plan.documents, "modes": plan.modes}
        for plan in (old, new)
    ]
    yield from (f"changed: {change}" for change in _differences(*settings))


def _differences(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    if old.get("type") != new.get("type"):
        yield "it is another kind of step"
        return
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if before == after or not (before or after or key == "writes"):
            continue
        if isinstance(before, Profile) and isinstance(after, Profile):
            if before.name == after.name:
                yield f"the text of its {code(key)}"
                continue
            before, after = before.name, after.name
        if key not in _PROSE and all(isinstance(v, str | int | float) for v in (before, after)):
            was, now = (_value(value) for value in (before, after))
            yield f"{code(key)} from {was} to {now}"
        else:
            yield code(key)


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return code(str(value).lower())
    return "unset" if value == "" else code(f"{value:g}" if isinstance(value, float) else value)


def of_workflow(old: Workflow, new: Workflow) -> Iterator[str]:
    before, after = steps(old), steps(new)
    yield from _grouped("added", [step for step in after if step not in before])
    yield from _grouped("gone", [step for step in before if step not in after])
    changes: dict[str, list[Step]] = {}
    for step in (step for step in after if step in before):
        if found := list(_differences(before[step], after[step])):
            changes.setdefault("; ".join(found), []).append(step)
    for change, changed in changes.items():
        yield from (f"{line}: {change}" for line in _grouped("changed", changed))
    own = [
        {key: getattr(each, field) for key, field in _WORKFLOW_KEYS.items()} for each in (old, new)
    ]
    yield from (f"changed: {change}" for change in _differences(*own))


def _grouped(how: str, found: list[Step]) -> Iterator[str]:
    """Tell once of a hook or a rule that is on many steps."""
    holders: dict[tuple[str, str], list[str]] = {}
    for kind, name, within in found:
        holders.setdefault((kind, name), []).append(within)
    for (kind, name), paths in holders.items():
        what = kind if kind in ("step", "check", "rule") else f"{kind} hook"
        places = [code(path) for path in paths if path]
        where = f" {'in' if kind == 'step' else 'on'} {listed(places)}" if places else ""
        yield f"{how}: the {what} {code(name)}{where}"
