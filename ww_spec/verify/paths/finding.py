"""A fault that was found, and the kinds that there are."""

from typing import NamedTuple

from ww_spec.engine.requests import Stop
from ww_spec.language.plan import Place
from ww_spec.verify.paths.stepping import Step

ERRORS = (
    "unset-value",
    "unset-field",
    "cannot-pass",
    "cannot-complete",
    "unreachable",
    "bad-handoff",
    "bad-call",
    "invariant",
    "idle-invariant",
    "bad-waiver",
)
WARNINGS = (
    "empty-artifact",
    "unfilled",
    "near-handler",
    "never-applies",
    "cut-short",
    "no-effect",
    "sampled",
    "no-example",
    "idle-waiver",
)


class Finding(NamedTuple):
    code: str
    at: Place
    message: str
    subject: str = ""  # tells apart the findings of one kind at one place
    stop: Stop | None = None  # where a run waits because of it
    steps: tuple[Step, ...] = ()  # a path to it
    scenario: str = ""  # that path, as a file

    @property
    def severity(self) -> str:
        return "error" if self.code in ERRORS else "warning"

    @property
    def identity(self) -> tuple[Place, str, str]:
        return (self.at, self.code, self.subject)
