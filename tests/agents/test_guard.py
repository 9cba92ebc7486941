import json
import sys

import pytest

from ww_spec.live import guard, shell_writes

STORE = ".ww/ww-spec.sqlite3"


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def ask(project, path, *options, **env):
    call = {"cwd": str(project.root), "tool_name": "Write", "tool_input": {"file_path": path}}
    return project.ww("guard", *options, stdin=json.dumps(call), **env)


def allows(project, path, **env):
    ended = ask(project, path, **env)
    assert (ended.returncode, bool(ended.stderr)) in ((0, False), (2, True))
    return ended.returncode == 0


@pytest.fixture
def designing(project):
    project.workflow("- design: Design it.\n  writes: [docs/]")
    project.start()
    return project


def test_a_denial_is_exit_2_with_the_reason(designing):
    denied = ask(designing, "src/a.py")
    assert (denied.returncode, denied.stdout) == (2, "")
    assert "src/a.py: step `design` of T may change only docs/" in denied.stderr
    assert allows(designing, "docs/é a.md")


def test_every_agents_way_to_write_is_understood(designing):
    def calls(path):
        return [
            ("Write", {"file_path": str(designing.root / path)}),
            ("Edit", {"file_path": path}),
            ("NotebookEdit", {"notebook_path": path}),
            ("write_file", {"file_path": path}),
            ("replace", {"file_path": path}),
            ("edit", {"filePath": path}),
            ("write", {"path": path}),
            ("Delete", {"path": path}),
            ("apply_patch", {"command": patch("*** Add File: docs/b", f"*** Delete File: {path}")}),
            ("apply_patch", {"command": patch("*** Update File: docs/b", f"*** Move to: {path}")}),
            ("apply_patch", {"patchText": patch(f"*** Add File: {path}")}),
            ("Bash", {"command": f"apply_patch <<'E'\n{patch(f'*** Add File: {path}')}\nE"}),
            ("Bash", {"command": f"make 2>/dev/null > {path}"}),
            ("Bash", {"command": f"cp x/{path.partition('/')[2]} {path.partition('/')[0]}/"}),
            ("run_shell_command", {"command": f"rm -f ../{path}", "dir_path": "lib"}),
        ]

    def objection(tool, given):
        return guard.objection({"cwd": str(designing.root), "tool_name": tool, "tool_input": given})

    assert [call for call in calls("docs/a.md") if objection(*call)] == []
    assert [call for call in calls("src/a.py") if "src/a.py" not in objection(*call)] == []
    assert not objection("Read", {"file_path": "src/a.py"})
    assert not objection("StructuredOutput", {"path": "src/a.py"})


def test_a_path_is_judged_by_where_it_leads(designing):
    designing.write("src/a.py", "")
    (designing.root / "docs").mkdir()
    (designing.root / "docs/link").symlink_to("../src")
    for path in ("docs/../src/a.py", "docs/link/a.py", "../elsewhere/docs/a.md"):
        assert not allows(designing, path)


def test_the_store_is_closed_even_to_a_step_that_may_write_anything(project):
    rest = "documents: [plan: The plan.]"
    project.workflow("- work: Do it.\n  saves: [documents.plan: The plan.]", rest)
    project.start()
    assert "the task's store" in ask(project, STORE).stderr
    assert not allows(project, ".ww/runs/1/2-work.md")
    assert allows(project, "src/a.py")
    project.launch({"work": [{"documents": False}]})
    (document,) = project.turns[0]["documents"]
    assert "/.ww/" in document
    assert allows(project, document)


def test_with_no_task_open_it_allows(project):
    assert allows(project, "a")
    project.workflow("- look: Look.\n  writes: []")
    assert allows(project, "a")
    project.start()
    assert "may change no file" in ask(project, "a").stderr
    assert project.launch().returncode == 0
    assert allows(project, "a")


def test_a_launched_agent_is_held_to_its_own_branch(project):
    project.workflow("""
        - name: both
          parallel:
            - {left: Do it., writes: [left/]}
            - {right: Do it., writes: [right/]}
    """)
    project.start()
    assert allows(project, "left/a") and allows(project, "right/a")
    assert not allows(project, "other/a")
    call = '{"tool_name": "Write", "tool_input": {"file_path": "%s/a"}}'
    asks = [f"echo '{call % side}' | ww guard; echo $? >> ../said" for side in ("left", "right")]
    project.launch({"left": [{"shell": ";".join(asks)}]})
    assert project.read("../said").split() == ["0", "2"]


def test_stray_files_that_a_hand_in_was_rejected_for_may_be_undone(designing):
    designing.write("stray", "")
    assert not allows(designing, "stray")
    assert "stray" in designing.ww("complete", "T", "--artifact=a", "--summary=s").stdout
    assert allows(designing, "stray")
    assert not allows(designing, "another")


