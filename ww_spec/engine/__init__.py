"""The interpreter. It touches no file, clock, process or random number.

    state, events = start(plan, task)
    while requests := pending(state):
        state, events = answer(plan, state, requests[0].id, ...)

`machine` says how it works; `requests` and `answers` are all that a driver needs to know.
"""

from ww_spec.engine.answers import RefusedError
from ww_spec.engine.machine import answer, pending, start
from ww_spec.engine.state import Event, State, Task

__all__ = ["Event", "RefusedError", "State", "Task", "answer", "pending", "start"]
