"""Which changed files are a step's own."""

import pytest

NO_TODO = "{text: No TODO., shell: '! grep -lx TODO $WW_STEP_CHANGED_FILES /dev/null'}"
LITTERING = "{text: It is done., shell: 'echo x > cov.out; grep -q done src/f'}"


def begin(project, steps):
    project.steps(steps + "\n- end: The end.")
    project.write({"src/f": "old", "old": "TODO"})
    project.commit()
    project.start()


def test_what_a_check_leaves_is_not_the_agents(project):
    begin(project, f"- {{edit: Edit., writes: [src/], rules: [{LITTERING}]}}")
    assert "writes" not in project.complete(code=1)
    project.write({"src/f": "done"})
    assert "The end." in project.complete()


def test_it_is_once_the_agent_changes_it(project):
    begin(project, f"- {{edit: Edit., writes: [src/], rules: [{LITTERING}]}}")
    project.complete(code=1)
    project.write({"src/f": "done", "cov.out": "mine"})
    assert "changed cov.out" in project.complete(code=1)
    assert "changed cov.out" in project.complete(code=1)  # though the check wrote it since


@pytest.mark.parametrize(("files", "page"), [({}, "The end."), ({"note": "x"}, "changed note")])
def test_a_judged_step_passes_with_what_its_check_leaves(project, files, page):
    begin(project, f"- {{edit: Edit., writes: [src/], rules: [{LITTERING}, Be brief.]}}")
    project.write({"src/f": "done"})
    project.complete()
    project.write(files)
    assert page in project.complete("--verdict=edit/2=pass", code=None)


def test_a_trial_of_the_checks_names_what_they_leave(project):
    begin(project, f"- {{edit: Edit., writes: [src/], rules: [{LITTERING}]}}")
    project.write({"src/f": "done"})
    assert "before you hand in: cov.out" in project.call("check", "T")


BRANCHES = """
- name: both
  parallel: [{api: Build., writes: [src/]}, {review: Review., writes: []}, {docs: D., writes: [d/]}]
"""


def test_a_finished_branchs_files_are_to_stay_as_it_left_them(project):
    begin(project, BRANCHES)
    project.write({"src/f": "built"})
    project.complete("--step=api")
    project.write({"src/f": "TODO", "d/open": "x"})
    assert "changed src/f\n" in project.complete("--step=review", code=1)
    project.write({"src/f": "built"})
    project.complete("--step=review")
    assert "The end." in project.complete("--step=docs")


def test_nor_may_they_be_put_back(project):
    begin(project, BRANCHES)
    project.write({"src/f": "built", "src/new": ""})
    project.complete("--step=api")
    project.git("checkout", ".")
    project.git("clean", "-fdq")
    assert "changed src/f, src/new\n" in project.complete("--step=docs", code=1)


def test_a_step_may_write_its_documents(project):
    documents = "documents: [{name: adr, description: D., path: docs/adr.md}]"
    project.steps("- {decide: Decide., writes: [], saves: [documents.adr: Why.]}", documents)
    project.start()
    project.write({"docs/adr.md": "Because.", "docs/other.md": ""})
    assert "changed docs/other.md\n" in project.complete(code=1)
    (project.root / "docs/other.md").unlink()
    assert "completed" in project.complete()


@pytest.mark.parametrize("decision", ["--replan", "--keep-plan"])
@pytest.mark.parametrize("first", ["", "- {name: new, argv: ['true']}\n"])
def test_the_operators_edit_of_the_workflow_is_not_the_agents(project, decision, first):
    begin(project, "- {edit: Edit., writes: [src/]}")
    project.steps(first + "- {edit: Edit well., writes: [src/]}\n- end: The end.")
    project.call("next", "T", decision, "--yes")
    assert "The end." in project.complete()
    if decision == "--replan":
        project.complete()
        project.call("record", "T")


def test_an_edit_of_the_workflow_that_nobody_decided_on_is(project):
    begin(project, "- {edit: Edit., writes: [src/]}")
    project.steps("# A note.\n- {edit: Edit., writes: [src/]}\n- end: The end.")
    assert "changed ww.yaml" in project.complete(code=1)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- {{edit: Edit., rules: [{NO_TODO}]}}", f"- {{work: Edit., rules: [{NO_TODO}]}}"),
        ("- edit: Edit.", f"- {{edit: Edit., rules: [{NO_TODO}], writes: [src/]}}"),
        (
            f"- {{edit: Edit., rules: [{NO_TODO}]}}",
            f"- {{name: new, argv: ['true']}}\n- {{edit: Edit., rules: [{NO_TODO}]}}",
        ),
    ],
    ids=["renamed", "given a rule", "after a new step"],
)
def test_after_a_replan_a_check_sees_the_edits_made_before(project, before, after):
    begin(project, before)
    project.write({"src/f": "TODO"})
    project.steps(after + "\n- end: The end.")
    project.call("next", "T", "--replan", "--yes")
    assert "| src/f\n" in project.complete(code=1)
    project.write({"src/f": "done"})
    assert "The end." in project.complete()


def test_a_replan_does_not_excuse_what_was_rejected(project):
    begin(project, "- {edit: Edit., writes: [src/]}")
    project.write({"stray": ""})
    project.complete(code=1)
    project.steps("- {name: new, argv: ['true']}\n- {edit: Edit., writes: [src/]}")
    project.call("next", "T", "--replan", "--yes")
    assert "changed stray\n" in project.complete(code=1)
