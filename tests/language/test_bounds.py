"""What multiplies, or goes on without end, is refused before it is written out."""

import pytest

from tests.projects import compiled
from ww_spec.language import bounds, builder
from ww_spec.language.problems import InvalidFileError

TASK = "workflows:\n  - {name: task, steps: [{a: A.}]}\n"


def chain(head, link, length):
    """Return lines in which each `THIS` is built on the `LAST`."""
    links = (link.replace("THIS", f"n{n + 1}").replace("LAST", f"n{n}") for n in range(length))
    return head + "".join(f"  {each}\n" for each in links)


HANDLERS = TASK + "handlers:\n  - {name: n0, argv: [a]}\n"
TWICE = "[{name: a, handler: LAST}, {name: b, handler: LAST}]"


@pytest.mark.parametrize(
    ("head", "link", "length", "message"),
    [
        (HANDLERS, "- {name: THIS, handlers: [{LAST: ~}, {LAST: ~}]}", 30, "over 20,000 parts"),
        (HANDLERS, f"- {{name: THIS, steps: {TWICE}}}", 30, "over 20,000 parts"),
        (HANDLERS, "- {name: THIS, handler: LAST}", 1500, "handlers nest more than 40 deep"),
        (HANDLERS, "- {name: LAST.x, handler: THIS.x}", 1500, "handlers nest more than 40 deep"),
        (TASK.replace("task", "n0"), "- {name: THIS, inherit: LAST}", 50, "more than 40 workflows"),
        (TASK + "rules:\n", "LAST: [THIS]", 50, "rule groups nest more than 40 deep"),
        (TASK, "- {name: THIS, steps: [], modle: x}", 500, "more than 100 mistakes"),
    ],
)
def test_a_chain_past_a_limit_is_refused(tmp_path, head, link, length, message):
    with pytest.raises(InvalidFileError, match=message):
        compiled(tmp_path, chain(head, link, length))


def listed(template, count):
    return "[" + ", ".join(template.replace("N", str(n)) for n in range(count)) + "]"


STEPS = listed("{sN: Do.}", 1000)


@pytest.mark.parametrize(
    "text",
    [
        f"hooks: {{before_start: {listed('{argv: [xN]}', 600)}}}\n"
        f"workflows: [{{name: task, steps: {STEPS}}}]",
        f"handlers: [{{name: big, steps: {STEPS}}}]\n"
        f"workflows: [{{name: task, steps: {listed('{name: uN, handler: big}', 600)}}}]",
        f"workflows: [{{name: base, steps: {STEPS}}}, "
        + listed("{name: wN, inherit: base}", 600)[1:],
    ],
    ids=["hooks", "handlers", "inherit"],
)
def test_a_plan_that_multiplies_is_refused_before_any_of_it_is_built(tmp_path, monkeypatch, text):
    monkeypatch.delattr(builder.Builder, "node")
    with pytest.raises(InvalidFileError, match="over 500,000 parts"):
        compiled(tmp_path, text)


def test_steps_that_nest_through_handlers_are_measured_without_deep_recursion(tmp_path):
    nested = "{name: a, steps: [" * 30 + "{LAST: ~}" + "]}" * 30
    text = chain(HANDLERS.replace("a: A.", "n35: ~"), f"- {{name: THIS, steps: [{nested}]}}", 35)
    with pytest.raises(InvalidFileError, match="nested more than 40 deep"):
        compiled(tmp_path, text)


def test_aliases_are_limited_by_what_they_repeat(tmp_path):
    head = f"workflows:\n  - {{name: n0, steps: &steps {STEPS}}}\n"
    link = "- {name: THIS, steps: *steps}"
    assert len(compiled(tmp_path, chain(head, link, 3)).plan.names) == 4
    with pytest.raises(InvalidFileError, match=r":102:.* more than 300,000 values"):
        compiled(tmp_path, chain(head, link, 100))


def test_rules_count_towards_the_size_of_a_plan(tmp_path, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_PARTS", 100)
    with pytest.raises(InvalidFileError, match="over 100 parts"):
        compiled(tmp_path, TASK.replace("A.", f"A., rules: [{'Be brief., ' * 100}]"))


def test_many_hooks_need_no_recursion(tmp_path):
    hooks = f"hooks: {{before_start_workflow: [{'{argv: [a]}, ' * 1500}]}}, steps:"
    plan = compiled(tmp_path, TASK.replace("steps:", hooks)).plan
    assert len(plan.workflows["task"].nodes[0].does.own) == 1502


def test_a_workflow_that_many_calls_reach_is_looked_at_once(tmp_path):
    branches = "[{name: far, call: n1200}, {near: N., writes: [x]}]"
    head = TASK.replace("{a: A.}", f"{{name: both, parallel: {branches}}}")
    head += "  - {name: n0, steps: [{a: A., writes: [x]}]}\n"
    link = f"- {{name: THIS, steps: {TWICE.replace('handler', 'call')}}}"
    with pytest.raises(InvalidFileError, match="`both/near` may write `x`, while `a`"):
        compiled(tmp_path, chain(head, link, 1200))
