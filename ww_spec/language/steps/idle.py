"""Keys that are valid, and do nothing where they stand. Existing files have them, so they warn."""

from ww_spec.language import conflicts
from ww_spec.language.builder import Builder
from ww_spec.language.shapes import Entry

_OF_WORK = (*conflicts.WORKER_KEYS, "workdir", "writes")
_OF_STEPS = ("hooks", "assess", "artifact_from", *conflicts.AGENT_KEYS)


def in_step(builder: Builder, entry: Entry) -> None:
    if "call" in entry:
        _warn(builder, entry, _OF_WORK, "on a call; set it in the workflow that is called")
    elif "approval" in entry:
        _warn(builder, entry, (*conflicts.WORKER_KEYS, "writes"), "on an approval")
    elif "assess" in entry and entry.given("argv", "shell", "handlers"):
        where = "on a command's assessment; put it on a step of an outcome"
        _warn(builder, entry, ("interactive", "break", "continue"), where)


def key_as_name(builder: Builder, written: Entry) -> None:
    """The first pair of a step is its name and description, even in `- call: other`."""
    key, text = written["name"], written.get("description")
    workflows = builder.config.workflows
    named = {"call": workflows, "handoff_to": workflows, "handler": builder.config.handlers}
    is_key = key == "shell" or text in named.get(key, ())
    if text and is_key and not written.given(*conflicts.ACTIONS, *conflicts.CONTROLS):
        message = f"this is agent work named `{key}`; to use that key, put `name: NAME` before it"
        builder.problems.warn(key.at, message)


def in_action(builder: Builder, entry: Entry, what: str) -> None:
    """A handler may hold all that a step does, and only a step makes use of it all."""
    _warn(builder, entry, _OF_STEPS, f"where this handler is {what}; only a step has that")


def in_condition(builder: Builder, entry: Entry) -> None:
    _warn(builder, entry, (*_OF_STEPS, "variables"), "where this handler is a loop's condition")


def _warn(builder: Builder, entry: Entry, keys: tuple[str, ...], where: str) -> None:
    for key in entry.given(*keys):
        builder.problems.warn(entry.place(key), f"`{key}` has no effect {where}")
