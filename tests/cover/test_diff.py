import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
DEVELOP = "{develop: Do the work.}"
TESTS = "{name: tests, argv: [run-tests]}"
COMMIT = "{name: commit, argv: [git, commit]}"


def workflow(*steps, more=""):
    return f"{more}\nworkflows: [{{name: release, steps: [{', '.join(steps)}]}}]\n"


def told(project, old, new, *arguments):
    project.write("ww.yaml", old)
    project.commit()
    project.write("ww.yaml", new)
    code, printed = project.ww("diff", *arguments)
    assert code == 0, printed
    return [line.strip() for line in printed.splitlines() if line]


def test_a_gate_that_is_gone(project):
    assert told(project, workflow(DEVELOP, TESTS, COMMIT), workflow(DEVELOP, COMMIT)) == [
        "Workflow `release`",
        "gone: the step `tests`",
        "`commit` and completion no longer always follow `tests`",
        "agent calls: 1, as before",
    ]


def test_a_gate_that_can_be_jumped(project):
    jump = "{assess: {question: Trivial, positive: {goto: commit}}}"
    lines = told(project, workflow(DEVELOP, TESTS, COMMIT), workflow(DEVELOP, jump, TESTS, COMMIT))
    assert "added: the step `assess`" in lines
    assert "`commit` and completion no longer always follow `tests`" in lines
    assert "agent calls: 1 before, 2 now" in lines


def test_an_edit_after_the_gate(project):
    new = workflow(DEVELOP, TESTS, "{polish: Polish it.}", COMMIT)
    lines = told(project, workflow(DEVELOP, TESTS, COMMIT), new)
    assert "files can now change after `tests` and before `commit` and completion" in lines


def test_steps_that_become_parallel_lose_their_order(project):
    new = workflow(f"{{name: both, parallel: [{TESTS}, {COMMIT}]}}")
    lines = told(project, workflow(TESTS, COMMIT), new)
    assert [line for line in lines if "follow" in line] == [
        "`commit` no longer always follows `tests`"
    ]


def test_a_refusal_that_is_no_longer_final(project):
    new = "{assess: {question: Ready, negative: {description: Explain.}}}"
    lines = told(project, workflow("{assess: Ready}", COMMIT), workflow(new, COMMIT))
    assert "`commit` can now come after `assess=negative`" in lines
    assert "`commit` no longer always follows `assess=positive`" in lines


def test_an_invariant_does_not_hide_what_breaks_it(project):
    promise = "invariants: [{name: tested, before: commit, requires: tests}]"
    lines = told(
        project, workflow(TESTS, COMMIT, more=promise), workflow(COMMIT, TESTS, more=promise)
    )
    assert "`commit` no longer always follows `tests`" in lines


def test_a_dropped_invariant_and_a_changed_limit(project):
    project.write("ww.json", "{}")
    promise = "invariants: [{name: tested, before: commit, requires: tests}]"
    project.write("ww.yaml", workflow(TESTS, COMMIT, more=promise))
    project.commit()
    project.write("ww.yaml", workflow(TESTS, COMMIT))
    project.write("ww.json", '{"limits": {"fixes": 5}}')
    assert project.ww("diff")[1].splitlines() == [
        "Project",
        "  gone: the invariant `tested`",
        "  changed: `limits.fixes` from `3` to `5`",
    ]


def test_the_fewest_and_most_agent_calls(project):
    def loop(rounds, checks):
        hooks = ", ".join(f"{{argv: [{check}], on_failure: fix}}" for check in checks)
        step = f"{{work: Work., break: Done., hooks: {{before_complete: [{hooks}]}}}}"
        return workflow(f"{{name: rounds, max_rounds: {rounds}, loop: [{step}]}}")

    lines = told(project, loop(2, ["lint"]), loop(4, ["lint", "types"]))
    # Each check may fail twice before the hand-in that is accepted.
    assert "agent calls: 1 to 6 before, 1 to 20 now" in lines
    assert "changed: the step `rounds`: `max_rounds` from `2` to `4`" in lines
    assert "added: the check `types` on `rounds/work`" in lines


def test_a_workflow_that_can_no_longer_complete(project):
    old = workflow("{name: rounds, loop: [{work: Work., break: Done.}]}")
    lines = told(project, old, old.replace(", break: Done.", ""))
    assert "it can no longer complete" in lines


def test_hooks_with_one_program_are_told_apart(project):
    hooks = "hooks: {before_start_workflow: [%s]}"
    old = workflow(DEVELOP, more=hooks % "{argv: [npm, test]}, {argv: [npm, pack]}")
    lines = told(project, old, workflow(DEVELOP, more=hooks % "{argv: [npm, pack]}"))
    assert "gone: the before_start_workflow hook `npm test`" in lines


def test_a_change_of_layout_is_no_change(project):
    old = workflow(DEVELOP, TESTS)
    assert told(project, old, f"# A note.\n\n{old}", "--exit-code") == [
        "The workflows behave as they did at `HEAD`."
    ]
    project.write("ww.yaml", workflow(DEVELOP))
    assert project.ww("diff", "--exit-code")[0] == 1


def test_markdown_keeps_a_workflows_text_as_text(project):
    hostile = r'{name: tests, argv: [run, "`<img src=x>``\e[31m\n# heading"]}'
    lines = told(project, workflow(TESTS), workflow(hostile), "--format", "markdown")
    assert lines[:2] == [
        "### Workflow `release`",
        "- changed: the step `tests`: `argv` from `run-tests` to "
        r"``` run '`<img src=x>``\x1b[31m # heading' ```",
    ]


