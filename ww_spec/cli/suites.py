"""What the commands share that work on a project's tests."""

import argparse
import os
import sys

from ww_spec.cli import common
from ww_spec.cli.revision import is_private
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.problems import InvalidFileError
from ww_spec.verify.judge import check
from ww_spec.verify.suite import Suite, load_suite

_LOCAL = ("ww.local.yaml", "ww.local.json")


def suite(options: argparse.Namespace) -> Suite:
    """Load the project and its scenario files as pytest does, without the user's own level."""
    root = common.root(options)
    return load_suite(Files(root), Extensions(root))


def shared_suite(options: argparse.Namespace) -> Suite:
    """Load the project as CI has it: without a local level that only this checkout has."""
    root = common.root(options)
    local = [name for name in _LOCAL if os.path.isfile(os.path.join(root, name))]
    whole, names = suite(options), " and ".join(local)
    if not any(is_private(root, name) for name in local):
        return whole
    try:
        shared = load_suite(Files(root), whole.extensions, ("project",))
    except InvalidFileError:
        shared = None
    if shared is None or any(
        check(each, shared).faults and not check(each, whole).faults for each in whole.unskipped
    ):
        print(f"Reading {names} too: the project's tests do not pass without.", file=sys.stderr)
        return whole
    print(f"Leaving out {names}, as `pytest --ww --ww-levels=project` does.", file=sys.stderr)
    return shared
