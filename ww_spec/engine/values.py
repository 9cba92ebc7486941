"""What templates read, and where work is done."""

import posixpath
from json import dumps
from typing import Any

from ww_spec.engine.requests import REQUIREMENTS, Item
from ww_spec.engine.run import Run
from ww_spec.engine.state import Event, Scope, Value, extension_values
from ww_spec.language import templates
from ww_spec.language.plan import Document, Node, Pairs, Program, Subproject
from ww_spec.language.templates import ITEM_VALUES

WORKSPACE = "ww.task.workspace_dir"
_TASK_VALUES = ("id", "slug", "workflow", "lane", "workspace_dir")


class UnsetError(Exception):
    """A template names something that has no value on this path."""

    def __init__(self, name: str, advice: str = "") -> None:
        self.name, self.advice = name, advice


class Reader:
    """The values that one node can read."""

    def __init__(self, run: Run, scope: Scope, workdir: str = "task", choices: Pairs = ()) -> None:
        self.run, self.scope, self.workdir, self.choices = run, scope, workdir, choices

    def render(self, text: str) -> str:
        return templates.render(text, self.text) if "{{" in text else text

    def describe(self, text: str) -> str:
        """Render what only explains, where a name with no value is no reason to stop."""
        try:
            return self.render(text)
        except UnsetError:
            return text

    def has(self, name: str) -> bool:
        return self._value(name) is not None

    def program(self, program: Program) -> Program:
        return program._replace(
            argv=tuple(map(self.render, program.argv)),
            shell=self.render(program.shell),
            args=tuple(map(self.render, program.args)),
            env=tuple((name, self.render(value)) for name, value in program.env),
            equals=tuple(map(self.describe, program.equals)),
            timeout=program.timeout or self.run.limits.timeout,
        )

    def text(self, name: str) -> str:
        value = self._value(name)
        if value is None:
            raise UnsetError(name)
        return value if isinstance(value, str) else ", ".join(value)

    def directory(self) -> str:
        """Return where the node works, relative to the root."""
        if self.workdir == "root":
            return "."
        workspace = self.run.values.get(WORKSPACE) if self.workdir == "task" else None
        if not (workspace or self.run.task.project):
            return "."
        project = project_of(self.run)
        return posixpath.normpath(str(workspace or (project.path if project else ".")))

    def document(self, name: str) -> str:
        document = next(known for known in self.run.plan.documents if known.name == name)
        return self._absolute(self._document(document))

    def _document(self, document: Document) -> str:
        task, file = self.run.task, f"{document.name}.md"
        if document.scope == "user":
            return posixpath.join(task.user_folder, document.path or file)
        if document.scope == "project":
            return document.path or f".ww/documents/{file}"
        if document.path:
            return f"{Reader(self.run, self.scope).directory()}/{self.describe(document.path)}"
        return f".ww/tasks/{task.id}/documents/{file}"

    def _absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.run.task.root, path))

    def _value(self, name: str) -> Value | None:
        run, scope = self.run, self.scope
        for given, value in scope.given:
            if given == name:
                return value
        if not name.startswith("ww."):
            found = (run.values.get(prefix + name) for prefix in scope.prefixes)
            return next((value for value in found if value is not None), None)
        space, _, rest = name[3:].partition(".")
        if space == "item":
            return self._item(name, rest)
        if space == "child":
            return self._child(name, rest)
        if space == "documents":
            return self.document(rest) if any(d.name == rest for d in run.plan.documents) else None
        if (builtin := self._builtin(name[3:])) is not None:
            return builtin
        return run.values.get(
            name, "" if name in run.plan.workflows[scope.workflow].lists else None
        )

    def _builtin(self, name: str) -> str | None:
        plan, task = self.run.plan, self.run.task
        match name:
            case "task.id":
                return task.id
            case "task.slug":
                return task.id.replace("/", "-")
            case "task.workflow":
                return task.workflow
            case "task.lane":
                return plan.workflows[task.workflow].lane or task.workflow
            case "task.workflows":
                return ",".join(plan.names)
            case "task.workspace_dir":
                return self._absolute(self.directory())
            case "project.name":
                return task.project
            case "project.dir":
                project = project_of(self.run)
                return self._absolute(project.path) if project else ""
            case "project.names":
                return ",".join(project.name for project in plan.projects)
            case "root":
                return task.root
            case "executable":
                return plan.settings.executable
            case "choices":
                return choices_text(self.choices)
        return None

    def _item(self, name: str, field: str) -> str | None:
        if self.scope.item and (field in ITEM_VALUES or field.startswith("field.")):
            return item_value(self.run.collection("items").records[self.scope.item], field)
        # Work over a whole collection has no one item, so the name stays for the agent to look up.
        return f"{{{{{name}}}}}" if self.scope.context != "items" else None

    def _child(self, name: str, field: str) -> str | None:
        if not self.scope.child:
            return None
        child = self.run.collection("children").records[self.scope.child]
        if field in ("id", "text", "project"):
            return str(getattr(child, field))
        if not field.startswith("field."):
            return dict(child.values).get(f"ww.{field}")
        if (value := dict(child.fields).get(field[6:])) is None:
            raise UnsetError(name, f"; give `{child.id}` the field `{field[6:]}`")
        return value


