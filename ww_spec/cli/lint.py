"""`ww lint`: all that is wrong with a project's files, for a person, a program or GitHub."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ww_spec.cli import common
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.plan import Place, Plan, Program
from ww_spec.language.problems import InvalidFileError, Problem, printable
from ww_spec.language.project import load
from ww_spec.live import library
from ww_spec.verify.scenario import ScenarioFile
from ww_spec.verify.suite import Suite, located, misnamed, read_scenarios, scenario_paths, shown

_SEVERITIES = ("error", "warning", "notice")
_FIRST_WORD = re.compile(r"\s*([\w.+-]+)(?=[\s;|&]|$)(?!\s*\()")
_SHELL_WORDS = re.compile(
    r"\.|alias|case|cd|command|declare|echo|eval|exec|exit|export|false|for|function|getopts|hash"
    r"|if|kill|local|printf|pwd|read|readonly|return|set|shift|source|test|time|trap|true|type"
    r"|ulimit|umask|unset|until|wait|while"
)


class Verdict(NamedTuple):
    root: str
    files: list[str]  # those that were read, from the root
    problems: list[Problem]

    def count(self, severity: str) -> int:
        return sum(problem.severity == severity for problem in self.problems)


def main(arguments: list[str]) -> int:
    parser = common.parser("lint", "Check the project's workflows, settings, rules and scenarios.")
    formats = {"text": _text, "json": _json, "github": _github}
    parser.add_argument("--format", choices=formats, default="text", help="(default: text)")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="as --format json"
    )
    options = parser.parse_args(arguments)
    verdict = examine(common.root(options))
    print(formats[options.format](verdict))
    return 1 if verdict.count("error") else 0


def examine(root: str) -> Verdict:
    files, extensions = Files(root), Extensions(root)
    found: list[Problem] = []
    project = None
    try:
        project = load(files, extensions.catalog)
    except InvalidFileError as error:
        found += error.problems
    scenarios: dict[str, ScenarioFile] = {}
    # A file that ww.yaml imports may be named like a scenario file.
    for path in [path for path in scenario_paths(files) if path not in files.consulted]:
        try:
            scenarios[path] = read_scenarios(files, path)
        except InvalidFileError as error:
            found += error.problems
    found += [misnamed(p) for p in scenario_paths(files, ".ww.yml") if p not in files.consulted]
    if project:
        suite = Suite(project, project.plan, extensions, scenarios)
        found += project.remarks
        found += [each._replace(excerpt=suite.line(each.at)) for each in _beyond_compiling(suite)]
    read = [path for path, data in files.consulted.items() if data is not None and path[-1] != "/"]
    found.sort(key=lambda problem: (_SEVERITIES.index(problem.severity), problem.at))
    return Verdict(root, read, list(dict.fromkeys(found)))


def _beyond_compiling(suite: Suite) -> Iterator[Problem]:
    plan = suite.plan
    yield from (Problem(at, message) for at, message in library.missing(suite.root, plan))
    for at, name in _absent_programs(plan):
        yield Problem(at, f"`{name}` is not on PATH", "warning")
    if not suite.files:
        return
    from ww_spec.verify.spelling import misspelt

    try:
        suite.with_invariants(plan)
    except InvalidFileError as error:
        yield from error.problems
    for scenario in suite.scenarios:
        yield from (Problem(fault.at, fault.message) for fault in misspelt(scenario, plan))


def _absent_programs(plan: Plan) -> list[tuple[Place, str]]:
    """Return the first use of each program that is not there."""
    used: dict[str, Place] = {}
    for workflow in plan.workflows.values():
        for node in workflow.nodes:
            if (program := getattr(node.does, "program", None)) and (name := _started(program)):
                used.setdefault(name, node.at)
    if not used:
        return []
    from shutil import which

    return [(at, name) for name, at in used.items() if not which(name)]


def _started(program: Program) -> str:
    """Return the name that a program's start looks up on our PATH, if it is plain to see."""
    if program.argv:
        return "" if "/" in program.argv[0] or "{{" in program.argv[0] else program.argv[0]
    first = _FIRST_WORD.match(program.shell)
    if not first or _SHELL_WORDS.fullmatch(first[1]) or "PATH" in dict(program.env):
        return ""
    return first[1]


def _summary(verdict: Verdict) -> str:
    counts = [(verdict.count(severity), severity) for severity in _SEVERITIES]
    told = ", ".join(f"{count} {word}{'s' * (count > 1)}" for count, word in counts if count)
    names = ", ".join(shown(os.path.join(verdict.root, path)) for path in verdict.files)
    standing = told if verdict.count("error") else f"Valid{told and ', with '}{told}"
    return printable(f"Read {names}.\n{standing}." if names else f"{standing}.")


def _text(verdict: Verdict) -> str:
    return "\n\n".join(filter(None, (located(verdict.problems, verdict.root), _summary(verdict))))


def _json(verdict: Verdict) -> str:
    problems = [
        {**problem.at._asdict(), "severity": problem.severity, "message": problem.message}
        for problem in verdict.problems
    ]
    whole = {"valid": not verdict.count("error"), "root": verdict.root, "files": verdict.files}
    return json.dumps({**whole, "problems": problems}, indent=2)


def _github(verdict: Verdict) -> str:
    """Return workflow commands, which GitHub Actions shows beside the lines of a pull request."""

    def escaped(text: str, special: str = "%\r\n") -> str:
        return printable("".join(f"%{ord(c):02X}" if c in special else c for c in text))

    def command(problem: Problem) -> str:
        at = problem.at
        # Annotations are relative to the checkout, wherever the step runs.
        checkout = os.environ.get("GITHUB_WORKSPACE") or "."
        file = escaped(os.path.relpath(os.path.join(verdict.root, at.file), checkout), "%\r\n:,")
        place = f"file={file},line={at.line},col={at.column},title=ww lint"
        return f"::{problem.severity} {place}::{escaped(problem.message)}"

    return "\n".join([*map(command, verdict.problems), _summary(verdict).rpartition("\n")[2]])
