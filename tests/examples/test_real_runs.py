"""The examples do real tasks: a scripted agent program, real commands, git and a terminal."""

import pytest

from tests.live.test_commands import at_terminal

# The code that the agents work on. Its tests pass once total.txt says 100.
SHOP = {"Makefile": "test:\n\tgrep -x 100 total.txt\n", "total.txt": "99\n"}
WRONG, RIGHT = {"files": {"total.txt": "101\n"}}, {"files": {"total.txt": "100\n"}}
ASKED = ("T", "--requirements", "Make the total right.")


def answer(**keys):
    return {"answer": keys}


def gives(**variables):
    return answer(variables=variables)


def approve(project, question):
    code, shown = at_terminal(project, "approve", "T", typed="yes\n")
    assert code == 0 and question in shown, shown


def test_bug_fix(example):
    project = example("bug-fix", SHOP)
    script = {
        "reproduce": [{"files": {"tests/total": "100"}}],
        "assess": [answer(outcome="positive")],
        "mend": [WRONG | gives(subject='Round "once"; $HOME')],
        "tests (repair)": [RIGHT],
    }
    project.launch(script, *ASKED, "-w", "fix")
    assert project.subjects() == ['Round "once"; $HOME', "Start"]
    assert project.committed() == ["tests/total", "total.txt"]


def test_phased_delivery_waits_at_each_gate(example):
    project = example("phased-delivery", SHOP)
    script = {
        "size-up": [gives(lane="phased")],
        "scope": [{"files": {"docs/T/scope.md": "The total."}}],
        "plan": [{"files": {"docs/T/plan.md": "Add one."}}],
        "build": [RIGHT],
        "inspect": [answer(outcome="positive")],
        "git-commit (input)": [gives(commit_message="Add the cent")],
    }
    project.call("run", *ASKED, "-w", "change")
    for question, held_up in [
        ("Is this the problem", "plan"),
        ("Is this how you want", "build"),
        ("May this be committed?", "git-commit (input)"),
    ]:
        assert question in project.launch(script, "T", code=1)
        assert not project.prompts(held_up)
        approve(project, question)
    project.launch(script, "T")
    assert project.step() == "completed"
    assert project.subjects() == ["T: Add the cent", "Start"]
    assert project.committed() == ["docs/T/plan.md", "docs/T/scope.md", "total.txt"]


def quick_change(lines):
    """Two changed lines in total.txt, and a new file."""
    files = {"total.txt": "100\n", "new file": "line\n" * (lines - 2)}
    return {
        "size-up": [gives(lane="quick")],
        "edit": [{"files": files} | gives(commit_message="Add the cent")],
    }


def test_the_quick_lane_commits_a_small_change_unasked(example):
    project = example("phased-delivery", SHOP)
    project.launch(quick_change(lines=40), *ASKED, "-w", "change")
    assert project.subjects() == ["T: Add the cent", "Start"]


def test_an_outgrown_quick_change_waits_until_it_is_cut_and_tested(example):
    project = example("phased-delivery", SHOP)
    page = project.launch(quick_change(lines=41), *ASKED, "-w", "change", code=1)
    assert "41 is above 40" in page and "outgrown the quick lane" in page

    project.write({"new file": "Shorter, and never tested."})
    assert "invariant_breached" in project.call("next", "T", "--retry", "--yes", code=1)
    assert project.subjects() == ["Start"]

    project.call("next", "T", "--retry", "--yes")
    assert len(list(project.root.glob(".ww/runs/*/*-tests.log"))) == 2
    assert project.subjects() == ["T: Add the cent", "Start"]


def test_plan_in_waves_goes_on_until_the_audit_holds(example):
    def writes(page, text, meets=()):
        done = answer(item={"actual_solution": "Written.", "resolved": True})
        return {"files": {f"guide/{page}.md": text}, "meets": meets} | done

    project = example("plan-in-waves")
    rejection = {"id": "concepts", "rejected": "It has no example."}
    good = "# Title\n```\nledger\n```\n"
    script = {
        "write [install]": [writes("install", good, meets=["write [concepts]"])],
        "write [concepts]": [
            writes("concepts", "Bare.", ["write [install]"]),
            writes("concepts", good),
        ],
        "write [first-report]": [writes("first-report", good)],
        "wave": [answer(items=[]), answer(items=[], update_items=[rejection])],
    }
    project.launch(script, *ASKED, "-w", "write-guide")
    assert "guide/concepts.md needs a title and an example" in project.prompts("wave")[1]
    assert "It has no example." in project.prompts("write [concepts]")[1]
    assert len(project.prompts("write [install]")) == 1
    assert project.committed() == ["guide/concepts.md", "guide/first-report.md", "guide/install.md"]