@pytest.mark.parametrize("stdin", ["", "[]", '{"tool_name": "Write", "tool_input": {}}'])
def test_a_call_that_cannot_be_read_is_denied(designing, stdin):
    ended = designing.ww("guard", stdin=stdin)
    assert ended.returncode == 2
    assert "could not judge" in ended.stderr


def test_a_call_of_a_new_shape_is_allowed_between_tasks(project):
    call = '{"tool_name": "Write", "tool_input": {"where": "a"}}'
    assert project.ww("guard", stdin=call).returncode == 0


def test_a_project_inside_the_project_is_no_way_round(designing):
    designing.write("examples/inner/ww.yaml", "")
    assert not allows(designing, "examples/inner/a")


def test_a_task_in_a_worktree_is_guarded_there(project):
    project.workflow(
        "- design: Design it.\n  writes: [docs/]",
        "hooks: {before_start_workflow: [ext/ww/git/handlers:start-task-branch: ~, "
        "ext/ww/git/handlers:create-worktree: ~]}",
    )
    project.write(
        "ww.json", '{"extensions": {"ww/git": {"worktrees": true, "worktree_dir": "trees"}}}'
    )
    project.git("add", "-A")
    project.git("commit", "-m", "Begin")
    project.launch({"design": [{"reply": {"error": "Later."}}]})
    worktree = project.turns[0]["directory"]
    assert worktree != str(project.root)
    assert allows(project, f"{worktree}/docs/a")
    assert not allows(project, f"{worktree}/src/a")
    assert not allows(project, "docs/a")


def test_a_damaged_store_denies(designing):
    designing.write(STORE, "Not a database. " * 100)
    assert not allows(designing, "docs/a.md")


def test_cursor_is_also_answered_in_json(designing):
    assert json.loads(ask(designing, "docs/a", "--cursor").stdout) == {"permission": "allow"}
    assert json.loads(ask(designing, "a", "--cursor").stdout)["permission"] == "deny"


def test_it_imports_next_to_nothing(designing):
    source = "import sys; from ww_spec.cli import main; print(main(), *sys.modules)"
    call = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "a"}})
    code, *loaded = designing.call(sys.executable, "-c", source, "guard", stdin=call).stdout.split()
    at_start = designing.call(
        sys.executable, "-c", "import sys; print(*sys.modules)"
    ).stdout.split()
    assert code == "2"
    heavy = {"typing", "argparse", "yaml", "subprocess", "pathlib", "ww_spec.engine"}
    assert not heavy & (set(loaded) - set(at_start))


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("echo a > b; echo c>>'d e' 2>&1", ["b", "d e"]),
        ("cat < a | tee -a b c &> d", ["d", "b", "c"]),
        ("cd sub && rm -rf a \\\n  /b", ["sub/a", "/b"]),
        ("(cd sub; touch a); touch b", ["sub/a", "b"]),
        ("sed -i 's/a/b/' c; sed -n 1p d", ["c"]),
        ("mv a.py b.py; cp c.py docs", ["a.py", "b.py", "docs/c.py"]),
        ("cp x/a new/; cp -f a Makefile; cp a b c", ["new/a", "Makefile", "c/a", "c/b"]),
        ("mkdir -p x/y && cp a x && cd x && mv b y", ["x/a", "x/b", "x/y/b"]),
        ("cp -r docs new; cp -r docs/ new/", ["new/d.md", "new/docs/d.md"]),
        ("cp -t docs a; cp -rT a docs; cp --parents a/b docs; cp *.md docs", []),
        ("cat > a <<'END-OF'\n> quoted\nEND-OF\nrm c", ["a", "c"]),
        ('tee a <<- "E.1 2" && cat <<E\\.2\n> b\n\tE.1 2\n> c\nE.2', ["a"]),
        ('echo "$(cat <<\'A-B\'\n" > a\nA-B\n)" $((1 << 2))\nrm b', ["b"]),
        ("cat > a <<'END'\n> quoted\nrm b\nEND\nrm c", ["a", "c"]),
        ("ww complete T --artifact - <<-EOF\n\ta > b\n\tEOF", []),
        ("""grep '>' a; echo "b > c" \\> d # > e""", []),
        ("[[ a > b ]] && echo $((1 > 2)) >&2", []),
        ('rm *.pyc "$x"; cd "$y" && touch a', []),
    ],
)
def test_what_a_shell_command_plainly_writes(source, written, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/d.md").touch()
    found = shell_writes.targets(source, str(tmp_path))
    assert [path.removeprefix(f"{tmp_path}/") for path in found] == written
