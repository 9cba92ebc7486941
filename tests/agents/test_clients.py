"""The real clients against a scripted model. `run-clients.sh` installs them and runs this."""

import json
import re
import shutil

import pytest

from tests.agents import rig
from tests.agents.conftest import Project
from tests.agents.model import Answer, Model, Status, Tool, Write

pytestmark = pytest.mark.clients
each_client = pytest.mark.parametrize("agent", ["claudecode", "codex", "gemini"])
DONE = Answer({"artifact": "The work.", "summary": "It is done."})


@pytest.fixture
def model():
    if not rig.is_offline():
        pytest.fail("run these with tests/agents/run-clients.sh, which takes the network away")
    made = Model()
    yield made
    made.close()


@pytest.fixture
def project(tmp_path, model):
    return Project(tmp_path, rig.environment(tmp_path, model.url))


def write(project, name, text):
    return Write(str(project.root / name), text)


def completes(project, model, agent, *options):
    ended = project.launch({}, *options, agent=agent)
    assert ended.returncode == 0, ended.stderr + ended.stdout
    assert not model.script
    return ended


@each_client
def test_an_edit_a_failing_check_a_repair_and_an_assessment(project, model, agent):
    project.workflow("""
        - edit: Write the greeting.
        - name: check
          shell: grep -q hello fixed.txt || { echo NO-GREETING; exit 1; }
          on_failure: fix
        - assess:
            question: Is it polite?
            outcomes: {polite: {argv: [touch, thanked]}, rude: {stop_workflow: true}}
    """)
    model.script = [
        write(project, "greeting.txt", "hi\n"),
        Answer({"artifact": "FIRST-DRAFT", "summary": "It is written."}),
        write(project, "fixed.txt", "hello\n"),
        Answer({"artifact": "Repaired."}),
        write(project, "sneaked.txt", "An assessment only looks.\n"),
        Answer({**DONE.fields, "outcome": "polite"}),
    ]
    completes(project, model, agent)
    assert (project.read("greeting.txt"), project.read("thanked")) == ("hi\n", "")
    assert not (project.root / "sneaked.txt").exists()
    assert "Greet the world." in model.heard(0)
    # The repair is in the first conversation, and the assessment in a new one.
    assert "NO-GREETING" in model.heard(2) and "FIRST-DRAFT" in model.heard(2)
    assert "Is it polite?" in model.heard(4) and "FIRST-DRAFT" not in model.heard(4)
    usage = json.loads(project.ww("status", "T", "--json").stdout)["usage"]
    assert (usage["turns"], usage["input_tokens"], usage["output_tokens"]) == (3, 600, 60)
    assert bool(usage["cost"]) == (agent == "claudecode")


@each_client
def test_the_guard_denies_a_write(project, model, agent):
    project.workflow("- design: Design it.\n  writes: [docs/]")
    # A launched Claude Code is given the guard; the others have it from `ww init`.
    if agent != "claudecode":
        project.ww("init", f"--agent={agent}")
    if agent == "codex":
        rig.trust_codex_hooks(project)
    model.script = [write(project, "code.py", "x\n"), write(project, "docs/a.md", "x\n"), DONE]
    completes(project, model, agent)
    assert not (project.root / "code.py").exists()
    assert "step `design` of T may change only docs/" in model.heard(1)
    assert project.read("docs/a.md") == "x\n"


def test_claude_code_takes_up_what_init_wrote(project, model):
    project.workflow("- design: Design it.\n  writes: [docs/]")
    project.ww("init", "--agent=claudecode")
    project.start()
    model.script = [
        write(project, "code.py", "x\n"),
        Tool("Bash", {"command": "touch other.py"}),
        "I may not.",
    ]
    project.call("claude", "-p", "--permission-mode=acceptEdits", stdin="Write the code.")
    assert "ww discover" in model.heard(0) and "resume a ww task" in model.heard(0)
    assert "code.py: step `design`" in model.heard(1)
    assert "other.py: step `design`" in model.heard(2)
    assert not list(project.root.glob("*.py"))


def test_a_hook_that_never_runs_is_made_up_for_at_the_hand_in(project, model):
    project.workflow("- design: Design it.\n  writes: [docs/]")
    project.ww("init", "--agent=codex")
    undo = Tool("apply_patch", "*** Begin Patch\n*** Delete File: code.py\n*** End Patch\n")
    model.script = [write(project, "code.py", "x\n"), DONE, undo, DONE]
    completes(project, model, "codex")
    assert "changed code.py" in model.heard(2)


@each_client
def test_prose_is_corrected_in_the_same_conversation(project, model, agent):
    project.workflow("- work: Do it.")
    # Claude Code asks once more by itself.
    model.script = ["ONLY-PROSE"] * (1 + (agent == "claudecode")) + [DONE]
    completes(project, model, agent)
    assert "ONLY-PROSE" in model.heard(-1) and "ww refused your answer" in model.heard(-1)


@each_client
def test_a_failed_login_is_one_line_and_the_task_goes_on(project, model, agent):
    project.workflow("- work: Do it.")
    model.script = [Status(401)]
    ended = project.launch(agent=agent)
    assert ended.returncode == 1
    assert re.fullmatch(rf"ww: work: {agent}: .*scripted 401.*", ended.stderr.splitlines()[-1])
    model.script = [DONE]
    completes(project, model, agent)