@pytest.mark.slow
def test_design_then_build_has_four_reviewers_at_once(example):
    project = example("design-then-build", SHOP)
    reviewers = ["fidelity", "logic", "security", "upkeep"]
    script = {
        "propose": [{"files": {"early.py": "pass"}}, {"files": {"early.py": None}}],
        "build": [RIGHT],
        **{name: [{"meets": reviewers}] for name in reviewers},
        "weigh": [{}, answer(loop="break")],
        "revise": [{"files": {"NOTES": "In cents."}}],
        "git-commit (input)": [gives(commit_message="Add the cent")],
    }
    project.launch(script, *ASKED, "-w", "feature", code=1)
    assert "early.py" in project.prompts("propose")[1]
    assert not project.prompts("build")

    approve(project, "Shall this design be built?")
    project.launch(script, "T", code=1)
    assert project.subjects() == ["Start"]

    approve(project, "May this be committed?")
    project.launch(script, "T")
    assert all(f"The summary of {name}." in project.prompts("weigh")[0] for name in reviewers)
    assert project.step() == "completed"
    assert project.committed() == ["NOTES", "total.txt"]


def test_library_survey_carries_typed_values_to_the_recommendation(example):
    project = example("library-survey")
    libraries = [{"id": "a", "text": "gridread"}, {"id": "b", "text": "oldsheet"}]
    script = {
        "shortlist": [answer(items=libraries)],
        "research [a]": [
            gives(facts={"licence": "MIT", "releases": "many"}) | {"meets": ["research [b]"]},
            gives(facts={"licence": "MIT", "releases": 7}),
        ],
        "research [b]": [gives(facts={"licence": "GPL-2.0", "releases": 0})],
        "judge [a]": [gives(fit="good")],
        "judge [b]": [gives(fit="poor")],
        "recommend": [{"files": {"docs/choice.md": "gridread"}}],
    }
    project.launch(script, *ASKED, "-w", "survey")
    (prompt,) = project.prompts("recommend")
    assert "gridread: good (MIT; releases last year: 7)" in prompt
    assert "oldsheet: poor (GPL-2.0; releases last year: 0)" in prompt
    assert "The summary of judge [a]." in prompt and "The summary of judge [b]." in prompt
    assert project.step() == "completed"


def test_release_uploads_through_the_projects_own_extension(example):
    makefile = "dist:\n\tmkdir -p dist && cp VERSION dist\n.PHONY: dist\n"
    project = example("release", {"Makefile": makefile, ".gitignore": "dist\n__pycache__\n"})
    project.call("run", *ASKED, "-w", "release")
    agreed = ("--choice=stable", "--variable=channel=stable", "--metadata=version=2.4.0")
    project.complete(*agreed, "--operator-said=Make it 2.4.0.")
    script = {
        "spellcheck": [answer(loop="break")],
        "try-out": [answer(outcome="negative"), answer(outcome="positive")],
    }
    project.launch(script, "T")
    assert "release-notes/SKILL.md" in project.prompts("release-notes")[0]
    assert project.lines("../index/stable/2.4.0/VERSION") == ["2.4.0"]
    assert project.subjects("v2.4.0") == ["Release 2.4.0", "Start"]

    project.call("run", "U", "-w", "announce")
    assert "/index/stable/2.4.0" in project.complete("--outcome=negative", task="U")


@pytest.mark.slow
def test_epic_merges_each_story_from_its_worktree(example):
    project = example("epic", SHOP)
    stories = [
        {"id": "button", "text": "Add a button.", "depends_on": ["endpoint"]},
        {"id": "endpoint", "text": "Serve the total."},
    ]
    script = {
        "ticket": [gives(task_id="SHOP-7")],
        "split": [answer(children=stories)],
        "build [endpoint]": [
            WRONG | gives(commit_message="Serve it"),
            RIGHT | gives(commit_message="Serve it"),
        ],
        "build [button]": [{"files": {"button.html": "<button>"}} | gives(commit_message="Add it")],
    }
    project.launch(script, *ASKED[1:], "-w", "epic")
    assert project.subjects("work/shop-7") == [
        "SHOP-7: Land button",
        "SHOP-7: Land endpoint",
        "Start",
    ]
    assert project.subjects("main") == ["Start"]


def test_the_backlog_builds_its_stories_at_once(example):
    project = example("epic", SHOP)
    stories = ["search", "dark"]
    builds = [f"build [{story}]" for story in stories]
    script = {
        "pick": [answer(children=[{"id": story, "text": "Add it."} for story in stories])],
        **{build: [RIGHT | gives(commit_message=build) | {"meets": builds}] for build in builds},
    }
    project.launch(script, *ASKED, "-w", "backlog")
    for story in stories:
        assert project.subjects(f"work/t-{story}") == [f"T/{story}: build [{story}]", "Start"]


def test_house_rules_send_a_debugger_call_back(example):
    project = example("house-rules", {"Makefile": "check-format:\n\ttrue\n"})
    script = {
        "outline": [answer(outcome="code")],
        "select-rules": [answer(selections={"word": ["wording/buttons"]})],
        "implement": [
            {"files": {"my cart.py": "breakpoint()\n"}},
            {"files": {"my cart.py": "pass\n"}},
        ],
        "word": [{"files": {"en.txt": "Pay"}} | gives(subject="Add the cart")],
        "word (verify)": [answer(verdicts={"wording/buttons": {"passed": True, "why": "A verb."}})],
    }
    project.launch(script, *ASKED, "-w", "change")
    assert "my cart.py:1:breakpoint()" in project.prompts("implement")[1]
    assert project.committed() == ["en.txt", "my cart.py"]
