"""The rules between the keys of one mapping, which no shape can state."""

import posixpath
import re

from ww_spec.language import templates
from ww_spec.language.nodes import Text
from ww_spec.language.problems import Problems, one_of
from ww_spec.language.shapes import Entry

STANDARD_OUTCOMES = ("positive", "negative", "mixed")
BRANCH_KEYS = ("question", "outcomes", *STANDARD_OUTCOMES, "repeat_until")
MODEL_KEYS = ("agent", "model", "reasoning", "fallback_models")
WORKER_KEYS = (*MODEL_KEYS, "profile", "role", "subagents", "explicit")
ASSESSMENT_SETTINGS = (
    *WORKER_KEYS,
    *("description", "hooks", "rules", "variables", "saves", "workdir", "writes", "artifact"),
    *("artifact_from", "interactive", "choices", "break", "continue", "verification", "timeout"),
)
ACTIONS = ("kind", "mcp", "argv", "shell", "action", "handlers")
COMMAND_KEYS = ("args", "env", "assert", "idempotent")
CONTAINERS = ("steps", "loop", "parallel")
# What a step is, if it is not one piece of work.
CONTROLS = (*CONTAINERS, "call", "approval", "handoff_to", "workflow")
AGENT_KEYS = ("rules", "break", "continue", "select_rules_for", "verification")
_BUILT_IN_STAGE = ("analyze", "resolve", "report", "variables", "saves", "interactive", "choices")
_FOREIGN_GLOB = re.compile(r"^!|\\|\{[^{},]*+,[^{}]*+\}")  # other tools' syntax
_FORMS = {
    "before": ("requires", "since"),
    "completes_with": (),
    "after": ("never",),
    "of": ("at_most",),
}


def _exclusive(entry: Entry, problems: Problems, *keys: str) -> None:
    given = entry.given(*keys)
    if len(given) > 1:
        problems.error(entry.place(given[1]), f"`{given[1]}` cannot stand beside `{given[0]}`")


def _apart(entry: Entry, problems: Problems, key: str, *others: str) -> None:
    if key in entry.places:
        for other in entry.given(*others):
            problems.error(entry.place(other), f"`{other}` cannot stand beside `{key}`")


def _needs(entry: Entry, problems: Problems, keys: tuple[str, ...], *needed: str) -> None:
    for key in entry.given(*keys):
        if not entry.given(*needed) and entry.get(key, True) is not None:
            problems.error(entry.place(key), f"`{key}` needs {one_of(needed)} beside it")


def _alone(entry: Entry, problems: Problems, why: str, *allowed: str) -> None:
    for key in entry.places:
        if key not in allowed:
            problems.error(entry.place(key), f"`{key}` cannot stand here: {why}")


def repeated(names: list[Text], what: str, problems: Problems) -> None:
    """Refuse each name that an earlier one has taken."""
    seen: dict[str, Text] = {}
    for name in names:
        first = seen.setdefault(name, name)
        if first is not name:
            line = first.at.line
            problems.error(name.at, f"{what} `{name}` is already on line {line}")


def profile(entry: Entry, problems: Problems) -> None:
    if not entry.places:
        problems.error(entry.at, "a profile needs `name` or `description`")


def condition(entry: Entry, problems: Problems) -> None:
    if not entry.places:
        problems.error(entry.at, "a condition needs `equals`, `at_least` or `at_most`")


def _program(entry: Entry, problems: Problems) -> None:
    _needs(entry, problems, ("args", "env"), "shell")
    _needs(entry, problems, ("assert", "idempotent", "files"), "argv", "shell")
    if entry.get("argv") and not entry["argv"][0].strip():
        problems.error(entry.place("argv"), "the first entry of `argv` must name a program")
    if names := templates.names_in(entry.get("shell", "")):
        problems.error(
            entry["shell"].at,
            f"shell source cannot hold {{{{{names[0]}}}}}; pass the value in `args` or `env`",
        )
    words = [entry.get("shell", ""), *entry.get("argv", ()), *entry.get("args", ())]
    words += entry.get("env", {}).values()
    if any("\0" in word for word in words):
        problems.error(entry.at, "a command cannot hold a NUL character")
    if "files" in entry and not any(("ww.root" in w or "WW_ROOT" in w) for w in words):
        message = "a check must reach its `files` through {{ww.root}} or $WW_ROOT"
        problems.error(entry.place("files"), message)
    for path in entry.get("files", ()):
        _inside(path, problems)


def _inside(path: Text, problems: Problems) -> None:
    if posixpath.isabs(path) or ".." in path.split("/"):
        problems.error(path.at, f"`{path}` must be a relative path with no `..`")


