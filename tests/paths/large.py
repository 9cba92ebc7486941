"""Workflows with very many paths."""

import yaml


def _file(steps, **more):
    return yaml.safe_dump({"workflows": [{"name": "main", "steps": steps}], **more})


def _work(name, **more):
    return {"name": name, "description": "Do it.", **more}


def assessments(count, looped=False, checked=False):
    def branch(name):
        sets = _work("set", variables=[{name: "A value."}])
        reads = {"argv": ["use", f"{{{{{name}}}}}"]}
        return {
            "steps": [sets | {"rules": [reads]}] if checked else [sets, {"name": "read", **reads}]
        }

    labels = ("positive", "negative", "mixed")
    steps = [
        _work(f"ask{n}", assess={"question": "Well?", **{k: branch(f"{k}{n}") for k in labels}})
        for n in range(count)
    ]
    last = _work("last", **{"break": "It is done."})
    return _file([{"name": "again", "loop": [*steps, last]}] if looped else steps)


def nested(plain=20, outer=20, inner=40, staged=20, checks=1):
    """Loops two deep, an item pass in the outer one, and checks on every agent step."""

    def steps(prefix, count):
        return [_work(f"{prefix}{n}") for n in range(count)]

    def loop(name, body):
        return {"name": name, "loop": [*body, _work(f"end-{name}", **{"break": "It is done."})]}

    collect = _work("collect", items={"steps": steps("stage", staged)})
    body = [*steps("outer", outer - 2), collect, loop("inside", steps("inner", inner - 1))]
    hooks = [{"argv": [f"check{n}"], "on_failure": "fix"} for n in range(checks)]
    return _file([*steps("plain", plain), loop("outside", body)], hooks={"before_complete": hooks})


def optional_fields(count):
    """Each assessment in an item's stages may save a field, and the last stage reads them all."""

    def ask(number):
        save = _work("save", saves=[{f"item.field.f{number}": "A value."}])
        return {
            "name": f"ask{number}",
            "steps": [{"assess": {"question": "Well?", "positive": {"steps": [save]}}}],
        }

    last = {"name": "last", "argv": ["use", *(f"{{{{ww.item.field.f{n}}}}}" for n in range(count))]}
    return _file([_work("collect", items={"steps": [*map(ask, range(count)), last]})])


def branches(count, length, **more):
    def branch(name):
        steps = [_work(f"{name}-{n}") for n in range(length)]
        return {"name": name, "writes": [f"{name}/**"], "steps": steps}

    together = {"name": "together", "parallel": [branch(f"b{n}") for n in range(count)]}
    return _file([together, {"name": "join", "argv": ["join"]}], **more)


def optional_saves(count, read=True):
    """Each assessment may save a value, and the last step reads them all, or an invariant each."""
    steps = [
        _work(
            f"ask{n}",
            assess={
                "question": "Well?",
                "positive": {"steps": [_work(f"save{n}", saves=[{f"metadata.m{n}": "A value."}])]},
                "negative": {"steps": [_work(f"use{n}")]},
            },
        )
        for n in range(count)
    ]
    if read:
        last = {"name": "last", "argv": [f"{{{{ww.metadata.m{n}}}}}" for n in range(count)]}
        return _file([*steps, last])
    promises = [{"name": f"i{n}", "after": f"save{n}", "never": f"use{n}"} for n in range(count)]
    return _file(steps, invariants=promises)
