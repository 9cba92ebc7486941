"""A document's examples as tests."""

import pytest

PLAIN = "workflows:\n  - name: task\n    steps:\n      - work: Work.\n"
BROKEN = PLAIN + "        artifcat: false\n"


def block(info, text):
    return f"```{info}\n{text}```\n"


def scenario(steps):
    return f"scenarios:\n  - {{name: s, workflow: task, expect: {{steps: [{steps}]}}}}\n"


@pytest.fixture
def document(folder):
    def document(*parts):
        folder.write({"doc.md": "".join(parts)})
        return folder

    return document


def test_each_section_is_a_project_and_nothing_is_written(document):
    folder = document(
        "# One [a]\n" + block("yaml", PLAIN) + block("yaml", scenario("work")),
        "Two\n---\n" + block("console", "# no heading\n") + block("yml", PLAIN) * 2,
        "## Prose\n" + block("json", "{}\n") + block("yaml fragment", BROKEN),
    )
    before = folder.files()
    ids = folder.ids("doc.md")
    assert [each[8:] for each in ids] == [
        "One (a)::task",
        "One (a)::s",
        "Two::task",
        "Two (2)::task",
    ]
    folder.ww(*ids, "--snapshot-update").assert_outcomes(passed=4)
    assert folder.files() == before


def test_a_document_is_collected_only_when_named_or_configured(document):
    folder = document(block("yaml", PLAIN))
    folder.write({"docs/a.md": block("yaml", PLAIN)})
    assert folder.ids() == []
    assert folder.ids("-o", "ww_markdown=docs/*.md") == ["docs/a.md::top::task"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([block("yaml", BROKEN)], "doc.md:7:9: unknown key `artifcat`*"),
        ([block("yaml", "# file: ww.yaml\n" + BROKEN)], "doc.md:8:9: unknown key `artifcat`*"),
        ([block("yaml", PLAIN), block("json", '{\n"limit": 1}\n')], "doc.md:10:1: unknown key*"),
        ([block("yaml", PLAIN), block("yaml", scenario("rest"))], "doc.md:6:9: this is `work`"),
        ([block("yaml", PLAIN), block("yaml scenarios", "invariant: []\n")], "doc.md:9:1: *"),
        ([block("yaml refused", PLAIN)], "doc.md:3:1: *marked `refused`, but ww takes it"),
        ([block('yaml refused="is empty"', BROKEN)], '*expected a refusal with "is empty", not:'),
        (
            ["- A list:\n\n", *(f"  {x}\n" for x in block("yaml", BROKEN).splitlines())],
            "doc.md:9:*",
        ),
    ],
)
def test_a_failure_gives_the_document_s_line(document, parts, message):
    result = document("# Title\n", *parts).ww("doc.md")
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines([message])


@pytest.mark.parametrize("info", ["yaml refused", 'yaml refused="did you mean `artifact`"'])
def test_a_block_can_be_expected_to_be_refused(document, info):
    document(f"~~~{info}\n{BROKEN}~~~\n").ww("doc.md").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("info", "marker"),
    [
        ("yaml global", ""),
        ("yaml", "# file: ~/.config/ww/ww.yaml\n"),
        ("yaml", "# file: ww.local.yaml\n"),
        ("yaml file=ww.local.yaml", ""),
    ],
)
def test_levels_come_from_the_document_alone(document, tmp_path, info, marker):
    (tmp_path / "ww.yaml").write_text("not: [valid")
    hook = "hooks: {before_start_workflow: [{name: beep, argv: [beep]}]}\n"
    parts = [
        block(info, marker + hook),
        block("yaml", PLAIN),
        block("yaml", scenario("beep, work")),
    ]
    document(*parts).ww("doc.md").assert_outcomes(passed=2)


def test_rule_files_imports_and_settings(document):
    checked = "<!-- rules/a.md -->\n---\ncheck: {argv: [lint]}\n---\nBe tidy.\n"
    stops = """scenarios:
      - name: s
        workflow: task
        commands: {$ lint: {exit: 1}}
        expect: {steps: [work, lint], reason: fix_limit}
    """
    document(
        block("markdown", checked),
        "\n<!-- parts/base.yaml -->\n" + block("yaml", PLAIN),
        block("yaml", "imports: [parts/base.yaml]\nrules: {all: [rules/]}\n"),
        block("json", '{"limits": {"fixes": 1}}\n'),
        block("json", '{"an": "answer"}\n'),
        block("yaml", stops.rstrip(" ")),
    ).ww("doc.md").assert_outcomes(passed=2)


def test_scenarios_alone_are_about_the_project_before_them(document):
    folder = document(
        "# A\n" + block("yaml", PLAIN),
        "# B\n" + block("yaml refused", BROKEN),
        "# C\n" + block("yaml", scenario("work")),
    )
    assert folder.ids("doc.md") == [
        f"doc.md::{x}" for x in ("A::task", "B::refused", "C::task", "C::s")
    ]
    folder.ww("doc.md").assert_outcomes(passed=4)


def test_another_tool_s_yaml_is_listed_as_skipped(document):
    document(block("yaml", "repos: []\n")).ww("doc.md").assert_outcomes(skipped=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_document_as_windows_saves_it(folder, encoding):
    text = "# Título\n" + block("yaml", BROKEN)
    folder.write({"doc.md": text.replace("\n", "\r\n").encode(encoding)})
    folder.ww("doc.md").stdout.fnmatch_lines(["*_ Título: compile _*", "doc.md:7:9: *"])


def test_no_block_of_scenarios_is_dropped_in_silence(document):
    named = "# file: cases.ww.yaml\n"
    folder = document(
        "# Twice\n" + block("yaml", PLAIN),
        block("yaml", named + scenario("other")) + block("yaml", named + scenario("work")),
        "# Misspelt\n" + block("yaml", PLAIN),
        block("yaml", scenario("work").replace("scenarios", "scenario")),
    )
    lines = ["*expected the step `other`*", "*did you mean `scenarios`?", "*2 failed, 2 passed*"]
    folder.ww("doc.md").stdout.fnmatch_lines(lines)


def test_a_mistake_in_a_scenario_is_not_the_projects_refusal(document):
    folder = document(block("yaml refused", PLAIN), block("yaml", "scenarios: [{nmae: s}]\n"))
    folder.ww("doc.md").stdout.fnmatch_lines(["*marked `refused`, but ww takes it"])


def test_a_document_is_tested_when_its_folder_is_named_too(document):
    document(block("yaml", PLAIN)).ww(".", "doc.md").assert_outcomes(passed=1)


def test_scenarios_named_like_a_workflow_or_each_other_have_their_own_ids(document):
    case = block("yaml", scenario("work").replace("name: s", "name: task"))
    folder = document("# A\n", block("yaml", PLAIN), case, case)
    assert folder.ids("doc.md") == [f"doc.md::A::task{end}" for end in ("", " (2)", " (3)")]


def test_a_block_of_invariants_is_about_the_project_before_it(document):
    promise = "invariants:\n  - {name: n, before: work, requires: later}\n"
    folder = document(block("yaml", PLAIN + "      - later: Later.\n"), block("yaml", promise))
    result = folder.ww("doc.md")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(['*The invariant "n" does not hold*'])
