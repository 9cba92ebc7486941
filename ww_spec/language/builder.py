"""One workflow's table of nodes as it is being built, and what each step inherits on the way."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ww_spec.language import templates
from ww_spec.language.bounds import MAX_DEPTH, check_parts
from ww_spec.language.catalog import Catalog, Offer
from ww_spec.language.config import Config
from ww_spec.language.nodes import Text, text_at
from ww_spec.language.plan import Node, Place, Pool, Settings, Worker, Workflow
from ww_spec.language.problems import Problems
from ww_spec.language.rules import Rules
from ww_spec.language.shapes import Entry

_BUILT_IN = (
    *("ww.task.id", "ww.task.slug", "ww.task.workspace_dir", "ww.task.workflows"),
    *("ww.project.name", "ww.project.dir", "ww.project.names"),
    *("ww.root", "ww.executable", "ww.choices"),
)
_OPEN_ENDED = ("ww.metadata.", "ww.project_metadata.", "ww.item.field.")
_CHILD = ("ww.child.id", "ww.child.text", "ww.child.project")


class Context(NamedTuple):
    path: str = ""  # of the step that holds this one
    worker: Worker = Worker()
    workdir: str = "task"
    writes: tuple[str, ...] | None = None
    sources: tuple[dict[str, "Source"], ...] = ()  # what `artifact_from` can name, nearest first
    artifact_from: int = 0
    can_break: bool = False
    can_continue: bool = False
    items: str = ""  # `each` in an item's stage, `once` in steps over a whole collection
    phase: str = ""
    child: str = ""  # in a child's stages: `waiting` before it has run, then `ran`
    repeating: bool = False
    fence: int = 0  # the nearest node that no `goto` may cross
    hook: str = ""  # in a hook: its phase
    handlers: tuple[str, ...] = ()  # those being written out

    def under(self, name: str) -> str:
        return f"{self.path}/{name}" if self.path else name


class Source(NamedTuple):
    node: int
    saves: bool  # it can have an artifact


class Shared:
    """What all the workflows of a project are compiled against."""

    def __init__(
        self,
        config: Config,
        settings: Settings,
        rules: Rules,
        configured: Mapping[str, Offer],
        catalog: Catalog,
        problems: Problems,
    ) -> None:
        self.config, self.settings, self.rules = config, settings, rules
        self.configured, self.catalog, self.problems = configured, catalog, problems
        self.computed = {name for offer in configured.values() for name in offer.computed}
        self.extension_values = self.computed.union(*(o.recorded for o in configured.values()))
        documents = [f"ww.documents.{name}" for name in config.documents]
        items = [f"ww.item.{name}" for name in templates.ITEM_VALUES]
        self.built_in = {*_BUILT_IN, *documents, *items, *self.extension_values}
        self.modes: dict[str, str] = {}
        self.step_names: dict[str, set[str]] = {}  # by workflow: every name and path
        self.later_key: tuple[str, Place] | None = None
        self.item_stages: Place | None = None
        self.states_items = False
        self.workflows: dict[str, Entry] = {}  # each with what it inherits
        self.child_workflows: list[Text] = []
        self.size = 0
        self.compiled: dict[str, Workflow] = {}
        self.earlier: Shared | None = None

    def with_config(self, config: Config) -> "Shared":
        """Return what another configuration is compiled against, with this one's work to reuse."""
        problems, rules = Problems(), self.rules
        if config.rules is not self.config.rules:
            rules = Rules(config.rules, self.configured, rules.files, problems)
        other = Shared(config, self.settings, rules, self.configured, self.catalog, problems)
        other.states_items = self.states_items
        common = ("handlers", "hooks", "rules", "modes", "profiles", "documents")
        if all(getattr(config, key) is getattr(self.config, key) for key in common):
            other.earlier = self
        return other

    def grow(self, at: Place, parts: int = 1) -> None:
        """Count parts of the plan, and give up on one that has too many."""
        self.size += parts
        check_parts(self.size, at, self.problems)

    def unknown(self, what: str, name: Text, known: Any) -> None:
        """Report a name that is not defined, unless what could not be read may define it."""
        if self.config.whole:
            self.problems.unknown(name.at, what, name, known)

    def later(self, entry: Entry, *keys: str) -> None:
        """Note a key that only the release with `"items": "once"` has."""
        if not self.later_key and (given := entry.given(*keys)):
            self.later_key = (given[0], entry.place(given[0]))

    def extension_part(self, reference: Text, kind: str) -> tuple[str, str] | None:
        """Return the extension and the name in `ext/VENDOR/NAME/KIND:PART`, if there is such."""
        head, _, part = reference.partition(":")
        extension, _, written = head.removeprefix("ext/").rpartition("/")
        offers = self.catalog()
        if extension not in offers:
            self.problems.unknown(reference.at, "extension", extension, offers)
        elif written != kind:
            self.problems.error(reference.at, f"expected `ext/{extension}/{kind}:NAME` here")
        elif part not in getattr(offers[extension], kind):
            known = getattr(offers[extension], kind)
            self.problems.unknown(reference.at, f"{extension} {kind[:-1]}", part, known)
        else:
            return extension, part
        return None


