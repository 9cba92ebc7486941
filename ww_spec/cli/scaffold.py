"""`ww scaffold`: writes scenarios for the steps and branches that none covers."""

import os
import sys
from itertools import count

from ww_spec.cli import common, suites
from ww_spec.language.problems import printable
from ww_spec.verify.paths import scenarios
from ww_spec.verify.scaffold import scaffold
from ww_spec.verify.suite import SUFFIX, project_root, shown

_HEADING = (
    "# Written by `ww scaffold`. Each `expect` is what the workflow did at the time:\n"
    "# check that it is what the workflow should do. This file is yours to edit.\n"
)


def main(arguments: list[str]) -> int:
    parser = common.parser(
        "scaffold", "Write scenarios for what no scenario covers yet. No file is overwritten."
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help=f"a new *{SUFFIX} file, or - to print them (default: scaffold{SUFFIX} beside ww.yaml)",
    )
    options = parser.parse_args(arguments)
    suite = suites.shared_suite(options)
    path = options.output or _free_path(suite.root)
    if path != "-":
        _check(path, suite.root)
    written, coverage = scaffold(suite)
    told = sys.stderr if path == "-" else sys.stdout
    if written and path == "-":
        print(_HEADING + scenarios.text(written), end="")
    elif written:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        with open(path, "x", encoding="utf-8") as file:
            file.write(_HEADING + scenarios.text(written))
        names = "".join(f"\n  {each['name']}" for each in written)
        print(printable(f"Wrote {len(written)} scenario(s) to {shown(path)}:{names}"))
    elif not coverage.missing:
        print("Every step and branch is covered already.", file=told)
    for at, words in coverage.gaps():
        place = f"{shown(os.path.join(suite.root, at.file))}:{at.line}"
        print(printable(f"{place}: found no passing scenario in which {words}"), file=told)
    if coverage.missing:
        print("`pytest --ww` shows what stands in the way.", file=told)
    return 1 if coverage.missing else 0


def _free_path(root: str) -> str:
    stems = (f"scaffold-{number}" if number > 1 else "scaffold" for number in count(1))
    paths = (os.path.join(root, stem + SUFFIX) for stem in stems)
    return next(path for path in paths if not os.path.lexists(path))


def _check(path: str, root: str) -> None:
    if os.path.lexists(path):
        raise common.UsageError(f"{path} exists, and is never overwritten; name a new file")
    if not path.endswith(SUFFIX):
        raise common.UsageError(f"pytest would not collect {path}; end its name with {SUFFIX}")
    if project_root(os.path.dirname(os.path.realpath(path))) != os.path.realpath(root):
        raise common.UsageError(f"{path} would not belong to the project in {shown(root)}")
