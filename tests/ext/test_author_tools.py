"""The commands that replay a project see the extensions of its conftest.py, as pytest does."""

import subprocess
import sys

from tests.projects import write

CONFTEST = """
from ww_spec.extensions import Extension, Handler

def ww_extensions():
    tag = Handler("tag", print, outputs=["tag"], stand_in={"tag": "v7"})
    yield Extension("acme/ship", handlers=[tag])
"""
WORKFLOW = """\
workflows:
  - name: ship
    steps:
      - ext/acme/ship/handlers:tag: ~
      - {name: push, argv: [push, "{{tag}}"]}
"""


def test_scaffold_mutate_and_diff(tmp_path):
    def run(*words):
        ended = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    ww = (sys.executable, "-m", "ww_spec.cli")
    write(tmp_path, {"conftest.py": CONFTEST, "ww.yaml": WORKFLOW})
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "-m", "Ship")
    write(tmp_path, {"ww.yaml": WORKFLOW + "      - tell: Tell of {{tag}}.\n"})
    assert "Wrote" in run(*ww, "scaffold")
    assert "3 of 3 edits are noticed" in run(*ww, "mutate")
    changes = run(*ww, "diff")
    assert "added: the step `tell`" in changes
    assert "invalid" not in changes
