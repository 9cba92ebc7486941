"""The run that each workflow gets with no scenario written."""

import pytest

from ww_spec.verify.default_run import default_run

OTHER = "  - {name: other, steps: [{work: Work.}]}\n"
ROUTE = "- {route: Route., variables: [{to: Where.}]}\n- {go: ~, handoff_to: '%s'}"


@pytest.fixture
def run(suite_of):
    def run(steps, rest=""):
        suite = suite_of(steps, rest=rest)
        return default_run(suite.plan, "task", suite.extensions)

    return run


@pytest.mark.parametrize(
    ("steps", "rest", "done"),
    [
        ("- assess: Good?\n- next: Next.", "", ["assess", "next"]),
        ("- {name: l, loop: [{a: A., break: Fine.}, {b: B.}]}\n- c: C.", "", ["a", "c"]),
        ("- {list: List., items: {steps: [{fix: Fix.}]}}", "", ["list", "fix [item-1]"]),
        ("- {split: S., children: {workflow: other}}", OTHER, ["split", "work [child-1]"]),
        (ROUTE % "{{to}}", OTHER, ["route", "work"]),
        (ROUTE % "oth{{to}}", OTHER, ["route", "work"]),
        (
            "- {name: pick, argv: [pick], variables: [to]}\n- {go: ~, handoff_to: '{{to}}'}",
            OTHER,
            ["pick", "work"],
        ),
        ("- {gate: Look., approval: true}\n- tidy: Tidy.", "", ["tidy"]),
        ("- {name: l, max_rounds: 2, loop: [{a: A.}]}\n- c: C.", "", ["a", "a", "c"]),
        (
            "- {use: 'Use {{ww.metadata.room}}.'}",
            "  - {name: other, steps: [{book: Book., saves: [{metadata.room: Which.}]}]}",
            ["use"],
        ),
        (
            """
            - name: l
              loop:
                - assess:
                    question: Done?
                    outcomes:
                      more: {steps: [{work: Work.}]}
                      done: {steps: [{wrap: Wrap up., break: Always.}]}
            """,
            "",
            ["assess", "work", "assess", "wrap"],
        ),
    ],
)
def test_what_it_does(run, steps, rest, done):
    played = run(steps, rest)
    assert (played.faults, played.replay.steps) == ([], done)


@pytest.mark.parametrize(
    ("steps", "rest", "message"),
    [
        (
            "- use: Use {{ww.metadata.room}}.\n- {book: Book., saves: [{metadata.room: Which.}]}",
            "",
            "reads {{ww.metadata.room}}, which has no value",
        ),
        (
            "- {list: List., items: {steps: [{name: c, argv: [c], item_phase: resolve}]}}",
            "",
            "pass_incomplete",
        ),
        (ROUTE % "no-{{to}}", "", "cannot hand off"),
        (
            "- {go: ~, handoff_to: other}",
            "  - {name: other, steps: [{back: ~, handoff_to: task}]}",
            "handoff_limit",
        ),
        ("- a: A.\n- b: B.", "invariants: [{name: n, before: a, requires: b}]", "does not hold"),
    ],
)
def test_what_fails_it(run, steps, rest, message):
    (fault,) = run(steps, rest).faults
    assert message in fault.message


def test_a_schema_that_no_placeholder_fits_does_not_fail_it(run):
    assert run("- {a: A., variables: [{v: V., schema: {pattern: '^v[0-9]+$'}}]}").faults == []


@pytest.mark.parametrize(
    ("code", "outcome"), [("unset-value", "passed"), ("cannot-pass", "failed")]
)
def test_a_waiver_holds_for_it_too(folder, code, outcome):
    workflow = f"""
        workflows:
          - name: w
            steps:
              # ww: allow {code} An earlier run has booked it.
              - use: Use {{{{ww.metadata.room}}}}.
              - {{book: Book., saves: [{{metadata.room: Which.}}]}}
    """
    folder.write({"ww.yaml": workflow})
    folder.ww().assert_outcomes(**{outcome: 1})