class Builder:
    def __init__(
        self,
        shared: Shared,
        workflow: Entry,
        lineage: list[str],
        step: Callable[["Builder", Entry, Context], Source],
    ) -> None:
        self.shared, self.problems, self.config = shared, shared.problems, shared.config
        self.workflow, self.lineage, self._step = workflow, lineage, step
        self.limits = shared.settings.limits
        self.top_level = {step["name"] for step in workflow.get("steps", ())}
        self.step_names = shared.step_names.setdefault(workflow.get("name", ""), {"init"})
        self.nodes: list[Node] = []
        self.known: set[str] = set()  # the variables that earlier steps hand back
        self.hooks: dict[str, list[Entry]] = {}
        self.steps: dict[str, tuple[int, Context]] = {}  # by path: its node, with its hooks
        self.pools: dict[str, tuple[Pool, str]] = {}  # each with the step that set it up
        self.handoff: Entry | None = None
        self.children_at: Place | None = None
        self.child_stage: Entry | None = None  # the one that runs the child
        self.links: list[Callable[[], None]] = []  # what has to wait until every step is known
        self._open: list[int] = []
        self._reads: list[list[str]] = []

    def step(self, entry: Entry, context: Context) -> Source:
        return self._step(self, entry, context)

    @contextmanager
    def node(self, name: str, path: str, at: Place, role: str = "step") -> Iterator[int]:
        """Add a node. Those added within the block are its children, and `does` completes it."""
        index = len(self.nodes)
        self.shared.grow(at)
        if len(self._open) > 4 * MAX_DEPTH:
            self.problems.give_up(at, "steps, with their hooks and assessments, nest too deep here")
        self.nodes.append(Node(index, name, path, at, None))
        self._open.append(index)
        self._reads.append([])
        yield index
        self._open.pop()
        reads = tuple(dict.fromkeys(self._reads.pop()))
        lookups = tuple(filter(self._is_outside, reads))
        begun, children = self.nodes[index], tuple(self.siblings_from(index + 1))
        filled = (children, len(self.nodes), role, reads, lookups, begun.is_source)
        self.nodes[index] = Node(index, str(name), path, at, begun.does, *filled)

    def siblings_from(self, first: int) -> list[int]:
        """Return a finished node and those added after it, without what is inside them."""
        found = []
        while first < len(self.nodes):
            found.append(first)
            first = self.nodes[first].end
        return found

    def is_last(self, step: Entry) -> bool:
        steps = self.workflow.get("steps")
        return bool(steps and steps[-1].at == step.at)

    def current(self) -> int:
        """Return the node that is being added."""
        return self._open[-1]

    @contextmanager
    def without_outer_hooks(self) -> Iterator[None]:
        hooks, self.hooks = self.hooks, {phase: [] for phase in self.hooks}
        yield
        self.hooks = hooks

    def does(self, index: int, kind: Any) -> None:
        self.nodes[index] = self.nodes[index]._replace(does=kind)

    def change(self, index: int, **changes: Any) -> None:
        self.does(index, self.nodes[index].does._replace(**changes))

    def _is_outside(self, name: str) -> bool:
        return name.startswith("ww.project_metadata.") or name in self.shared.computed

    def admits(self, entry: Entry, name: str, path: str) -> bool:
        """Say whether a `steps` filter lets a step through. An exact path wins over a name."""
        steps = entry.get("steps")
        if not steps or steps == "*":
            return True
        return path in steps or (name in steps and name not in self.top_level)

    def explains(self, text: str | None) -> str:
        """Note what a text reads whose templates stay as they are where they have no value."""
        self._reads[-1] += templates.names_in(text or "")
        return str(text or "")

    def reads(self, text: Text | None, context: Context, own: Collection[str] = ()) -> str:
        """Check and note the templates of a text that needs their values."""
        self.check_templates(text, context, own)
        return self.explains(text)

    def check_templates(
        self, text: Text | None, context: Context, own: Collection[str] = ()
    ) -> None:
        if text and ("{{" in text or "}}" in text):
            if odd := templates.malformed(text):
                advice = "write {{name}} for a value, or {{'...'}} around text with braces"
                self.problems.error(text.at, f"`{odd}` is not a template; {advice}")
            for name in templates.names_in(text):
                if name not in self.known and name not in own:
                    self._check_name(name, text, context)

    def _check_name(self, name: str, text: Text, context: Context) -> None:
        shared = self.shared
        if name in shared.built_in or name.startswith(_OPEN_ENDED):
            return
        known = {*shared.built_in, *self.known}
        if name.startswith("ww.child."):
            if not context.child:
                self.problems.error(text.at, f"{{{{{name}}}}} has a value only in `children.steps`")
                return
            if name.startswith("ww.child.field.") or name in _CHILD:
                return
            if f"ww.{name[9:]}" in shared.extension_values:
                if context.child != "ran":
                    self.problems.error(
                        text.at, f"{{{{{name}}}}} has no value before the child runs"
                    )
                return
            known = set(_CHILD)
        if any(name in each for each in _declared(self.nodes)):
            message = f"{{{{{name}}}}} is not set on every path that leads here"
            self.problems.error(text.at, message)
        elif f"ww.{name}" in known or f"ww.{name}".startswith(_OPEN_ENDED):
            self.problems.error(text.at, f"unknown value `{name}`; did you mean `ww.{name}`?")
        elif name.startswith("ww.git.") and not shared.extension_values:
            self.problems.error(
                text.at, f'{{{{{name}}}}} needs "ww/git" under `extensions` in ww.json'
            )
        else:
            shared.unknown("value", text_at(name, text.at), sorted(known))


