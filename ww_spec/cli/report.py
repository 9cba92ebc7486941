"""`ww report`: the workflows, what their tests cover and find, and a task, as one HTML file."""

import argparse
import os
import sys

from ww_spec.cli import common, suites
from ww_spec.cli.plan import add_workflow, chosen_workflows
from ww_spec.language.problems import printable
from ww_spec.verify.pictures.evidence import gathered
from ww_spec.verify.pictures.page import page
from ww_spec.verify.pictures.timeline import Timeline
from ww_spec.verify.suite import shown

_FOLDER = ".ww/report"


def main(arguments: list[str]) -> int:
    parser = common.parser(
        "report", "Draw the workflows, with their coverage and faults, as one HTML file."
    )
    add_workflow(parser)
    parser.add_argument("--task", help="add this task's timeline")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help=f"or - to print it (default: {_FOLDER}/index.html)"
    )
    options = parser.parse_args(arguments)
    suite = suites.suite(options)
    workflows = chosen_workflows(options, suite.plan)
    timeline = _timeline(options) if options.task else None
    made = page(gathered(suite, workflows)._replace(timeline=timeline))
    data = made.html.encode(errors="backslashreplace")
    for note in made.notes:
        print(f"A workflow is shown as a tree: {note}.", file=sys.stderr)
    if options.output == "-":
        sys.stdout.buffer.write(data)
        return 0
    path = options.output or os.path.join(suite.root, _FOLDER, "index.html")
    _write(path, data)
    if not options.output:
        # Otherwise a task that is going on would find a stray file in its working tree.
        _write(os.path.join(suite.root, _FOLDER, ".gitignore"), b"*\n")
    print(printable(f"Wrote {shown(path)}."))
    return 0


def _timeline(options: argparse.Namespace) -> Timeline:
    from ww_spec.cli.timeline import timeline

    return timeline(common.session(options), options.task)


def _write(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
