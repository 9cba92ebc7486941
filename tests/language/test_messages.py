import pytest

from tests.projects import compiled
from ww_spec.language.problems import InvalidFileError


def refusal(folder, workflows, files=None):
    with pytest.raises(InvalidFileError) as caught:
        compiled(folder, workflows, files)
    return caught.value


def steps(*lines):
    return "workflows:\n  - name: task\n    steps:\n" + "".join(f"      {each}\n" for each in lines)


def test_a_mistake_has_its_place_its_line_and_the_nearest_spelling(tmp_path):
    error = refusal(tmp_path, steps("- test: ~", "  argv: [make]", "  on_falure: fix"))
    assert str(error) == (
        "ww.yaml:6:9: unknown key `on_falure` in this step; did you mean `on_failure`?\n"
        "            on_falure: fix\n"
        "            ^"
    )


def test_mistakes_of_every_kind_come_at_once(tmp_path):
    text = steps(
        "- plan: Plan {{topic}}.",
        "- build: Build.",
        "  artifact_from: pan",
        "- test: ~",
        "  argv: make",
        "- ship: Ship.",
        "  break: Done.",
    )
    error = refusal(tmp_path, text, {"ww.json": '{\n  "limits": {"fixes": 0}\n}'})
    places = [(problem.at.file, problem.at.line) for problem in error.problems]
    assert places == [("ww.json", 2), *(("ww.yaml", line) for line in (4, 6, 8, 10))]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["- a: A.", "  model: x", "  model: y"], "ww.yaml:6:9: `model` is already set on line 5"),
        (["- a: {{x}}"], "quote text with `{{`"),
        (["- a: Use {{two words}}."], "`{{two words}}` is not a template"),
        (["- a: Use {name}}."], "`{name}}` is not a template"),
        (["- a: Log {{task.id}}."], "did you mean `ww.task.id`?"),
        (["- a: On {{ww.git.branch}}."], 'needs "ww/git" under `extensions`'),
        (["- a:", "    steps: [{b: B.}]"], "go beside its name, not under it"),
        (["- a"], "write `a: ~`"),
        (["- a: A.", "  argv: [x]", "  steps: [{b: B.}]"], "`argv` cannot stand beside `steps`"),
        (["- a: A.", "  variables: [{n: N., schema: {type: nombre}}]"], "not a JSON Schema"),
        (["- a: A.", "  variables: [{n: N., schema: {$ref: x.json}}]"], "cannot use `$ref`"),
        (["- a: ~", "  call: task", "  with: {x: y}"], "unknown input of `task`: `x`"),
        (["- a: ~", "  loop: [{b: B.}]", "  until: [items_resolved]"], "needs an `items` step"),
        (["- a: A.", "  writes: [../x]"], "must be a relative path with no `..`"),
    ],
)
def test_a_message_says_what_to_do(tmp_path, lines, message):
    assert message in str(refusal(tmp_path, steps(*lines)))


def test_items_beside_a_later_key_need_the_setting(tmp_path):
    text = steps("- list: List.", "  items: ~", "- check: Check.", "  assess: Is it whole?")
    assert 'Set "items" to "each" or "once" in ww.json' in str(refusal(tmp_path, text))
    assert compiled(tmp_path, text, {"ww.json": '{"items": "each"}'}).plan.settings.items == "each"


def test_a_setting_without_effect_is_checked_and_gets_a_notice(tmp_path):
    project = compiled(tmp_path, steps("- a: A."), {"ww.json": '{"update_check": false}'})
    assert [remark.message for remark in project.remarks] == [
        "`update_check` has no effect in ww-spec"
    ]
    error = refusal(tmp_path, steps("- a: A."), {"ww.json": '{"update_check": "never"}'})
    assert "must be `true` or `false`" in str(error)


def test_a_source_line_cannot_act_on_the_terminal(tmp_path):
    assert "\x1b" not in str(refusal(tmp_path, steps('- "a\\e[2J": A.')))


@pytest.mark.parametrize(
    ("first", "second", "clash"),
    [
        ("", "", "may write any file"),
        ("writes: [src/**]", "writes: [src/api/*.py]", "may write `src/api/*.py`"),
        ("writes: ['*.md']", "writes: [docs/]", "may write `docs/`"),
        ("writes: [], variables: [{n: N.}]", "writes: [], variables: [{n: N.}]", "may write `n`"),
        ("writes: [src/**]", "writes: [docs/**]", None),
        ("writes: [src/*.py]", "writes: [src/*.md]", None),
        ("argv: [make]", "", None),
        ("argv: [make], on_failure: fix", "writes: [docs/**]", "may write any file"),
    ],
)
def test_branches_may_not_write_the_same_thing(tmp_path, first, second, clash):
    text = steps(
        "- both: ~", "  parallel:", f"    - {{a: A., {first}}}", f"    - {{b: B., {second}}}"
    )
    if clash:
        assert clash in str(refusal(tmp_path, text))
    else:
        assert compiled(tmp_path, text).plan.names == ("task",)


def test_concurrent_children_need_files_of_their_own(tmp_path):
    text = steps("- split: Split.", "  children: {workflow: part, concurrency: 2}")
    text += "  - name: part\n    steps: [{build: Build.}]\n"
    assert "give each child a worktree" in str(refusal(tmp_path, text))
    text += "    hooks: {before_start_workflow: [{'ext/ww/git/handlers:create-worktree': ~}]}\n"
    assert "give each child a worktree" in str(refusal(tmp_path, text))
    worktrees = '{"extensions": {"ww/git": {"worktrees": true, "worktree_dir": "trees"}}}'
    assert compiled(tmp_path, text, {"ww.json": worktrees}).plan.names == ("task", "part")


def test_a_handler_among_the_conditions_of_a_loop_is_told_its_form(tmp_path):
    error = refusal(tmp_path, steps("- {name: mend, loop: [{a: A.}], until: [tests]}"))
    assert "expected `items_resolved`, or a handler as `NAME: ~`" in str(error)
