"""Calling a plugin's code, and telling an exception from it in one line."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, TypeVar

from ww_spec.extensions.context import HandlerError
from ww_spec.language.plan import Place
from ww_spec.language.problems import InvalidFileError, Problem

T = TypeVar("T")


def guarded(at: Place, what: str, root: str, function: Callable[..., T], *arguments: Any) -> T:
    """Call a function, and raise its failure as InvalidFileError."""
    try:
        with redirect_stdout(sys.stderr):  # ww's own output may be JSON
            return function(*arguments)
    except (Exception, SystemExit) as error:
        why = error if isinstance(error, HandlerError) else crash(error, root)
        raise InvalidFileError([Problem(at, f"{what}: {why}")]) from None


def crash(error: BaseException, root: str) -> str:
    from traceback import extract_tb

    package = os.path.dirname(os.path.dirname(__file__))
    inside = os.path.join(root, "")
    frames = [
        f for f in extract_tb(error.__traceback__) if not f.filename.startswith((package, "<"))
    ]
    # The project's own line says more than that of a library which it called.
    own = [f for f in frames if f.filename.startswith(inside) and "site-packages" not in f.filename]
    told = f"{type(error).__name__}: {error}".removesuffix(": ")
    if not frames or isinstance(error, SyntaxError):
        return told
    frame = (own or frames)[-1]
    return f"{told} ({frame.filename.removeprefix(inside)}:{frame.lineno})"
