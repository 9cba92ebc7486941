"""Environments for both tools, and the timing of whole processes."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
HOME = ROOT / ".bench"
REFERENCE = "ww-agentic-workflows"


class Call(NamedTuple):
    argv: list[str | Path]
    folder: Path
    reset: Callable[[], object] = lambda: None  # before each run, and not timed
    stdin: str = ""
    codes: tuple[int, ...] = (0,)


class Timing(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    work: str
    ours: float
    baseline: str = ""
    theirs: float = 0
    target: str = ""

    def __str__(self) -> str:
        against = ratio = ""
        if self.baseline:
            against = f"{self.baseline}: {self.theirs:.3g} s"
            faster = self.baseline.startswith("reference")
            ratio = (
                f"{self.theirs / self.ours:.1f}x faster"
                if faster
                else f"{self.ours / self.theirs:.2f}x"
            )
        return f"| {self.work} | {self.ours:.3g} s | {against} | {ratio} | {self.target} |"


def _environment(name: str, *requirements: str | Path) -> Path:
    programs = HOME / name / "bin"
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pip = [programs / "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *requirements], check=True)
    return programs


@cache
def ours() -> Path:
    """Return the programs of this checkout, installed as a user would have it."""
    return _environment("ours", ROOT)


@cache
def reference() -> Path:
    return _environment("reference", f"{REFERENCE}==1.0.0.dev3")


@cache
def variables() -> dict[str, str]:
    user = project("user", {"ww.json": '{"update_check": false}'}, git=False)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    return kept | {"WW_USER_CONFIG_DIR": str(user)}


def project(name: str, files: dict[str, str], git: bool = True) -> Path:
    folder = HOME / "work" / name
    shutil.rmtree(folder, ignore_errors=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    identity = ["-c", "user.name=ww", "-c", "user.email=ww@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]) if git else ():
        subprocess.run(["git", *identity, *words], cwd=folder, check=True)
    return folder


def restorer(folder: Path) -> Callable[[], None]:
    """Return what puts a project's tasks back as they are now."""
    saved = folder.with_name(f"{folder.name}.saved")
    shutil.rmtree(saved, ignore_errors=True)
    shutil.copytree(folder / ".ww", saved)

    def restore() -> None:
        shutil.rmtree(folder / ".ww")
        shutil.copytree(saved, folder / ".ww")

    return restore


def run(call: Call) -> Timing:
    call.reset()
    log, stdin = HOME / "output.log", HOME / "input.txt"
    stdin.write_text(call.stdin)
    with log.open("wb") as output, stdin.open("rb") as source:
        began = time.perf_counter()
        process = subprocess.Popen(
            call.argv, cwd=call.folder, env=variables(), stdin=source, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in call.codes or b"Traceback" in log.read_bytes():
        raise SystemExit(f"{call.argv} exited {process.returncode}:\n{log.read_text()[-3000:]}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def medians(*calls: Call, runs: int = 9) -> list[float]:
    """Time some calls in turn, so that a busy moment costs each of them alike."""
    rounds = [[run(call).seconds for call in calls] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
