"""A real run, turned into a test."""

import json
import subprocess
import sys

import yaml

STEPS = """
- login: ~
  argv: [printenv, TOKEN]
  saves: [{metadata.token: The token.}]
- develop: Develop.
  variables: [{password: The password.}]
  writes: [src/**]
  rules:
    - {text: No drafts., shell: "! grep DRAFT src/a.py"}
- verify: ~
  shell: test -e src/fixed || echo "red $TOKEN"
  assert: [empty]
  on_failure: fix
- assess: Is it good?
- split: Split.
  items: ~
- ship: ~
  argv: ['false']
"""


def replayed(project):
    argv = [sys.executable, "-m", "pytest", "--ww", "-q", "T.ww.yaml"]
    return subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True, text=True)


def test_a_recording_passes_keeps_no_secret_and_survives_rewording(project):
    project.env["TOKEN"] = "s3cret"
    project.steps(STEPS)
    project.write({"README": "s3cret"})
    project.call("run", "T", "-w", "w", "--requirements=Use s3cret.")
    assert "still at work" in project.call("record", "T", code=1)
    project.write({"src/a.py": "DRAFT s3cret", "README": "stray"})
    project.complete("--variable=password=s3cret", code=1)
    project.write({"src/a.py": "s3cret", "README": "s3cret"})
    project.call(
        "complete", "T", "--artifact=s3cret", "--summary=s3cret", "--variable=password=s3cret"
    )
    project.write({"src/fixed": ""})
    project.complete()
    project.complete("--outcome=positive")
    project.complete("--item=a=s3cret")
    project.complete("--resolved", "--reported", "--actual-solution=s3cret", code=1)
    project.call("next", "T", "--force", "--reason=s3cret", "--yes")
    project.call("record", "T")
    text = (project.root / "T.ww.yaml").read_text()
    assert "s3cret" not in text and len(text.splitlines()) < 40, text
    assert yaml.safe_load(text)["scenarios"][0]["expect"]["steps"].count("develop") == 2
    project.steps(STEPS.replace("Develop.", "Write the code."))
    assert "1 passed" in replayed(project).stdout
    project.steps(STEPS.replace("- assess", "- extra: Extra.\n- assess"))
    assert "1 failed" in replayed(project).stdout
    assert "there already" in project.call("record", "T", code=1)


def test_work_that_was_finished_out_of_turn_and_a_stop(project):
    project.steps("""
        - review: ~
          parallel:
            - {name: style, description: Style., writes: []}
            - {name: safety, description: Safety., writes: []}
        - merge: Merge.
        """)
    project.start()
    project.complete("--step=safety")
    project.complete()
    project.call("fail", "T", "--error=Conflict.", code=1)
    [scenario] = yaml.safe_load(project.call("record", "T", "-o", "-"))["scenarios"]
    expected = {"status": "stopped", "reason": "work_failed", "steps": ["safety", "style", "merge"]}
    assert scenario["expect"] == expected


def test_a_value_that_decides_takes_no_secret_beside_it_along(project):
    project.steps(
        """
        - load: ~
          argv: [cat, items.json]
          items: {from_output: true, identity: url, steps: [{name: do, argv: ['true']}]}
        - pick: Pick.
          variables:
            - {name: size, description: The size., schema: {enum: [small, large]}}
            - {name: key, description: The key., schema: {type: string, pattern: ^sk-}}
        - {name: on, handoff_to: "{{size}}"}
        """,
        "#\n  - {name: small, steps: [a: A.]}\n  - {name: large, steps: [{name: b, argv: [pwd]}]}",
    )
    project.write({"items.json": '[{"id": "a", "text": "s3cret", "url": "s3cret"}]'})
    project.start()
    project.complete("--variable=size=large", "--variable=key=sk-s3cret")
    text = project.call("record", "T", "-o", "-")
    assert "size: large" in text and "s3cret" not in text, text


def test_a_deleted_file_that_a_hand_in_was_rejected_for(project):
    project.steps("- look: Look.\n  writes: []")
    project.write({"old": ""})
    project.start()
    (project.root / "old").unlink()
    for _ in range(3):
        project.complete(code=1)
    assert "fix_limit" in project.call("record", "T", "-o", "-")


def test_items_that_are_plain_texts_get_other_ids(project):
    project.steps("""
        - load: ~
          argv: [cat, items.json]
          items:
            from_output: true
            steps:
              - {name: say, argv: [echo, "{{ww.item.text}}"], saves: [item.field.said: Said.]}
              - do: Do it.
        """)
    texts = ["Rotate s3cret [a/b]", "stdout", "Mail s3cret"]
    project.write({"items.json": json.dumps([*texts, {"id": "item-1", "depends_on": texts[:1]}])})
    project.start()
    project.call("update-item", "T", "--id=Mail s3cret", "--field=a=s3cret")
    project.complete()
    project.complete()
    project.call("fail", "T", "--error=No.")
    project.complete(code=1)
    said = project.call("record", "T")
    text = (project.root / "T.ww.yaml").read_text()
    assert "s3cret" not in said + text and "do [item-2]" in text, text
    assert "1 passed" in replayed(project).stdout


def test_what_had_to_be_kept_is_named_and_not_shown(project):
    flow = """
        workflows:
          - name: w
            inputs:
              - {name: key, description: Key., schema: {type: string, pattern: "^k_[a-z0-9]+$"}}
              - {name: word, description: Word.}
            steps:
              - {name: load, argv: [echo, '["s3cret"]'], items: {from_output: true, steps: [
                  {name: do, argv: ['true']}]}}
              - {name: count, argv: [echo, "7"], assert: [at_least: 5, at_most: 6]}
              - {name: on, handoff_to: "{{word}}"}
          - {name: hidden, steps: [{name: end, argv: ['true']}]}
        """
    project.write({"ww.yaml": flow})
    project.start("--variable=key=k_s3cret", "--variable=word=hidden", code=1)
    project.call("next", "T", "--force", "--reason=Go.", "--yes")
    said = project.call("record", "T")
    assert said.splitlines()[2:] == ["- the value of `word`", "- output of `count`"], said
    assert "s3cret" not in (project.root / "T.ww.yaml").read_text()


def test_a_file_whose_name_is_not_utf_8(project):
    project.steps("- look: Look.\n  writes: []")
    project.start()
    project.write({"caf\udce9": ""})
    for _ in range(3):
        project.complete(code=1)
    assert "- the names of files that `look` changed" in project.call("record", "T")
    assert "1 passed" in replayed(project).stdout


def test_a_run_that_removes_a_persistent_item(project):
    project.steps("- {list: List., items: {persistent: true, steps: [{do: Do.}]}}")
    project.start()
    for words in (["--item=a=A", "--item=b=B"], [], []):
        project.complete(*words)
    project.start()
    project.call("remove-item", "T", "--id=b")
    project.complete()
    project.complete()
    project.call("record", "T")
    (case,) = yaml.safe_load((project.root / "T.ww.yaml").read_text())["scenarios"]
    assert case["expect"]["steps"] == ["list", "do [a]"]
