"""The `ww` command."""

import json

from benchmarks import workloads
from benchmarks.harness import (
    REFERENCE,
    Call,
    Row,
    medians,
    ours,
    project,
    reference,
    restorer,
    run,
)

HAND_IN = ["complete", "T-1", "--artifact=Done.", "--summary=Done."]
# One process adds all the items: a thousand calls of the reference would take a quarter of an hour.
ADD_ITEMS = """
import sys
from importlib.metadata import entry_points
main = entry_points(group="console_scripts")[sys.argv[1]].load()
for number in range(int(sys.argv[2])):
    sys.argv[1:] = ["add-item", "T-1", f"--id=i{number}", f"--text=Item {number}."]
    try:
        assert not main()
    except SystemExit as stop:
        assert not stop.code
"""


def tools():
    return [ours() / "ww", reference() / REFERENCE]


def started(tool, name, steps, items=0):
    """Return a project whose task has a step open."""
    folder = project(f"{name}-{tool.name}", {"ww.yaml": workloads.config(task=steps)})
    calls = [
        [tool, "start", "T-1", "--workflow=task", "--agent=codex", "--requirements=Do it."],
        [tool, "next", "T-1"],
    ]
    if items:
        add = [tool.with_name("python"), "-c", ADD_ITEMS, tool.name, str(items)]
        calls += [add, [tool, *HAND_IN], [tool, "next", "T-1"]]
    for argv in calls:
        run(Call(argv, folder))
    return folder


def hand_in(tool, folder):
    return Call([tool, *HAND_IN], folder, restorer(folder))


def against_reference(work, calls, target, runs=9):
    mine, theirs = medians(*calls, runs=runs)
    return Row(work, mine, "reference", theirs, target)


def small():
    folders = {tool: started(tool, "small", workloads.agent_steps(3)) for tool in tools()}
    calls = [hand_in(tool, folder) for tool, folder in folders.items()]
    yield against_reference("`complete`, 3 steps", calls, "6x", 21)
    for word in ("next", "status"):
        calls = [Call([tool, word, "T-1"], f, restorer(f)) for tool, f in folders.items()]
        yield against_reference(f"`{word}`, 3 steps", calls, "6x", 21)


def long():
    calls = [hand_in(tool, started(tool, "long", workloads.agent_steps(300))) for tool in tools()]
    yield against_reference("`complete`, 300 steps", calls, "25x")


def items():
    stages = workloads.item_pass()
    calls = [hand_in(tool, started(tool, "items", stages, 1000)) for tool in tools()]
    yield against_reference("`complete`, 1,000 items", calls, "80x", 5)
    few = hand_in(tools()[0], started(tools()[0], "few", stages, 10))
    many, base = medians(calls[0], few, runs=21)
    yield Row("`complete`, 1,000 items", many, "with 10", base, "1.5x")


def lint():
    large = {f"workflow-{n}": workloads.mixed_steps(50) for n in range(200)}
    for work, workflows, target in (
        ("3 steps", {"task": workloads.agent_steps(3)}, "2x"),
        ("200 workflows of 50 steps", large, "4x"),
    ):
        folder = project("lint", {"ww.yaml": workloads.config(**workflows)})
        calls = [Call([tool, "lint"], folder) for tool in tools()]
        yield against_reference(f"`lint`, {work}", calls, target)


def guard():
    ww = ours() / "ww"
    folder = started(ww, "guard", workloads.agent_steps(3, writes=["src/**"]))
    write = {"file_path": str(folder / "src/app.py"), "content": "x"}
    event = {"hook_event_name": "PreToolUse", "cwd": str(folder), "tool_name": "Write"}
    call = Call([ww, "guard"], folder, stdin=json.dumps(event | {"tool_input": write}))
    mine, bare = medians(call, Call([ours() / "python", "-c", "pass"], folder), runs=41)
    yield Row("`guard`", mine, "`python -c pass`", bare, "3x")


def parallel():
    sleeps = [{"name": f"wait-{n}", "argv": ["sleep", "1"]} for n in range(4)]
    folder = project(
        "parallel", {"ww.yaml": workloads.config(task=[{"name": "all", "parallel": sleeps}])}
    )
    call = Call([ours() / "ww", "run", "--workflow=task", "--requirements=Wait."], folder)
    yield Row("`run`, four parallel one-second commands", *medians(call, runs=3), target="1.5 s")
