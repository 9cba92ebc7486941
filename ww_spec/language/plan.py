"""The compiled form of a project: all that the engine reads, as plain immutable values.

A workflow is a tree of nodes, stored in pre-order, so a node's ID is its index and its subtree is
the range up to `end`. Hooks, checks and verifiers are nodes too. Text still holds its templates.

Stored tasks hold these records by class and field name: add fields with a default, rename none.
"""

from typing import Any, NamedTuple

Pairs = tuple[tuple[str, str], ...]


class Place(NamedTuple):
    file: str = ""
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Variable(NamedTuple):
    name: str
    description: str = ""
    schema: str = ""  # a JSON Schema, as JSON text
    choices: tuple[str, ...] = ()  # if any, the only values that it can take


class Save(NamedTuple):
    store: str  # metadata, project_metadata, documents or item.field
    path: str
    description: str = ""
    append: bool = False
    choices: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The name that a hand-in gives a metadata value."""
        return self.path if self.store == "metadata" else f"{self.store}.{self.path}"


class Worker(NamedTuple):
    """Who should do a piece of agent work, and how."""

    agent: str = ""
    model: str = ""
    reasoning: str = ""
    fallback_models: tuple[str, ...] = ()
    role: str = "worker"
    profile: str = ""
    profile_text: str = ""
    subagents: bool = True
    explicit: bool = False


class Program(NamedTuple):
    """Something that ww runs: `argv`, `shell` with `args`, or an extension's `handler`."""

    argv: tuple[str, ...] = ()
    shell: str = ""
    handler: str = ""  # vendor/name:handler
    args: tuple[str, ...] = ()
    env: Pairs = ()
    empty: bool = False
    equals: tuple[str, ...] = ()
    at_least: float | None = None
    at_most: float | None = None
    timeout: float = 0
    idempotent: bool = False
    commits: bool = False
    outputs: tuple[str, ...] = ()  # the values that a handler returns
    files: tuple[str, ...] = ()  # what a check needs, relative to the root
    edits: bool = False  # a handler that may change any file
    switches: bool = False  # to another branch or checkout


class Selector(NamedTuple):
    """The changed files that a rule is about. An empty one is about every change."""

    paths: tuple[str, ...] = ()
    in_file: tuple[str, ...] = ()
    in_diff: tuple[str, ...] = ()


class Rule(NamedTuple):
    id: str
    text: str
    at: Place
    max_fixes: int
    selector: Selector = Selector()
    checked: bool = False  # by a command; otherwise a verifier judges it


class Main(NamedTuple):
    """The root: runs its children in order, after the step that gets the task its ID."""

    identity: int = 0
    own: tuple[int, ...] = ()  # the children that a call runs: all but the global hooks


class Group(NamedTuple):
    """Runs its children in order."""


class Hooked(NamedTuple):
    """A step between its hooks."""

    body: int
    single: bool = True  # the step has no steps inside, so one worker can do it and its hooks
    choices: Pairs = ()  # the step's, which its hooks can read too


class Work(NamedTuple):
    """Agent work. Its children are its checks, its verifiers and a verifier's repair."""

    instruction: str = ""
    action: str = "prompt"  # prompt, skill, slash_command, mcp, or auto: a skill if there is one
    target: str = ""  # the skill, slash command or MCP connection
    worker: Worker = Worker()
    workdir: str = "task"
    phase: str = ""  # `repair` for the work on a failed command
    ordinary: bool = True  # a step, as opposed to a hook: it has modes and leaves a handover
    modes: tuple[str, ...] = ()  # those that apply without being selected
    artifact: bool = True
    artifact_from: int = 0
    variables: tuple[Variable, ...] = ()
    supplies: tuple[Variable, ...] = ()  # what the commands after it need
    supplies_next: tuple[Variable, ...] | None = None  # instead, if another item or child follows
    saves: tuple[Save, ...] = ()
    interactive: bool = False
    choices: Pairs = ()
    breaks: str = ""
    continues: str = ""
    question: str = ""
    outcomes: Pairs = ()  # each label, and what it leads to
    collects: str = ""  # items or children
    child_workflow: str = ""
    guidance: str = ""
    needs: tuple[str, ...] = ()  # what the current item must hold when its pass ends
    binds_id: bool = False
    rules: tuple[Rule, ...] = ()
    checks: tuple[int, ...] = ()
    verifiers: tuple[tuple[int, tuple[str, ...]], ...] = ()  # each with the rules that it judges
    selects: tuple[int, ...] = ()  # the later steps whose judged rules it chooses
    writes: tuple[str, ...] | None = None  # None: anything
    edits: bool = True
    timeout: float = 0
    repair: int = 0  # what a failing verdict runs, in place of handing the step back
    escape: int = 0  # or the step that it jumps to


class Command(NamedTuple):
    """Something that ww runs. Its child, if it has one, is the repair for when it fails."""

    program: Program
    workdir: str = "task"
    inputs: tuple[Variable, ...] = ()
    saves: tuple[Save, ...] = ()
    instruction: str = ""  # for the operator, if it fails
    worker: Worker = Worker()
    writes: tuple[str, ...] = ()  # a command changes only what it declares
    needs: tuple[str, ...] = ()
    loads_items: bool = False
    prints: tuple[str, ...] = ()  # if any, the only outputs that what follows can use

    @property
    def edits(self) -> bool:
        return bool(self.writes) or self.program.edits


class Check(NamedTuple):
    """A command whose failure is its parent's business: a step's check, or a loop's condition."""

    rule: Rule
    program: Program
    workdir: str = "task"
    instruction: str = ""
    writes: tuple[str, ...] = ()


