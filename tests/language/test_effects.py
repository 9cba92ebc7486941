"""A key that is accepted takes effect, or says that it does not."""

import ast
import json
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from tests.projects import compiled, replayed
from ww_spec import language
from ww_spec.language.plan import Command


def project(folder, step, handler="{name: h, argv: [h]}"):
    other = "{name: other, steps: [{b: B.}]}"
    text = f"handlers: [{handler}]\nworkflows: [{{name: task, steps: [{step}]}}, {other}]"
    return compiled(folder, text)


def commands(project):
    nodes = project.plan.workflows["task"].nodes
    return [node.does for node in nodes if isinstance(node.does, Command)]


AS_HOOK = "{a: A., hooks: {after_complete: [{h: ~}]}}"


@pytest.mark.parametrize(
    ("step", "keys", "key"),
    [
        ("{name: a, call: other, writes: []}", "", "writes"),
        ("{name: a, call: other, model: small}", "", "model"),
        ("{a: A., approval: true, agent: x}", "", "agent"),
        ("{name: a, loop: [{name: b, argv: [b], assess: Good, break: Soon.}]}", "", "break"),
        (AS_HOOK, "assess: Good", "assess"),
        (AS_HOOK, "rules: [Be brief.]", "rules"),
        ("{name: a, handlers: [{h: ~}]}", "hooks: {before_start: [{argv: [x]}]}", "hooks"),
        ("{name: a, loop: [{b: B.}], until: [{h: ~}]}", "variables: [score]", "variables"),
    ],
)
def test_a_key_that_does_nothing_where_it_stands_warns(tmp_path, step, keys, key):
    (remark,) = project(tmp_path, step, f"{{name: h, argv: [h], {keys}}}").remarks
    assert remark.severity == "warning"
    assert remark.message.startswith(f"`{key}` has no effect ")


def test_a_group_keeps_its_workdir_as_a_hook(tmp_path):
    group = "{name: h, workdir: root, handlers: [{argv: [a]}, {argv: [b], workdir: project}]}"
    found = commands(project(tmp_path, AS_HOOK, group))
    assert [command.workdir for command in found] == ["root", "project"]


@pytest.mark.parametrize(
    ("command", "commits"),
    [
        (["git", "-c", "user.name=A B", "commit"], True),
        (["/usr/bin/git", "-C", "{{ww.root}}/a b", "push"], True),
        (["git", "--git-dir=/x/.git", "--work-tree", "/x", "merge", "b"], True),
        (["sh", "-c", "git add . && git commit"], True),
        ('git -c user.name="A B" \\\n  commit', True),
        (["git", "log", "--grep", "commit"], False),
        (["git", "merge-base", "a", "b"], False),
        ("git " + "--a " * 60 + "log", False),
    ],
)
def test_a_commit_is_known_behind_gits_own_options(tmp_path, command, commits):
    key = "shell" if isinstance(command, str) else "argv"
    (found,) = commands(project(tmp_path, json.dumps({"name": "a", key: command})))
    assert found.program.commits is commits


def test_the_action_form_is_its_keys(tmp_path):
    step = "{name: a, action: {type: cli, argv: [make], assert: [empty], timeout: 1e2}}"
    spelt = project(tmp_path, step)
    assert replayed(spelt, "commands: {a: {stdout: noise}}").reason == "handler_failed"
    assert commands(spelt)[0].program.timeout == 100


def test_the_modules_of_the_language_import_one_way():
    root, imports = Path(language.__file__).parents[2], {}
    for path in Path(language.__file__).parent.rglob("*.py"):
        tree = ast.walk(ast.parse(path.read_bytes()))
        imports[".".join(path.relative_to(root).with_suffix("").parts)] = {
            name
            for node in tree
            if isinstance(node, ast.ImportFrom)
            for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))
        }
    assert "ww_spec.language.steps.work" in TopologicalSorter(imports).static_order()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("call: task", "this is agent work named `call`"),
        ("handoff_to: task", "this is agent work named `handoff_to`"),
        ("shell: make test", "this is agent work named `shell`"),
        ("{a: A., writes: ['!tests/']}", "`!` is plain text in a glob"),
        ("{a: A., rules: [braces.md]}", "`{py,js}` is plain text in a glob"),
        ("{a: A., variables: [{v: V., schema: {tpye: number}}]}", "did you mean `type`?"),
        ("{a: A., rules: [docs/rules/tone.md]}", "there is no `docs/rules/tone.md`"),
        ("call: Phone the customer.", ""),
        ("{a: A., writes: ['{{ww.task.id}}/'], variables: [{v: V., schema: {title: T}}]}", ""),
    ],
)
def test_what_is_read_otherwise_than_it_was_meant_warns(tmp_path, step, message):
    text = f"workflows:\n  - name: task\n    steps:\n      - {step}\n"
    rule = "---\npaths: ['*.{py,js}']\n---\nBe brief."
    remarks = compiled(tmp_path, text, {"braces.md": rule}).remarks
    assert [message in str(remark) for remark in remarks] == [True] * bool(message)
