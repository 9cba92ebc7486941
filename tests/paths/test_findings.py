"""Faults that must be found, sound workflows that must raise no alarm, and counterexamples."""

from pathlib import Path

import pytest
import yaml

from .projects import assert_fails_alike, findings_of, played, suite_of

FIXTURES = Path(__file__).parents[2] / "fixtures"


def cases(path):
    listed = yaml.safe_load((FIXTURES / path).read_text())
    return pytest.mark.parametrize("case", listed, ids=[case["name"] for case in listed])


def checked(suite):
    """Return the findings by `workflow: code`, after replaying each one's scenario."""
    found = [(name, f) for name, findings in findings_of(suite).items() for f in findings]
    for _, finding in found:
        if finding.scenario:
            assert_fails_alike(suite, finding)
    return [(f"{name}: {finding.code}", finding) for name, finding in found]


@cases("paths/cases.yaml")
def test_finds_just_what_is_wrong(case):
    files = {name: text for name, text in case.items() if name not in ("name", "finds")}
    found, wanted = checked(suite_of(case["ww.yaml"], files)), case.get("finds", {})
    assert sorted(key for key, _ in found) == sorted(wanted), [f.message for _, f in found]
    for key, finding in found:
        assert wanted[key] in finding.message


CAUSES = {
    "metadata-from-one-branch": ("unset-value", "`close` reads {{ww.metadata.ticket}}"),
    "variable-after-break": ("unset-value", "`record` reads {{seconds}}"),
    "artifact-from-skipped-branch": ("empty-artifact", "`apply` takes its artifact from `prepare`"),
    "loop-without-break": ("cannot-pass", "`passes` cannot be passed"),
    "handoff-cycle": ("cannot-complete", "handed on for ever"),
    "item-field-never-set": ("unset-field", "`retire` reads {{ww.item.field.flag_key}}"),
    "item-gate-cannot-be-met": ("cannot-pass", "lacks actual_solution, resolved"),
    "handoff-to-misspelt-workflow": ("bad-handoff", "did you mean `repair`?"),
    "fix-after-the-tests": ("invariant", "`tests` was not done since `fix`"),
    "mixed-falls-through": ("invariant", "`assess=positive` was not done"),
    "early-stop-keeps-the-lock": ("invariant", "complete without `unlock`"),
    "repair-after-the-lint": ("invariant", "files changed during `tests (repair)`"),
}


def assert_broken_and_fixed(case, files):
    code, words = CAUSES[case["name"]]
    found = [finding for _, finding in checked(suite_of(case["broken"], files))]
    assert found
    for finding in found:
        assert (finding.code, bool(finding.scenario)) == (code, True)
        assert words in finding.message
    assert checked(suite_of(case["fixed"], files)) == []
    return found[0]


@cases("latent-bugs.yaml")
def test_a_latent_bug_is_found_and_its_repair_passes(case):
    assert_broken_and_fixed(case, {})


@cases("invariant-cases.yaml")
def test_a_breach_is_found_and_its_repair_passes(case):
    files = {"promises.ww.yaml": case["invariants"]}
    finding = assert_broken_and_fixed(case, files)
    faults = played(suite_of(case["broken"], files), finding.scenario).faults
    assert faults[0].message == f"{finding.message}."