def choices_text(choices: Pairs) -> str:
    return dumps([label for label, _ in choices], ensure_ascii=False)


def item_value(item: Item, field: str) -> str:
    if field.startswith("field."):
        return dict(item.fields).get(field[6:], "")
    value = getattr(item, {"reference_to_id": "refers_to", "notes": "why"}.get(field, field))
    return str(value).lower() if isinstance(value, bool) else str(value)


def project_of(run: Run) -> Subproject | None:
    return next((known for known in run.plan.projects if known.name == run.task.project), None)


def extension_settings(run: Run, workdir: str) -> str:
    project = project_of(run) if workdir != "root" else None
    return (project or run.plan.settings).extensions


def task_values(run: Run, scope: Scope, workdir: str = "task") -> Pairs:
    """Return what an extension is told about the task."""
    reader = Reader(run, scope, workdir)
    names = [*(f"ww.task.{name}" for name in _TASK_VALUES), "ww.project.name", "ww.project.dir"]
    known = {name: str(value) for name, value in run.task.values if name.startswith("ww.")}
    known |= dict(extension_values(run.values))
    return tuple((known | {name: reader.text(name) for name in (*names, "ww.root")}).items())


def artifact_key(scope: Scope, source: int) -> str:
    return f"artifact:{scope.workflow}:{source}:{scope.caller}:{scope.branch}"


def artifacts(run: Run, scope: Scope, source: int) -> tuple[str, ...]:
    """Return what a step saved, in this branch or in one that it came from."""
    if run.node(scope, source).path == "init":
        return (REQUIREMENTS,)
    return inherited(run, artifact_key(scope._replace(branch=""), source), scope) or ()


def handovers(run: Run, scope: Scope) -> tuple[str, ...]:
    return inherited(run, "handover:", scope) or ()


def inherited(run: Run, prefix: str, scope: Scope) -> tuple[str, ...] | None:
    branch = scope.branch
    while (found := run.notes.get(prefix + branch)) is None and branch:
        branch = branch.rpartition("\n")[0]
    return found


def close_branch(run: Run, scope: Scope) -> dict[str, Any]:
    """Remove the notes of a branch that has ended, and return them by purpose."""
    keys = [key for key in run.notes if key.endswith(f":{scope.branch}")]
    closed = {key.partition(":")[0]: run.notes[key] for key in keys}
    for key in keys:
        run.note(key, None)
    return closed


def set_variables(run: Run, scope: Scope, variables: Pairs) -> None:
    for name, value in variables:
        run.values = run.values.insert(
            name if name[:3] == "ww." else scope.prefixes[0] + name, value
        )


def forget_variables(run: Run, prefix: str) -> None:
    for name in [name for name in run.values if name.startswith(prefix)]:
        run.values = run.values.remove(name)


def merged(old: Value | None, new: Value) -> Value:
    """Return metadata after a save: a tuple is appended, without repeats, and text replaces."""
    if isinstance(new, str):
        return new
    return tuple(dict.fromkeys((*((old,) if isinstance(old, str) else old or ()), *new)))


def save_metadata(run: Run, node: Node, scope: Scope, saved: tuple[tuple[str, Value], ...]) -> None:
    for name, value in saved:
        if name.startswith("ww.project_metadata."):
            run.events.append(Event("saved", run.label(node, scope), name, value))
        else:
            run.values = run.values.insert(name, merged(run.values.get(name), value))
