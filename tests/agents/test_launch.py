"""`ww run --launch`, with a scripted program behind the documented contract."""

import json
import os
import signal
import subprocess
import time

import pytest

from ww_spec.extensions.discovery import GROUP

TWO_STEPS = "- first: Do it.\n- second: Do more."
TESTS = "- {name: tests, argv: [test, -f, fixed], on_failure: fix}"
FIX = [{"files": {"fixed": ""}}]


def completes(ended):
    assert ended.returncode == 0, ended.stderr + ended.stdout
    return ended


def trouble(ended):
    assert (ended.returncode, ended.stdout) == (1, ""), ended.stderr
    line = ended.stderr.splitlines()[-1]
    assert line.startswith("ww: ")
    return line


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[0] != "Z"
    except FileNotFoundError:
        return False


def test_an_edit_a_repair_and_an_assessment(project):
    project.workflow(f"""
        - edit: Write the greeting.
        - look: Look at it.
          writes: []
        {TESTS}
        - assess:
            question: Is it polite?
            outcomes: {{polite: {{description: Thank them.}}, rude: {{stop_workflow: true}}}}
    """)
    script = {"tests (repair)": [{}, *FIX], "assess": [{"answer": {"outcome": "polite"}}]}
    ended = completes(project.launch(script))
    edit, look, repair, again, assess, polite = project.turns
    assert "Greet the world." in edit["prompt"] and "ww complete" not in edit["prompt"]
    assert "The summary of edit." in look["prompt"]
    assert [turn["conversation"] for turn in (look, repair, again)] == ["", "edit#0", "edit#0"]
    assert [turn["writes"] for turn in (edit, look, assess)] == [None, [], []]
    assert {"polite", "rude"} <= set(assess["schema"]["properties"]["outcome"]["enum"])
    assert polite["step"] == "polite"
    assert "110 tokens, $0.25 ($1.50 so far)" in ended.stderr
    assert "tests: exit 1" in ended.stderr
    assert "$1.50" in project.ww("status", "T").stdout
    assert "$0.25" in project.ww("log", "T").stdout


def test_a_verifier_is_fresh_and_read_only_and_its_verdict_goes_back(project):
    project.workflow("- work: Do it.\n  rules: [Be brief.]")
    project.launch({"work (verify)": [{"stdout": "", "exit": 1}]}, "--allow=make test")
    (rule,) = project.turns[1]["schema"]["properties"]["verdicts"]["required"]
    verdicts = [{"passed": False, "why": "It rambles."}, {"passed": True}]
    script = {"work (verify)": [{}, *({"answer": {"verdicts": {rule: v}}} for v in verdicts)]}
    completes(project.launch(script, "--allow=make test"))
    work, _, judge, redo, judge_again = project.turns
    for turn in (judge, judge_again):
        assert (turn["conversation"], turn["writes"], turn["commands"]) == ("", [], [])
    assert work["commands"] == ["make test"]
    assert redo["conversation"] == "work#0"
    assert "It rambles." in redo["prompt"]


def test_values_items_and_children_come_through_the_answer(project):
    steps = """
        - name: pick
          description: Pick.
          variables: [{name: count, schema: {type: integer}}]
          saves: [metadata.city: Where., {name: metadata.seen, append: true}]
        - name: record
          shell: echo "$1" > ../values
          args: ["{{count}} {{ww.metadata.city}}"]
        - name: collect
          description: List them.
          items: {steps: [{fix: "Fix {{ww.item.field.size}}.", item_phase: resolve}]}
        - name: split
          description: Split it.
          children: {workflow: part}
    """
    project.workflow(steps)
    project.write("ww.yaml", project.read("ww.yaml") + "  - {name: part, steps: [build: Build.]}\n")
    picked = {"variables": {"count": 3}, "metadata": {"city": "Oslo", "seen": ["a", "b"]}}
    item = {"id": "a", "text": "The first.", "fields": [{"name": "size", "value": "XL"}]}
    script = {
        "pick": [{"answer": picked}],
        "collect": [{"answer": {"items": [item]}}],
        "fix [a]": [{"answer": {"item": {"actual_solution": "Done.", "resolved": True}}}],
        "split": [{"answer": {"children": [{"id": "api", "text": "The API."}]}}],
    }
    completes(project.launch(script))
    assert project.read("../values") == "3 Oslo\n"
    listing = project.turns[3]["prompt"].partition("in full: ")[2].partition("\n")[0]
    assert [item["id"] for item in json.loads(project.read(listing))["items"]] == ["a"]
    assert "Fix XL." in project.turns[2]["prompt"]
    assert (project.turns[-1]["task"], project.turns[-1]["step"]) == ("T/api", "build [api]")