@pytest.mark.parametrize(
    ("agent", "first", "second", "effort"),
    [
        ("claudecode", "claude-opus-4-6", "claude-sonnet-4-6", '"effort": "low"'),
        ("codex", "first-model", "second-model", '"effort": "low"'),
        ("gemini", "first-model", "second-model", "Reasoning effort: low"),
    ],
)
def test_model_reasoning_and_fallback(project, model, agent, first, second, effort):
    settings = f"model: {first}, fallback_models: [{second}], reasoning: low"
    project.workflow(f"- {{work: Do it., agent: {agent}, {settings}}}")
    model.script = [Status(403), DONE]
    completes(project, model, project.agent)
    asked = [request.get("model") or request["path"] for request in model.requests]
    assert first in asked[0] and second in asked[1]
    assert effort in model.heard(1)


@each_client
def test_a_lost_conversation_is_begun_anew(project, model, agent):
    forget = 'rm -rf "$HOME/.claude/projects" "$HOME/.gemini/tmp" "$HOME"/.codex/sessions'
    check = json.dumps(f"test -f fixed || {{ {forget}; exit 1; }}")
    project.workflow(f"- work: Do it.\n- {{name: check, shell: {check}, on_failure: fix}}")
    model.script = [DONE, write(project, "fixed", "x\n"), Answer({"artifact": "Repaired."})]
    assert "trying a new conversation" in completes(project, model, agent).stderr


def shell(agent, command):
    names = {"claudecode": "Bash", "gemini": "run_shell_command"}
    return Tool(names[agent], {"command": command})


@pytest.mark.parametrize("agent", ["claudecode", "gemini"])
def test_only_allowed_commands_run(project, model, agent):
    project.workflow("- work: Do it.")
    model.script = [shell(agent, "git init allowed"), shell(agent, "git clone . other"), DONE]
    completes(project, model, agent, "--allow=git init")
    assert (project.root / "allowed").exists()
    assert not (project.root / "other").exists()


@each_client
def test_an_agent_reads_artifacts_and_writes_documents(project, model, agent):
    steps = """
        - first: Do it.
        - second: Write it up.
          artifact_from: first
          saves: [documents.notes: The notes.]
          writes: []
    """
    project.workflow(steps, "documents: [notes: The notes.]")
    # The agent works in a subproject, so the store is outside its directory.
    project.write("ww.json", '{"projects": [{"name": "app", "path": "app"}]}')
    project.write("app/README", "")

    def read(heard):
        path = re.findall(r"(?:from first: |its copy )(/.*?-first\.md)", heard)[-1]
        if agent == "codex":
            return Tool("exec_command", {"cmd": f"cat '{path}'"})
        return Tool("Read" if agent == "claudecode" else "read_file", {"file_path": path})

    def document(heard):
        return write(project, re.search(r"\.ww/[\w/]*notes\.md", heard)[0], "Noted.\n")

    model.script = [Answer({"artifact": "FIRST-DRAFT", "summary": "Done."}), read, document, DONE]
    completes(project, model, agent, "--project=app")
    assert "FIRST-DRAFT" not in model.heard(1) and "FIRST-DRAFT" in model.heard(2)


@each_client
def test_a_mention_in_the_requirements_stays_text(project, model, agent):
    project.workflow("- work: Do it.")
    project.write("private.txt", "NOT-FOR-THE-MODEL")
    project.start(requirements="See @private.txt, and ask me@example.com.")
    model.script = [DONE]
    completes(project, model, agent)
    assert "me@example.com" in model.heard(0)
    assert "NOT-FOR-THE-MODEL" not in model.heard(0)


def test_claude_codes_own_retries_running_out_is_one_more_invalid_answer(project, model):
    project.workflow("- work: Do it.")
    model.script = [Answer({"artifact": 1})] * 5 + [DONE]
    assert "answer refused" in completes(project, model, "claudecode").stderr


def test_claude_code_keeps_to_the_budget(project, model):
    project.workflow("- work: Do it.")
    model.script = [write(project, f"{number}.txt", "x") for number in range(20)]
    ended = project.launch({}, "--max-cost=0.001", agent="claudecode")
    assert "budget" in ended.stderr.splitlines()[-1]
    assert len(model.requests) <= 3


HOSTS = {
    ".opencode/plugins/ww-guard.js": """
        const hooks = await guard.WwGuard({ directory: process.cwd() });
        const ask = (filePath) =>
          hooks["tool.execute.before"]({ tool: "write" }, { args: { filePath } })
            .then(() => "allowed", (error) => error.message);
    """,
    ".pi/extensions/ww-guard.ts": """
        let hook;
        guard.default({ on: (_, given) => (hook = given) });
        const ask = async (path) =>
          (await hook({ toolName: "write", input: { path } }))?.reason ?? "allowed";
    """,
}


@pytest.mark.parametrize("script", HOSTS)
def test_the_guard_scripts_work_under_a_stand_in_for_their_host(project, script):
    project.workflow("- design: Design it.\n  writes: [docs/]")
    project.ww("init", "--agent=pi", "--agent=opencode")
    project.start()
    shutil.copy(project.root / script, project.root / "guard.mjs")
    calls = 'console.log(await ask("docs/a"), await ask("a"));'
    project.write("host.mjs", f'import * as guard from "./guard.mjs";{HOSTS[script]}{calls}')
    assert project.call("node", "host.mjs").stdout.startswith("allowed ww denies this write")
