"""An exception from an extension's code, told in one line."""

import os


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
