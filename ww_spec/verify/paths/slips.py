"""What is valid as written, but hardly what was meant."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ww_spec.language import conflicts, globs, templates
from ww_spec.language.config import Config
from ww_spec.language.grammar import PHASES
from ww_spec.language.nodes import Text
from ww_spec.language.plan import Handoff, Place, Rule, Work
from ww_spec.language.problems import nearest, one_of
from ww_spec.language.project import Project
from ww_spec.language.shapes import Entry
from ww_spec.language.steps import parts
from ww_spec.verify.paths import handlers, uses, waivers
from ww_spec.verify.paths.comments import Comment
from ww_spec.verify.paths.finding import Finding
from ww_spec.verify.written import Spot

_CONTENT = ("description", *conflicts.ACTIONS, *conflicts.CONTROLS, "items", "children", "handler")
_LISTS_OF_WORK = ("steps", "loop", "parallel", "handlers", "until", *PHASES)
_PROSE = frozenset(
    {"description", "question", "assess", "break", "continue", "on_failure_instruction", "text"}
    | {"items", "rules", "analyze", "resolve", "report", "argv", "args"}
)
_JOINING = "and|or|of|on|in|at|to|by|with|from|into"
_DANGLING = re.compile(rf"(?i)\b({_JOINING}|for|as|after|before|like|a|an|the|each|every|its)$")


def find(project: Project, spots: list[Spot], comments: list[Comment]) -> list[Finding]:
    misspelt = list(_near_handlers(project.config, spots))
    found = [
        *_remarks(project),
        *misspelt,
        *_unused_handlers(project, spots, {finding.subject for finding in misspelt}),
        *_idle_hooks(project),
        *_idle_modes(project),
        *_idle_rules(project),
        *_cut_short(project.config, comments),
    ]
    return [f for f in found if not (f.code == "never-applies" and is_outside(f.at.file))]


def is_outside(file: str) -> bool:
    """Say whether a file lies outside the project. It is for others too, so not all need apply."""
    return os.path.isabs(file) or os.path.normpath(file).startswith(os.pardir + os.sep)


def _remarks(project: Project) -> Iterator[Finding]:
    nodes = uses.nodes_of(project.plan.workflows.values())
    handoffs = {node.at for node in nodes if isinstance(node.does, Handoff)}
    for remark in project.remarks:
        # A handoff to nowhere is an error, which comes with its path.
        if remark.severity == "warning" and remark.at not in handoffs:
            yield Finding("no-effect", remark.at, remark.message)


def _bare_name(spot: Spot) -> Text | None:
    """Return the name of a step or hook that has nothing else to say what it does."""
    listed = len(spot.route) > 2 and spot.route[-2] in _LISTS_OF_WORK
    name: Text | None = spot.entry.get("name")
    is_bare = listed and name != "assess" and not handlers.action(spot).given(*_CONTENT, "assess")
    return name if is_bare else None


def _near_handlers(config: Config, spots: list[Spot]) -> Iterator[Finding]:
    known = {variant: name for name in config.handlers for variant in _variants(name)}
    for spot in spots if known else ():
        name = _bare_name(spot)
        if not name or name in config.handlers:
            continue
        # A long name can take two slips; but another beginning, as in `rebuild`, is another word.
        alike = [other for other in config.handlers if other[0] == name[0] and len(other) > 7]
        close = min((known[v] for v in _variants(name) if v in known), default="")
        if close := close or nearest(name, alike, 0.83):
            message = (
                f"`{name}` is no handler, so an agent gets it with no instruction; "
                f"did you mean `{close}`?"
            )
            yield Finding("near-handler", spot.entry.at, message, close)


def _variants(name: str) -> set[str]:
    """Two names share one of these if a letter was dropped, added, changed or swapped."""
    plain = re.sub(r"[-_.]", "", name.lower())
    shorter = {plain[:n] + plain[n + 1 :] for n in range(len(plain))} if len(plain) > 2 else set()
    return {plain, *shorter}


def _unused_handlers(project: Project, spots: list[Spot], meant: set[str]) -> Iterator[Finding]:
    repairs = [(spot, "fix-rule-violations") for spot in spots if spot.route[-1] == "verification"]
    named: dict[str, set[str]] = {}  # by the handler that names them, or by ""
    for spot, name in (*handlers.copies(project), *repairs):
        named.setdefault(spot.route[1] if spot.route[0] == "handlers" else "", set()).add(name)
    used = [""]
    for owner in used:
        used += named.get(owner, set()).difference(used)
    for name, handler in project.config.handlers.items():
        if name not in used and name not in meant:
            yield Finding("never-applies", handler.at, f"no step or hook uses the handler `{name}`")


def _idle_hooks(project: Project) -> Iterator[Finding]:
    config, plan = project.config, project.plan

    def lineage(name: str) -> list[str]:
        parent = config.workflows[name].get("inherit")
        return [name, *(lineage(parent) if parent else ())]

    for hook in (hook for hooks in config.hooks.values() for hook in hooks):
        if not (isinstance(hook.get("workflows"), list) and isinstance(hook.get("steps"), list)):
            continue
        admitted = [
            each.name
            for each in plan.workflows.values()
            if parts.applies_to(
                hook, lineage(each.name) + (lineage(each.lane) if each.lane else [])
            )
        ]
        steps = {"init"}.union(
            *({node.name, node.path} for name in admitted for node in plan.workflows[name].nodes)
        )
        for step in hook["steps"]:
            if step not in steps:
                where = one_of(hook["workflows"])
                message = f"this hook never applies to `{step}`: there is no such step in {where}"
                yield Finding("never-applies", step.at, message)


def _work(project: Project) -> list[Work]:
    nodes = uses.nodes_of(project.plan.workflows.values())
    return [node.does for node in nodes if isinstance(node.does, Work)]


def _idle_modes(project: Project) -> Iterator[Finding]:
    filtered = [mode for mode in project.config.modes.values() if mode.given("workflows", "steps")]
    applied = {name for work in _work(project) for name in work.modes} if filtered else set()
    for mode in filtered:
        if mode["name"] not in applied:
            message = f"the filter of the mode `{mode['name']}` lets no agent's step through"
            yield Finding("never-applies", mode.at, message)


def _idle_rules(project: Project) -> Iterator[Finding]:
    given: dict[Place, list[tuple[Rule, Work]]] = {}
    for work in _work(project):
        for rule in work.rules:
            given.setdefault(rule.at, []).append((rule, work))
    for name in project.config.rules:
        members = project.shared.rules.members[name]
        if members and not any(member.entry.at in given for member in members):
            message = f"no agent's step gets the rules of `{name}`"
            yield Finding("never-applies", name.at, message)
    for at, pairs in given.items():
        rule = pairs[0][0]
        if rule.checked and not any(_may_touch(work, rule.selector.paths) for _, work in pairs):
            message = (
                f"the check of `{rule.id}` never runs: no step that has it may write its paths"
            )
            yield Finding("never-applies", at, message)


def _may_touch(work: Work, paths: tuple[str, ...]) -> bool:
    if work.writes is None or not paths:
        return True
    allowed = [templates.render(glob, lambda _: "*") for glob in work.writes]
    return any(globs.overlap(path, glob) for path in paths for glob in allowed)


def _cut_short(config: Config, comments: list[Comment]) -> Iterator[Finding]:
    close = {c.follows: c for c in comments if c.follows and not waivers.is_waiver(c)}
    if not close:
        return
    whole = {part: getattr(config, part) for part in ("workflows", "handlers", "modes", "hooks")}
    texts = {text.at: text for text in _prose(whole | {"documents": config.documents})}
    texts |= {text.at: text for text in config.profiles.values() if isinstance(text, Text)}
    for at, comment in close.items():
        if at in texts and _reads_on(texts[at], comment):
            message = (
                f"YAML takes `#{comment.text[:40]}` for a comment, so this text ends before it; "
                "quote the text, or put two spaces before a real comment"
            )
            yield Finding("cut-short", at, message)


def _prose(value: Any, wanted: bool = False) -> Iterable[Text]:
    if isinstance(value, Text):
        return [value] * wanted
    if isinstance(value, list):
        return [text for each in value for text in _prose(each, wanted)]
    pairs = value.items() if isinstance(value, dict) else ()
    keyed = isinstance(value, Entry)
    return [text for key, each in pairs for text in _prose(each, keyed and key in _PROSE)]


def _reads_on(text: str, comment: Comment) -> bool:
    """Say whether a comment looks like the rest of the sentence before it."""
    rest = comment.text
    if comment.gap != 1 or not rest.strip():
        return False
    if rest[0].isdigit():
        return True
    if text.endswith((".", "!", "?")):
        return False
    word = rest.split()[0]
    goes_on = word in _JOINING.split("|") or (word.islower() and rest.rstrip()[-1] in ".?")
    return not rest[0].isspace() or goes_on or bool(_DANGLING.search(text))
