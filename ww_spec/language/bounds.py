"""How large a plan may grow. Handlers, hooks and `inherit` multiply, so they are measured first."""

from collections.abc import Iterator, Mapping

from ww_spec.language.plan import Place
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import Entry

MAX_PARTS = 500_000  # of a whole plan
MAX_HANDLER_PARTS = 20_000
MAX_DEPTH = 40  # of steps in steps, handlers in handlers, groups of rules, and `inherit`

_STEP_LISTS = ("steps", "loop", "parallel")
_HOLDS_NO_WORK = frozenset({"variables", "saves", "choices", "profile", "rules", "assert"})


def check_parts(size: int, at: Place, problems: Problems) -> None:
    if size > MAX_PARTS:
        problems.give_up(at, f"the plan would have over {MAX_PARTS:,} parts")


def check_handlers(handlers: Mapping[str, Entry], problems: Problems) -> None:
    """Raise InvalidFileError for a handler that is too large or too deep to write out."""
    measured: dict[str, tuple[int, int]] = {}

    def measure(name: str, above: int) -> tuple[int, int]:
        if name not in measured:
            measured[name] = (0, 0)  # one that includes itself is reported where it does
            size, depth = 1, above + 1
            for used in _names_used(handlers[name]) if depth <= MAX_DEPTH else ():
                more, below = measure(used, above + 1) if used in handlers else (1, 0)
                size, depth = size + more, max(depth, above + 1 + below)
            if depth > MAX_DEPTH:
                problems.give_up(handlers[name].at, f"handlers nest more than {MAX_DEPTH} deep")
            if size > MAX_HANDLER_PARTS:
                message = f"written out, `{name}` would have over {MAX_HANDLER_PARTS:,} parts"
                problems.give_up(handlers[name].at, message)
            measured[name] = (size, depth - above)
        return measured[name]

    for name in handlers:
        measure(name, 0)


def check_size(
    workflows: Mapping[str, Entry],
    handlers: Mapping[str, Entry],
    step_hooks: list[Entry],
    problems: Problems,
) -> None:
    """Raise InvalidFileError if a count that is never too high shows that the plan is too large."""
    everywhere = sum(not hook.given("workflows", "steps", "handoff_to") for hook in step_hooks)
    counted: dict[int, int] = {}

    def steps_in(entry: Entry, depth: int = 0) -> int:
        key = id(entry)
        if key not in counted and depth < MAX_DEPTH:
            counted[key] = 0  # a handler that includes itself is reported where it does
            inside = [step for name in _STEP_LISTS for step in entry.get(name) or ()]
            counted[key] = len(inside) + sum(steps_in(source(step), depth + 1) for step in inside)
        return counted.get(key, 0)

    def source(step: Entry) -> Entry:
        is_bare = step.keys() <= {"name", "handler"}
        return handlers.get(step.get("handler", step["name"]), step) if is_bare else step

    size = 0
    for workflow in workflows.values():
        size += steps_in(workflow) * (1 + everywhere)
        check_parts(size, workflow.at, problems)


def _names_used(handler: Entry) -> Iterator[str]:
    """Yield, for a handler and each part of it, the name of the handler that it may copy."""
    todo: list[object] = [handler]
    while todo:
        part = todo.pop()
        if isinstance(part, Entry):
            own = part is handler or part.given("description", "argv", "shell", "steps", "loop")
            yield part.get("handler") or ("" if own else part.get("name", ""))
            todo += [value for key, value in part.items() if key not in _HOLDS_NO_WORK]
        elif isinstance(part, list | dict):
            todo += part.values() if isinstance(part, dict) else part
