"""Invariants as written, checked against the workflows that they are about."""

from collections.abc import Iterable, Iterator

from ww_spec.language.plan import Assess, Handoff, Invariant, Plan, Work, Workflow
from ww_spec.language.problems import Problems
from ww_spec.language.shapes import Entry

_FORMS = {"before": "requires", "after": "never", "of": "", "completes_with": ""}


def events(workflow: Workflow, names: Iterable[str] = ()) -> Iterator[str]:
    """Yield every way to name something that can happen in a workflow."""
    for node in workflow.nodes[1:]:
        does, labels = node.does, []
        if isinstance(does, Assess):
            labels = [outcome.label for outcome in does.outcomes]
        elif isinstance(does, Handoff):
            labels = list(names)
        elif isinstance(does, Work):
            labels = [label for label, _ in does.choices]
            labels += ["break"] * bool(does.breaks) + ["continue"] * bool(does.continues)
        for name in (node.name, node.path):
            yield from [name] * bool(node.role)
            yield from (f"{name}={label}" for label in labels)


def with_invariants(plan: Plan, entries: Iterable[Entry], problems: Problems) -> Plan:
    """Return the plan with more invariants to keep."""
    entries = list(entries)
    if not entries:
        return plan
    held = {name: set(events(workflow, plan.names)) for name, workflow in plan.workflows.items()}
    found = []
    for entry in entries:
        form = next((form for form in _FORMS if form in entry), None)
        if form is None:
            continue
        about = entry.get("workflows", ())
        for name in about:
            if name not in plan.workflows:
                problems.unknown(name.at, "workflow", name, plan.workflows)
        reached = [other for name in about if name in held for other in plan.reach(name)]
        own = set().union(*(held[name] for name in reached or held))
        anywhere = set().union(*held.values())
        since = entry.get("since", [])
        edits = since == "edits" or ("edits" in since and "edits" not in anywhere)
        since = [] if since == "edits" else [e for e in since if not (edits and e == "edits")]
        other = entry.get(_FORMS[form], "")
        for event, known in [(entry[form], own), *((e, anywhere) for e in [other, *since] if e)]:
            if event not in known:
                problems.unknown(event.at, "step, hook or outcome", event, sorted(known))
        found.append(
            Invariant(
                name=str(entry["name"]),
                at=entry.at,
                form=form,
                event=str(entry[form]),
                other=str(other),
                since=tuple(map(str, since)),
                since_edits=edits,
                at_most=entry.get("at_most", 0),
                workflows=tuple(map(str, about)),
            )
        )
    return plan._replace(invariants=plan.invariants + tuple(found))