class Verify(NamedTuple):
    """A verifier, who judges some rules of the step above it."""

    rules: tuple[Rule, ...]
    worker: Worker = Worker()
    workdir: str = "task"


class Outcome(NamedTuple):
    label: str
    at: Place
    node: int = 0  # its work, if it has any
    stops: bool = False
    goto: int = 0
    detail: str = ""


class Assess(NamedTuple):
    """Its first child does the work and asks; the chosen outcome decides what follows."""

    question: str
    outcomes: tuple[Outcome, ...]
    offered: Pairs  # each label, and what it leads to
    repeat_until: str = ""
    again: int = 0  # what asks in later rounds


class Repeat(NamedTuple):
    """Runs its child, which is or holds an assessment, until that has the outcome `until`."""

    until: str
    again: int = 0  # where later rounds start, if not at the beginning


class Loop(NamedTuple):
    """Its first child is the body; the others are the conditions of `until`."""

    rounds: int
    per_round: bool = True
    until_resolved: bool = False


class Each(NamedTuple):
    """Runs its child for each item, or for each child task."""

    collection: str  # items or children
    assignment: str = "together"
    concurrency: int = 1
    sets_aside: bool = False  # an entry that fails does not hold up the others
    skip_resolved: bool = False
    writes: tuple[str, ...] = ()  # what the stage may write for any entry


class Once(NamedTuple):
    """Runs its children once over a collection of its own, which must then be settled."""

    worker: Worker = Worker()


class Report(NamedTuple):
    """Runs its child, and marks the current item as reported unless some of that was skipped."""


class RunChild(NamedTuple):
    workflow: str
    overrides: Pairs = ()  # templates for workflow, runtime, agent, model and reasoning
    automatic: bool = False


class Handoff(NamedTuple):
    target: str


class Parallel(NamedTuple):
    writes: tuple[tuple[str, ...], ...] = ()  # for each branch


class Call(NamedTuple):
    workflow: str
    arguments: Pairs = ()


class Approval(NamedTuple):
    text: str
    workdir: str = "task"


class Node(NamedTuple):
    id: int
    name: str
    path: str
    at: Place
    does: Any  # one of the kinds above
    children: tuple[int, ...] = ()
    end: int = 0
    role: str = "step"  # step, check, a hook's phase, or "" for plumbing that no one named
    reads: tuple[str, ...] = ()  # the names in its templates
    lookups: tuple[str, ...] = ()  # those of them that only the outside knows
    is_source: bool = False  # a later step takes its artifact

    def holds(self, other: int) -> bool:
        return self.id <= other < self.end


class Pool(NamedTuple):
    """The settings of one collection of items."""

    context: str = "items"
    identity: str = ""
    unique: tuple[str, ...] = ()
    persistent: bool = False


class Workflow(NamedTuple):
    name: str
    at: Place
    nodes: tuple[Node, ...]
    description: str = ""
    level: str = "project"
    lane: str = ""
    modes: tuple[str, ...] = ()
    runtime: str = ""
    restartable: bool = False
    manual: bool = False
    unstartable: str = ""  # why, if so
    recommends: str = ""
    pools: tuple[Pool, ...] = ()
    inputs: tuple[Variable, ...] = ()
    outputs: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()  # the metadata that reads as empty until it is appended to


class Document(NamedTuple):
    name: str
    description: str = ""
    scope: str = "task"
    path: str = ""


class Invariant(NamedTuple):
    name: str
    at: Place
    form: str  # before, completes_with, after or of: the key that names `event`
    event: str
    other: str = ""  # what `before` requires, or what never comes `after`
    since: tuple[str, ...] = ()
    since_edits: bool = False
    at_most: int = 0
    workflows: tuple[str, ...] = ()


class Limits(NamedTuple):
    rounds: int = 3
    fixes: int = 3
    auto_retries: int = 0
    handoffs: int = 10
    gotos: int = 5
    assessments: int = 5
    depth: int = 8
    timeout: float = 3600
    agent_timeout: float = 1800


class Settings(NamedTuple):
    limits: Limits = Limits()
    enabled: str = "true"  # true, false or on_request
    runtime: str = "single"
    executable: str = "ww"
    task_format: str = "TASK-{{digit}}"
    items: str = "each"
    worker_requirements: str = "full"
    extensions: str = "{}"  # each extension's settings, as JSON text


class Subproject(NamedTuple):
    name: str
    path: str
    description: str = ""
    task_format: str = ""
    extensions: str = "{}"  # already merged over the root's


class Plan(NamedTuple):
    workflows: dict[str, Workflow]
    names: tuple[str, ...]  # every workflow of the project, even if `workflows` holds only some
    settings: Settings = Settings()
    projects: tuple[Subproject, ...] = ()
    modes: Pairs = ()
    documents: tuple[Document, ...] = ()
    invariants: tuple[Invariant, ...] = ()

    def reach(self, workflow: str) -> list[str]:
        """Return the workflow and all that it can hand off to, call, or start a child in."""
        found = [workflow]
        for name in found:
            for node in self.workflows[name].nodes:
                found += [
                    target
                    for target in self._targets(node.does)
                    if target in self.workflows and target not in found
                ]
        return found

    def _targets(self, does: object) -> tuple[str, ...]:
        match does:
            case Handoff(target) | Call(target):
                return self.names if "{{" in target else (target,)
            case RunChild():
                return self.names  # whoever starts a child may name another workflow
        return ()
