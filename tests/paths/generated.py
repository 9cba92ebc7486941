"""Small workflows that mix every kind of step. Many are faulty, and some do not compile."""

import json
from itertools import count

import yaml

from ww_spec.language.problems import InvalidFileError

from .projects import suite_of

RULES = {
    "rules/code/style.md": "---\npaths: ['*.py']\ncheck: {argv: [style]}\n---\nKeep the style.\n"
}
KEPT = ("metadata.a", "metadata.b", "project_metadata.c")


class Author:
    def __init__(self, random, size):
        self.random, self.left = random, size
        self.numbers = count(1)
        self.events = []
        self.variables = []
        self.has_children = False

    def chance(self, odds):
        return self.random.random() > 1 - odds

    def text(self, within):
        names = [f"ww.{name}" for name in KEPT] + self.variables * 3
        names += ["ww.item.field.f", "ww.item.id"] * ("items" in within)
        return f"Use {{{{{self.random.choice(names)}}}}}." if self.chance(0.15) else "Do it."

    def steps(self, within, most=3):
        found, known = [], list(self.variables)
        for _ in range(self.random.randint(1, most)):
            found.append(self.step(within, [each["name"] for each in found]))
            if self.left <= 0:
                break
        if within - {"main"}:
            self.variables = known
        return found

    def step(self, within, earlier=()):
        self.left -= 1
        name = f"s{next(self.numbers)}"
        kinds = [self.work, self.work, self.work, self.command, self.command]
        if self.left > 0:
            kinds += [self.assessment, self.assessment, self.loop, self.parallel, self.group]
            kinds += [self.items] * (not within & {"items", "children", "parallel"})
            kinds += [self.children] * (within == {"main"} and not self.has_children)
        kinds += [self.call] * ("helper" not in within)
        kinds += [self.approval] * (not within & {"parallel", "helper"} and self.chance(0.3))
        step = {"name": name} | self.random.choice(kinds)(name, within, earlier)
        if "parallel" in within and not step.keys() & {"argv", "call"}:
            own = "{{ww.item.id}}/" * ("items" in within)
            step["writes"] = [f"{name}/{own}**"] if self.chance(0.5) else []
        if self.chance(0.08):
            phase = self.random.choice(["before_start", "after_complete"])
            step.setdefault("hooks", {})[phase] = [{"argv": [f"h{name}", self.text(within)]}]
        self.events.append(name)
        return step

    def work(self, name, within, earlier):
        step = {"description": self.text(within)}
        if self.chance(0.3):
            step["saves"] = [{self.random.choice(KEPT): "A value."}]
        if self.chance(0.15):
            schema = {"schema": {"enum": ["x", "y"]}} if self.chance(0.5) else {}
            step["variables"] = [{"name": f"v{name}"} | schema]
            self.variables.append(f"v{name}")
        if "loop" in within and self.chance(0.6):
            step["continue" if self.chance(0.2) else "break"] = "When it suits."
        if "items" in within and self.chance(0.4):
            step["item_phase"] = "resolve"
        if earlier and self.chance(0.15):
            step["artifact_from"] = self.random.choice(earlier)
        if self.chance(0.25):
            rules = ["Be brief.", {"argv": ["one"]}, {"argv": ["two"]}, "rules/code/"]
            step["rules"] = self.random.sample(rules, self.random.randint(1, 2))
        if self.chance(0.08):
            step |= {"interactive": True, "choices": [{"up": "Up."}, {"down": "Down."}]}
            self.events.append(f"{name}=down")
        return step

    def command(self, name, within, earlier):
        step = {"argv": [name, self.text(within)]}
        if self.chance(0.3):
            step |= {"on_failure": "fix"}
            step |= {"writes": []} if "parallel" in within else {}
        if self.chance(0.2):
            step["saves"] = [{self.random.choice(KEPT): "Its output."}]
        if "items" in within and self.chance(0.1):
            step["item_phase"] = "resolve"
        return step | ({"idempotent": True} if self.chance(0.2) else {})

    def assessment(self, name, within, earlier):
        outcomes = {}
        for label in self.random.sample(
            ["positive", "negative", "mixed"], self.random.randint(1, 3)
        ):
            if self.chance(0.2):
                outcomes[label] = {"stop_workflow": True}
            elif earlier and within == {"main"} and self.chance(0.3):
                outcomes[label] = {"goto": self.random.choice(earlier)}
            else:
                outcomes[label] = {"steps": self.steps(within | {"outcome"}, 1)}
        self.events.append(f"{name}=positive")
        again = {"repeat_until": "positive"} if self.chance(0.1) else {}
        step = {"description": "Judge.", "assess": {"question": "Well?", **outcomes, **again}}
        return step | ({"artifact": False} if self.chance(0.3) else {})

    def loop(self, name, within, earlier):
        step = {"loop": self.steps(within | {"loop"}, 2)}
        return step | ({"until": [{"argv": [f"u{name}"]}]} if self.chance(0.35) else {})

    def group(self, name, within, earlier):
        return {"steps": self.steps(within | {"group"}, 2)}

    def parallel(self, name, within, earlier):
        known, branches = list(self.variables), []
        for _ in range(2):
            self.variables = list(known)
            branches.append(self.step(within | {"parallel"}))
        return {"parallel": branches}

    def items(self, name, within, earlier):
        options = [{}, {}, {"on_failure": "skip"}, {"concurrency": 2}, {"identity": "f"}]
        settings = self.random.choice(options)
        inside = within | {"items"} | ({"parallel"} if "concurrency" in settings else set())
        settings = settings | {"steps": self.steps(inside, 2)}
        if self.chance(0.2):
            return {"argv": ["list"], "items": settings | {"from_output": True}}
        return {"description": "List.", "items": settings}

    def children(self, name, within, earlier):
        self.has_children = True
        return {"description": "Split.", "children": {"workflow": "helper"}}

    def call(self, name, within, earlier):
        return {"call": "helper"}

    def approval(self, name, within, earlier):
        return {"approval": True}

    def invariant(self, number):
        one, two, three = (self.random.choice(self.events) for _ in range(3))
        forms = [
            {"before": one, "requires": two},
            {"before": one, "requires": two, "since": "edits"},
            {"before": one, "requires": two, "since": [three]},
            {"after": one, "never": two},
            {"of": one, "at_most": self.random.randint(1, 2)},
            {"completes_with": one, "workflows": ["main"]},
        ]
        return {"name": f"promise {number}"} | self.random.choice(forms)


def project(random, size=6):
    """Return the text of a ww.yaml whose workflow is `main`, and its suite; or None."""
    author = Author(random, size)
    main = author.steps({"main"}, 4)
    if author.chance(0.15):
        main.append({"name": "onward", "handoff_to": random.choice(["helper", "helper", "main"])})
    author.left, author.variables = 2, []
    helper = author.steps({"helper"}, 2)
    data = {"workflows": [{"name": "main", "steps": main}, {"name": "helper", "steps": helper}]}
    if author.chance(0.6):
        data["invariants"] = [author.invariant(n) for n in range(random.randint(1, 2))]
    limits = {"rounds": 2, "fixes": 2, "gotos": 1, "assessments": 2, "handoffs": 1}
    settings = json.dumps({"items": "each", "limits": limits})
    text = yaml.safe_dump(data, sort_keys=False)
    try:
        return text, suite_of(text, {"ww.json": settings, **RULES})
    except InvalidFileError:
        return None
