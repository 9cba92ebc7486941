"""`python -m benchmarks [NAME...]` prints the table of docs/figures.md, or the named parts."""

import sys

from benchmarks import commands, growth, plugin

PARTS = [commands.small, commands.long, commands.items, commands.lint, commands.guard]
PARTS += [commands.parallel, plugin.explore, plugin.snapshots, plugin.replay, plugin.conformance]
PARTS += [growth.steps, growth.collection, growth.tasks, growth.files]
BY_NAME = {part.__name__: part for part in PARTS}

if unknown := set(sys.argv[1:]) - BY_NAME.keys():
    sys.exit(f"no part {', '.join(unknown)}; there are {', '.join(BY_NAME)}")
print("| Work | ww-spec | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |")
for name in sys.argv[1:] or BY_NAME:
    for row in BY_NAME[name]():
        print(row, flush=True)
