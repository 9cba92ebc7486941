"""Whatever is answered, in whatever order, the engine refuses it or goes on soundly."""

import random
from pathlib import Path

import pytest

from ww_spec import engine
from ww_spec.engine import RefusedError, Task, codec, defaults
from ww_spec.engine import answers as said
from ww_spec.engine import requests as asked
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.project import load

ROOT = Path(__file__).parents[2]
PROJECTS = sorted([*ROOT.glob("examples/*/ww.yaml"), *ROOT.glob("fixtures/observed*/*/ww.yaml")])


def odd_records(chance):
    key, other = (f"{chance.choice(['item', 'child'])}-{chance.randint(1, 3)}" for _ in "ab")
    new = (asked.Item(key, "New.", depends_on=(other,) * chance.randint(0, 1)),)
    change = said.Change(key, **chance.choice([{"rejected": "No."}, {"depends_on": (other,)}]))
    options = {"items": new, "children": new, "removed": (key,), "only": ("1",)}
    options |= {"item_changes": (change,), "child_changes": (change,)}
    return said.Records(**dict([chance.choice(list(options.items()))]))


def hand_in(work, state, chance):
    form, usual = work.form, defaults.hand_in(work, state)
    if form.collects:
        new = defaults.entries(form, state, chance.randint(0, 3))
        usual = usual._replace(
            records=usual.records._replace(items=new.items, children=new.children)
        )
    return usual._replace(
        loop=chance.choice(["", "break" * bool(form.breaks), "continue" * bool(form.continues)]),
        verdicts=tuple(said.Verdict(rule.id, chance.random() < 0.7) for rule in form.verdicts),
    )


def any_answer(request, state, extensions, chance):
    usual = chance.random() < 0.75
    match request:
        case asked.AgentWork() if usual:
            return hand_in(request, state, chance)
        case asked.Execute() if usual:
            stand_in = extensions.stand_in if request.program.handler else defaults.success
            return stand_in(request)
        case asked.Execute():
            odd = [said.Ran(1), said.Ran(127), said.Ran(), said.Ran(interrupted=True)]
            return chance.choice(odd)
        case asked.Choose() if usual:
            return said.Chosen(chance.choice(request.outcomes)[0])
        case asked.Survey():
            files = ("any.py",) * (not usual)
            return said.Surveyed("tree", not usual, files, (), (files,) * len(request.selectors))
        case asked.Lookup():
            return said.Found(tuple((name, "x") for name in request.names if usual))
        case asked.StartChild() if usual:
            return said.ChildEnded(failure="No." * request.task.tolerant * chance.randint(0, 1))
        case asked.Approve() if usual:
            return said.Approved("tree")
        case asked.Stop() if usual:
            return chance.choice([said.Retry(), said.Force("Go on.")])
    disputed = getattr(getattr(request, "form", None), "disputable", ())
    odd = [said.GiveUp("No."), said.Dispute(disputed, "Wrong."), said.ChildStarted(), said.Retry()]
    return chance.choice([*odd, odd_records(chance), odd_records(chance)])


@pytest.mark.parametrize("file", PROJECTS, ids=lambda file: file.parent.name)
def test_any_answers_keep_a_run_sound(file, runs=3):
    extensions = Extensions(str(file.parent))
    plan = load(Files(str(file.parent)), extensions.catalog, levels=["project"]).plan
    chance, taken = random.Random(1), 0
    for name in [name for name, each in plan.workflows.items() if not each.unstartable] * runs:
        state, _ = engine.start(plan, Task(name, "T-1", runtime=chance.choice(["single", "auto"])))
        for _ in range(150):
            requests = engine.pending(state)
            assert bool(requests) == (state.frame is not None)
            assert len({request.id for request in requests}) == len(requests)
            if not requests:
                break
            request = chance.choice(requests)
            answer = any_answer(request, state, extensions, chance)
            try:
                state, _ = engine.answer(plan, state, request.id, answer)
            except RefusedError:
                continue
            taken += 1
            if taken % 7 == 0:
                assert {codec.loads(codec.dumps(state))} == {state}
    assert taken > len(plan.names)