def test_an_agent_can_break_a_loop(project):
    project.workflow("- {name: rounds, loop: [{try: Try., break: It works.}]}")
    completes(project.launch({"try": [{}, {"answer": {"loop": "break"}}]}))
    assert project.steps == ["try", "try"]


def test_an_outcome_that_a_hand_in_left_open_is_asked_for(project):
    project.workflow("- assess: Is it good?\n- after: Go on.")
    project.start()
    project.ww("complete", "T", "--artifact=a", "--summary=s")
    completes(project.launch({"assess": [{"answer": {"outcome": "positive"}}]}))
    assert project.turns[0]["schema"]["required"] == ["outcome"]
    assert project.steps == ["assess", "after"]


def test_an_invalid_answer_goes_back_to_the_same_conversation(project):
    project.workflow("- work: Do it.")
    wrong = [{"reply": {"answer": "I did it."}}, {"answer": {"summary": "x" * 501}}, {}]
    completes(project.launch({"work": wrong}))
    _, second, third = project.turns
    assert second["conversation"] == third["conversation"] == "work#0"
    assert "not a JSON object" in second["prompt"] and "Do it." not in second["prompt"]
    assert "keep it to 500" in third["prompt"]


def test_half_a_character_in_an_answer_stops_nothing(project):
    project.workflow("- pick: Pick.\n  variables: [{v: V.}]\n- {name: use, argv: [test, '{{v}}']}")
    completes(project.launch({"pick": [{"answer": {"variables": {"v": "a\ud800"}}}]}))


def test_a_reply_may_begin_with_a_bom(project):
    project.workflow("- work: Do it.")
    reply = json.dumps({"answer": {"artifact": "Done.", "summary": "Done."}})
    completes(project.launch({"work": [{"stdout": f"\ufeff{reply}\r"}]}))


def test_corrections_are_bounded_and_the_task_can_go_on(project):
    project.workflow(TWO_STEPS)
    line = trouble(project.launch({"second": [{"answer": {"sumary": "x"}}]}))
    assert "second: no valid answer in 3 attempts" in line and "sumary" in line
    completes(project.launch())
    assert project.steps == ["first", *["second"] * 4]
    assert project.turns[-1]["conversation"] == "second#0"


def test_a_program_with_no_memory_is_told_everything_again(project):
    project.workflow("- work: Do it.")
    forgetful = {"conversation": None}
    completes(project.launch({"work": [{"reply": forgetful | {"answer": {"a": 1}}}, {}]}))
    assert all(part in project.turns[1]["prompt"] for part in ("Do it.", '{"a": 1}', "refused"))


def test_a_lost_conversation_is_begun_anew(project):
    project.workflow(f"- work: Do it.\n{TESTS}")
    completes(project.launch({"tests (repair)": [{"stdout": "", "exit": 1}, *FIX]}))
    assert [turn["conversation"] for turn in project.turns] == ["", "work#0", ""]


def test_a_steps_agent_model_and_reasoning_take_effect(project):
    project.write("other", f"#!/bin/sh\nexec {project.agent} other\n")
    (project.root / "other").chmod(0o755)
    project.workflow(f"""
        - plain: Do it.
          model: auto
        - special: Do it.
          agent: ./other
          model: big
          fallback_models: [middle, small]
          reasoning: high
        {TESTS}
    """)
    busy = {"reply": {"error": "overloaded", "conversation": None}}
    project.ww("start", "T", "--workflow=w", "--requirements=Go.", "--agent=codex")
    ended = completes(project.launch({"special": [busy, busy, {}], "tests (repair)": FIX}))
    assert [(t["arguments"], t["model"], t["reasoning"]) for t in project.turns] == [
        ([], "", ""),
        (["other"], "big", "high"),
        (["other"], "middle", "high"),
        (["other"], "small", "high"),
        (["other"], "small", ""),
    ]
    assert "trying middle, after: overloaded" in ended.stderr


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ({"reply": {"error": "Please\nlog \x1b[2Jin."}}, "Please log \\x1b[2Jin."),
        ({"stdout": "", "stderr": "noise\nquota exceeded", "exit": 3}, "exit 3: quota exceeded"),
        ({"stdout": "Hello."}, "no JSON object"),
        ({"stdout": '{"summary": "Done."}'}, "'summary' was unexpected"),
        ({"reply": {"usage": {"cost": -1}}}, "$.usage.cost"),
        ({"stdout": '{"answer": {}, "usage": {"cost": NaN}}'}, "cost"),
    ],
)
def test_a_failure_is_one_line_and_costs_no_progress(project, turn, told):
    project.workflow(TWO_STEPS)
    assert told in trouble(project.launch({"second": [turn]}))
    completes(project.launch({}, "--max-steps=2"))
    assert project.steps == ["first", "second", "second"]


