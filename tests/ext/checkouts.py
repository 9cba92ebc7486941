"""Real repositories, and a task that runs handlers in them one at a time."""

import json
import os
import subprocess
from textwrap import dedent

from ww_spec.engine.requests import Execute, Label
from ww_spec.extensions.registry import TOKEN, Extensions
from ww_spec.language.plan import Place, Program


class Checkout:
    def __init__(self, path):
        self.path = path

    @classmethod
    def new(cls, path):
        path.mkdir(parents=True)
        made = cls(path)
        made.git("init", "-q", "-b", "main", "--template=")
        return made

    def __truediv__(self, name):
        return Checkout(self.path / name)

    def call(self, *argv):
        return subprocess.run(
            argv, cwd=self.path, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )

    def git(self, *words):
        done = self.call("git", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(dedent(text))

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="by hand"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD")

    def script(self, name, body):
        self.write({name: f"#!/bin/sh\n{body}\n"})
        (self.path / name).chmod(0o755)

    @property
    def branch(self):
        return self.git("branch", "--show-current")

    @property
    def status(self):
        return self.git("status", "--porcelain")

    def subjects(self, revision="HEAD"):
        return self.git("log", "--first-parent", "--format=%s", revision, "--").splitlines()


class Task:
    """Keeps what handlers record, as the engine does."""

    def __init__(self, root, id="T-1", workflow="task", values=(), project="", **settings):
        self.root, self.settings, self.extensions = root, settings, Extensions(str(root.path))
        self.directory = project or "."
        self.values = {
            "ww.task.id": id,
            "ww.task.workflow": workflow,
            "ww.task.lane": workflow,
            "ww.project.dir": project and str(root.path / project),
            TOKEN: os.urandom(8).hex(),
            **dict(values),
        }

    @property
    def workspace(self):
        return self.root / self.directory

    def child(self, name, **more):
        parent = {"ww.parent.git.branch": self.values["ww.git.branch"]}
        id = f"{self.values['ww.task.id']}/{name}"
        return Task(self.root, id, values=parent, **self.settings, **more)

    def request(self, handler, *args, visit=1, timeout=60, **inputs):
        handler = handler if ":" in handler else f"ww/git:{handler}"
        name = handler.partition(":")[2]
        return Execute(
            f"{name}#{visit}",
            Label(name, name, Place(), "task", 1),
            Program(handler=handler, args=args, timeout=timeout),
            self.directory,
            f"{name}#{visit}",
            values=tuple((self.values | inputs).items()),
            settings=json.dumps(self.settings),
        )

    def attempt(self, *args, **more):
        """Run a handler and keep nothing, as when ww is killed just after."""
        return self.extensions.run(self.request(*args, **more))

    def do(self, *args, **more):
        ran = self.attempt(*args, **more)
        assert not (ran.error or ran.exit), ran.error
        self.values |= dict(ran.values)
        self.directory = self.values.get("ww.task.workspace_dir", self.directory)
        return ran

    def fails(self, *args, **more):
        ran = self.attempt(*args, **more)
        assert ran.error and ran.exit and not ran.values, ran
        return ran.error
