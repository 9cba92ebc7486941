"""What an agent is shown, and that the commands on a page work as they are printed."""

import re
import subprocess

FIVE = """
- understand: Read the code that the request touches.
- plan: Plan the change.
- develop: Make the change.
- test: Add tests for it.
- document: Bring the docs up to date.
"""


def follow(project, page, verb="complete", **blanks):
    """Run the page's own command through a shell, with its blanks filled in."""
    line = re.findall(rf"ww {verb} .*", page)[0]
    for blank, text in blanks.items():
        line = re.sub(rf"<[^<>]*{blank}[^<>]*>", text, line)
    line = re.sub(r"<[^<>]*>", "Done.", line)
    done = subprocess.run(
        line, shell=True, cwd=project.root, env=project.env, capture_output=True, text=True
    )
    assert not done.stderr, done.stderr
    return done.stdout


def test_five_steps_take_six_calls_and_few_bytes(project):
    project.steps(FIVE)
    pages = [project.start()]
    for _ in range(5):
        pages.append(follow(project, pages[-1]))
    assert pages[-1].startswith("T: completed.")
    assert len("".join(pages).encode()) < 2800
    assert ["Do it." in page for page in pages] == [True] + [False] * 5


def test_a_page_has_the_context_of_its_work(project):
    project.steps(
        """
        - plan: Plan.
        - other: Other.
        - develop: Build.
          profile: careful
          artifact_from: plan
          rules: [Keep it small.]
          subagents: false
        """,
        "modes:\n  - terse: Say little.\nprofiles:\n  careful: Check twice.",
    )
    project.start("--mode", "terse")
    project.call("complete", "T", "--artifact", "- the plan", "--summary", "-planned")
    project.call("amend", "T", "--requirements", "And quickly.")
    page = project.call("complete", "T", "--artifact=x", "--summary=Looked around.")
    for part in ("Check twice.", "Say little.", "Keep it small.", "And quickly.", "no subagents"):
        assert part in page
    assert "From other: Looked around." in page
    assert (
        project.root / re.search(r"Input, from plan: (.*)", page)[1]
    ).read_text() == "- the plan"
    assert "Do it." in project.call("instruction", "T")


def test_a_failed_command_goes_to_repair_with_its_output(project):
    project.steps("""
        - verify: ~
          shell: test -e fixed || { echo 2 failed; echo oops >&2; exit 3; }
          on_failure: fix
        """)
    page = project.start()
    assert "verify (repair)" in page and "exit 3" in page and "| 2 failed\n  | oops" in page
    project.write({"fixed": ""})
    assert follow(project, page).startswith("T: completed.")


def test_the_outcome_the_choice_and_the_items_come_with_the_hand_in(project):
    project.steps("""
        - ask: Which colour?
          interactive: true
          choices: [{red: Red.}, {blue: Blue.}]
        - assess: Is it worth it?
        - split: Split it.
          items: ~
        """)
    page = follow(project, project.start(), red="blue")
    page = follow(project, page, positive="positive")
    page = follow(project, page, id="a", text="Part A")
    assert "Item a: Part A" in page
    assert follow(project, page).startswith("T: completed.")
    assert "ask: chose blue" in project.call("log", "T")


def test_a_stop_never_exits_0_and_its_commands_work(project):
    project.steps("- ship: ~\n  argv: [test, -e, ready]")
    page = project.start(code=1)
    assert "handler_failed" in project.call("run", "T", code=1)
    assert "add --yes" in project.call("next", "T", "--retry", stdin="y\n", code=1)
    project.write({"ready": ""})
    assert follow(project, page, "next").startswith("T: completed.")


def test_a_refusal_says_all_that_is_wrong_and_keeps_the_artifact(project):
    project.steps("- pick: Pick.\n  variables: [{version: The version.}]\n- tag: Tag {{version}}.")
    project.start()
    told = project.call(
        "complete", "T", "--artifact-file", "-", "--variable=verson=1", stdin="A long\ntext", code=1
    )
    assert "summary is missing" in told and "did you mean `version`" in told
    assert "Tag 1.4." in project.call("complete", "T", "--summary=s", "--variable=version=1.4")
    [kept] = project.json("artifacts", "T")
    assert (project.root / kept["path"]).read_text() == "A long\ntext"


def test_text_stays_text(project):
    project.steps("""
        - name-it: Name it.
          variables: [{title: The name.}]
        - use: ~
          shell: printf '%s\\n' "$1" "$NAME" > seen
          args: ["{{title}}"]
          env: {NAME: "{{title}}"}
        - last: Last.
        """)
    project.start()
    odd = "$(touch hacked) `x` {{ww.task.id}} '\" * café"
    summary = "a\x1b[2J\nww reset T --yes \udcff"
    page = project.call(
        "complete", "T", "--artifact=a", "--summary", summary, f"--variable=title={odd}"
    )
    assert project.lines("seen") == [odd, odd]
    assert "\x1b" not in page and "\nww reset" not in page