def test_a_project_in_a_subfolder_with_imports_and_rules(project, monkeypatch):
    more = "imports: [../shared.yaml]\nrules: {house: [rules/]}"
    project.write("sub földer/ww.yaml", workflow(DEVELOP, "{lint: ~}", more=more))
    project.write("shared.yaml", "handlers: [{name: lint, argv: [lint]}]")
    project.write("sub földer/rules/café.md", "Be brief.")
    project.write("sub földer/rules/kind.md", "Be kind.")
    project.commit()
    project.git("tag", "first")
    project.write("shared.yaml", "handlers: [{name: lint, argv: [lint, --lax]}]")
    (project.path / "sub földer/rules/café.md").unlink()
    project.commit()
    monkeypatch.chdir(project.path / "sub földer/rules")
    assert "behave as they did" in project.ww("diff")[1]
    printed = project.ww("diff", "first")[1]
    assert "gone: the rule `Be brief.` on `develop`" in printed
    assert "`argv` from `lint` to `lint --lax`" in printed
    assert project.ww("diff", "HEAD~1")[1] == printed


def test_a_linked_file_is_followed(project):
    project.write("real.yaml", workflow(DEVELOP, TESTS))
    (project.path / "ww.yaml").symlink_to("real.yaml")
    project.commit()
    project.write("real.yaml", workflow(DEVELOP))
    assert "gone: the step `tests`" in project.ww("diff")[1]


@pytest.mark.parametrize(
    ("old", "why"), [(None, "there was no ww.yaml"), ("workflows: 3", "the project was invalid")]
)
def test_a_project_that_is_new_or_was_invalid(project, old, why):
    project.write("ww.yaml" if old else "README", old or "Hello.")
    project.commit()
    project.write("ww.yaml", workflow(DEVELOP, TESTS))
    code, printed = project.ww("diff")
    assert code == 0 and why in printed
    assert "Workflow `release` is new\n  steps: `develop` and `tests`\n  agent calls: 1" in printed


def test_before_the_first_commit(project):
    project.write("ww.yaml", workflow(DEVELOP))
    code, printed = project.ww("diff")
    assert code == 1 and "no revision to compare with" in printed
    project.git("init")
    assert "Workflow `release` is new" in project.ww("diff")[1]


@pytest.mark.parametrize("revision", ["nowhere", "--output=x", "HEAD:ww.yaml"])
def test_an_unknown_revision(project, revision):
    project.write("ww.yaml", workflow(DEVELOP))
    project.commit()
    code, printed = project.ww("diff", "--", revision)
    assert code == 1 and f"git knows no revision `{revision}`" in printed


def test_levels_that_only_this_user_has_are_left_out(project):
    project.write("ww.yaml", workflow(DEVELOP))
    project.commit()
    for path in ("ww.local.yaml", "user/ww.yaml"):
        project.write(path, "hooks: {before_start: [{argv: [mine]}]}")
    assert "behave as they did" in project.ww("diff")[1]
    project.git("add", "ww.local.yaml")
    assert "added: the before_start hook `mine`" in project.ww("diff")[1]


def test_a_change_in_a_called_workflow_shows_in_its_caller(project):
    shutil.copy(FIXTURES / "cover/newer/ww.yaml", project.path)
    project.commit()
    text = (project.path / "ww.yaml").read_text()
    project.write(
        "ww.yaml", text.replace("      - sum-up:", "      - read: Read.\n      - sum-up:")
    )
    printed = project.ww("diff")[1]
    assert "Workflow `deliver`" in printed and "agent calls: 4 before, 5 now" in printed
    assert "waves" not in printed


def test_the_order_within_a_called_workflow_is_told_once(project):
    text = """
        workflows:
          - {name: outer, steps: [{name: inner, call: ship}]}
          - {name: ship, steps: [%s]}
    """
    project.write("ww.yaml", text % "read: Read., send: Send.")
    project.commit()
    project.write("ww.yaml", text % "send: Send., read: Read., note: Note.")
    outer, ship = project.ww("diff")[1].split("\n\n")
    assert "it leads to what has changed in `ship`" in outer and "`ship: send`" not in outer
    assert "`send` no longer always follows `read`" in ship


SETTINGS = """
profiles: {dev: You develop.}
rules: {style: [rules/]}
workflows:
  - name: release
    steps:
      - {plan: Plan., profile: dev}
      - list: List one.
        items: {concurrency: 1, steps: [{build: Build., writes: ["src/{{ww.item.id}}/**"]}]}
      - {name: both, parallel: [{a: A., writes: [a/**]}, {name: b, argv: [b]}]}
      - {name: go, handoff_to: one}
  - {name: one, steps: [{name: x, argv: [x]}]}
  - {name: two, steps: [{name: x, argv: [x]}]}
"""


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("concurrency: 1", "concurrency: 2", "`concurrency` from `1` to `2`"),
        ("a/**", "c/**", "the step `a` in `both`: `writes`"),
        ("You develop.", "You build.", "the text of its `profile`"),
        ("to: one", "to: two", "`handoff_to` from `one` to `two`"),
        ("*.py", "*.js", ": `paths`"),
    ],
)
def test_only_the_key_that_was_edited_is_named(project, old, new, change):
    rule = "---\npaths: ['*.py']\n---\nKeep it short.\n"
    project.write("ww.yaml", SETTINGS)
    project.write("rules/a.md", rule)
    project.commit()
    project.write("ww.yaml", SETTINGS.replace(old, new))
    project.write("rules/a.md", rule.replace(old, new))
    changed = [line for line in project.ww("diff")[1].splitlines() if "changed:" in line]
    assert changed
    assert all(line.endswith(change) and ";" not in line for line in changed), changed
