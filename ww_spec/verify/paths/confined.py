"""Hypothesis at work inside a user's project, and beside a large graph."""

import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def confined() -> Iterator[None]:
    """Keep it from writing its caches into the project, and from searching the graph for cycles."""
    from tempfile import TemporaryDirectory

    from hypothesis.configuration import set_hypothesis_home_dir, storage_directory

    home = storage_directory(intent_to_write=False)
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        # On Python 3.14 it says this of its own generator.
        warnings.filterwarnings("ignore", "It looks like `register_random`")
        set_hypothesis_home_dir(folder)
        gc.freeze()
        try:
            yield
        finally:
            gc.unfreeze()
            set_hypothesis_home_dir(getattr(home, "path", str(home)))  # a Path in older releases