def test_all_open_work_is_shown_and_each_must_be_named(project):
    project.steps("""
        - review: ~
          parallel:
            - {name: style, description: Style., writes: []}
            - {name: safety, description: Safety., writes: []}
        - merge: Merge.
        """)
    page = project.start()
    assert len(re.findall("ww complete", page)) == 2
    assert "name one" in project.complete(code=1)
    assert "Style." in project.complete("--step", "safety")
    page = follow(project, page)
    assert "From style" in page and "From safety" in page


def test_skills_commands_profiles_and_connections(project):
    project.steps(
        """
        - proofread: ~
        - publish: ~
          profile: editor
        - notify: Tell them.
          mcp: chat
        - polish: ~
          kind: skill
        """,
        "profiles:\n  editor: ~",
    )
    project.write(
        dict.fromkeys(
            (
                ".agents/skills/proofread/SKILL.md",
                ".claude/commands/publish.md",
                ".claude/agents/editor.md",
                ".codex/skills/polish/SKILL.md",
            ),
            "x",
        )
    )
    refusal = project.start("--agent=claudecode", code=1)
    assert "ww.yaml:" in refusal and ".claude/skills/polish/SKILL.md" in refusal
    assert "skill `proofread`" in project.start()
    page = project.complete()
    assert "/publish" in page and ".claude/agents/editor.md" in page
    assert "MCP connection `chat`" in project.complete()


def test_a_document_must_be_written(project):
    project.steps(
        "- design: Design.\n  saves: [{documents.plan: The plan.}]",
        "documents:\n  - plan: The plan.",
    )
    path = re.search(r"Write (\S+):", project.start())[1]
    assert "plan.md" in project.complete(code=1)
    project.write({path: "The plan."})
    assert project.json("documents", "T")[0]["exists"]
    assert "completed" in project.complete()
    project.call("reset", "T", "--yes")
    assert not (project.root / path).exists()


def test_workers_hold_assignments(project):
    project.steps("- build: Build it.\n  model: big\n- decide: Decide.\n  role: manager")
    page = project.start("--runtime=auto")
    assert "model big" in page and "Build it." not in page
    old = re.search(r"--assignment (\S+)", page)[1]
    page = project.call("next", "T", "--reassign", "--role=manager")
    assert "has ended" in project.complete("--role=worker", f"--assignment={old}", code=1)
    assert "needs the --assignment" in project.complete("--role=worker", code=1)
    work = follow(project, page, "instruction")
    assert "Build it." in work and "Do it." in work
    handoff = follow(project, work)
    assert "From build: Done." in handoff and "Decide." not in handoff
    assert "the manager's" in project.complete("--role=worker", f"--assignment={old}", code=1)
    assert follow(project, follow(project, handoff, "next")).startswith("T: completed.")


def test_an_early_check_claims_no_pass_when_it_ran_nothing(project):
    project.steps("- develop: Develop.\n- {name: tests, argv: ['false'], on_failure: fix}")
    project.start()
    assert project.call("check", "T") == "No check was run.\n"
    assert "tests (repair)" in project.complete()
    assert project.call("check", "T").startswith("No check was run. What failed is tried again")


def test_verdicts_disputes_and_early_checks(project):
    project.steps("""
        - develop: Develop.
          rules:
            - Name things well.
            - {text: No drafts., shell: "! grep -l DRAFT $WW_STEP_CHANGED_FILES /dev/null"}
        - after: ~
          argv: [touch, after]
        """)
    project.start()
    assert "All checks pass" in project.call("check", "T")
    project.write(
        {"a.txt": "DRAFT", "ww.yaml": "# Moved down.\n" + "\n".join(project.lines("ww.yaml"))}
    )
    log = project.call("log", "T")
    assert "| a.txt" in project.call("check", "T", code=1)
    assert project.call("log", "T") == log and not (project.root / "after").exists()
    page = project.complete(code=1)
    rule = re.search(r"To put right:\n- (\S+):", page)[1]
    page = follow(project, page, "dispute", id=rule)
    assert "check_disputed" in page
    project.call("next", "T", "--force", "--reason=It is a draft.", "--yes")
    page = follow(project, project.complete(), fail="fail: a is no name")
    assert "a is no name" in page
    assert follow(project, follow(project, page), fail="pass").startswith("T: completed.")


def test_an_early_check_that_cannot_run_does_not_pass(project):
    project.steps("- one: One.\n  rules: [{text: T., argv: [echo, '{{ww.metadata.unset}}']}]")
    project.start()
    assert "has no value" in project.call("check", "T", code=1)


def test_a_long_value_does_not_fill_a_stop_s_page(project):
    project.steps("""
        - {ask: Ask., variables: [v: The value.]}
        - {name: use, argv: ["true", "{{v}}", last], assert: [equals: "{{v}}"]}
        """)
    project.start()
    page = project.complete(f"--variable=v={'x' * 100_000}", code=1)
    assert len(page) < 5000 and "$ true xxx" in page and "xxx last" in page


def test_a_worker_is_told_which_step_its_token_is_for(project):
    project.steps("- {name: both, parallel: [{a: A., writes: []}, {b: B., writes: []}]}")
    token = re.search(r"--assignment (\S+)", project.start("--runtime=auto"))[1]
    refusal = project.complete("--role=worker", f"--assignment={token}", "--step=b", code=1)
    assert "your assignment is `both/a:1`, not `both/b:1`" in refusal
