"""The stores that earlier releases wrote still open, and their tasks go on."""

import shutil

import pytest

from .conftest import FIXTURES


@pytest.mark.parametrize(
    "release", [path.parent.name for path in FIXTURES.glob("stores/*/ww.yaml")]
)
def test_tasks_resume(project, release):
    shutil.copytree(FIXTURES / "stores" / release, project.root, dirs_exist_ok=True)
    (project.root / "ww").rename(project.root / ".ww")
    assert "Build b for 1.4." in project.call("run", "ITEMS")
    assert "Judge it for ops." in project.complete(task="ITEMS")

    assert "handler_failed" in project.call("run", "STOPPED", code=1)
    project.write({"ready": ""})
    assert "completed" in project.call("next", "STOPPED", "--retry", "--yes")
    assert project.lines("shipped") == ["1.4"]
    assert "judge: chose break" in project.call("log", "STOPPED")
    assert "loop: break" in project.call("record", "STOPPED", "-o", "-")

    [rule] = project.json("run", "EPIC")["verification"]["rules"]
    assert "EPIC: completed" in project.complete(f"--verdict={rule['id']}=pass", task="EPIC/one")
