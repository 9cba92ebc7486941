"""A scenario must not pass because it says nothing, or names what no run could show."""

import pytest

from ww_spec.language.problems import InvalidFileError

STEPS = """
- plan: Plan for {{ww.metadata.customer}}.
  variables: [{ticket: The ticket.}]
  saves: [{metadata.owner: Who.}]
- {name: polish, loop: [{review: Review., break: It is good.}]}
- {name: checks, handlers: [{name: lint, argv: [lint]}]}
- {name: both, parallel: [{name: left, argv: [left]}]}
- {name: deploy, steps: [{name: upload, argv: [up]}]}
- {name: notes, call: write-up}
- {collect: Collect., items: {steps: [{reply: Reply.}]}}
- ext/ww/git/handlers:git-commit: ~
- {sign-off: Look., approval: true}
- {name: next, handoff_to: later}
"""
OTHERS = """\
  - {name: write-up, steps: [{write: Write.}]}
  - {name: later, steps: [{name: tidy, argv: [tidy]}]}
"""
SCRIPT = """
metadata: {customer: ACME}
agent: {review: {loop: break}, collect: {items: [{id: first, text: A.}]}}
operator: [approve]
"""


@pytest.fixture
def judged(verdict):
    return lambda keys, script=SCRIPT: verdict(STEPS, script + keys, OTHERS)


@pytest.mark.parametrize(
    "step",
    [
        *("polish", "checks", "both", "deploy", "notes", "sign-off", "next"),
        *("notes>write", "ext/ww/git/handlers:git-commit"),
    ],
)
def test_every_kind_of_step_counts_as_run(judged, step):
    assert judged(f"expect: {{ran: [plan, '{step}', tidy], times: {{'{step}': 1}}}}") == ""
    assert f"`{step}` never to run, but it did" in judged(f"expect: {{never: ['{step}']}}")


def test_a_group_that_is_not_reached_never_ran(verdict):
    steps = "- {name: tests, argv: [tests]}\n- {name: deploy, steps: [{up: Upload.}]}"
    assert verdict(steps, "commands: {tests: {exit: 1}}\nexpect: {never: [deploy]}") == ""


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("expect: {never: [later]}", "`later` is a workflow, not a step"),
        ("expect: {never: [oops/upload]}", "unknown step `oops/upload`"),
        ("expect: {never: [notes/write]}", "inside a call, write `notes>write`"),
        ("expect: {never: [plan (repair)]}", "unknown step `plan (repair)`"),
        ("expect: {never: ['reply [frist]']}", "unknown item or child `frist`; did you mean"),
        ("expect: {loops: {review: []}}", "unknown loop `review`"),
        ("expect: {variables: {tikcet: ~}}", "did you mean `ticket`?"),
        ("expect: {metadata: {onwer: ~}}", "did you mean `owner`?"),
        ("inputs: {ticket: T-1}", "unknown input `ticket`"),
        ("commands: {upload: {values: {url: x}}}", "`upload` is no extension's handler"),
    ],
)
def test_a_name_that_no_run_could_show_fails(judged, keys, message):
    assert message in judged(keys)


def test_misspelt_earlier_metadata_fails(judged):
    script = SCRIPT.replace("ACME", "ACME, custommer: Other")
    assert "did you mean `customer`?" in judged("", script)


def test_a_misspelt_workflow_is_not_the_expected_refusal(release):
    case = "scenarios: [{name: s, workflow: relaese, expect: {status: refused}}]"
    release.write({"cases.ww.yaml": case})
    release.ww().stdout.fnmatch_lines(["*unknown workflow `relaese`*", "*1 failed, 1 passed*"])


@pytest.mark.parametrize(
    "keys",
    [
        "expect: {ran: []}",
        "expect: {never: []}",
        "expect: {together: []}",
        "expect: {message: ' '}",
        "expect: {instructions: {plan: []}}",
        "expect: {instructions: {plan: ''}}",
        "commands: {upload: {stdout: ~}}",
        "inputs: {ticket: ~}",
    ],
)
def test_nothing_is_not_taken_for_something(judged, keys):
    with pytest.raises(InvalidFileError, match=r"needs at least one entry|not nothing"):
        judged(keys)


TWO_ANSWERS = """
- {pick: Pick., variables: [version: V.], saves: [metadata.owner: Who.]}
- {route: Route., variables: [{env: E., schema: {enum: [staging, prod]}}]}
"""


@pytest.mark.parametrize("agent", ["{}", "{route: {variables: {env: prod}}}"])
def test_to_expect_a_refusal_brings_none_about(verdict, agent):
    told = verdict(TWO_ANSWERS, f"agent: {agent}\nexpect: {{status: refused}}")
    assert "expected the status `refused`" in told


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("{route: {variables: {env: moon}}}", "staging"),
        ("{pick: {summary: Picked.}, route: {variables: {env: moon}}}", "staging"),
        ("{route: {}}", "`env` is missing"),
    ],
)
def test_only_the_last_answer_before_a_refusal_gets_no_placeholders(verdict, agent, message):
    keys = f"agent: {agent}\nexpect: {{status: refused, message: '{message}'}}"
    assert verdict(TWO_ANSWERS, keys) == ""


@pytest.mark.parametrize(("steps", "lacking"), [("[]", "`version`"), ("[pick]", "`env`")])
def test_the_expected_steps_say_which_answer_is_left_bare(verdict, steps, lacking):
    keys = f"expect: {{status: refused, steps: {steps}, message: '{lacking}'}}"
    assert verdict(TWO_ANSWERS, keys) == ""


@pytest.mark.parametrize("given", ["values: {ww.nope.x: a}", "metadata: {nope: a}"])
def test_a_value_that_nothing_reads_is_a_mistake(verdict, given):
    assert "nope" in verdict(TWO_ANSWERS, f"{given}\nexpect: {{status: completed}}")
    assert verdict(TWO_ANSWERS, "metadata: {owner: me}\nexpect: {status: completed}") == ""


def test_an_approval_where_there_is_no_gate_is_told_why_the_run_stopped(verdict):
    keys = "commands: {t: {exit: 1}}\noperator: [approve]\nexpect: {status: completed}"
    first = verdict("- {name: t, argv: [t]}", keys).splitlines()[0]
    assert "no gate to approve; the run has stopped for handler_failed" in first
