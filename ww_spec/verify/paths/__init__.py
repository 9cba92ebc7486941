"""Every path of a workflow, walked on the real engine, and what is wrong on any of them.

`moves` says how a request can be answered, `stepping` what follows, `merging` which states are one,
and `graph` walks them all. `findings` reads the graph, and `checking` puts it all together.
"""
