"""What the commands share that work on a project's tests."""

import argparse

from ww_spec.cli import common
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.verify.suite import Suite, load_suite


def suite(options: argparse.Namespace) -> Suite:
    """Load the project and its scenario files as pytest does, without the user's own level."""
    root = common.root(options)
    return load_suite(Files(root), Extensions(root))
