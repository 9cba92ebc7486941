import json
import sys
from textwrap import dedent

import pytest

from tests.ext.checkouts import Checkout, Task
from ww_spec.engine.requests import Lookup
from ww_spec.extensions.registry import Extensions
from ww_spec.language.files import Files
from ww_spec.language.problems import InvalidFileError
from ww_spec.language.project import load

IMPORT = "from ww_spec.extensions import *\n"
WORKFLOW = "workflows:\n  - name: task\n    steps:\n      - ext/{}: ~\n"
GIT = WORKFLOW.format("ww/git/handlers:git-commit")


@pytest.fixture
def folder(tmp_path):
    made = Checkout(tmp_path / "project")
    made.write({"ww.yaml": WORKFLOW.format("acme/x/handlers:h")})
    return made


def providing(folder, *parts, before=""):
    declared = f"def ww_extensions():\n    yield Extension({', '.join(parts)})\n"
    folder.write({"conftest.py": IMPORT + dedent(before) + declared})


def handling(folder, run, more="", before=""):
    providing(folder, f"'acme/x', handlers=[Handler('h', {run}, {more})]", before=before)
    return Task(folder)


def compiled(folder, **sections):
    folder.write({"ww.json": json.dumps({"extensions": sections}, indent=1)})
    return load(Files(str(folder.path)), Extensions(str(folder.path)).catalog)


def refusal(folder, **sections):
    with pytest.raises(InvalidFileError) as caught:
        compiled(folder, **sections)
    return str(caught.value)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def ww_extensions(:", "conftest.py:1:1: the plugin cannot be loaded: SyntaxError"),
        ("import ww_absent", "No module named 'ww_absent' (conftest.py:2)"),
        ("raise SystemExit('ww_')", "SystemExit: ww_"),
        ("def ww_extension(): ...", "conftest.py:2:1: unknown hook `ww_extension`; did you mean"),
        ("def ww_extensions(rot): ...", "ww_extensions: unknown argument `rot`; did you mean"),
        ("def ww_extensions(): ...", "must give Extension objects, and gave None"),
        ("def ww_extensions(): return {'a': 1}", "gave {'a': 1}"),
        ("def ww_extensions(): yield 1 / 0", "ZeroDivisionError: division by zero (conftest.py:2)"),
        ("def ww_extensions(): return [Extension('a/b')] * 2", "a/b: another plugin has"),
    ],
)
def test_a_faulty_plugin_is_refused(folder, source, said):
    folder.write({"conftest.py": IMPORT + source})
    assert said in refusal(folder)


@pytest.mark.parametrize(
    ("declared", "said"),
    [
        ("'x'", "`name` must be `vendor/name`"),
        ("'ww/git'", "the vendor `ww` is for bundled extensions"),
        ("'a/x', handlers=Handler('h', print)", "`handlers` must be a list, each Handler"),
        ("'a/x', handlers=[Handler('h', 3)]", "handler `h`: `run` must be a function, not 3"),
        ("'a/x', handlers=[Handler('h', print, outputs='sha')]", "`outputs` must be a list"),
        ("'a/x', handlers=[Handler('h', print)] * 2", "the handler `h` is declared twice"),
        ("'a/x', handlers=[Handler('h', print, stand_in={'o': ''})]", "its stand-in gave `o`"),
        ("'a/x', handlers=[Handler('h', print, records=['ww.git.branch'])]", "`ww.x.NAME`"),
        (
            "'a/x', handlers=[Handler('h', print, inputs=[Input('i', schema={'type': 1})])]",
            "input `i`: not a JSON Schema",
        ),
        (
            "'a/x', handlers=[Handler('h', print, inputs=[Input('i', schema={'$ref': '#/a'})])]",
            "$ref",
        ),
        ("'a/task', values=[Value('ww.task.id', print)]", "belong to ww itself"),
        ("'a/git', values=[Value('ww.git.tag', print)]", "belong to ww/git"),
        ("'a/x', modes={'m': 1}", "`modes` must be a dict from names to str"),
        ("'a/x', rules={'g': ['absent']}", "rule group `g`: there is no"),
        ("'a/x', settings={'type': 'thing'}", "`settings`: not a JSON Schema"),
        ("'a/x', settings={'default': print}", "`settings`: not JSON"),
    ],
)
def test_a_faulty_declaration_is_refused(folder, declared, said):
    providing(folder, declared)
    message = refusal(folder)
    assert message.startswith("conftest.py:2:1: ") and said in message