@pytest.mark.parametrize(
    ("agent", "told"),
    [
        ("claudecode", "`claude` is not installed"),
        ("codex", "`codex` is not installed"),
        ("gemini", "`gemini` is not installed"),
        ("./nothing", "is not installed"),
        ("cursor", "ww cannot launch cursor"),
        ("it's", "neither"),
    ],
)
def test_a_missing_client_is_one_line(project, agent, told):
    project.workflow(TWO_STEPS)
    assert told in trouble(project.launch(agent=agent))


@pytest.mark.slow
def test_a_step_has_a_time_limit_that_ends_all_it_started(project):
    project.workflow("- work: Do it.\n  timeout: 2\n  fallback_models: [other]")
    slow = {"shell": "sleep 600 & echo $! > ../pid; wait"}
    assert "time limit" in trouble(project.launch({"work": [slow]}))
    assert project.steps == ["work"]
    assert not is_running(int(project.read("../pid")))


def test_the_limits_are_the_tasks_and_not_the_calls(project):
    project.workflow(f"{TWO_STEPS}\n- third: Do the rest.\n- fourth: End it.")
    for _ in range(2):
        assert "the 1 agent steps" in trouble(project.launch({}, "--max-steps=1"))
    for _ in range(2):
        assert "cost $0.75" in trouble(project.launch({}, "--max-cost=0.6"))
    completes(project.launch({}, "--max-cost=1"))
    assert [turn["budget"] for turn in project.turns] == [None, 0.35, 0.1, 0.25]


def test_a_cost_limit_is_refused_where_it_cannot_be_kept(project):
    project.workflow(TWO_STEPS)
    assert "codex does not tell its cost" in trouble(
        project.launch({}, "--max-cost=1", agent="codex")
    )
    silent = {"first": [{"reply": {"usage": None}}]}
    assert "does not tell its cost" in trouble(project.launch(silent, "--max-cost=1"))
    assert project.steps == ["first"]


@pytest.mark.parametrize("option", ["--max-cost=nan", "--max-cost=0", "--max-steps=-1", "--allow="])
def test_a_senseless_option_is_refused(project, option):
    project.workflow(TWO_STEPS)
    assert "expected" in project.launch({}, option).stderr
    assert not project.turns


BRANCHES = """
    - name: all
      parallel:
        - {a: Do it., writes: [a.txt], timeout: 60}
        - {b: Do it., writes: [b.txt], timeout: 60}
        - {c: Look., writes: [], timeout: 60}
    - join: Sum up.
"""


def test_open_work_overlaps_and_shares_the_budget(project):
    project.workflow(BRANCHES)
    script = {name: [{"meets": "abc", "files": {f"{name}.txt": ""}}] for name in "ab"}
    completes(project.launch(script | {"c": [{"meets": "abc"}]}, "--max-cost=3"))
    assert [turn["budget"] for turn in project.turns] == [1, 1, 1, 2.25]


def test_items_overlap_and_the_next_starts_when_one_ends(project):
    stage = "{look: Look., writes: [], timeout: 60}"
    project.workflow(f"- list: List them.\n  items: {{concurrency: 2, steps: [{stage}]}}")
    items = [{"id": name, "text": "One."} for name in "abc"]
    script = {"list": [{"answer": {"items": items}}], "look [a]": [{"meets": ["look [c]"]}]}
    completes(project.launch(script))
    assert sorted(project.steps) == ["list", "look [a]", "look [b]", "look [c]"]


def test_an_agent_works_while_a_command_runs(project):
    project.workflow("""
        - name: both
          parallel:
            - {name: wait, shell: "until test -f ../go; do sleep 0.05; done", timeout: 60}
            - {work: Do it., writes: []}
    """)
    completes(project.launch({"work": [{"files": {"../go": ""}}]}))


def test_one_failure_loses_no_siblings_result(project):
    project.workflow(BRANCHES)
    late = [{"meets": "a", "shell": "sleep 0.5"}]
    trouble(project.launch({"a": [{"reply": {"error": "down"}}], "b": late, "c": late}))
    completes(project.launch())
    assert sorted(project.steps) == ["a", "a", "b", "c", "join"]


def test_a_write_outside_writes_is_named_and_not_reverted(project):
    project.workflow("- design: Design.\n  writes: [docs/]")
    turns = [{"files": {"docs/a": "", "stray.py": ""}}, {"files": {"stray.py": None}}]
    completes(project.launch({"design": turns}))
    assert "stray.py" in project.turns[1]["prompt"]
    assert project.turns[1]["conversation"] == "design#0"


