"""What every command starts with."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ww_spec.language.project import Project


class UsageError(Exception):
    """The call cannot be carried out. `main` prints the message, as it does InvalidFileError's."""


def parser(command: str, description: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(prog=f"ww {command}", description=description)
    made.add_argument("--root", help="the project's folder (default: the nearest with a ww.yaml)")
    return made


def root(options: argparse.Namespace) -> str:
    folder: str = os.path.abspath(options.root or ".")
    while not os.path.isfile(os.path.join(folder, "ww.yaml")):
        if options.root or os.path.dirname(folder) == folder:
            raise UsageError("there is no ww.yaml here; `ww init` writes one")
        folder = os.path.dirname(folder)
    return folder


def project(options: argparse.Namespace) -> "Project":
    """Compile the project that the call is about, with all its levels."""
    from ww_spec.extensions.registry import Extensions
    from ww_spec.language.files import Files
    from ww_spec.language.project import load

    folder = root(options)
    return load(Files(folder), Extensions(folder).catalog)