@pytest.mark.parametrize(
    ("run", "said"),
    [
        ("lambda c: {}['k']", "it raised KeyError: 'k' (conftest.py:3)"),
        ("lambda c: __import__('sys').exit(0)", "it raised SystemExit: 0 (conftest.py:3)"),
        ("lambda c: c.run(['sh', '-c', 'echo no >&2; exit 3'])", "`sh -c` exited with 3: no"),
        ("lambda c: True", "it gave True, where a dict of values or None is expected"),
        ("lambda c: None", "it gave no `o`"),
        ("lambda c: {'o': 1}", "it gave 1 for `o`, where text is expected"),
        ("lambda c: {'o': '', 'ww.task.id': ''}", "it gave `ww.task.id`, which is not among its"),
    ],
)
def test_a_faulty_handler_fails_cleanly(folder, run, said):
    assert handling(folder, run, "outputs=['o']").fails("acme/x:h").startswith(said)


def test_a_program_gets_no_more_than_the_step_s_time(folder):
    task = handling(folder, "lambda c: c.run(['sleep', '30'])")
    assert task.fails("acme/x:h", timeout=0.05) == "timed out after 0.05 s"


def test_a_handler_that_has_gone_since_the_task_started(folder):
    task = handling(folder, "print")
    assert "unknown acme/x handler `gone`" in task.fails("acme/x:gone")
    assert "unknown extension `acme/y`" in task.fails("acme/y:h")
    assert "takes other `args`" in task.fails("acme/x:h", "extra")


def test_a_replay_takes_the_stand_in_and_runs_nothing(folder):
    touch = "lambda c: c.run(['touch', 'ran'])"
    task = handling(folder, touch, "outputs=['a', 'b'], stand_in={'a': '1'}")
    assert task.extensions.stand_in(task.request("acme/x:h")).values == (("a", "1"), ("b", "<b>"))
    task = handling(folder, touch, f"stand_in={touch}")
    assert "cannot run a program" in task.extensions.stand_in(task.request("acme/x:h")).error
    assert not (folder.path / "ran").exists()


def test_values_are_computed_or_stood_in_for(folder):
    values = """values=[
        Value('ww.x.a', lambda c: c.settings['word'] + c.values['ww.task.id'], 'pretend'),
        Value('ww.x.b', lambda c: None),
        Value('ww.x.c', lambda c: 3)]"""
    providing(folder, "'acme/x'", values, "settings={'properties': {'word': {'default': 'hi '}}}")
    extensions = Extensions(str(folder.path))
    lookup = Lookup("", None, ("ww.x.a", "ww.x.b"), (("ww.task.id", "T"),), '{"acme/x": {}}')
    assert extensions.look_up(lookup) == {"ww.x.a": "hi T"}
    assert extensions.stand_in_values(lookup) == {"ww.x.a": "pretend", "ww.x.b": "<ww.x.b>"}
    with pytest.raises(InvalidFileError, match=r"`ww\.x\.c` failed: it gave 3"):
        extensions.look_up(lookup._replace(names=("ww.x.c",)))


