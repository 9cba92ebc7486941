"""A home for the real clients in which they know only the scripted model and made-up keys."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

MODULES = Path(__file__).parent / "node_modules"
CODEX_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def is_offline():
    """A new namespace has loopback, and at most tunnel devices with no route."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    inside = os.environ.get("WW_CLIENT_TESTS") == "1"
    return inside and not routes and "lo" in dict(map(reversed, socket.if_nameindex()))


def environment(case, url):
    home, programs, temporary = case / "home", case / "bin", case / "tmp"
    for folder in (home / ".codex", home / ".gemini", programs, temporary):
        folder.mkdir(parents=True)
    (claude,) = MODULES.glob("@anthropic-ai/claude-code-linux-*[0-9]/claude")
    for name, target in {
        "claude": claude,
        "codex": MODULES / ".bin/codex",
        "gemini": MODULES / ".bin/gemini",
        "node": shutil.which("node"),
        "ww": Path(sys.executable).parent / "ww",
    }.items():
        (programs / name).symlink_to(Path(target).resolve(strict=True))
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url))
    (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))
    return {
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "PATH": f"{programs}:/usr/bin:/bin",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_AUTOUPDATER": "1",
        "CODEX_HOME": str(home / ".codex"),
        "SCRIPTED_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "made-up",
        "GEMINI_CLI_HOME": str(home),
    }


def trust_codex_hooks(project):
    """Do what a user does in Codex: trust the project, and then its hooks as they stand."""
    config = Path(project.env["CODEX_HOME"], "config.toml")
    with config.open("a") as file:
        file.write(f'[projects.{json.dumps(str(project.root))}]\ntrust_level = "trusted"\n')
    calls = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project.root)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["codex", "app-server"], env=project.env, **pipes) as server:
        print(*map(json.dumps, calls), sep="\n", file=server.stdin, flush=True)
        listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    with config.open("a") as file:
        for hook in listed["result"]["data"][0]["hooks"]:
            key, digest = json.dumps(hook["key"]), json.dumps(hook["currentHash"])
            file.write(f"[hooks.state.{key}]\ntrusted_hash = {digest}\n")
