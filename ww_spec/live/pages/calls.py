"""The commands that answer a request. Each names its step, so that a late one is refused."""

from collections.abc import Iterator
from shlex import quote

from ww_spec.engine.requests import AgentWork, Choose, Form, StartChild, Stop
from ww_spec.live.runs import Run

# What a caller has to fill in. None of these is taken as an answer.
BLANKS = (
    *("<result, in Markdown>", "<a line for the next step>", "<their words>", "<why>", "<id>"),
    *("<text>", "<value>", "<analysis>", "<what was done>", "<the request, in full>"),
)
_NEEDS = {
    "processed_item": '--processed-item "<analysis>"',
    "actual_solution": '--actual-solution "<what was done>"',
    "resolved": "--resolved true",
    "reported": "--reported true",
}


class Calls:
    def __init__(self, run: Run, root: str = "", role: str = "") -> None:
        """`root` is given if ww would not find it by itself; `role` is the options that say it."""
        self.run, self.role = run, role
        self.ww = run.plan.settings.executable + f" --root {quote(root)}" * bool(root)

    def call(self, verb: str, *words: str, step: str = "") -> str:
        named = step and f"--step{'=' if step[0] == '-' else ' '}{quote(step)}"
        return " ".join(filter(None, (self.ww, verb, quote(self.run.task), named, *words)))

    def work(self, work: AgentWork) -> Iterator[str]:
        form = work.form
        if form.collects:
            yield from self._adding(work)
        elif not work.item and form.context != "items":
            yield f"As you go: {self.call('resolve-item', '--id <id>', _NEEDS['actual_solution'])}"
            yield f"As you go: {self.call('report-item', '--id <id>')}"
        if not work.item and (wanted := list(_records(form))) and not form.collects:
            yield f"For each item: {self.call('update-item', '--id <id>', *wanted)}"
        own = _records(form) if work.item else ()
        yield self.call("complete", self.role, *_hand_in(form), *own, step=work.id)
        for flag, condition in (("--break", form.breaks), ("--continue", form.continues)):
            if condition:
                yield f"Add {flag} to {flag[2:]} the loop."
        if form.disputable:
            words = (self.role, "--rule <id>", '--reason "<why>"')
            yield f"If a check is wrong: {self.call('dispute', *words, step=work.id)}"

    def give_up(self, work: AgentWork) -> str:
        return "If you cannot: " + self.call("fail", self.role, '--error "<why>"', step=work.id)

    def choose(self, choose: Choose) -> str:
        return self.call("next", f"--outcome {_one_of(choose.outcomes)}", step=choose.id)

    def stop(self, stop: Stop) -> Iterator[str]:
        if stop.reason == "plan_changed":
            yield f"- go on with the edited workflow: {self.call('next', '--replan')}"
            yield f"- go on as it was: {self.call('next', '--keep-plan')}"
        if stop.retry:
            yield f"- {stop.retry}: {self.call('next', '--retry --yes', step=stop.id)}"
        if stop.force:
            words = '--force --reason "<why>" --yes'
            yield f"- {stop.force}: {self.call('next', words, step=stop.id)}"

    def child(self, request: StartChild) -> str:
        return self.call("start-child", quote(request.label.scope.rpartition("/")[2]))

    def _adding(self, work: AgentWork) -> Iterator[str]:
        form = work.form
        names = (*form.child_fields, *filter(None, [form.identity]), *(s.path for s in form.fields))
        fields = [_pair("--field", name, "<value>") for name in dict.fromkeys(names)]
        verb = "add-child" if form.collects == "children" else "add-item"
        words = ("--id <id>" * (not form.names_itself), '--text "<text>"', *fields)
        if form.collects == "children" and self.run.plan.projects:
            words += (f"[--project {'|'.join(each.name for each in self.run.plan.projects)}]",)
        if form.names_itself or len(words) > 2:
            yield f"For each: {self.call(verb, *words, step=work.id)}"
        else:
            yield f"Repeat --{verb[4:]} for each; for more options, see `{self.ww} {verb} --help`."


def _hand_in(form: Form) -> Iterator[str]:
    if form.artifact:
        yield '--artifact "<result, in Markdown>"'
    if form.summary:
        yield '--summary "<a line for the next step>"'
    for variable in form.variables:
        yield _pair("--variable", variable.name, f"<{'|'.join(variable.choices) or 'value'}>")
    for save in form.metadata:
        option = _pair("--metadata", save.key, f"<{'|'.join(save.choices) or 'value'}>")
        yield f"[{option}]..." if save.append else option
    if form.interactive and not form.talked:
        yield '--operator-said "<their words>"'
    if form.choices and not form.choice:
        yield f"--choice {_one_of(form.choices)}"
    if form.outcomes:
        yield f"--outcome {_one_of(form.outcomes)}"
    yield from (_pair("--verdict", rule.id, "<pass|fail: why>") for rule in form.verdicts)
    yield from (_pair("--select-rules", step, "<id,id>") for step, _ in form.selections)
    plain = not (form.child_fields or form.identity or form.fields or form.names_itself)
    if form.collects and plain:
        yield f'--{"child" if form.collects == "children" else "item"} "<id>=<text>"'


def _records(form: Form) -> Iterator[str]:
    for need in dict.fromkeys((*form.needs, *(f"field.{save.path}" for save in form.fields))):
        yield _NEEDS.get(need) or _pair("--field", need.removeprefix("field."), "<value>")


def _pair(option: str, name: str, value: str) -> str:
    return f"{option} {quote(name)}={_blank(value)}"


def _one_of(options: tuple[tuple[str, str], ...]) -> str:
    return _blank(f"<{'|'.join(label for label, _ in options)}>")


def _blank(text: str) -> str:
    return quote(text) if any(sign in text for sign in '"$`\\!') else f'"{text}"'