@pytest.mark.parametrize(
    ("section", "line", "said"),
    [
        ({"worktree": True}, 4, "unknown setting `worktree`; did you mean `worktrees`?"),
        ({"worktrees": True}, 4, "`worktrees` needs `worktree_dir`"),
        ({"separate_branch": "yes"}, 4, "`separate_branch`: 'yes' is not of type 'boolean'"),
        ({"on_signing_failure": "skip"}, 4, "'skip' is not one of"),
        ({"commit_format": "x"}, 4, "needs {{commit_message}}, once"),
        ({"commit_format": "{{task}} {{commit_message}}"}, 4, "unknown value `task`"),
        ({"branch_name_formats": {"default": "{{ww.task.di}}"}}, 5, "did you mean `ww.task.id`"),
        ({"base_branches": "main"}, 4, "is not of type 'object'"),
        ({"base_branches": {"default": {"argv": []}}}, 6, "`base_branches.default.argv`"),
    ],
)
def test_git_s_settings_are_checked_at_their_line(folder, section, line, said):
    folder.write({"ww.yaml": GIT})
    message = refusal(folder, git=section)
    assert message.startswith(f"ww.json:{line}:") and said in message


def test_settings_are_refused_where_none_are_declared_or_the_check_breaks(folder):
    handling(folder, "print")
    assert "acme/x: unknown setting `a`" in refusal(folder, x={"a": 1})
    providing(folder, "'acme/x'", "settings={'$ref': 'absent.json'}")
    assert "its settings cannot be checked" in refusal(folder, x={})


def test_an_installed_package_and_its_rules(folder, tmp_path, monkeypatch):
    site = Checkout(tmp_path / "site")
    site.write(
        {
            "acme-1.dist-info/METADATA": "Name: acme\nVersion: 1\n",
            "acme-1.dist-info/entry_points.txt": "[ww_spec.extensions]\nacme = acme_ww\n",
            "rules/short.md": "Keep it short.\n",
            "acme_ww.py": IMPORT
            + "def ww_extensions():\n"
            + "  return Extension('acme/x', '', [Handler('h', print)], rules={'g': ['rules']})\n"
            + "def ww_agent_client(name): return {'mine': 'client'}.get(name)\n",
        }
    )
    monkeypatch.syspath_prepend(site.path)
    folder.write({"conftest.py": "import what_only_the_tests_need"})
    folder.write({"ww.yaml": folder.read("ww.yaml") + "      - work: Do it.\n"})
    assert "Keep it short." in repr(compiled(folder, x={}).plan)
    assert "Keep it short." not in repr(compiled(folder).plan)
    extensions = Extensions(str(folder.path))
    assert [extensions.agent_client(name) for name in ("mine", "other")] == ["client", None]
    del sys.modules["acme_ww"]
    (site.path / "acme_ww.py").unlink()
    assert refusal(folder).startswith("entry point acme (acme_ww)")


def test_a_conftest_keeps_its_other_names_and_leaves_no_cache(folder):
    sys.dont_write_bytecode = False
    folder.write({"beside_conftest.py": "def run(context): context.say('hello')"})
    before = "from beside_conftest import run\ndef ww_helper(anything): ...\n"
    assert handling(folder, "run", before=before).do("acme/x:h").stdout == "hello\n"
    assert not list(folder.path.rglob("__pycache__"))


def test_what_a_plugin_prints_stays_out_of_json(folder):
    handling(folder, "print", before="print('loading')\n")
    done = folder.call("ww", "extensions", "--json")
    assert [each["id"] for each in json.loads(done.stdout)["extensions"]] == ["ww/git", "acme/x"]
    assert done.stderr == "loading\n"


def test_a_project_that_names_only_git_loads_no_plugin(folder):
    folder.write({"ww.yaml": GIT, "ww.json": '{"extensions": {"git": {}}}'})
    folder.write({"conftest.py": "def ww_extensions(:"})
    script = """
        import sys
        from ww_spec.extensions.registry import Extensions
        from ww_spec.language.files import Files
        from ww_spec.language.project import load
        load(Files("."), Extensions(".").catalog)
        print({"pluggy", "importlib.metadata", "jsonschema", "subprocess"} & sys.modules.keys())
    """
    assert folder.call(sys.executable, "-c", dedent(script)).stdout == "set()\n"
