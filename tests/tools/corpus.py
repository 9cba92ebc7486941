"""The projects that the tools are tried on."""

from pathlib import Path

import yaml

REPOSITORY = Path(__file__).parents[2]
FIXTURES = REPOSITORY / "fixtures"
FOLDERS = sorted(
    found.parent
    for pattern in (
        "fixtures/conformance*/*",
        "fixtures/observed*/*",
        "fixtures/tools/*",
        "examples/*",
    )
    for found in REPOSITORY.glob(f"{pattern}/ww.yaml")
)


def cases(name):
    return yaml.load((FIXTURES / name).read_bytes(), yaml.CSafeLoader)


# Text that means something to HTML, DOT, Mermaid, Markdown or a terminal.
TEXTS = [
    "<script>alert('x')</script>",
    "<img src=x onerror=alert(1)> &amp; &lt;",
    'say "hi" \\N \\G \\n \\',
    '"]; evil -> x; y [label="',
    "**bold** _it_ `code` [a](b) ~~s~~",
    "- item # one #35; 100% %%{init}%%",
    "1. fa:fa-car $$x^2$$ end",
    "www.example.org a@example.org",
    "direction LR ﬂ°°60¶ß <b>",
    "]]> --> |x| </style> classDef a",
    "привет 日本語 🙂",
]
CONTROL = "red \x1b[31m \x07 \u202e \uffff"


def awkward_project():
    steps = [{f"step-{n}": text} for n, text in enumerate([*TEXTS, CONTROL])]
    steps.append({"end": None, "argv": ["echo", CONTROL]})
    workflow = {"name": "task", "description": TEXTS[0], "steps": steps}
    return {"ww.yaml": yaml.safe_dump({"workflows": [workflow]}, sort_keys=False).encode()}
