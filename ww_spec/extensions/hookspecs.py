"""The hooks that ww calls on a plugin.

A plugin is the `conftest.py` beside a project's ww.yaml, or a module that an installed package
names in the entry point group `ww_spec.extensions`. As with pytest, a hook is known by its name,
needs no decorator, and takes only the arguments that it wants.
"""

from collections.abc import Iterable

import pluggy

from ww_spec.extensions.api import Extension

hookspec = pluggy.HookspecMarker("ww")


@hookspec
def ww_extensions(root: str) -> Iterable[Extension]:  # type: ignore[empty-body]
    """Return or yield the extensions that this plugin provides.

    It is called once for a project, by replays and real runs alike, and only if the project names
    an extension other than `ww/git`. So it declares things and does no work.

    Nothing that it returns takes effect until it is named: a handler or a mode in ww.yaml, and
    values and rule groups by a section under `extensions` in ww.json. A rule group's relative
    paths start at the folder of the file that holds this function.

    :param root: The folder of the project's ww.yaml.
    """


@hookspec(firstresult=True)
def ww_agent_client(name: str) -> object | None:
    """Return the client that launches the agent of this name, or None if it is not yours.

    It is asked for `ww run --launch NAME`, and for a step's `agent: NAME`. A client has the methods
    `command(turn)` and `reply(turn, ended)`, on the records of `ww_spec.live.launch`. It only
    describes the command: ww runs that, within the step's time limit. See docs/agents.md.

    :param name: The agent, as the operator or the workflow wrote it.
    """
