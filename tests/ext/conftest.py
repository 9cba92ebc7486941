import os
import sys

import pytest

from tests.ext.checkouts import Checkout


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep the machine's git and ww settings out, and undo what importing a conftest does."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "WW_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.setenv("WW_USER_CONFIG_DIR", str(tmp_path / "user"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)


@pytest.fixture
def unborn(tmp_path):
    return Checkout.new(tmp_path / "the repo")


@pytest.fixture
def repo(unborn):
    unborn.commit({"a.txt": "one\n"})
    return unborn