def _glob(glob: Text, problems: Problems) -> None:
    if foreign := _FOREIGN_GLOB.search(glob):
        message = (
            f"`{foreign[0]}` is plain text in a glob; list each pattern, with `*`, `?` and `/`"
        )
        problems.warn(glob.at, message)


def rule_file(entry: Entry, problems: Problems) -> None:
    for glob in entry.get("paths", ()):
        _glob(glob, problems)


def check(entry: Entry, problems: Problems) -> None:
    _exclusive(entry, problems, "argv", "shell")
    _program(entry, problems)
    if not entry.given("argv", "shell"):
        problems.error(entry.at, "a check needs `argv` or `shell`")


def rule(entry: Entry, problems: Problems) -> None:
    _exclusive(entry, problems, "argv", "shell")
    _program(entry, problems)
    _needs(entry, problems, ("timeout",), "argv", "shell")
    if not entry.given("text", "argv", "shell"):
        problems.error(entry.at, "a rule needs `text`, `argv` or `shell`")


def action(entry: Entry, problems: Problems) -> None:
    if entry.get("mcp", "") is None:
        del entry["mcp"], entry.places["mcp"]
    if "/" in entry.get("name", ""):
        why = "an extension defines its own handler"
        _alone(entry, problems, why, "name", "args", "workdir", "workflows", "steps")
        return
    _exclusive(entry, problems, *ACTIONS)
    _apart(entry, problems, "action", *COMMAND_KEYS)
    _apart(entry, problems, "handlers", "variables", "saves")
    if "action" in entry:
        _write_out(entry, problems)
    _program(entry, problems)
    for path in entry.get("writes", ()):
        _inside(path, problems)
        _glob(path, problems)
    variables = entry.get("variables") or ()
    repeated([v if isinstance(v, Text) else v["name"] for v in variables], "variable", problems)
    _saves(entry.get("saves") or [], problems)


def _write_out(entry: Entry, problems: Problems) -> None:
    """Replace the `action` form with the keys that it stands for."""
    registry: Entry = entry.pop("action")
    at, kind = entry.places.pop("action"), registry["type"]
    needed = {"cli": ("argv", "shell"), "mcp": ("mcp",)}.get(kind)
    if needed is None:
        entry.put("kind", kind, at)
    elif not registry.given(*needed):
        problems.error(at, f"an action of type `{kind}` needs {one_of(needed)}")
    for key in registry.keys() - {"type"}:
        entry.put(key, registry[key], registry.place(key))
    _exclusive(entry, problems, *ACTIONS)


def _saves(saves: list[Entry], problems: Problems) -> None:
    repeated([save["name"] for save in saves], "the path", problems)
    paths = {save["name"] for save in saves}
    for save in saves:
        name = save["name"]
        if "metadata" not in name.partition(".")[0]:
            if "append" in save:
                problems.error(save.place("append"), "only metadata can be appended to")
            continue
        for cut in (index for index, character in enumerate(name) if character == "."):
            if name[:cut] in paths:
                problems.error(name.at, f"`{name}` lies inside `{name[:cut]}`, which is a value")


def hook(entry: Entry, problems: Problems) -> None:
    scope = ("workflows", "steps")
    if "handoff_to" in entry.places:
        allowed = ("handoff_to", "name", "description", *MODEL_KEYS, *scope)
        _alone(entry, problems, "a transition does nothing else", *allowed)
    elif "handlers" in entry.places and "name" not in entry.places:
        shared = ("handlers", "on_failure", "on_failure_instruction", *scope)
        _alone(entry, problems, "it belongs on the members of `handlers`", *shared)
    elif not entry.given("name", "argv", "shell", "mcp", "action"):
        problems.error(entry.at, "a hook needs a name, a command, `mcp` or `handlers`")
    else:
        action(entry, problems)


def step(entry: Entry, problems: Problems) -> None:
    for key in ("steps", "approval"):
        if key in entry and entry[key] in (None, False):
            del entry[key], entry.places[key]
    if entry.get("name") == "assess" and "assess" not in entry.places:
        if entry.get("description"):
            entry.put("assess", entry.pop("description"), entry.places.pop("description"))
        elif not entry.given("handler", *ACTIONS, *CONTROLS):
            problems.error(entry.at, "`assess` needs a question")
    _distinct_steps(entry, problems)
    action(entry, problems)
    if "/" in entry.get("name", ""):
        _apart(entry, problems, "args", "steps")
    elif len(entry.places) > 2 or "description" not in entry.places:
        combination(entry, problems)


def _distinct_steps(entry: Entry, problems: Problems) -> None:
    for key in CONTAINERS:
        repeated([each["name"] for each in entry.get(key) or ()], "step", problems)


