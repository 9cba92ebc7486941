import json
import os
import pty
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

WW = str(Path(sys.executable).with_name("ww"))
FIXTURES = Path(__file__).parents[2] / "fixtures"


class Project:
    """A folder with a ww.yaml, worked on through the real command."""

    def __init__(self, root, env):
        self.root, self.env = root, env

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text))

    def steps(self, steps, rest=""):
        body = textwrap.indent(textwrap.dedent(steps), "      ")
        self.write(
            {"ww.yaml": f"workflows:\n  - name: w\n    steps:\n{body}\n{textwrap.dedent(rest)}"}
        )

    def git(self, *words):
        done = subprocess.run(["git", *words], cwd=self.root, env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def commit(self):
        self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Start")

    def spawn(self, *words, cwd=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        return subprocess.Popen(
            [WW, *words], cwd=cwd or self.root, env=self.env, text=True, **pipes
        )

    def call(self, *words, code=0, stdin="", **options):
        process = self.spawn(*words, **options)
        out, err = process.communicate(stdin, timeout=300)
        assert "Traceback" not in err, err
        assert code is None or process.returncode == code, out + err
        return out + err

    def json(self, *words, code=0):
        return json.loads(self.call(*words, "--json", code=code))

    def start(self, *words, task="T", code=0):
        return self.call("run", task, "-w", "w", "--requirements", "Do it.", *words, code=code)

    def complete(self, *words, task="T", code=0):
        return self.call("complete", task, "--artifact=Done.", "--summary=Done.", *words, code=code)

    def step(self, task="T"):
        status = self.json("status", task)
        return status["step"] or status["step_state"]

    def lines(self, name):
        path = self.root / name
        return path.read_text().splitlines() if path.exists() else []

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def at_terminal(project, *words, typed=""):
    ours, theirs = pty.openpty()
    process = project.spawn(*words, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # how Linux says that the other side has closed
        pass
    os.close(ours)
    return process.wait(), shown.decode()


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("WW_", "GIT_"))
    }
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    env |= {"WW_USER_CONFIG_DIR": str(home), "GIT_CONFIG_GLOBAL": os.devnull}
    env["PATH"] = f"{Path(WW).parent}{os.pathsep}{env['PATH']}"
    for who in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{who}_NAME": "ww", f"GIT_{who}_EMAIL": "ww@example.invalid"}
    return env


@pytest.fixture
def project(tmp_path, environment):
    root = tmp_path / "my project"
    root.mkdir()
    return Project(root.resolve(), dict(environment))


@pytest.fixture
def unprivileged(project):
    """Call ww so that permissions bind it. Root has to give up the right to override them."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    if drop and (not shutil.which("setpriv") or subprocess.run([*drop, "true"]).returncode):
        pytest.skip("root can read and write anywhere here")
    return lambda *words: subprocess.run(
        [*drop, WW, *words], cwd=project.root, env=project.env, capture_output=True, text=True
    )
