"""The examination of a hand-in: the files that it changed, its checks, and then its verifiers."""

from typing import NamedTuple

from ww_spec.engine import strays, values
from ww_spec.engine.answers import Surveyed
from ww_spec.engine.requests import Failure, Survey
from ww_spec.engine.run import Run, wait
from ww_spec.engine.state import Exit, Frame, Scope, Value
from ww_spec.engine.strays import Strays
from ww_spec.language import globs
from ww_spec.language.plan import Node, Pairs, Rule, Selector, Work

_EVERYTHING = Selector()


class Held(NamedTuple):
    """What a hand-in carries, without its text."""

    request: str
    artifact: bool
    variables: Pairs
    metadata: tuple[tuple[str, Value], ...]
    outcome: str
    loop: str
    choice: str
    selections: tuple[tuple[str, tuple[str, ...]], ...]


class Review(NamedTuple):
    held: Held
    confirming: bool = False  # the verifiers have passed it
    checks: tuple[tuple[int, tuple[str, ...]], ...] = ()  # still to run, each with its files
    to_judge: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    judged: bool = False
    repaired: bool = False
    strays: Strays | None = None  # for as long as there is more to find out about them


def needs_tree(work: Work) -> bool:
    return bool(work.rules) or work.writes is not None


def selection_key(scope: Scope, step: int) -> str:
    return f"rules:{scope.workflow}:{step}"


def left_out(run: Run, node: Node, scope: Scope) -> set[str]:
    """Return the judged rules that an earlier step chose not to give this one."""
    chosen = run.notes.get(selection_key(scope, node.id))
    if chosen is None:
        return set()
    return {rule.id for rule in node.does.rules if not rule.checked and rule.id not in chosen}


def _selectors(work: Work) -> tuple[Selector, ...]:
    return tuple(dict.fromkeys(r.selector for r in work.rules if r.selector != _EVERYTHING))


def survey(run: Run, node: Node, frame: Frame, since: str, purpose: str = "survey") -> Frame:
    label = run.label(node, frame.scope)
    directory = values.Reader(run, frame.scope, node.does.workdir).directory()
    selectors = _selectors(node.does) if since and purpose == "survey" else ()
    return wait(frame, Survey(run.ticket(label, purpose), label, directory, since, selectors))


def begin(
    run: Run, node: Node, scope: Scope, review: Review, found: Surveyed, waived: tuple[str, ...]
) -> Review:
    """Work out which rules the changed files call for."""
    work: Work = node.does
    writes = strays.allowed(run, node, scope)

    def own(paths: tuple[str, ...]) -> tuple[str, ...]:
        if not scope.foreign:
            return paths
        return tuple(
            path
            for path in paths
            if globs.matches(path, writes or ()) or not globs.matches(path, scope.foreign)
        )

    files, dropped = own(found.files), left_out(run, node, scope)
    selected = dict(zip(_selectors(work), map(own, found.selected), strict=False))

    def applies(rule: Rule) -> bool:
        if rule.id in waived:
            return False
        if selected.get(rule.selector):
            return True  # even if a selection left it out, since none can foresee every file
        # `paths` tells a verifier where to look, but does not spare the step its verdict.
        scoped = (
            any(rule.selector) if rule.checked else rule.selector.in_file + rule.selector.in_diff
        )
        return not scoped and rule.id not in dropped

    checks = [(check, run.node(scope, check).does.rule) for check in work.checks]
    judged = () if review.confirming else [rule for rule in work.rules if not rule.checked]
    to_judge = tuple(rule.id for rule in judged if applies(rule))
    return review._replace(
        checks=tuple(
            (c, selected.get(rule.selector, files)) for c, rule in checks if applies(rule)
        ),
        to_judge=to_judge,
        files=files if work.verifiers else (),
    )


def next_step(work: Work, scope: Scope, review: Review) -> tuple[int, Scope] | None:
    """Return the check or the verifier whose turn it is."""
    held = review.held
    given = held.variables + tuple(pair for pair in held.metadata if isinstance(pair[1], str))
    if review.checks:
        check, files = review.checks[0]
        return check, scope._replace(given=given + scope.given, changed=files)
    for verifier, rules in () if review.failures else work.verifiers:
        if due := tuple(rule for rule in rules if rule in review.to_judge):
            judged = (held.request, due)
            return verifier, scope._replace(changed=review.files, judged=judged, span="")
    return None


def after(work: Work, review: Review, child: int, exit: Exit) -> Review:
    """Take in the result of a check or a verifier."""
    failures = review.failures + (exit.detail or ())
    if child not in work.checks:
        done = dict(work.verifiers)[child]
        to_judge = tuple(rule for rule in review.to_judge if rule not in done)
        return review._replace(to_judge=to_judge, failures=failures, judged=True)
    to_judge = review.to_judge
    if exit.origin and not review.confirming:
        to_judge = (*to_judge, exit.origin)
    return review._replace(checks=review.checks[1:], to_judge=to_judge, failures=failures)
