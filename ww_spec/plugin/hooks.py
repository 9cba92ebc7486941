"""The hooks through which a feature, such as exploration or coverage, joins a `--ww` run."""

import pytest

from ww_spec.language.plan import Workflow
from ww_spec.verify.replay import Replay
from ww_spec.verify.suite import Suite


def pytest_ww_suite_loaded(suite: Suite) -> None:
    """A project on disk was collected. Called once for it, in each process that collects."""


def pytest_ww_workflow_item(
    collector: pytest.Collector, suite: Suite, workflow: Workflow
) -> pytest.Item | None:
    """Return one more test of a workflow, made by `items.make_item`."""


def pytest_ww_replayed(item: pytest.Item, suite: Suite, replay: Replay) -> None:
    """A test has replayed a written scenario of a project on disk, whether or not it passes."""
