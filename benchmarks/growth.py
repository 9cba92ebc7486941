"""Every other command and option, on a usual input and on one ten times as large."""

import json

from benchmarks import workloads
from benchmarks.commands import HAND_IN, started
from benchmarks.harness import Call, Row, medians, ours, project, restorer, run

START_TASKS = """
import sys
from ww_spec.cli import main
for number in range(int(sys.argv[1])):
    assert not main(["start", f"U-{number}", "--workflow=task", "--requirements=Do it."])
"""
FIXTURE_TEST = "def test_it(ww):\n    assert ww.run('task').status == 'completed'\n"


def compared(size, usual, build, lines):
    """Time each command line in a project of the usual size, and in one of ten times that."""
    folders = [build(usual * 10), build(usual)]
    resets = [restorer(f) if (f / ".ww").exists() else lambda: None for f in folders]
    for line in lines:
        program, *words = line.split()
        calls = [
            Call(
                [ours() / program, *words],
                folder,
                reset,
                codes=(0, 1) if "mutate" in words else (0,),
            )
            for folder, reset in zip(folders, resets, strict=True)
        ]
        memory = run(calls[0]).megabytes
        large, small = medians(*calls, runs=3)
        work = f"`{line}`, {usual * 10:,} {size} ({memory:.0f} MB)"
        yield Row(work, large, f"{usual:,}", small, "10x")


def _authored(count):
    steps = workloads.mixed_steps(count)
    case = {"name": "all", "workflow": "task", "expect": {"ran": ["step-0", "step-4"]}}
    files = {"pytest.ini": "", "ww.yaml": workloads.config(task=steps), "test_it.py": FIXTURE_TEST}
    folder = project(f"steps-{count}", files | {"all.ww.yaml": workloads.scenarios([case])})
    (folder / "ww.yaml").write_text(workloads.config(task=steps[:-1]))
    return folder


def steps():
    tools = ["plan -w task", "graph", "report", "schema", "diff", "mutate", "discover"]
    options = ["--ww-strict", "--ww-cov", "--snapshot-update", "test_it.py"]
    lines = [f"ww {words}" for words in tools] + [f"pytest -q --ww {words}" for words in options]
    yield from compared("steps", 30, _authored, [*lines, "ww scaffold"])


def _with_items(count):
    ww = ours() / "ww"
    folder = started(ww, f"items-{count}", workloads.item_pass())
    listed = [{"id": f"i{n}", "text": f"Item {n}."} for n in range(count)]
    run(Call([ww, *HAND_IN, "--items-file=-"], folder, stdin=json.dumps(listed)))
    return folder


def collection():
    lines = [" ".join(HAND_IN), "status T-1", "items T-1", "add-item T-1 --text=More", "log T-1"]
    yield from compared("items", 1000, _with_items, [f"ww {line}" for line in lines])


def _with_tasks(count):
    folder = started(ours() / "ww", f"tasks-{count}", workloads.agent_steps(3))
    run(Call([ours() / "python", "-c", START_TASKS, str(count)], folder))
    return folder


def tasks():
    lines = [" ".join(HAND_IN), "status", "run --workflow=task --requirements=More"]
    yield from compared("tasks", 100, _with_tasks, [f"ww {line}" for line in lines])


def _with_files(count):
    files = {f"src/{n // 100}/{n}.py": f"number = {n}\n" for n in range(count)}
    checked = workloads.agent_steps(3, writes=["src/**"], rules=[{"argv": ["true"]}])
    folder = project(f"files-{count}", files | {"ww.yaml": workloads.config(task=checked)})
    run(Call([ours() / "ww", "run", "T-1", "--workflow=task", "--requirements=Do."], folder))
    (folder / "src/0/0.py").write_text("changed = True\n")
    return folder


def files():
    yield from compared("files", 5000, _with_files, [f"ww {' '.join(HAND_IN)}", "ww check T-1"])
