import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.live.conftest import Project, environment  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"
AGENT = Path(__file__).parents[1] / "agents" / "scripted_agent.py"
LEFTOVERS = shutil.ignore_patterns("__pycache__", ".pytest_cache", ".hypothesis", ".ww")


class Example(Project):
    """A copy of an example as a git repository, with a scripted agent kept beside it."""

    def launch(self, script, *words, code=0):
        path = self.root.parent / "script.json"
        path.write_text(json.dumps(script))
        agent = shlex.join([sys.executable, str(AGENT), str(path)])
        return self.call("run", *words, "--launch", agent, code=code)

    def prompts(self, step):
        turns = map(json.loads, self.lines("../script.log"))
        return [turn["prompt"] for turn in turns if turn["step"] == step]

    def subjects(self, branch="HEAD"):
        return self.git("log", "--first-parent", "--format=%s", branch).splitlines()

    def committed(self):
        return self.git("show", "--name-only", "--format=").splitlines()


@pytest.fixture
def example(tmp_path, environment):  # noqa: F811
    def copy(name, files=None):
        root = shutil.copytree(EXAMPLES / name, tmp_path / "my project", ignore=LEFTOVERS)
        project = Example(root.resolve(), dict(environment))
        project.write(files or {})
        project.commit()
        return project

    return copy
