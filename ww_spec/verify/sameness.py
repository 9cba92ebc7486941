"""Whether two compiled things do the same, wherever they were written."""

from typing import Any

from ww_spec.language.plan import Place, Plan


def same(one: Any, other: Any) -> bool:
    if one is other or isinstance(one, Place):
        return True
    if not (isinstance(one, tuple) and isinstance(other, tuple)):
        return bool(one == other)
    # Records of two kinds are equal to Python if their fields are.
    return type(one) is type(other) and len(one) == len(other) and all(map(same, one, other))


def changed_workflows(old: Plan, new: Plan) -> set[str]:
    """Return the workflows that both plans have, and that are compiled differently."""
    both = old.workflows.keys() & new.workflows.keys()
    return {name for name in both if not same(old.workflows[name], new.workflows[name])}
