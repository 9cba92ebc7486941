"""Where a workflow has more states than are walked, nothing is claimed of the rest."""

from functools import partial

import pytest

from ww_spec.verify.paths.graph import explore

STEPS = ", ".join(f"{{name: s{number}, argv: [run]}}" for number in range(8))
LONG = f"workflows: [{{name: long, steps: [{STEPS}]}}]"


@pytest.fixture(autouse=True)
def _few_states(monkeypatch):
    for module in ("coverage.reach", "diff"):
        monkeypatch.setattr(f"ww_spec.verify.{module}.explore", partial(explore, max_states=3))


def test_all_is_counted_and_a_scenario_goes_on_to_the_end(project):
    project.write("ww.yaml", LONG)
    code, printed = project.ww("scaffold")
    assert code == 1 and "found no passing scenario in which `s7` fails" in printed
    assert "`s7` runs" not in printed and "`s0` fails" not in printed
    result = project.pytest("--ww-cov-fail-under=100")
    assert result.ret == 1
    result.stdout.no_fnmatch_line("Not counted*")


def test_diff_says_what_it_could_not_compare(project):
    project.write("ww.yaml", LONG)
    project.commit()
    project.write("ww.yaml", LONG.replace("s7", "last"))
    assert project.ww("diff")[1].splitlines()[1:] == [
        "  added: the step `last`",
        "  gone: the step `s7`",
        "  there are too many paths to compare the order of its steps",
        "  agent calls: not known",
    ]
