"""The texts that `ww init` writes. They are the files in templates/."""

from pathlib import Path


def template(name: str, **values: str) -> str:
    text = (Path(__file__).parent / "templates" / f"{name}.in").read_text(encoding="utf-8")
    for key, value in values.items():
        text = text.replace(f"%{key}", value)
    return text
