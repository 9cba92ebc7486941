import json
import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PROGRAMS = Path(sys.executable).parent
SCRIPTED = Path(__file__).with_name("scripted_agent.py")


class Project:
    """A git repository in which `ww` is called with an environment of the test's own."""

    def __init__(self, case, env):
        self.root, self.script = case / "the project", case / "script.json"
        self.env = env | {"LANG": "C.UTF-8", "WW_USER_CONFIG_DIR": str(case / "user")}
        self.agent = shlex.join([sys.executable, str(SCRIPTED), str(self.script)])
        self.root.mkdir()
        self.git("init", "-q")

    def call(self, *argv, stdin="", cwd=".", **env):
        return subprocess.run(
            argv,
            input=stdin,
            cwd=self.root / cwd,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=180,
        )

    def git(self, *arguments):
        return self.call("git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments)

    def ww(self, *arguments, **options):
        ended = self.call("ww", *arguments, **options)
        assert "Traceback" not in ended.stderr, ended.stderr
        return ended

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def workflow(self, steps, rest=""):
        steps = textwrap.indent(textwrap.dedent(steps), " " * 6)
        self.write(
            "ww.yaml", f"workflows:\n  - name: w\n    steps:\n{steps}\n{textwrap.dedent(rest)}"
        )

    def start(self, task="T", requirements="Greet the world."):
        ended = self.ww("start", task, "--workflow=w", f"--requirements={requirements}")
        assert ended.returncode == 0, ended.stderr

    def launch(self, script=None, *options, agent=None, **env):
        """Start the task `T` if need be, and have the scripted agent work on it."""
        self.script.write_text(json.dumps(script or {}))
        if not (self.root / ".ww").exists():
            options = ("--workflow=w", "--requirements=Greet the world.", *options)
        return self.ww("run", "T", f"--launch={agent or self.agent}", *options, **env)

    @property
    def turns(self):
        log = self.script.with_suffix(".log")
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def steps(self):
        return [turn["step"] for turn in self.turns]


@pytest.fixture
def project(tmp_path):
    # PATH holds only what these tests need, so that no client of this machine can be found.
    programs = tmp_path / "bin"
    programs.mkdir()
    search = f"{PROGRAMS}:{os.environ['PATH']}".split(":")
    for name in ("ww", "pytest", "git", "sh", "test", "grep", "sleep", "true", "tee"):
        if found := next((path for f in search if (path := Path(f, name)).is_file()), None):
            (programs / name).symlink_to(found)
    return Project(tmp_path, {"PATH": str(programs), "HOME": str(tmp_path / "home")})
