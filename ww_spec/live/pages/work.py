"""A piece of agent work in words: its context, what to do, and what the answer must hold."""

import os
from collections.abc import Callable, Iterator

from ww_spec.engine.answers import HandIn
from ww_spec.engine.requests import REQUIREMENTS, AgentWork, Failure, Form, Item, StartChild
from ww_spec.language.plan import Rule, Variable
from ww_spec.live import artifacts, library
from ww_spec.live.runs import Entry, Run

_LISTED = 30
_HANDOVERS = 20
_COMMAND = 2000  # characters
_ITEM_RECORDS = ("refers_to", "processed_item", "proposed_solution", "actual_solution")
_ACTIONS = {
    "skill": "Use the skill `{}` ({}).",
    "slash_command": "Run the slash command /{} ({}).",
    "mcp": "Use the MCP connection `{}`.{}",
}


def hanging(label: str, text: str) -> str:
    """Indent all but the first line, so that nobody's text can pass for a line of ww's."""
    return label + "\n  ".join(text.strip().splitlines())


def some(words: list[str] | tuple[str, ...]) -> str:
    more = len(words) - _LISTED
    return ", ".join(words[:_LISTED]) + f" and {more} more" * (more > 0)


class Writer:
    def __init__(
        self, run: Run, absolute: bool, files_of: Callable[[str], list[str]] | None = None
    ) -> None:
        self.run, self.absolute = run, absolute
        self.files_of = files_of or self._files_of

    def path(self, path: str) -> str:
        root = self.run.store.root
        full = os.path.normpath(os.path.join(root, path))
        return full if self.absolute else full.removeprefix(f"{root}/")

    def requirements(self, in_full: bool = True) -> Iterator[str]:
        if in_full and (text := self.run.state.task.requirements):
            yield hanging("Requirements: ", text)
        for entry in self.run.journal("amend"):
            yield hanging("Amendment: ", entry.data["text"])

    def work(self, work: AgentWork) -> Iterator[str]:
        yield from self._context(work)
        yield ""
        yield from self._instruction(work)
        if work.failures:
            yield "To put right:"
            yield from self.failures(work.failures)
        yield from work.notes
        yield from self._form(work.form, work.item)

    def failures(self, failures: tuple[Failure, ...]) -> Iterator[str]:
        for failure in failures:
            # A command's line may hold values of any length, and so may its assertion.
            why = _clipped(failure.why) if failure.command else failure.why
            yield hanging(f"- {failure.id}: ", f"{why}\n{failure.text}")
            if failure.command:
                yield hanging("  $ ", _clipped(failure.command))
            for file in self.files_of(failure.request) if failure.request else ():
                full = os.path.join(self.run.store.root, file)
                if failure.command:
                    yield from (f"  | {line}" for line in artifacts.excerpt(full).splitlines())
                if file.startswith(".ww/"):
                    yield f"  ({self.path(file)})"

    def handovers(self, requests: tuple[str, ...]) -> Iterator[str]:
        for request in requests[:_HANDOVERS]:
            for entry in self.results(request)[-1:]:
                files = "".join(f" ({self.path(file)})" for file in entry.data.get("files", ()))
                yield hanging(f"From {entry.step}: ", getattr(entry.answer, "summary", "") + files)
        if (more := len(requests) - _HANDOVERS) > 0:
            yield f"From {more} more, which `ww artifacts {self.run.task}` lists"

    def results(self, request: str) -> list[Entry]:
        """Return what a request left behind: its own entry, or the hand-ins of its child task."""
        if child := self.run.child(request):
            entries = Run(self.run.store, child).journal("answer")
            return [entry for entry in entries if isinstance(entry.answer, HandIn)]
        return [entry] if (entry := self.run.result(request)) else []

    def child(self, request: StartChild) -> str:
        return hanging(
            f"Child {request.label.scope.rpartition('/')[2]}: ", request.task.requirements
        )

    def _files_of(self, request: str) -> list[str]:
        return [file for entry in self.results(request) for file in entry.data.get("files", ())]

    def _context(self, work: AgentWork) -> Iterator[str]:
        root, worker = self.run.store.root, work.worker
        if work.directory != "." or self.absolute:
            yield f"Directory: {self.path(work.directory)}"
        if worker.profile or worker.profile_text:
            file = worker.profile and library.find(root, "profile", worker.profile, worker.agent)
            text = f"follow {self.path(file)}" if file else worker.profile_text
            yield hanging("Profile: ", ": ".join(filter(None, (worker.profile, text))))
        for name, text in work.modes:
            yield hanging(f"Mode {name}: ", text)
        yield from self.handovers(work.handovers)
        if REQUIREMENTS in work.artifacts:
            yield hanging("Input, the requirements: ", self.run.state.task.requirements)
        elif work.artifact_from:
            files = [self.path(file) for each in work.artifacts for file in self.files_of(each)]
            yield f"Input, from {work.artifact_from}: {', '.join(files) or 'it saved nothing'}"
        if item := work.item:
            yield hanging(f"Item {item.id}: ", item.text)
            known = [(name, getattr(item, name)) for name in _ITEM_RECORDS] + list(item.fields)
            yield from (hanging(f"  {name}: ", value) for name, value in known if value)
        if work.label.child:
            child = self.run.state.collections["children"].records[work.label.child]
            yield hanging(f"Child {child.id}: ", child.text)
        if work.changed:
            yield f"Changed files: {some(work.changed)}"
        if len(work.changed) > _LISTED:
            yield f"All of them: {self.path(artifacts.listing(self.run, work.id, work.changed))}"

    def _instruction(self, work: AgentWork) -> Iterator[str]:
        root, worker = self.run.store.root, work.worker
        kind, file = library.resolve(root, work.action, work.target, worker.agent)
        if kind in _ACTIONS:
            where = self.path(file) if file else "" if kind == "mcp" else "its file is missing"
            yield _ACTIONS[kind].format(work.target, where)
        if work.instruction.strip() or not (kind in _ACTIONS or work.form.question):
            yield work.instruction.strip() or work.label.name
        if work.rules:
            yield "Rules:"
            yield from map(_rule, work.rules)
        if work.writes is not None and work.label.phase not in ("verify", "input"):
            yield f"Change only {', '.join(work.writes)}." if work.writes else "Change no file."
        if not worker.subagents:
            yield "Do this yourself, with no subagents."
        if worker.explicit:
            yield "Say what you are about to do before each operation, and show each edit."

    def _form(self, form: Form, item: Item | None) -> Iterator[str]:
        if form.interactive and not form.talked:
            yield "Talk this over with the operator, and go on only once they have answered."
        yield from _options("The operator chooses:", form.choices)
        if form.question:
            yield hanging("Question: ", form.question)
        yield from _options("Outcomes:", form.outcomes)
        if form.verdicts:
            yield "Rules to judge:"
            yield from map(_rule, form.verdicts)
        for step, rules in form.selections:
            yield f"Select the rules that bear on `{step}`:"
            yield from map(_rule, rules)
        for path, description in form.documents:
            yield hanging(f"Write {self.path(path)}: ", description).removesuffix(": ")
        values = [(variable.name, _meaning(variable)) for variable in form.variables]
        values += [(save.key, save.description) for save in form.metadata]
        values += [(save.path, save.description) for save in form.fields]
        yield from _options("Values:", tuple(value for value in values if value[1]))
        if form.collects:
            yield from self._collecting(form)
        elif not item and (form.needs or form.fields or form.context != "items"):
            yield from self._entries(form.context)
        if form.needs:
            yield f"Record on {'the' if item else 'every'} item: {', '.join(form.needs)}."
        for verb, condition in (("Break", form.breaks), ("Continue", form.continues)):
            if condition:
                yield hanging(f"{verb} the loop when: ", condition)

    def _collecting(self, form: Form) -> Iterator[str]:
        if form.collects == "children":
            yield f"List the child tasks; each runs `{form.child_workflow}`."
            if form.names_itself:
                yield "Give them no IDs: each gets its own when it starts."
        else:
            yield "List the items." if form.first else "Add the items that are new."
        if needed := (*form.child_fields, *filter(None, [form.identity])):
            yield f"Each needs the field {', '.join(needed)}."
        yield from self._entries("children" if form.collects == "children" else form.context)

    def _entries(self, context: str) -> Iterator[str]:
        collection = self.run.state.collections.get(context)
        for key in collection.order[:_LISTED] if collection else ():
            item = collection.records[key]  # type: ignore[union-attr]
            marks = " (resolved)" * item.resolved + " (reported)" * item.reported
            yield hanging(f"- {item.id}{marks}: ", item.text)
        if collection and len(collection.order) > _LISTED:
            yield f"- and {len(collection.order) - _LISTED} more, which `ww items` lists"


def _clipped(text: str) -> str:
    more, half = len(text) - _COMMAND, _COMMAND // 2
    return f"{text[:half]}[... {more} characters left out ...]{text[-half:]}" if more > 0 else text


def _options(title: str, options: tuple[tuple[str, str], ...]) -> Iterator[str]:
    if options:
        yield title
        yield from (hanging(f"- {label}: ", text).removesuffix(": ") for label, text in options)


def _rule(rule: Rule) -> str:
    scope = f" ({', '.join(rule.selector.paths)})" * bool(rule.selector.paths)
    return hanging(f"- {rule.id}{scope}: ", rule.text or "ww checks this when you hand in")


def _meaning(variable: Variable) -> str:
    typed = variable.schema and not variable.choices
    return f"{variable.description} Schema: {variable.schema}" if typed else variable.description
