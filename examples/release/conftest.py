"""An extension for a package index that is a folder: CHANNEL/VERSION/ holds each release."""

import shutil
from pathlib import Path

from ww_spec.extensions import Extension, Handler, HandlerError, Value


def index(context):
    return Path(context.root, context.settings["folder"]).resolve()


def latest(context):
    releases = sorted(index(context).glob("stable/*"), key=lambda path: path.stat().st_mtime)
    return releases[-1].name if releases else "no release"


def upload(context):
    target = index(context) / context.arguments["channel"] / context.arguments["version"]
    if target.exists():
        raise HandlerError(f"{target} is published already")
    shutil.copytree(Path(context.directory, "dist"), target)
    return {"url": target.as_uri()}


def ww_extensions():
    yield Extension(
        "acme/index",
        handlers=[
            Handler(
                "upload",
                upload,
                arguments=["version", "channel"],
                outputs=["url"],
                stand_in={"url": "file:///index/stable/2.4.0"},
            )
        ],
        values=[Value("ww.index.latest", latest, stand_in="2.3.1")],
        modes={"frozen": "Add no dependency, and update none."},
        settings={"properties": {"folder": {"type": "string"}}, "required": ["folder"]},
    )
