"""The first `ww.yaml` and its scenario, built around the repository's own test command."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from ww_spec.live.setup.texts import template

# A file, what it must hold, and the command that this stands for. The first that fits is taken.
_SIGNS = (
    ("Makefile", rb"(?m)^test\s*:(?!=)", "make test"),
    ("justfile", rb"(?m)^@?test\b.*:(?!=)", "just test"),
    ("package.json", rb'"scripts"\s*:\s*\{(?:[^"}]|"(?:\\.|[^"\\])*")*?"test"\s*:(?!\s*"echo)', ""),
    ("Cargo.toml", b"", "cargo test"),
    ("go.mod", b"", "go test ./..."),
    ("gradlew", b"", "./gradlew test"),
    ("build.gradle*", b"", "gradle test"),
    ("mvnw", b"", "./mvnw test"),
    ("pom.xml", b"", "mvn test"),
    ("mix.exs", b"", "mix test"),
    ("Package.swift", b"", "swift test"),
    ("*.sln", b"", "dotnet test"),
    ("*.csproj", b"", "dotnet test"),
    (".rspec", b"", "bundle exec rspec"),
    ("Rakefile", rb"test", "bundle exec rake test"),
    ("phpunit.xml*", b"", "vendor/bin/phpunit"),
    ("manage.py", rb"django", "python manage.py test"),
    ("pytest.ini", b"", "pytest"),
    ("pyproject.toml", rb"pytest", "pytest"),
    ("setup.cfg", rb"pytest", "pytest"),
    ("tox.ini", b"", "tox"),
    ("test_*.py", b"", "pytest"),
    ("test*/**/test_*.py", b"", "pytest"),
    ("test*/**/*_test.py", b"", "pytest"),
)
_NODE_RUNNERS = {
    "pnpm-lock.yaml": "pnpm test",
    "yarn.lock": "yarn test",
    "bun.lock": "bun run test",
}
_PYTHON_RUNNERS = {"uv.lock": "uv run pytest", "poetry.lock": "poetry run pytest"}
_PLAIN_WORDS = r"[\w./+-]+( +[\w./+@%=:,-]+)*"
_SHELL_WORDS = (".", "source", "cd", "command", "eval", "exec", "exit", "time")

_COMMAND = """\
      - name: tests
        %s
        idempotent: true
        on_failure: fix"""
_NO_COMMAND = """\
      # Once there is a test command, have ww run it: `argv: [make, test]` and `on_failure: fix`.
      - tests: Check the change against the requirements, and say what you found.
        writes: []"""
_COMMIT = "      - ext/ww/git/handlers:git-commit: ~\n"
_REPAIRED = """\
scenarios:
  - name: a failing test run goes back to the agent
    workflow: change
    commands:
      tests: [{exit: 1, stdout: 1 failed}, {exit: 0}]
    expect:
      status: completed
      steps: [implement, tests, tests (repair), tests, report%s]
"""
_CHECKED = """\
scenarios:
  - name: a change is checked before it is reported
    workflow: change
    expect:
      status: completed
      steps: [implement, tests, report%s]
"""


def files(command: str, commits: bool) -> dict[str, str]:
    """With `commits`, the workflow ends in a commit that the commit-msg hook lets through."""
    step = _COMMAND % _program(command) if command else _NO_COMMAND
    return {
        "ww.yaml": template("ww.yaml", commit=_COMMIT * commits, tests=step),
        "change.ww.yaml": (_REPAIRED if command else _CHECKED) % (", git-commit" * commits),
    }


def _program(command: str) -> str:
    """Only plain words mean the same with no shell."""
    words = command.split()
    plain = re.fullmatch(_PLAIN_WORDS, command) and words[0] not in _SHELL_WORDS
    key, value = ("argv", words) if plain else ("shell", command)
    return f"{key}: {json.dumps(value, ensure_ascii=False)}"


def test_command(root: Path) -> str:
    return next(_test_commands(root), "")


def _test_commands(root: Path) -> Iterator[str]:
    def runner(locks: dict[str, str], plain: str) -> str:
        return next((line for lock, line in locks.items() if (root / lock).exists()), plain)

    for glob, holds, command in _SIGNS:
        if any(path.is_file() and re.search(holds, path.read_bytes()) for path in root.glob(glob)):
            if command == "pytest":
                yield runner(_PYTHON_RUNNERS, command)
            yield command or runner(_NODE_RUNNERS, "npm test")