def combination(entry: Entry, problems: Problems) -> None:
    """Check a step's keys against each other: its own, and again with a handler's under them."""
    _exclusive(entry, problems, *CONTROLS, "items", "children")
    _exclusive(entry, problems, "handlers", "items", "children")
    _needs(entry, problems, ("max_rounds", "assignment", "until"), "loop")
    _needs(entry, problems, ("with",), "call")
    if "start_child" in entry.places and "workflow" not in entry.places:
        problems.error(entry.place("start_child"), "`start_child` needs `workflow` beside it")
    _apart(entry, problems, "items", "item_phase")
    for control in entry.given(*CONTROLS)[:1]:
        _apart(entry, problems, control, *ACTIONS, *AGENT_KEYS, "choices", "timeout")
        for key in entry.given("variables", "saves", "interactive"):
            if entry.get(key) and not (key == "saves" and _only_fields(entry[key])):
                _apart(entry, problems, control, key)
    if "handoff_to" in entry.places:
        allowed = ("handoff_to", "name", "description", *MODEL_KEYS)
        _alone(entry, problems, "a transition does nothing else", *allowed)
    if "workflow" in entry.places:
        own = ("workflow", "start_child", "name", "description")
        _alone(entry, problems, "this stage only runs the child", *own)
    if "handler" not in entry.places:
        _conversation(entry, problems)
    if entry.get("learnable") and entry.get("artifact") is False:
        problems.error(entry.place("learnable"), "`learnable` needs an artifact")


def _only_fields(saves: list[Entry]) -> bool:
    return all(save["name"].startswith("item.") for save in saves)


def _conversation(entry: Entry, problems: Problems) -> None:
    if "choices" in entry.places and not entry.get("interactive", "interactive" in entry.places):
        problems.error(entry.place("choices"), "`choices` needs `interactive: true` beside it")
    if entry.get("interactive") and entry.get("role") == "worker":
        problems.error(entry.place("role"), "an interactive step is always the manager's")
    repeated([choice["name"] for choice in entry.get("choices", ())], "the choice", problems)


def outcome(entry: Entry, problems: Problems) -> None:
    for key in entry.given("stop_workflow", "goto")[:1]:
        _exclusive(entry, problems, key, *entry.places)
    if entry.get("stop_workflow") is False:
        problems.error(entry.place("stop_workflow"), "`stop_workflow` can only be `true`")
    if isinstance(entry.get("goto"), list) and len(entry["goto"]) > 2:
        problems.error(entry.place("goto"), "`goto` takes a step's path and at most one detail")
    _exclusive(entry, problems, "handler", "steps", "handlers")
    step(entry, problems)


def assessment(entry: Entry, problems: Problems) -> None:
    _exclusive(entry, problems, "question", "assess")
    _apart(entry, problems, "outcomes", *STANDARD_OUTCOMES)
    if not entry.given("question", "assess"):
        problems.error(entry.at, "this assessment has no `question`")
    declared = [
        *entry.get("outcomes", {}).values(),
        *map(entry.get, entry.given(*STANDARD_OUTCOMES)),
    ]
    only_stops = all(each is not None and "stop_workflow" in each for each in declared)
    if only_stops and declared:
        at = entry.place(entry.given("outcomes", *STANDARD_OUTCOMES)[0])
        problems.error(
            at, "at least one outcome needs work; for a plain gate, write `assess: QUESTION`"
        )


def items(entry: Entry, problems: Problems) -> None:
    _apart(entry, problems, "steps", *_BUILT_IN_STAGE)
    _distinct_steps(entry, problems)
    _conversation(entry, problems)
    _saves(entry.get("saves") or [], problems)


def children(entry: Entry, problems: Problems) -> None:
    _exclusive(entry, problems, "workflow", "steps")
    _distinct_steps(entry, problems)
    _needs(entry, problems, ("assignment",), "steps")
    if not entry.given("workflow", "steps"):
        problems.error(entry.at, "`children` needs `workflow` or `steps`")


def workflow(entry: Entry, problems: Problems) -> None:
    _apart(entry, problems, "inherit", "steps", "hooks")
    _distinct_steps(entry, problems)
    if not entry.given("steps", "inherit"):
        problems.error(entry.at, f"workflow `{entry['name']}` has no `steps`")
    repeated([variable["name"] for variable in entry.get("inputs", ())], "input", problems)


def document(entry: Entry, problems: Problems) -> None:
    if path := entry.get("path"):
        _inside(path, problems)
        if entry.get("scope", "task") != "task" and templates.names_in(path):
            problems.error(path.at, "only a task's document can have a template in its path")


def invariant(entry: Entry, problems: Problems) -> None:
    _exclusive(entry, problems, *_FORMS)
    if not entry.given(*_FORMS):
        problems.error(entry.at, f"an invariant needs {one_of(_FORMS)}")
    for form, parts in _FORMS.items():
        _needs(entry, problems, parts, form)
        _needs(entry, problems, (form,), *parts[:1] or ("workflows",))
