import pytest

from tests.projects import compiled, replayed, write
from ww_spec.language.files import MemoryFiles, Source
from ww_spec.language.outline import outline
from ww_spec.language.problems import InvalidFileError
from ww_spec.language.project import load

WORKFLOW = """\
workflows:
  - name: task
    steps:
      - greet: Écris 挨拶.
        rules: [rules/tone.md]
"""
RULE = "---\nmax_fixes: 2\n---\nSois aimable.\nToujours.\n"
SETTINGS = '{"limits": {"fixes": 5}}\n'


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "no-final-newline", "cr"],
)
def test_a_file_as_people_save_it_gives_the_same_plan(tmp_path, save):
    clean = compiled(tmp_path / "clean", WORKFLOW, {"rules/tone.md": RULE, "ww.json": SETTINGS})
    others = {"rules/tone.md": save(RULE), "ww.json": save(SETTINGS)}
    assert compiled(tmp_path / "a folder", save(WORKFLOW), others).plan == clean.plan


def test_a_legacy_encoding_is_named_with_its_line(tmp_path):
    with pytest.raises(InvalidFileError, match=r"ww.yaml:4:1: byte 0xc9 is not UTF-8"):
        compiled(tmp_path, WORKFLOW.replace("挨拶", "").encode("latin-1"))


def test_a_no_break_space_that_spoils_the_syntax_is_named(tmp_path):
    with pytest.raises(InvalidFileError, match=r"ww.yaml:2:10: this is a no-break space"):
        compiled(tmp_path, WORKFLOW.replace("name: ", "name:\xa0"))


def test_in_memory_a_path_is_relative_to_the_file_that_gives_it():
    texts = {"ww.yaml": WORKFLOW, "rules/tone.md": RULE, "zz/last.md": "Unused."}
    files = MemoryFiles("/nowhere", {path: Source(path, t.encode()) for path, t in texts.items()})
    assert "Sois aimable." in outline(load(files, levels=()).plan, "task")


def test_scalars_are_read_as_typed(tmp_path):
    project = compiled(
        tmp_path,
        """
        workflows:
          - name: task
            steps:
              - {name: wait, argv: [sleep, 5, 3.10, 010, "", yes, ~]}
              - {name: build, shell: make, env: {CI: 1}}
              - assess:
                  question: Go?
                  outcomes: {yes: {description: Go.}, no: {stop_workflow: true}}
        """,
    )
    run = replayed(project, "agent: {assess: {outcome: yes}}")
    assert run.commands == [["sleep", "5", "3.10", "010", "", "yes", "~"]]
    assert run.steps == ["wait", "build", "assess", "yes"]
    assert run.turns[2].request.program.env == (("CI", "1"),)


def test_braces_can_reach_a_command(tmp_path):
    project = compiled(
        tmp_path,
        """
        workflows:
          - name: task
            steps:
              - name: list
                argv: [docker, "{{.Names}}", "{{json .Labels}}", "{{'{{end}}'}}", '{"a": {"b": 1}}']
        """,
    )
    expected = ["docker", "{{.Names}}", "{{json .Labels}}", "{{end}}", '{"a": {"b": 1}}']
    assert replayed(project).commands == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("workflows: " + "[" * 500, "nested more than 100 levels deep"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases expand to more than",
        ),
        ("workflows: &self [*self]", "names no finished anchor"),
        ("#" * (17 << 20), "larger than 16 MB"),
        ("workflows: []\n---\nworkflows: []", "a second YAML document"),
        ("workflows: [\x00]", "allows no character 0x00"),
    ],
    ids=["depth", "aliases", "recursion", "size", "documents", "control"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, text, message):
    with pytest.raises(InvalidFileError, match=message):
        compiled(tmp_path, text.encode())


def test_the_global_level_is_read_only_when_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("WW_USER_CONFIG_DIR", str(tmp_path / "user"))
    write(tmp_path / "user", {"ww.yaml": "handlers: [{name: test, argv: [pytest]}]"})
    text = "workflows: [{name: task, steps: [{test: ~}]}]"
    assert replayed(compiled(tmp_path / "project", text)).commands == []
    with_global = compiled(tmp_path / "project", text, levels=["global"])
    assert replayed(with_global).commands == [["pytest"]]
