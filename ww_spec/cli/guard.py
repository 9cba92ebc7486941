"""`ww guard`. It runs before each of an agent's writes, so it does without argparse."""

import sys

_DENY = 2  # the one exit code that every agent obeys; any other lets the write through
_USAGE = """\
usage: ww guard [--cursor]

Answer an agent's pre-tool-use hook, whose JSON comes on stdin. A write that the open step's
`writes` does not cover, or one to the task's store, is denied with exit code 2 and the reason on
stderr. `ww init --agent AGENT` installs the hook.

  --cursor  also print the decision as JSON, as Cursor expects"""


def main(arguments: list[str]) -> int:
    if arguments in (["-h"], ["--help"]):
        print(_USAGE)
        return 0
    try:
        if arguments not in ([], ["--cursor"]) or sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
            return _DENY
        import json

        from ww_spec.live import guard

        reason = guard.objection(json.loads(sys.stdin.buffer.read()))
        if arguments:
            denial = {"permission": "deny", "agent_message": reason}
            print(json.dumps(denial if reason else {"permission": "allow"}))
    except BaseException as error:
        reason = f"ww guard could not judge this call, so it is denied: {error!r}"
    if reason:
        print(reason, file=sys.stderr)
    return _DENY if reason else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
