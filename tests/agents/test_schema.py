"""The answer's schema must be able to say all that the conformance scenarios' agents say."""

from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from ww_spec.engine import RefusedError
from ww_spec.engine.answers import Change, HandIn
from ww_spec.engine.requests import AgentWork
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.live.launch import reading, schema
from ww_spec.live.launch.clients.codex import strict
from ww_spec.verify.script import Script
from ww_spec.verify.suite import load_suite

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROJECTS = sorted(FIXTURES.glob("conformance*/*/ww.yaml"))


def spelled(entry):
    blank = Change() if isinstance(entry, Change) else type(entry)()
    given = {key: value for key, value in entry._asdict().items() if value != getattr(blank, key)}
    pairs = [{"name": name, "value": value} for name, value in entry.fields]
    return given | {"fields": pairs, "depends_on": list(given.get("depends_on", ())) or None}


def as_json(work, given, wanted):
    form, records = work.form, given.records
    own = [c for c in records.item_changes if work.item and c.id in ("", work.item.id)]
    saved = {
        save.key: [value for key, value in given.metadata if key == save.key]
        for save in form.metadata
    }
    data = {
        "artifact": form.artifact and given.artifact,
        "summary": form.summary and given.summary,
        "variables": dict(given.variables),
        "metadata": {s.key: saved[s.key] if s.append else saved[s.key][0] for s in form.metadata},
        "outcome": form.outcomes and form.outcomes[0][0],
        "loop": given.loop,
        "verdicts": {rule: {"passed": passed, "why": why} for rule, passed, why in given.verdicts},
        "selections": {step: list(rules) for step, rules in given.selections},
        "items": list(map(spelled, records.items)),
        "item": {key: value for c in own for key, value in spelled(c).items()} | {"id": None},
        "update_items": [spelled(c) for c in records.item_changes if c not in own],
        "children": list(map(spelled, records.children)),
        "update_children": list(map(spelled, records.child_changes)),
    }
    data["item"] = data["item"] if own else {}
    return {key: value for key, value in data.items() if value or key in wanted["required"]}


def is_strict(part):
    if isinstance(part, dict) and part.get("type") == "object":
        closed = part["additionalProperties"] is False
        return (
            closed and part["required"] == [*part["properties"]] and is_strict(part["properties"])
        )
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return all(map(is_strict, inner))


class ThroughJson(Script):
    def answers(self, request, state, world):
        for given in super().answers(request, state, world):
            if isinstance(request, AgentWork) and isinstance(given, HandIn):
                wanted = schema.of(request, [k for k, c in state.collections.items() if c.order])
                assert is_strict(strict(wanted))
                if request.item:
                    # A scenario may leave a stage's records for later, and a launched agent not.
                    wanted["properties"]["item"]["required"] = []
                read = reading.answer(reading.checked(as_json(request, given, wanted), wanted))
                # A script gives an outcome apart from the hand-in, and the operator's words in it.
                talk = {"choice": given.records.choice, "talked": given.records.talked}
                records = read.records._replace(**talk)
                given = read._replace(records=records, outcome=given.outcome)
            yield given


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.parent.name)
def test_a_run_goes_the_same_way_through_json(path):
    root = str(path.parent)
    suite = load_suite(Files(root), Extensions(root))
    for scenario in suite.scenarios:
        direct = Script(scenario).run(suite.plan, suite.extensions)
        if direct.status == "completed":
            replay = ThroughJson(scenario).run(suite.plan, suite.extensions)
            assert (replay.steps, replay.commands) == (direct.steps, direct.commands)
            assert (replay.status, replay.state) == (direct.status, direct.state)


WANTED = {
    "type": "object",
    "properties": {"a": {"type": "string"}, "fail": {"type": "string"}},
    "required": ["a"],
    "additionalProperties": False,
}


@pytest.mark.parametrize(
    "text",
    [
        '{"a": "x", "fail": null}',
        'Like {"a": "no"}, so:\n{"a": "no"}\n{broken\n```json\n{\n"a": "x"\n}\n```\nDone.',
        '```json {"a": "x"} ```',
    ],
)
def test_the_object_is_found_in_a_models_text(text):
    assert reading.checked(text, WANTED) == {"a": "x"}


def test_strict_output_says_null_for_what_is_optional():
    valid = Draft202012Validator(strict(WANTED)).is_valid
    assert valid({"a": "x", "fail": None})
    assert not valid({"a": None, "fail": None}) and not valid({"a": "x"})


@pytest.mark.parametrize(
    "given", [None, [], "{" * 5000, {"a": 1}, {"a": "x", "b": "y"}, {"fail": 1}]
)
def test_what_does_not_fit_is_refused(given):
    with pytest.raises(RefusedError):
        reading.checked(given, WANTED)
