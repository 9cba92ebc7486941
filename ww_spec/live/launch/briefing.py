"""What a launched agent is first told about a piece of work, and what it is allowed."""

import json
import os

from ww_spec.engine.requests import AgentWork, Choose, Form
from ww_spec.live import library, pages, roots
from ww_spec.live.launch import schema
from ww_spec.live.launch.contract import Turn
from ww_spec.live.pages import data
from ww_spec.live.runs import Open
from ww_spec.live.store import write_file

_FRAME = (
    "ww launched you for this one step. Do not call `ww`: it runs the checks and goes on by "
    "itself. End with your answer, in the structure that you are given."
)


def as_work(to: Open) -> Open:
    """An outcome that someone's hand-in left open is, for a launched agent, work of its own."""
    run, asked = to
    if not isinstance(asked, Choose):
        return to
    form = Form(question=asked.question, outcomes=asked.outcomes)
    work = AgentWork(asked.id, asked.label, "", form, edits=False)
    return Open(run, work._replace(timeout=run.plan.settings.limits.agent_timeout))


def first_turn(to: Open, agent: str, commands: tuple[str, ...]) -> Turn:
    run, root = to.run, to.run.store.root
    # Skills and profiles are to be looked for where the agent that really works keeps them.
    work: AgentWork = to.request._replace(worker=to.request.worker._replace(agent=agent))
    collections = [name for name, entries in run.state.collections.items() if entries.order]
    prompt = [pages.brief(Open(run, work)), *_listing(to, collections), "", _FRAME]
    action, _ = library.resolve(root, work.action, work.target, agent)
    writes = work.writes if work.edits else ()
    return Turn(
        "\n".join(prompt),
        schema.of(work, collections),
        task=run.task,
        step=work.label.entry,
        directory=os.path.normpath(os.path.join(root, work.directory)),
        store=os.path.join(root, os.path.dirname(roots.STORE)),
        writes=writes,
        documents=tuple(os.path.join(root, path) for path, _ in work.form.documents),
        commands=() if writes == () else commands,
        skills=action in ("skill", "slash_command"),
        mcp=work.target if action == "mcp" else "",
    )


def _listing(to: Open, collections: list[str]) -> list[str]:
    """Put the items and children in a file, since a launched agent cannot ask `ww items`.

    A stage has its own entry on its page, and a file for each would take quadratic time.
    """
    run, label = to.run, to.request.label
    if not collections or label.item or label.child:
        return []
    known = {
        name: list(map(data.item, run.state.collections[name].listed())) for name in collections
    }
    path = os.path.join(run.folder, "entries.json")
    write_file(path, json.dumps(known, indent=1).encode())
    return [f"The task's items and children, in full: {path}"]
