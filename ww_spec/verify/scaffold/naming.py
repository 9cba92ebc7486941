"""What a scenario is called: its workflow, what it is the first to show, and how it ends."""

from collections.abc import Set

from ww_spec.language.plan import Plan
from ww_spec.verify.coverage import Point, hits
from ww_spec.verify.coverage.branches import Worded
from ww_spec.verify.replay import Replay

_NAMED = 3
_LONGEST = 120
# What any run does on its way says nothing about this one.
_ORDINARY = frozenset({"", "passes", "goes on", "approved", "ends break"})


def name(workflow: str, plan: Plan, replay: Replay, new: Set[Point], words: Worded) -> str:
    in_order = [point for turn in replay.turns for point in sorted(hits(plan, [turn]) & new)]
    news = list(dict.fromkeys(words[p] for p in in_order if p.branch not in _ORDINARY))
    failing = [each.removesuffix(" fails") for each in news if each.endswith(" fails")]
    if len(failing) > 1:
        news = [each for each in news if not each.endswith(" fails")] + [f"{_listed(failing)} fail"]
    if replay.status == "completed":
        forced, retried = replay.of("forced"), replay.of("retried")
        ending = "completes" + (" by force" if forced else " after a retry" if retried else "")
    else:
        ending = "stops"
    if news:
        ending += f" when {_listed(news)}"
    elif replay.open:
        ending += f" at {replay.open.label.name}"
    elif Point(plan.workflows[workflow].at) not in new:
        ending += f" when {words[in_order[0]]}"
    # A name with `::` could not be selected in pytest.
    return " ".join(f"{workflow} {ending}".replace("`", "").replace("::", " ").split())[:_LONGEST]


def _listed(words: list[str]) -> str:
    more = len(words) - _NAMED
    *first, last = [*words[:_NAMED], f"{more} more"] if more > 0 else words
    return f"{', '.join(first)} and {last}" if first else last
