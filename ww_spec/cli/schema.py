"""`ww schema`: a JSON Schema for an editor, from the shapes that our own checks read."""

import json

from ww_spec.cli import common
from ww_spec.extensions.git import settings as git_settings
from ww_spec.language import grammar, settings
from ww_spec.language.shapes import Schema, json_schema
from ww_spec.verify import scenario

_SHAPES = {"ww.yaml": grammar.ROOT, "ww.json": settings.SETTINGS, "scenarios": scenario.FILE}


def main(arguments: list[str]) -> int:
    parser = common.parser("schema", "Print a JSON Schema that gives completion in an editor.")
    parser.add_argument(
        "file", nargs="?", choices=_SHAPES, default="ww.yaml", help="(default: ww.yaml)"
    )
    shape = _SHAPES[parser.parse_args(arguments).file]
    schema: Schema = {"title": shape.what, **json_schema(shape)}
    if shape is settings.SETTINGS:
        sections = schema["$defs"][shape.what]["properties"]["extensions"]
        sections["properties"] = dict.fromkeys(("ww/git", "git"), git_settings.SCHEMA)
    print(json.dumps(schema, indent=2))
    return 0
