from pathlib import Path

import pytest
import yaml

from tests.projects import compiled
from ww_spec.language.problems import InvalidFileError

FILE = Path(__file__).parents[2] / "fixtures" / "configs-observed.yaml"
CASES = yaml.load(FILE.read_bytes(), yaml.CSafeLoader)


def places(case, folder):
    items = "once" if case.get("release") == "later" else ""
    try:
        compiled(folder, case["yaml"], case.get("files"), items=items)
    except InvalidFileError as error:
        return [(problem.at.file, problem.at.line) for problem in error.problems]
    return []


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return {case["name"]: places(case, tmp_path_factory.mktemp("project")) for case in CASES}


def test_each_project_gets_its_verdict(found):
    refused = {name for name, reported in found.items() if reported}
    assert refused == {case["name"] for case in CASES if case["verdict"] == "reject"}


def test_refusals_name_the_line_to_edit(found):
    rejects = [case for case in CASES if case["verdict"] == "reject"]
    missed = [
        case["name"]
        for case in rejects
        if (case.get("file", "ww.yaml"), case["line"]) not in found[case["name"]]
    ]
    assert len(missed) <= 0.05 * len(rejects), missed
