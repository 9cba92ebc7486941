"""What the engine asks of the world. Each request's docstring names the answers that it takes.

All text is rendered. A directory is relative to the project's root. Where a field holds request
IDs, the driver has the text that goes with them: the engine keeps no artifact and no output.
"""

from typing import Any, NamedTuple

from ww_spec.language.plan import Pairs, Place, Program, Rule, Save, Selector, Variable, Worker

REQUIREMENTS = "init"  # stands among request IDs for the task's requirements


class Task(NamedTuple):
    """How a run starts."""

    workflow: str
    id: str = ""  # empty if the workflow's first step is to get one
    root: str = "<root>"
    requirements: str = ""
    project: str = ""
    runtime: str = ""
    modes: tuple[str, ...] | None = None  # None: the workflow's own
    worker: Worker = Worker()  # for steps that name no agent, model or reasoning
    parent: str = ""
    # To start with: a workflow's inputs, metadata, or `ww.parent.*`.
    values: tuple[tuple[str, str | tuple[str, ...]], ...] = ()
    user_folder: str = "<user>"
    tolerant: bool = False  # a failure ends the task, and its parent deals with it
    only: tuple[str, ...] = ()  # the operator's selection for the first pass
    seal: Any = None  # the parent's approval, which a child's commits are held to


class Label(NamedTuple):
    """The step that a request or an event belongs to."""

    name: str
    path: str
    at: Place
    workflow: str
    node: int
    role: str = "step"  # as on the node
    phase: str = ""  # repair, verify or input
    scope: str = ""  # the child task and the item or child, as in `api/c1`
    item: str = ""
    child: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.phase})" if self.phase else self.name

    @property
    def entry(self) -> str:
        """The step as a scenario names it."""
        return f"{self.title} [{self.scope}]" if self.scope else self.title


class Item(NamedTuple):
    """An item or a child task."""

    id: str = ""
    text: str = ""
    fields: Pairs = ()
    refers_to: str = ""
    depends_on: tuple[str, ...] = ()
    project: str = ""
    processed_item: str = ""
    proposed_solution: str = ""
    actual_solution: str = ""
    resolved: bool = False
    reported: bool = False
    status: str = "pending"  # in its latest pass; or in_progress, completed, failed, skipped
    why: str = ""  # it failed, was skipped or was rejected
    owes: tuple[str, ...] = ()  # what the end of the pass will look for
    unnamed: bool = False  # a child that is to get its own ID
    values: Pairs = ()  # a finished child's extension values


class Failure(NamedTuple):
    """Why a hand-in came back, or a command is to be repaired."""

    id: str  # the rule, or the command's name
    why: str
    text: str = ""  # the rule's wording
    command: str = ""
    request: str = ""  # whose output, or whose artifact, tells more
    files: tuple[str, ...] = ()  # changed outside `writes`; the agent may touch them to undo that


class Form(NamedTuple):
    """All that a hand-in must or may hold."""

    artifact: bool = False
    summary: bool = False
    variables: tuple[Variable, ...] = ()
    metadata: tuple[Save, ...] = ()
    documents: Pairs = ()  # files that must exist, each with what to write there
    fields: tuple[Save, ...] = ()  # for the current item; where there is none, for every item
    needs: tuple[str, ...] = ()  # what to record on the current item; or, with none, on every item
    interactive: bool = False
    talked: bool = False  # the conversation has ended
    choices: Pairs = ()
    choice: str = ""  # recorded so far
    question: str = ""
    outcomes: Pairs = ()  # each label and what it leads to; left out, a `Choose` follows
    breaks: str = ""  # when the agent may break the loop
    continues: str = ""
    collects: str = ""  # items or children
    first: bool = False  # nothing was collected before, so the agent decides what there is
    identity: str = ""  # the field that each new item needs
    child_workflow: str = ""
    child_fields: tuple[str, ...] = ()  # those that the parent's stages cannot do without
    names_itself: bool = False  # children added without an ID get one from their first step
    context: str = "items"  # the collection that item changes go to
    verdicts: tuple[Rule, ...] = ()
    selections: tuple[tuple[str, tuple[Rule, ...]], ...] = ()  # each later step's candidates
    disputable: tuple[str, ...] = ()


class AgentWork(NamedTuple):
    """Takes `HandIn`, `GiveUp`, `Dispute`, and any number of `Records` before those."""

    id: str
    label: Label
    instruction: str
    form: Form
    directory: str = "."
    worker: Worker = Worker()
    action: str = "prompt"
    target: str = ""
    modes: Pairs = ()
    rules: tuple[Rule, ...] = ()
    notes: tuple[str, ...] = ()  # what the agent should know about where it is
    handovers: tuple[str, ...] = ()  # the hand-ins just before
    artifact_from: str = ""
    artifacts: tuple[str, ...] = ()  # the hand-ins or children that it names; may be none
    failures: tuple[Failure, ...] = ()
    item: Item | None = None
    changed: tuple[str, ...] = ()  # what a verifier is to look at
    writes: tuple[str, ...] | None = None  # None: anything
    edits: bool = True  # whether this work is expected to change files
    follows: str = ""  # the work whose conversation this one continues
    assignment: str = ""  # in the auto runtime, the same for all that one worker is to do
    timeout: float = 0


class Choose(NamedTuple):
    """Takes `Chosen`."""

    id: str
    label: Label
    question: str
    outcomes: Pairs


class Execute(NamedTuple):
    """Takes `Ran`."""

    id: str
    label: Label
    program: Program
    directory: str = "."
    operation: str = ""  # the same for each attempt at one visit
    reads_output: bool = False  # the engine needs stdout
    must_print: str = ""  # `text`, or `items` as JSON
    edits: bool = False  # it declares files that it changes
    prints: tuple[str, ...] = ()  # if any, the only outputs that what follows can use
    changed: tuple[str, ...] | None = None  # a check's files
    values: Pairs = ()  # for a handler: its inputs, and what ww knows of the task
    settings: str = "{}"  # for a handler: its extension's settings, as JSON text

    @property
    def line(self) -> str:
        program = self.program
        if program.handler:
            return " ".join([program.handler, *program.args])
        return program.shell or " ".join(program.argv)


class Lookup(NamedTuple):
    """Asks for project metadata and extensions' values. Takes `Found`."""

    id: str
    label: Label
    names: tuple[str, ...]
    values: Pairs = ()  # what ww knows of the task
    settings: str = "{}"  # every extension's


class Survey(NamedTuple):
    """Asks how the working tree differs from an earlier one, if any. Takes `Surveyed`."""

    id: str
    label: Label
    directory: str = "."
    since: str = ""
    selectors: tuple[Selector, ...] = ()


class Stop(NamedTuple):
    """Asks the operator. Takes `Retry` and `Force` where it says so, and `Records`."""

    id: str
    label: Label
    reason: str
    message: str
    retry: str = ""  # what each decision does; empty if it is not offered
    force: str = ""
    failures: tuple[Failure, ...] = ()
    missing: str = ""  # the value that is not set, if that is the cause


class StartChild(NamedTuple):
    """Asks for a task of its own to be run. Takes `ChildStarted`, `ChildEnded` and `Records`."""

    id: str
    label: Label
    task: Task
    automatic: bool = False  # the workflow says how to start it, so nobody needs to
    started: bool = False


class Approve(NamedTuple):
    """Asks a person. Takes `Approved`, and nothing else passes it."""

    id: str
    label: Label
    text: str
    directory: str = "."
    handovers: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()  # since it was last approved
    again: bool = False


Request = AgentWork | Choose | Execute | Lookup | Survey | Stop | StartChild | Approve
