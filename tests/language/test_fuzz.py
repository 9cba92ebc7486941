"""Whatever a file holds, it compiles or is refused with a message, and what compiles runs."""

import os
import random
import re
from pathlib import Path

import pytest
import yaml

from ww_spec import engine
from ww_spec.engine import RefusedError, Task
from ww_spec.extensions.registry import Extensions
from ww_spec.language import grammar, templates
from ww_spec.language.files import MemoryFiles, Source
from ww_spec.language.problems import InvalidFileError
from ww_spec.language.project import load

ROOT = Path(__file__).parents[2]
ROUNDS = int(os.environ.get("WW_FUZZ_ROUNDS", "300"))
CASES = yaml.load((ROOT / "fixtures/configs-observed.yaml").read_bytes(), yaml.CSafeLoader)
PROJECTS = [{"ww.yaml": case["yaml"], **case.get("files", {})} for case in CASES]
PROJECTS += [{"ww.yaml": path.read_text()} for path in sorted(ROOT.glob("examples/*/ww.yaml"))]
PROJECTS += [
    {"ww.yaml": path.read_text()} for path in sorted(ROOT.glob("fixtures/conformance*/*/ww.yaml"))
]
KEYS = [*grammar.STEP.keys, *grammar.WORKFLOW.keys, *grammar.ROOT.keys, *grammar.PHASES]
KEYS += ["question", "outcomes", "positive", "goto", "repeat_until", "stop_workflow", "concurrency"]
VALUES = [None, True, 2, -1, "", "task", "work", "fix", "init", "*", "{{x}}", "{{ww.item.id}}"]
VALUES += [[], {}, ["a"], [{"a": "A."}], [{"argv": ["a"]}], "ext/ww/git/handlers:git-commit"]


def containers(node):
    if isinstance(node, dict | list):
        yield node
        for child in list(node.values() if isinstance(node, dict) else node):
            yield from containers(child)


def restructured(text, chance):
    """Move, drop, add or replace one part of a document."""
    try:
        document = yaml.load(text, yaml.CSafeLoader)
    except yaml.YAMLError:
        return text
    parts = list(containers(document))
    if not parts:
        return text
    part = chance.choice(parts)
    value = yaml.safe_load(yaml.safe_dump(chance.choice([*VALUES, *chance.sample(parts, 1) * 9])))
    keys = list(part) if isinstance(part, dict) else range(len(part))
    if keys and chance.random() < 0.2:
        del part[chance.choice(keys)]
    elif keys and chance.random() < 0.3:
        part[chance.choice(keys)] = value
    elif isinstance(part, dict):
        part[chance.choice(KEYS)] = value
    else:
        part.append(value)
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False)


def mistyped(text, chance):
    pieces = re.findall(r"\w+|\W", text) or [""]
    noise = [*"{}[]:-#&*!|>'\"\t\n\\%@`?", "{{", "}}", "\u2028", "\ufeff", "---\n", "<<: ", ""]
    pieces[chance.randrange(len(pieces))] = chance.choice(noise)
    return "".join(pieces)


@pytest.mark.parametrize("spoil", [restructured, mistyped])
def test_a_spoilt_project_compiles_or_is_refused(spoil):
    chance = random.Random(1)
    catalog, refused = Extensions("/nowhere").catalog, 0
    for _ in range(ROUNDS):
        files = dict(chance.choice(PROJECTS))
        for _ in range(chance.randint(1, 3)):
            name = chance.choice(list(files))
            files[name] = (spoil if name.endswith(".yaml") else mistyped)(files[name], chance)
        sources = {name: Source(name, text.encode()) for name, text in files.items()}
        try:
            plan = load(MemoryFiles("/nowhere", sources), catalog, levels=["local"]).plan
            for workflow in plan.names:
                engine.start(plan, Task(workflow, "T-1"))
        except (InvalidFileError, RefusedError) as error:
            refused += bool(str(error))
        except Exception as error:
            raise AssertionError(f"crashed on {files}") from error
    assert 0 < refused < ROUNDS


def test_a_template_renders_each_name_that_it_lists():
    chance = random.Random(1)
    for _ in range(ROUNDS * 10):
        text = "".join(chance.choices(["{{", "}}", "{", "}", "a", ".", " ", "'", '"', "$"], k=9))
        asked = []
        templates.render(text, lambda name, asked=asked: asked.append(name) or "{{b}}")
        assert asked == templates.names_in(text)
        assert not templates.malformed(text) or "{{" in text or "}}" in text
