"""What a scenario is called: its workflow, what it is the first to show, and how it ends."""

from collections.abc import Set

from ww_spec.language.plan import Plan
from ww_spec.verify.coverage import Point, hits
from ww_spec.verify.coverage.branches import Worded
from ww_spec.verify.diff.wording import listed
from ww_spec.verify.replay import Replay

_NAMED = 3
_LONGEST = 120
# What any run does on its way says nothing about this one.
_ORDINARY = frozenset({"", "passes", "goes on", "approved", "ends break", "ends satisfied"})
_PLURALS = {"`{}` fails": "{} fail", "the rule `{}` is broken": "the rules {} are broken"}


def name(workflow: str, plan: Plan, replay: Replay, new: Set[Point], words: Worded) -> str:
    in_order = [point for turn in replay.turns for point in sorted(hits(plan, [turn]) & new)]
    telling = [point for point in in_order if point.branch not in _ORDINARY]
    # Every run that leaves a loop has a break, and a failure is rarer than a decision.
    telling = [point for point in telling if point.branch != "break"] or telling
    telling.sort(key=lambda point: point.branch != "fails" and not point.branch.startswith("ends"))
    news = _together(list(dict.fromkeys(words[point] for point in telling)))[:_NAMED]
    if replay.status == "completed":
        forced, retried = replay.of("forced"), replay.of("retried")
        ending = "completes" + (" by force" if forced else " after a retry" if retried else "")
    else:
        ending = "stops"
    while news[1:] and len(f"{workflow} {ending} when {listed(news)}") > _LONGEST:
        news.pop()
    if news:
        ending += f" when {listed(news)}"
    elif replay.open:
        ending += f" at {replay.open.label.name}"
    elif Point(plan.workflows[workflow].at) not in new:
        ending += f" when {words[in_order[0]]}"
    # A name with `::` could not be selected in pytest.
    return " ".join(f"{workflow} {ending}".replace("`", "").replace("::", " ").split())[:_LONGEST]


def _together(news: list[str]) -> list[str]:
    """Say in one clause what is said of several."""
    for one, several in _PLURALS.items():
        start, end = one.split("{}")
        alike = [each for each in news if each.startswith(start) and each.endswith(end)]
        if alike[1:]:
            names = listed(each[len(start) : -len(end)] for each in alike)
            news = [several.format(names), *(each for each in news if each not in alike)]
    return news
