"""One module for each kind of node. `machine` says what a module provides."""

from importlib import import_module
from typing import Any

from ww_spec.language import plan

_MODULES: dict[type, str] = {
    plan.Approval: "approval",
    plan.Assess: "assess",
    plan.Call: "call",
    plan.Check: "check",
    plan.Command: "command",
    plan.Each: "each",
    plan.Group: "group",
    plan.Handoff: "handoff",
    plan.Hooked: "hooked",
    plan.Loop: "loop",
    plan.Main: "main",
    plan.Once: "once",
    plan.Parallel: "parallel",
    plan.Repeat: "repeat",
    plan.Report: "report",
    plan.RunChild: "child",
    plan.Verify: "verifier",
    plan.Work: "work",
}
_loaded: dict[type, Any] = {}

# A named one of these starts and is done along with the steps inside it.
CONTAINERS = frozenset({plan.Group, plan.Loop, plan.Parallel, plan.Call})
CONCURRENT = frozenset({plan.Each, plan.Parallel})  # these have `fill`
COMMANDS = frozenset({plan.Command, plan.Check})


def of(node: plan.Node) -> Any:
    # Loaded on use: a call of `ww` meets only a few kinds.
    kind = type(node.does)
    if kind not in _loaded:
        _loaded[kind] = import_module(f"{__name__}.{_MODULES[kind]}")
    return _loaded[kind]
