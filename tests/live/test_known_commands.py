"""The commands and flags that users of `ww-agentic-workflows` know."""

import json
import re

import pytest

from ww_spec.cli import COMMANDS, main
from ww_spec.cli.about import LEFT_OUT

from .conftest import at_terminal


@pytest.mark.parametrize("command", LEFT_OUT)
def test_what_is_left_out_is_explained_and_blocks_no_agent(command, capsys):
    assert command not in COMMANDS and main([command, "anything"]) == 1
    assert "left out" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words", ["interact T --await", "init --task-format digit", "rules add x", "init --no-hooks"]
)
def test_a_flag_that_is_left_out_is_explained(project, words):
    assert "left out" in project.call(*words.split(), code=2)
    assert not list(project.root.iterdir())


def test_the_lists(project):
    project.steps("- one: One.", "modes:\n  - terse: Say little.\nrules:\n  style: [rules/]")
    project.write({"ww.json": '{"projects": [{"name": "api", "path": "api"}]}', "api/a": ""})
    project.write({"rules/short.md": "Keep it short."})
    assert "- terse: Say little." in at_terminal(project, "modes")[1]
    assert project.json("projects")["projects"][0]["path"] == "api"
    assert [each["name"] for each in project.json("runtimes")["runtimes"]] == ["single", "auto"]
    assert "- codex: .codex" in at_terminal(project, "agents")[1]
    assert "- style/short: Keep it short." in project.call("rules")
    project.start()
    assert "source: rules/short.md" in project.call("rule", "T", "style/short")
    assert "did you mean" in project.call("rule", "T", "style/shrt", code=1)


def test_a_choice_by_number_and_the_record_of_it(project):
    project.steps("- ask: Which?\n  interactive: true\n  choices: [{red: Red.}, {blue: Blue.}]")
    project.start()
    project.complete("--agent-said=Which?", "--operator-said=The second.", "--choice=2")
    told = ["ask: Agent: Which?", "ask: Operator: The second.", "ask: Choice: blue"]
    assert project.call("interactions", "T").splitlines() == told


def test_goto_has_to_be_written_and_the_outcome_decides(project):
    project.write({"ww.json": '{"items": "once"}'})
    project.steps("""
        - build: Build.
        - review: Review.
          assess: {question: "Good?", outcomes: {poor: {goto: build}}}
        """)
    project.start()
    assert "no outcome" in project.complete("--goto=build", code=1)
    project.complete()
    assert "no outcome" in project.complete("--goto=review", "--outcome=poor", code=1)
    assert "Question: Good?" in project.complete("--goto=build")
    assert "kept in" in project.complete("--outcome=poor", code=1)
    assert "T: build" in project.call("complete", "T", "--outcome=poor")


def test_an_item_by_its_field_and_one_value_of_it(project):
    project.steps("- split: Split.\n  items: ~")
    project.start()
    project.call("add-item", "T", "--id=a", "--text=A\tB", "--field=reply=200", "--run=1")
    assert project.json("item", "T", "--by=reply=200", "--get=text") == "A\tB"
    assert project.call("item", "T", "--id=a", "--get=resolved") == "false\n"
    assert project.json("item", "T", "--id=a", "--context=items", "--get=field.reply") == "200"
    assert "unknown value" in project.call("item", "T", "--id=a", "--get=field.x", code=1)
    assert "0 items" in project.call("item", "T", "--by=reply=1", code=1)


def test_a_handoff_is_printed_again(project):
    project.steps("- build: Build it.\n- decide: Decide.\n  role: manager")
    token = re.search(r"--assignment (\S+)", project.start("--runtime=auto"))[1]
    assert "has ended" in project.call("handoff", "T", code=1)
    report = project.complete("--role=worker", f"--assignment={token}")
    assert project.call("handoff", "T") == report


def test_what_scripts_read_is_json_without_asking(project):
    project.steps("- one: One.\n  saves: [{metadata.a.b: B.}]\n- split: Split.\n  items: ~")
    project.start()
    project.complete("--metadata=a.b=1")
    project.call("add-item", "T", "--id=x", "--text=X")
    assert json.loads(project.call("metadata", "T")) == {"a": {"b": "1"}}
    [item] = json.loads(project.call("items", "T"))
    assert (item["id"], item["item"], item["reference_to_id"]) == ("x", "X", None)
    [kept] = json.loads(project.call("artifacts", "T"))
    assert kept["path"] == str(project.root / kept["artifact"])
    assert json.loads(project.call("workflows"))["workflows"][0]["runtime"] is None
    assert "x (pending): X" in at_terminal(project, "items", "T")[1]
