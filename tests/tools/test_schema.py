import json
from textwrap import dedent

import pytest
from jsonschema import Draft202012Validator

from tests.projects import compiled
from tests.tools.corpus import FOLDERS, cases
from ww_spec.language.nodes import parse_yaml, plain_data
from ww_spec.language.problems import Problems

STEPS = "workflows:\n  - name: task\n    steps:\n"


@pytest.fixture
def faults(ww):
    """Validate a text as an editor would, which reads YAML 1.2: `yes` is a word."""
    validators = {}

    def of(file, text):
        if file not in validators:
            validators[file] = Draft202012Validator(json.loads(ww("schema", file).out))
        data = plain_data(parse_yaml(dedent(text), file, Problems()))
        return [error.json_path for error in validators[file].iter_errors(data)]

    return of


def steps(text):
    return STEPS + "".join(f"      {line}\n" for line in text.split("\n"))


@pytest.mark.parametrize("file", ["ww.yaml", "ww.json", "scenarios"])
def test_it_is_a_schema(ww, file):
    Draft202012Validator.check_schema(json.loads(ww("schema", file).out))


def test_the_default_is_for_ww_yaml_and_explains_keys(ww):
    schema = json.loads(ww("schema").out)
    assert schema["title"] == "ww.yaml"
    assert "The most rounds that the loop may have." in json.dumps(schema["$defs"]["step"])


@pytest.mark.parametrize(
    ("file", "pattern"),
    [("ww.yaml", "ww.yaml"), ("ww.json", "ww.json"), ("scenarios", "*.ww.yaml")],
)
def test_every_valid_file_passes(faults, file, pattern):
    paths = [path for folder in FOLDERS for path in folder.glob(pattern)]
    found = {str(path): faults(file, path.read_text("utf-8")) for path in paths}
    assert len(paths) > 10
    assert {path: wrong for path, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize("name", ["configs.yaml", "configs-observed.yaml"])
def test_every_accepted_case_passes(faults, name):
    accepted = [case for case in cases(name) if case["verdict"] == "accept"]
    # The local level may replace what is wrong in a ww.yaml, and a schema sees one file.
    accepted = [case for case in accepted if "ww.local.yaml" not in case.get("files", ())]
    found = {case["name"]: faults("ww.yaml", case["yaml"]) for case in accepted}
    assert {name: wrong for name, wrong in found.items() if wrong} == {}


@pytest.mark.parametrize(
    "text",
    [
        "- approval: Ask the owner.",
        "- rules: Write the rules down.\n  artifact: false",
        "- loop: ~\n  argv: [sleep, 5]",
        "- work: Work.\n  artifact: no",
        "- same: ~\n  shell: true\n  assert: [{equals: true}]",
        "- assess: Is it done?",
    ],
)
def test_what_lint_accepts_in_corners_passes(faults, tmp_path, text):
    compiled(tmp_path, steps(text))
    assert not faults("ww.yaml", steps(text))


@pytest.mark.parametrize(
    "text",
    [
        "- work",
        "- name: work\n  descripton: Work.",
        "- work: Work.\n  artifcat: false",
        "- work: Work.\n  artifact: perhaps",
        "- work:\n    argv: [make]",
        "- work: ~\n  argv: make test",
        "- work: ~\n  argv: []",
        "- work: ~\n  argv: [make]\n  on_failure: retry",
        "- work: ~\n  lop: [{again: Again.}]",
        "- work: ~\n  max_rounds: 0\n  loop: [{again: Again.}]",
        "- work: Work.\n  hooks: {before: []}",
        "- work: Work.\n  hooks: {before_start: [{argv: make}]}",
        "- work: ~\n  shell: make\n  env: {not a name: x}",
        "- two words: Work.",
        "- argv: [make]",
        "- assess:\n    question: Good?\n    positve: {stop_workflow: true}",
    ],
)
def test_a_mistake_in_a_step_fails(faults, text):
    assert faults("ww.yaml", steps(text))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("ww.yaml", "workflow: []"),
        ("ww.yaml", "workflows: {task: {steps: []}}"),
        ("ww.yaml", "handlers: [{tests: {argv: make}}]"),
        ("ww.json", '{"limit": {}}'),
        ("ww.json", '{"extensions": {"ww/git": {"worktree": true}}}'),
        ("ww.json", '{"limits": {"rounds": "3"}}'),
        ("ww.json", '{"runtime": "many"}'),
        ("ww.json", '{"projects": [{"name": "api"}]}'),
        ("scenarios", "scenarios: [{name: no workflow}]"),
        ("scenarios", "scenarios: [{name: a, workflow: b, expect: {status: done}}]"),
        ("scenarios", "scenarios: [{name: a, workflow: b, agent: {work: {outcom: x}}}]"),
    ],
)
def test_a_mistake_elsewhere_fails(faults, file, text):
    assert faults(file, text)
