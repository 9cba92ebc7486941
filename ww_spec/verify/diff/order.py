"""What can now be reached without what, as sentences. What was lost comes first."""

from collections.abc import Callable, Iterator

from ww_spec.verify.diff.behaviour import END, Past
from ww_spec.verify.diff.steps import Names
from ww_spec.verify.diff.wording import code, listed

# Each sentence, and what it is said of, given a step's past before and now.
_SENTENCES: dict[str, Callable[[Past, Past], frozenset[str]]] = {
    "{steps} no longer always follow{s} {others}": lambda old, new: old.always - new.always,
    "files can now change after {others} and before {steps}": (
        lambda old, new: (old.fresh - new.fresh) & new.always
    ),
    "{steps} can now come after {others}": lambda old, new: new.maybe - old.maybe,
    "{steps} now always follow{s} {others}": lambda old, new: new.always - old.always,
    "files can no longer change after {others} and before {steps}": (
        lambda old, new: (new.fresh - old.fresh) & old.always
    ),
    "{steps} can no longer come after {others}": lambda old, new: old.maybe - new.maybe,
}


def differences(old: dict[str, Past], new: dict[str, Past], names: Names) -> Iterator[str]:
    if (END in old) != (END in new):
        yield f"it can {'now' if END in new else 'no longer'} complete"
    for how, one, other in (("no longer", old, new), ("now", new, old)):
        if found := [name for name in one if name in names.kept and name not in other]:
            yield f"{listed(map(code, found))} can {how} be reached"
    # A decision that is new, or gone, comes before much, and that is no news.
    decisions = _decisions(old) & _decisions(new)
    both = {
        name: [side[name]._replace(maybe=side[name].maybe & decisions) for side in (old, new)]
        for name in new
        if name in old
    }
    position = {name: index for index, name in enumerate(old | new)}
    for sentence, difference in _SENTENCES.items():
        later: dict[str, list[str]] = {}
        for name, sides in both.items():
            for earlier in difference(*sides):
                if not names.told_elsewhere(name, earlier):
                    later.setdefault(earlier, []).append(name)
        groups: dict[tuple[str, ...], list[str]] = {}
        for earlier in sorted(later, key=lambda e: (position.get(e.partition("=")[0], 0), e)):
            groups.setdefault(tuple(later[earlier]), []).append(earlier)
        for group, others in groups.items():
            steps = listed("completion" if name == END else code(name) for name in group)
            ending = "s" * (len(group) == 1)
            yield sentence.format(steps=steps, s=ending, others=listed(map(code, others)))


def _decisions(pasts: dict[str, Past]) -> set[str]:
    return {decision for past in pasts.values() for decision in past.maybe}
