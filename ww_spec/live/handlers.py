"""Runs one extension handler as a program, so that it is timed and ended like any command.

It reads the root and an `Execute` from stdin, and writes the `Ran` to the file that it is given.
"""

import sys

from ww_spec.engine import codec
from ww_spec.extensions.registry import Extensions
from ww_spec.live.store import write_file


def main() -> None:
    root, execute = codec.loads(sys.stdin.buffer.read())
    ran = Extensions(root).run(execute)
    write_file(
        sys.argv[1], codec.dumps(ran if execute.reads_output else ran._replace(stdout="")).encode()
    )
    sys.stdout.buffer.write(ran.stdout.encode(errors="replace"))


if __name__ == "__main__":
    main()
