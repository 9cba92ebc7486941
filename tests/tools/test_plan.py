import json

FILES = {
    "ww.yaml": """\
        hooks:
          after_complete:
            - steps: [work]
              argv: [notify, "{{ww.task.id}}", "{{ww.project.name}}"]
        workflows:
          - name: task
            steps:
              - work: Do it.
          - name: review
            steps:
              - look: ~
                kind: skill
    """,
    "ww.json": '{"projects": [{"name": "api", "path": "api"}]}',
    ".claude/skills/look/SKILL.md": "Look.",
    ".claude/commands/work.md": "Work.",
}


def doers(ran):
    (workflow,) = json.loads(ran.out)["workflows"]
    return [node for node in workflow["nodes"] if node["kind"] in ("work", "command")]


def test_it_shows_a_workflow_with_its_hooks(ww):
    ran = ww("plan", "task", files=FILES)
    assert ran.code == 0
    assert "$ notify {{ww.task.id}}" in ran.out
    assert "workflow review" not in ran.out
    assert ww("plan", "--workflow", "task").out == ran.out
    assert "workflow review" in ww("plan").out


def test_json_has_each_node_with_its_place(ww):
    work, hook = doers(ww("plan", "-w", "task", "--json", files=FILES))
    assert (work["path"], work["does"]["instruction"]) == ("work", "Do it.")
    assert work["at"] == {"file": "ww.yaml", "line": 8, "column": 9}
    assert (hook["kind"], hook["role"]) == ("command", "after_complete")


def test_it_fills_in_the_task_and_the_project(ww):
    ran = ww("plan", "task", "--json", "--task-id", "T-1", "--project", "api", files=FILES)
    assert doers(ran)[1]["does"]["program"]["argv"] == ["notify", "T-1", "api"]


def test_the_agent_decides_what_a_name_resolves_to(ww):
    def action(agent):
        return doers(ww("plan", "task", "-a", agent, "--json", files=FILES))[0]["does"]["action"]

    assert (action("claudecode"), action("codex")) == ("slash_command", "prompt")
    assert ww("plan", "review", "-a", "claudecode").code == 0
    ran = ww("plan", "review", "-a", "codex")
    assert ran.code == 1
    assert "ww.yaml:11:9: there is no skill `look`" in ran.err


def test_an_unknown_name_gets_the_nearest(ww):
    assert "did you mean `task`?" in ww("plan", "tsak", files=FILES).err
    assert "did you mean `api`?" in ww("plan", "--project", "apis").err
