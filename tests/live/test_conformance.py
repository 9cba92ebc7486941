"""The scenarios that pass in replay pass through real processes, and can be recorded again."""

import subprocess
import sys
from pathlib import Path

import pytest

from .conftest import FIXTURES, WW

QUICK = ("children-ids",)
FOLDERS = [
    pytest.param(folder, id=folder.name, marks=() if folder.name in QUICK else pytest.mark.slow)
    for folder in sorted(FIXTURES.glob("conformance*/*/"))
]


@pytest.mark.parametrize("folder", FOLDERS)
def test_through_the_command(folder, environment):
    argv = [
        sys.executable,
        Path(__file__).with_name("drive.py"),
        "--cli",
        WW,
        "--record",
        "-j2",
        folder,
    ]
    done = subprocess.run(argv, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
