"""Whatever a scenario file or a document holds, it is judged or refused, and nothing crashes."""

import random

import pytest
import yaml

from tests.language import test_fuzz as fuzz
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files, MemoryFiles, Source
from ww_spec.language.markdown import examples
from ww_spec.language.problems import InvalidFileError
from ww_spec.verify import scenario
from ww_spec.verify.judge import check, report
from ww_spec.verify.suite import load_suite
from ww_spec.verify.transcript import transcript

RECORDS = (scenario.SCENARIO, scenario.ANSWER, scenario.FAKE, scenario.EXPECT)
KEYS = [key for record in RECORDS for key in record.keys]
FENCES = ["```\n", "```yaml\n", "```json global\n", "```yaml refused\n", "```yaml file=\n", "# T\n"]
FENCES += ["# file: ../x.ww.yaml\n", "# file: ww.json\n", "<!-- a/b.md -->\n", "> ", "    ", "\0"]


def judge(case, suite):
    played = check(case, suite)
    return report(played, suite) if played.faults else transcript(played.replay)


def survives(attempts):
    """Make each attempt, and see that some are refused and some get through."""
    outcomes = set()
    for text, attempt in attempts:
        try:
            outcomes.add(bool(attempt()))
        except InvalidFileError as error:
            outcomes.add(not str(error))
        except Exception as error:
            raise AssertionError(f"crashed on:\n{text}") from error
    assert outcomes == {True, False}


@pytest.mark.parametrize("spoil", [fuzz.restructured, fuzz.mistyped])
def test_a_spoilt_scenario_is_judged_or_refused(spoil, monkeypatch):
    monkeypatch.setattr(fuzz, "KEYS", KEYS)
    chance, cases = random.Random(1), []
    for path in sorted(fuzz.ROOT.glob("examples/*/ww.yaml")):
        suite = load_suite(Files(str(path.parent)), Extensions(str(path.parent)))
        for name in suite.files:
            written = yaml.load((path.parent / name).read_bytes(), yaml.CSafeLoader)
            cases += [(suite, case) for case in written.get("scenarios", ())]

    def attempt():
        suite, case = chance.choice(cases)
        text = spoil(yaml.dump({"scenarios": [case]}, Dumper=yaml.CSafeDumper), chance)
        source = Source("spoilt.ww.yaml", text.encode())
        return text, lambda: [judge(each, suite) for each in scenario.read(source).scenarios]

    survives(attempt() for _ in range(fuzz.ROUNDS))


def test_a_spoilt_document_is_tested_or_refused():
    chance, extensions = random.Random(1), Extensions("/nowhere")
    page = (fuzz.ROOT / "docs/testing.md").read_text()
    lines = page[page.index("## Scenarios") : page.index("Work that is not")].splitlines(True)

    def run(text):
        found = examples(Source("doc.md", text.encode()))
        suites = [load_suite(MemoryFiles("/nowhere", each.sources), extensions) for each in found]
        return [judge(case, suite) for suite in suites for case in suite.scenarios]

    def attempt():
        spoilt = list(lines)
        for _ in range(chance.randint(1, 3)):
            spoilt.insert(chance.randrange(len(lines)), chance.choice([*FENCES, *lines]))
        text = fuzz.mistyped("".join(spoilt), chance)
        return text, lambda: run(text)

    survives(attempt() for _ in range(fuzz.ROUNDS))
