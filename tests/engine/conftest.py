from textwrap import dedent, indent

import pytest

from tests.projects import compiled, replayed


@pytest.fixture
def project(tmp_path):
    """Compile steps as the workflow `task`; `rest` is more of the file."""

    def build(steps, rest="", settings="{}"):
        text = "workflows:\n  - name: task\n    steps:\n" + indent(dedent(steps), " " * 6)
        return compiled(tmp_path, f"{text}\n{dedent(rest)}".encode(), {"ww.json": settings})

    return build


@pytest.fixture
def play(project):
    return lambda steps, script="", **more: replayed(project(steps, **more), script)
