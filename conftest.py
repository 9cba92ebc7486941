"""What `pytest --ww` tests in this repository, beside tests/ and examples/."""

from pathlib import Path

import pytest

FIXTURES = Path(__file__).parent / "fixtures"
RECORDED = ("conformance", "observed")


def pytest_ignore_collect(collection_path):
    """Only the projects with recorded runs are tested; other fixtures are broken on purpose."""
    if collection_path.parent == FIXTURES and not collection_path.name.startswith(RECORDED):
        return True
    return None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path):
    """Some of their workflows cannot complete without force, so only their scenarios run."""
    collectors = yield
    if file_path.name == "ww.yaml" and FIXTURES in file_path.parents:
        return [each for each in collectors if each.session.isinitpath(file_path)]
    return collectors
