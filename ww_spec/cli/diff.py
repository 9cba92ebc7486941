"""`ww diff`: tells what an edit does to behaviour."""

from ww_spec.cli import common
from ww_spec.cli.revision import RevisionFiles, is_private
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.plan import Plan
from ww_spec.language.problems import InvalidFileError, printable
from ww_spec.language.project import load
from ww_spec.verify.diff import NO_PROJECT, compare, render
from ww_spec.verify.diff.wording import code
from ww_spec.verify.suite import LEVELS


class _SharedFiles(Files):
    """The working tree, without the local level that only this checkout has."""

    def content(self, path: str) -> bytes | None:
        if path.startswith("ww.local.") and is_private(self.root, path):
            return None
        return super().content(path)


def main(arguments: list[str]) -> int:
    parser = common.parser(
        "diff", "Tell how the workflows behave now, compared with a git revision."
    )
    parser.add_argument("revision", nargs="?", default="HEAD", metavar="REV", help="default: HEAD")
    parser.add_argument("--format", choices=("text", "markdown"), default="text")
    parser.add_argument("--exit-code", action="store_true", help="exit with 1 if anything differs")
    options = parser.parse_args(arguments)
    root = common.root(options)
    extensions = Extensions(root)
    new = load(_SharedFiles(root), extensions.catalog, LEVELS).plan
    old, remark = _earlier(RevisionFiles(root, options.revision), extensions)
    revision = code(options.revision)
    if remark:
        print(printable(f"At {revision}, {remark}, so all is told as new.\n"))
    sections = compare(old, new, extensions)
    unchanged = printable(f"The workflows behave as they did at {revision}.")
    print(render(sections, options.format == "markdown") or unchanged)
    return int(options.exit_code and bool(sections))


def _earlier(files: Files, extensions: Extensions) -> tuple[Plan, str]:
    if files.content("ww.yaml") is None:
        return NO_PROJECT, "there was no ww.yaml"
    try:
        return load(files, extensions.catalog, LEVELS).plan, ""
    except InvalidFileError as error:
        first = error.problems[0]
        return NO_PROJECT, f"the project was invalid ({code(f'{first.at}: {first.message}')})"
