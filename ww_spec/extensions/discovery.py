"""Finding plugins and asking them for their extensions. This is slow, so it is imported late."""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

import pluggy

from ww_spec.extensions import declarations, hookspecs
from ww_spec.extensions.api import Extension
from ww_spec.extensions.crashes import guarded
from ww_spec.language.plan import Place
from ww_spec.language.problems import InvalidFileError, Problem, nearest, unknown

GROUP = "ww_spec.extensions"
_HOOKS = [name for name in vars(hookspecs) if name.startswith("ww_")]


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        # A near miss counts, so that it is refused. A conftest's other `ww_` names are its own.
        is_hook = name.startswith("ww_") and nearest(name, _HOOKS, 0.8)
        return {} if is_hook and inspect.isroutine(getattr(plugin, name)) else None


class Plugins:
    """A project's plugins. Whatever is wrong with one is raised as InvalidFileError."""

    def __init__(self, root: str, loaded: Iterable[object]) -> None:
        self._root, self._manager = root, _Manager("ww")
        self._manager.add_hookspecs(hookspecs)
        for plugin in _plugins(root, list(loaded)):
            _register(self._manager, plugin, root)

    def extensions(self, bundled: Iterable[Extension]) -> dict[str, Extension]:
        found = {extension.name: extension for extension in bundled}
        for at, caller in self._callers("ww_extensions"):
            for extension in _guarded(at, self._root, _declared, caller, self._root):
                if faults := list(declarations.faults(extension, found)):
                    raise InvalidFileError(Problem(at, fault) for fault in faults)
                folder = os.path.dirname(os.path.join(self._root, at.file))
                found[extension.name] = _anchored(extension, folder, at)
        return found

    def agent_client(self, name: str) -> object | None:
        for at, caller in reversed(self._callers("ww_agent_client")):
            client: object = _guarded(at, self._root, partial(caller, name=name))
            if client is not None:
                return client
        return None

    def _callers(self, name: str) -> list[tuple[Place, pluggy.HookCaller]]:
        """Return a caller for each plugin alone, so that a fault is laid at the right door."""
        manager, callers = self._manager, []
        for hook in getattr(manager.hook, name).get_hookimpls():
            others = [plugin for plugin in manager.get_plugins() if plugin is not hook.plugin]
            caller = manager.subset_hook_caller(name, others)
            callers.append((_place(hook.function, self._root), caller))
        return callers


def _plugins(root: str, loaded: list[object]) -> Iterator[object]:
    for point in entry_points(group=GROUP):
        yield _guarded(Place(f"entry point {point.name} ({point.value})"), root, point.load)
    yield from loaded
    path = os.path.realpath(os.path.join(root, "conftest.py"))
    known = {os.path.realpath(getattr(plugin, "__file__", None) or "") for plugin in loaded}
    if os.path.isfile(path) and path not in known:
        yield _guarded(Place("conftest.py"), root, _import_conftest, path)


def _import_conftest(path: str) -> object:
    with open(path, "rb") as file:
        if b"ww_" not in file.read():
            return None  # it is only about the project's tests, and may need all that they need
    spec = spec_from_file_location("ww_conftest", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = module_from_spec(spec)
    sys.path.insert(0, os.path.dirname(path))  # as pytest does
    sys.dont_write_bytecode = True  # a __pycache__ would count as the task's work
    spec.loader.exec_module(module)
    return module


def _register(manager: _Manager, plugin: object, root: str) -> None:
    if plugin is None or manager.is_registered(plugin):
        return
    hooks = [name for name in dir(plugin) if manager.parse_hookimpl_opts(plugin, name) is not None]
    try:
        manager.register(plugin, str(id(plugin)))
        manager.check_pending()
    except pluggy.PluginValidationError:
        raise InvalidFileError(
            Problem(_place(getattr(plugin, name), root), fault)
            for name in hooks
            for fault in _hook_faults(name, getattr(plugin, name))
        ) from None


def _hook_faults(name: str, function: Callable[..., Any]) -> list[str]:
    if name not in _HOOKS:
        return [unknown("hook", name, _HOOKS)]
    offered = inspect.signature(getattr(hookspecs, name)).parameters
    odd = [taken for taken in inspect.signature(function).parameters if taken not in offered]
    return [f"{name}: {unknown('argument', taken, offered)}" for taken in odd]


def _declared(caller: pluggy.HookCaller, root: str) -> list[Any]:
    [returned] = caller(root=root) or [None]
    several = isinstance(returned, Iterable) and not isinstance(returned, Extension | str | dict)
    return list(returned) if several else [returned]


def _anchored(extension: Extension, folder: str, at: Place) -> Extension:
    rules = {
        group: [os.path.normpath(os.path.join(folder, path)) for path in paths]
        for group, paths in extension.rules.items()
    }
    for group, paths in rules.items():
        if missing := [path for path in paths if not os.path.exists(path)]:
            message = f"{extension.name}: rule group `{group}`: there is no {missing[0]}"
            raise InvalidFileError([Problem(at, message)])
    return extension._replace(rules=rules)


def _guarded(at: Place, root: str, function: Callable[..., Any], *arguments: Any) -> Any:
    return guarded(at, "the plugin cannot be loaded", root, function, *arguments)


def _place(function: Any, root: str) -> Place:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None:
        return Place(repr(function))
    return Place(code.co_filename.removeprefix(os.path.join(root, "")), code.co_firstlineno)
