import pkgutil
import subprocess
from importlib import import_module
from textwrap import dedent

import pytest

from ww_spec import cli


@pytest.fixture(scope="session", autouse=True)
def _imported():
    """pytester unloads what a run has imported, which would leave two copies of a class about."""
    for package in ("language", "engine", "extensions", "verify"):
        path = import_module(f"ww_spec.{package}").__path__
        for module in pkgutil.walk_packages(path, f"ww_spec.{package}."):
            import_module(module.name)
    for command in ("scaffold", "mutate", "diff"):
        import_module(f"ww_spec.cli.{command}")


class Project:
    """A folder with a project in it, and the commands that a user would run there."""

    def __init__(self, pytester, capsys):
        self.pytester, self.capsys = pytester, capsys
        self.path = pytester.path

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")

    def ww(self, *arguments):
        """Return the exit code, and all that was printed."""
        self.capsys.readouterr()
        code = cli.main([*map(str, arguments)])
        printed = self.capsys.readouterr()
        return code, printed.out + printed.err

    def pytest(self, *arguments):
        return self.pytester.runpytest("--ww", "--ww-no-paths", "-q", *arguments)

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *who, *arguments], cwd=self.path, check=True, capture_output=True)

    def commit(self):
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Change")


@pytest.fixture
def project(pytester, monkeypatch, capsys):
    monkeypatch.setenv("WW_USER_CONFIG_DIR", str(pytester.path / "user"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(pytester.path.parent))
    return Project(pytester, capsys)
