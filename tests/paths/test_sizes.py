"""Workflows with very many paths have few states, and the walk says when it did not finish."""

import pytest

from ww_spec.verify.paths.checking import Checker

from . import large
from .projects import assert_fails_alike, suite_of

JOINED = [{"name": f"i{n}", "before": "join", "requires": f"b{n}-3"} for n in range(8)]
RACED = [{"name": "i", "before": "b6-3", "requires": "b1-1"}]
EDITED = [{"name": "i", "before": "join", "requires": "b7-4", "since": "edits"}]


@pytest.mark.parametrize(
    ("text", "most", "codes"),
    [
        pytest.param(large.assessments(40), 600, [], id="forty assessments"),
        pytest.param(large.assessments(40, looped=True), 1800, [], id="those in a loop"),
        pytest.param(large.assessments(20, True, True), 1500, [], id="those read by checks"),
        pytest.param(large.nested(), 6000, [], id="a hundred steps in loops, with checks"),
        pytest.param(large.nested(3, 3, 2, 1, checks=10), 4000, [], id="ten checks on each step"),
        pytest.param(large.optional_saves(30, read=False), 300, [], id="thirty invariants"),
        pytest.param(large.optional_fields(20), 1000, [], id="twenty fields of an item"),
        pytest.param(large.branches(8, 5), 50, [], id="eight branches"),
        pytest.param(large.branches(8, 5, invariants=JOINED), 50, [], id="one event in each"),
        pytest.param(large.branches(8, 5, invariants=RACED), 60, ["invariant"], id="a race"),
        pytest.param(large.branches(8, 5, invariants=EDITED), 400, ["invariant"], id="edits"),
    ],
)
def test_every_path_is_walked_in_few_states(text, most, codes):
    result = Checker(
        suite_of(text, {"ww.json": '{"items": "each"}'}), max_states=most, sample=False
    ).workflow("main")
    assert [finding.code for finding in result.findings] == codes
    assert result.exhaustive


def test_hypothesis_finds_what_lies_past_the_budget():
    suite = suite_of(large.optional_saves(8))
    result = Checker(suite, max_states=20).workflow("main")
    *errors, warning = result.findings
    assert (warning.code, result.summary[:8]) == ("sampled", "sampled:")
    assert {finding.code for finding in errors} == {"unset-value"}
    for finding in errors:
        assert_fails_alike(suite, finding)
    assert Checker(suite, max_states=20).workflow("main").findings == result.findings


def test_nothing_is_called_unreachable_or_a_trap_for_lying_past_the_budget():
    for budget in (1, 7, 30, 90):
        result = Checker(suite_of(large.nested(1, 2, 2, 1)), budget, sample=False).workflow("main")
        assert [finding.code for finding in result.findings] == ["sampled"]
