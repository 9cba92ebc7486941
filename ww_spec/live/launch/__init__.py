"""Unattended runs: each piece of agent work goes to an agent's own command line program.

`contract` is all that a client needs, and `loop` is where a run starts.
"""

from ww_spec.live.launch.contract import Client, Command, Ended, Reply, Turn, Usage

__all__ = ["Client", "Command", "Ended", "Reply", "Turn", "Usage"]
