"""The request for a step's agent work: what to do, its context, and the form to hand in."""

from ww_spec.engine import agents, review, values
from ww_spec.engine.requests import AgentWork, Form
from ww_spec.engine.run import Run
from ww_spec.engine.state import Scope
from ww_spec.language.plan import Node, Pairs, RunChild, Work


def request(run: Run, node: Node, scope: Scope, waived: tuple[str, ...]) -> AgentWork:
    work: Work = node.does
    reader = values.Reader(run, scope, work.workdir, work.choices)
    hidden = review.left_out(run, node, scope).union(waived) if work.rules else set()
    source = work.artifact_from
    return agents.request(
        run,
        scope,
        run.label(node, scope, work.phase),
        work.worker,
        reader.render(work.instruction),
        _form(run, node, scope, reader),
        guidance=reader.describe(work.guidance),
        continues=not work.ordinary,
        directory=reader.directory(),
        action=work.action,
        target=reader.render(work.target),
        modes=_modes(run, work, scope) if work.ordinary else (),
        rules=() if "*" in hidden else tuple([r for r in work.rules if r.id not in hidden]),
        artifact_from=run.node(scope, source).path if source else "",
        artifacts=values.artifacts(run, scope, source) if source else (),
        writes=work.writes and tuple(map(reader.render, work.writes)),
        edits=work.edits,
        timeout=work.timeout,
    )


def _modes(run: Run, work: Work, scope: Scope) -> Pairs:
    selected = run.task.modes
    if selected is None:
        selected = run.plan.workflows[scope.workflow].modes
    if not (selected or work.modes):
        return ()
    texts = dict(run.plan.modes)
    return tuple((name, texts[name]) for name in dict.fromkeys(selected + work.modes))


def _form(run: Run, node: Node, scope: Scope, reader: values.Reader) -> Form:
    work: Work = node.does
    variables = work.variables
    if work.binds_id:
        variables = () if run.task.id else variables
    if run.task.id:
        in_between = scope.more and work.supplies_next is not None
        variables += (work.supplies_next or ()) if in_between else work.supplies
    form = Form(
        artifact=work.artifact and (node.is_source or not work.collects),
        summary=work.ordinary,
        variables=agents.described(reader, variables),
        needs=work.needs,
        interactive=work.interactive,
        choices=work.choices,
        question=reader.render(work.question),
        outcomes=work.outcomes,
        breaks=reader.describe(work.breaks),
        continues=reader.describe(work.continues),
        context=scope.context,
    )
    if work.saves:
        saves = [s._replace(description=reader.describe(s.description)) for s in work.saves]
        documents = [save for save in saves if save.store == "documents"]
        form = form._replace(
            metadata=tuple(save for save in saves if save.store.endswith("metadata")),
            documents=tuple((reader.document(save.path), save.description) for save in documents),
            fields=tuple(save for save in saves if save.store == "item.field"),
        )
    if work.selects:
        targets = [run.node(scope, target) for target in work.selects]
        judged = [(t.name, tuple(r for r in t.does.rules if not r.checked)) for t in targets]
        form = form._replace(selections=tuple(judged))
    return _collecting(run, work, scope, form) if work.collects else form


def _collecting(run: Run, work: Work, scope: Scope, form: Form) -> Form:
    if work.collects == "children":
        target = run.plan.workflows[work.child_workflow]
        names_itself = bool(target.nodes[0].does.identity)
        stages = run.plan.workflows[scope.workflow].nodes
        read = [
            name for node in stages if not isinstance(node.does, RunChild) for name in node.reads
        ]
        return form._replace(
            collects="children",
            first=not run.collection("children").opened,
            child_workflow=target.name,
            child_fields=tuple(
                {name[15:]: 0 for name in read if name.startswith("ww.child.field.")}
            ),
            names_itself=names_itself,
        )
    pools = run.plan.workflows[scope.workflow].pools
    identity = next(pool.identity for pool in pools if pool.context == scope.context)
    first = not run.collection(scope.context).opened
    return form._replace(collects="items", first=first, identity=identity)
