"""Small projects, written as text in a test."""

from textwrap import dedent

from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files, Source
from ww_spec.language.project import load
from ww_spec.verify import scenario
from ww_spec.verify.script import Script


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())


def compiled(folder, workflows, files=None, **options):
    write(folder, {"ww.yaml": workflows, **(files or {})})
    options.setdefault("levels", ["local"])
    return load(Files(str(folder)), Extensions(str(folder)).catalog, **options)


def replayed(project, script=""):
    """Replay the project's first workflow with the keys of a scenario."""
    keys = "".join(f"    {line}\n" for line in dedent(script).splitlines())
    text = f"scenarios:\n  - name: case\n    workflow: {project.plan.names[0]}\n{keys}"
    (case,) = scenario.read(Source("case.ww.yaml", text.encode())).scenarios
    return Script(case).run(project.plan, Extensions(project.files.root))
