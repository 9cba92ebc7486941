"""`python killed.py N ARGUMENTS` is ww, killed just before its Nth write to the store or a file."""

import os
import signal
import sqlite3
import sys

from ww_spec.cli import main

left = int(sys.argv.pop(1))
own = os.getpid()
connect = sqlite3.connect


def count():
    global left
    left -= 1
    if left == 0 and os.getpid() == own:
        os.kill(own, signal.SIGKILL)


def audit(event, arguments):
    opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if opens_to_write or event in ("os.rename", "os.remove", "subprocess.Popen"):
        count()


def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    reads = ("SELECT", "PRAGMA", "CREATE")
    connection.set_trace_callback(lambda query: query.strip().startswith(reads) or count())
    return connection


sys.dont_write_bytecode = True
sqlite3.connect = traced
sys.addaudithook(audit)
sys.exit(main())
