"""`pytest --ww`."""

import shutil

from benchmarks import workloads
from benchmarks.harness import REFERENCE, ROOT, Call, Row, medians, ours, project, reference, run

# Times the exploration alone, without pytest's start or the default run.
EXPLORE = "--ww-strict", "-m", "ww_paths"


def pytest(folder, *options):
    return Call([ours() / "pytest", "-q", "-p", "no:cacheprovider", *options], folder)


def conformance():
    folder = project("conformance", {"pytest.ini": ""}, git=False)
    shutil.copytree(ROOT / "fixtures/conformance", folder, dirs_exist_ok=True)
    files = sorted(folder.glob("*/*.ww.yaml"))
    (mine,) = medians(pytest(folder, "--ww", *files))
    drive = [
        ours() / "python",
        ROOT / "tests/live/drive.py",
        "--cli",
        reference() / REFERENCE,
        folder,
    ]
    yield Row(
        "all of `fixtures/conformance`",
        mine,
        "reference, by `drive.py`",
        run(Call(drive, folder)).seconds,
        "200x",
    )


def snapshots():
    files = {"pytest.ini": "", "ww.yaml": workloads.config(task=workloads.mixed_steps(5))}
    empty = {"pytest.ini": ""}
    for file in range(50):
        cases = [{"name": f"case {n}", "workflow": "task", "task": f"T-{n}"} for n in range(20)]
        files[f"part{file}.ww.yaml"] = workloads.scenarios(cases)
        empty[f"test_part{file}.py"] = "".join(f"def test_{n}(): pass\n" for n in range(20))
    folder = project("snapshots", files, git=False)
    run(pytest(folder, "--ww", "--snapshot-update"))
    mine, base = medians(pytest(folder, "--ww"), pytest(project("empty", empty, git=False)), runs=5)
    yield Row("1,000 scenarios with snapshots", mine, "1,000 empty tests", base, "2x")


def replay():
    calls = []
    for count in (10_000, 1_000):
        items = [{"id": f"i{n}", "text": f"Item {n}."} for n in range(count)]
        case = {"name": "many", "workflow": "task", "agent": {"collect": {"items": items}}}
        files = {
            "pytest.ini": "",
            "ww.yaml": workloads.config(task=workloads.item_pass()),
            "many.ww.yaml": workloads.scenarios([case | {"expect": {"status": "completed"}}]),
        }
        calls.append(pytest(project(f"replay-{count}", files, git=False), "--ww", "many.ww.yaml"))
    many, base = medians(*calls, runs=3)
    yield Row("replay of 10,000 items", many, "of 1,000", base, "12x")


def explore():
    for work, steps, target in (
        ("40 assessments in a row", workloads.assessments(40), "1 s"),
        ("100 checked steps, two loops and a pass", workloads.nested_loops(), "5 s, 300 MB"),
        ("8 parallel branches of 5 steps", workloads.branches(8, 5), "2 s"),
    ):
        files = {"pytest.ini": "", "ww.yaml": workloads.config(task=steps)}
        call = pytest(project("explore", files, git=False), "--ww", *EXPLORE)
        memory = run(call).megabytes
        yield Row(f"every path of {work} ({memory:.0f} MB)", *medians(call, runs=3), target=target)
