"""`ww graph`: a workflow as a tree for the terminal, as Mermaid, or as DOT."""

from ww_spec.cli import common
from ww_spec.cli.plan import add_workflow, chosen_workflows
from ww_spec.verify.pictures.dot import dot
from ww_spec.verify.pictures.flow import flow_of
from ww_spec.verify.pictures.mermaid import mermaid
from ww_spec.verify.pictures.tree import tree

_FORMATS = {"tree": tree, "mermaid": mermaid, "dot": dot}


def main(arguments: list[str]) -> int:
    parser = common.parser("graph", "Draw a workflow.")
    add_workflow(parser)
    parser.add_argument("--format", choices=_FORMATS, default="tree", help="(default: tree)")
    options = parser.parse_args(arguments)
    workflows = chosen_workflows(options, common.project(options).plan)
    if options.format != "tree" and len(workflows) > 1:
        names = ", ".join(workflow.name for workflow in workflows[:20])
        raise common.UsageError(f"a diagram shows one workflow; name one, such as: {names}")
    print("\n\n".join(_FORMATS[options.format](flow_of(workflow)) for workflow in workflows))
    return 0
