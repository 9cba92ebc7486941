"""Real runs: the store, processes, the working tree and pages. `session` is the way in.

`ww guard` passes through here before each tool call, so this package imports nothing by itself.
"""
