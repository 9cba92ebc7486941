"""The projects that are timed."""

import yaml


def config(**workflows):
    listed = [{"name": name, "steps": steps} for name, steps in workflows.items()]
    return yaml.dump({"workflows": listed}, Dumper=yaml.CSafeDumper, sort_keys=False)


def agent_steps(count, prefix="step", **keys):
    return [{f"{prefix}-{n}": f"Do part {n} of the work.", **keys} for n in range(count)]


def mixed_steps(count):
    command = {"argv": ["make", "check"], "on_failure": "fix"}
    return [
        {f"step-{n}": None, **command} if n % 5 == 4 else {f"step-{n}": f"Do part {n}."}
        for n in range(count)
    ]


def item_pass():
    return [{"collect": "List the work.", "items": {"steps": agent_steps(2, "stage")}}]


def assessments(count):
    def branch(number, label):
        value = f"{label}_{number}"
        note = {"note": "Take a note.", "variables": [{value: "The note."}]}
        return {"steps": [note, {"use": f"Use {{{{{value}}}}}."}]}

    labels = ("positive", "negative", "mixed")
    return [
        {
            "name": f"q{n}",
            "steps": [
                {"assess": {"question": "Well?", **{label: branch(n, label) for label in labels}}}
            ],
        }
        for n in range(count)
    ]


def nested_loops():
    """100 agent steps, each with a check: before, in and after two loops and a pass."""

    def checked(count, prefix):
        return agent_steps(count, prefix, rules=[{"argv": ["check"]}])

    def last(name):
        return [{**checked(1, name)[0], "break": "It is good."}]

    collect = {**checked(1, "collect")[0], "items": {"steps": checked(19, "stage")}}
    inner = {"name": "inner", "loop": [*checked(19, "deep"), *last("judge")]}
    outer = {"name": "outer", "loop": [*checked(19, "wide"), inner, collect, *last("review")]}
    return [*checked(20, "before"), outer, *checked(20, "after")]


def branches(count, steps):
    each = [
        {"name": f"branch-{n}", "writes": [], "steps": agent_steps(steps)} for n in range(count)
    ]
    return [{"name": "together", "parallel": each}]


def scenarios(listed):
    return yaml.dump({"scenarios": listed}, Dumper=yaml.CSafeDumper, sort_keys=False)
