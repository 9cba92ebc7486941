"""`ww mutate`: lists the edits to a project that no test notices."""

import os
import sys

from ww_spec.cli import common, suites
from ww_spec.language.plan import Approval
from ww_spec.language.problems import printable, unknown
from ww_spec.verify.mutation import AlreadyFailingError, verdicts
from ww_spec.verify.paths.uses import nodes_of
from ww_spec.verify.suite import shown

_UNSURE = " (its workflow has more paths than could be walked)"


def main(arguments: list[str]) -> int:
    parser = common.parser(
        "mutate",
        "Break the workflows in memory, one edit at a time, and list the edits that no `expect` "
        "and no invariant notices. Exits with 1 if there are any, and 2 if a test fails anyway.",
    )
    parser.add_argument("workflow", nargs="*", help="only the edits that change these workflows")
    parser.add_argument(
        "--all", action="store_true", help="list the noticed edits too, and by what"
    )
    options = parser.parse_args(arguments)
    suite = suites.shared_suite(options)
    for name in options.workflow:
        if name not in suite.plan.workflows:
            raise common.UsageError(unknown("workflow", name, suite.plan.workflows))
    total = unnoticed = 0
    try:
        for edit, noticed_by, certain in verdicts(suite, set(options.workflow)):
            total += 1
            unnoticed += not noticed_by
            if options.all or not noticed_by:
                place = f"{shown(os.path.join(suite.root, edit.at.file))}:{edit.at.line}"
                verdict = f"noticed by {noticed_by}" if noticed_by else "unnoticed"
                print(printable(f"{place}: {edit.what}: {verdict}{_UNSURE * (not certain)}"))
    except AlreadyFailingError as failure:
        print(suite.show(failure.at, f"{failure}; mend that first"), file=sys.stderr)
        return 2
    print(f"{total - unnoticed} of {total} edits are noticed.")
    if unnoticed:
        print("For the others, add an invariant, or a scenario that expects its `steps`.")
        if any(type(node.does) is Approval for node in nodes_of(suite.plan.workflows.values())):
            print("`steps` lists no gate: `ran` takes one, and pins its place among the steps.")
    return 1 if unnoticed else 0
