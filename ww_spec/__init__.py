"""Test ww.yaml agent workflows with pytest, and run them on the same interpreter.

The names here are those that tests in Python need. They load on first use, since
every `ww` call and every pytest run imports this module.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ww_spec.engine.requests import AgentWork, Execute, Item
    from ww_spec.verify.paths.sampling import runs
    from ww_spec.verify.result import Result

__all__ = ["AgentWork", "Execute", "Item", "Result", "runs"]
_HOMES = {"Result": "verify.result", "runs": "verify.paths.sampling"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'ww_spec' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"ww_spec.{_HOMES.get(name, 'engine.requests')}"), name)