def _declared(nodes: list[Node]) -> Iterator[list[str]]:
    for node in nodes:
        yield [variable.name for variable in getattr(node.does, "variables", ())]


def inherit(worker: Worker, entry: Entry, profiles: Mapping[str, str | None]) -> Worker:
    """Return the worker settings that an entry has, given those around it."""
    if not entry.keys() & Worker._fields:
        return worker
    changes = {key: entry[key] for key in entry.keys() & Worker._fields}
    for key in changes.keys() & {"agent", "model", "reasoning", "role"}:
        changes[key] = str(changes[key])
    if changes.get("model", worker.model) != worker.model:
        # An effort or a fallback that suits one model need not suit another.
        changes = {"reasoning": "auto" if worker.reasoning else "", "fallback_models": ()} | changes
    changes["fallback_models"] = tuple(
        map(str, changes.get("fallback_models", worker.fallback_models))
    )
    if profile := changes.pop("profile", None):
        name = profile.get("name", "") if isinstance(profile, Entry) else profile
        text = profile.get("description") if isinstance(profile, Entry) else None
        changes |= {"profile": str(name), "profile_text": str(text or profiles.get(name) or "")}
    return worker._replace(**changes)


def within(builder: Builder, entry: Entry, context: Context) -> Context:
    """Return the context with what a step sets for itself and for the steps inside it."""
    if len(entry) <= 2 and entry.keys() <= {"name", "description"}:
        return context
    writes = tuple(entry["writes"]) if "writes" in entry else context.writes
    return context._replace(
        worker=inherit(context.worker, entry, builder.config.profiles),
        workdir=str(entry.get("workdir", context.workdir)),
        writes=writes,
        phase=str(entry.get("item_phase", context.phase)),
    )