@pytest.mark.parametrize(
    ("steps", "script", "shown"),
    [
        ("- work: Do it.", {"work": [{"reply": {"answer": {"fail": "No access."}}}]}, "No access."),
        ("- talk: Agree on it.\n  interactive: true", {}, "Agree on it."),
        ("- gate: Ship it?\n  approval: true", {}, "ww approve"),
    ],
)
def test_with_no_terminal_what_needs_a_person_ends_the_call(project, steps, script, shown):
    project.workflow(steps)
    ended = project.launch(script)
    assert ended.returncode == 1
    assert shown in ended.stdout
    assert project.steps == list(script)


def in_background(project, script, **streams):
    project.script.write_text(json.dumps(script))
    project.start()
    argv = ["ww", "run", "T", f"--launch={project.agent}"]
    return subprocess.Popen(argv, cwd=project.root, env=project.env, **streams)


def at_terminal(project, script, typed):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, typed.encode())
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with in_background(project, script, **streams) as process:
            try:
                return process.wait(60), os.read(keyboard, 1 << 16).decode()
            finally:
                process.kill()
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_at_a_terminal_the_operator_talks_and_chooses(project):
    project.workflow("- talk: Agree.\n  interactive: true\n  choices: [red: Warm., blue: Cool.]")
    script = {"talk": [{"answer": {"say": "Which \x1b[2Jshade?"}}, {"answer": {"say": "Ok."}}, {}]}
    code, screen = at_terminal(project, script, "A calm one.\n\ngreen\n2\n")
    assert code == 0, screen
    assert "Which \\x1b[2Jshade?" in screen
    assert "A calm one." in project.turns[1]["prompt"]
    assert "chose `blue`" in project.turns[2]["prompt"]


def test_at_a_terminal_the_operator_decides_a_stop(project):
    project.workflow("- work: Do it.")
    code, screen = at_terminal(project, {"work": [{"answer": {"fail": "Stuck."}}, {}]}, "retry\n")
    assert code == 0, screen
    assert project.steps == ["work", "work"]


@pytest.mark.parametrize(("typed", "steps"), [("yes\n", ["work", "ship"]), ("no\n", ["work"])])
def test_at_a_terminal_the_operator_approves(project, typed, steps):
    project.workflow("- work: Do it.\n- {gate: Agree., approval: true}\n- ship: Ship it.")
    code, screen = at_terminal(project, {}, typed)
    assert (code, project.steps) == (int("ship" not in steps), steps), screen


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_second_agent_works_beside_the_first(project, how):
    project.workflow("- work: Do it.\n  timeout: 120")
    with in_background(project, {"work": [{"meets": ["nobody"]}]}) as first:
        try:
            while not project.turns and first.poll() is None:
                time.sleep(0.02)
            assert "another `ww run --launch`" in trouble(project.ww("run", "T", "--launch=true"))
        finally:
            first.send_signal(how)
    agent = project.turns[0]["pid"]
    assert is_running(agent) == (how == signal.SIGKILL)
    completes(project.launch())
    assert not is_running(agent)


def test_an_extension_can_supply_a_client(project):
    project.write(
        "../site/acme.py",
        "from ww_spec.live.launch import Command, Reply\n"
        "class Echo:\n"
        "    def command(self, turn):\n"
        "        return Command(['tee', '../heard'], turn.step)\n"
        "    def reply(self, turn, ended):\n"
        "        return Reply({'artifact': ended.stdout, 'summary': 'Done.'})\n"
        "def ww_agent_client(name):\n"
        "    return Echo() if name == 'acme' else None\n",
    )

    project.write("../site/acme-1.dist-info/METADATA", "Name: acme\nVersion: 1\n")
    project.write("../site/acme-1.dist-info/entry_points.txt", f"[{GROUP}]\nacme = acme\n")
    project.workflow("- work: Do it.")
    completes(project.launch(agent="acme", PYTHONPATH=str(project.root / "../site")))
    assert project.read("../heard") == "work"


def test_nothing_under_pytest_ww_launches_an_agent(project):
    project.write("agent", "#!/bin/sh\necho > ../launched\n")
    (project.root / "agent").chmod(0o755)
    project.workflow("- work: Do it.\n  agent: ./agent")
    project.write("a.ww.yaml", "scenarios: [{name: a, workflow: w, expect: {steps: [work]}}]\n")
    project.write(
        "test_tries.py",
        "import subprocess\n"
        "def test_tries():\n"
        "    ended = subprocess.run(['ww', 'run', 'T', '--launch=./agent'], capture_output=True)\n"
        "    assert b'no agent is launched under `pytest --ww`' in ended.stderr\n",
    )
    project.start()
    tested = project.call("pytest", "--ww")
    assert tested.returncode == 0, tested.stdout
    assert not (project.root / "../launched").exists()
    assert project.call("pytest").returncode == 1
    assert (project.root / "../launched").exists()
