"""Projects in memory, and what the tests ask of them."""

from textwrap import dedent

from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import MemoryFiles, Source
from ww_spec.verify import scenario
from ww_spec.verify.judge import play
from ww_spec.verify.paths import uses
from ww_spec.verify.paths.checking import Checker
from ww_spec.verify.suite import load_suite


def suite_of(text, files=None):
    texts = {"ww.yaml": text, **(files or {})}
    sources = {path: Source(path, dedent(each).encode()) for path, each in texts.items()}
    return load_suite(MemoryFiles("/project", sources), Extensions("/project"))


def findings_of(suite, **options):
    checker = Checker(suite, **options)
    names = uses.startable(suite.plan)
    found = {name: checker.workflow(name).findings for name in names}
    return found | {"project": checker.project()}


def played(suite, text):
    (only,) = scenario.read(Source("pasted.ww.yaml", text.encode())).scenarios
    return play(only, suite.plan, suite.extensions)


def assert_fails_alike(suite, finding):
    """The finding's scenario, replayed, fails for the finding's cause and for no other."""
    replay, faults = played(suite, finding.scenario)
    told = f"{finding.message}\n{finding.scenario}\n{faults}"
    assert faults, told
    if finding.stop:
        stops = [(event.label.at, event.detail) for event in replay.of("stopped")]
        assert replay.status == "stopped", told
        assert (finding.stop.label.at, finding.stop.reason) in stops, told
    elif finding.code in ("cannot-pass", "no-example"):
        assert (replay.status, replay.open.label.at) == ("refused", finding.at), told
    else:
        assert finding.message in [fault.message for fault in faults], told
    assert {fault.kind for fault in faults} <= {"expect", "invariant", "refused"}, told
