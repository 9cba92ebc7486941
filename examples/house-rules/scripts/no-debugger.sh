#!/bin/sh
# Fails, and shows the lines, if a file that the step changed calls the debugger.
printf '%s\n' "$WW_STEP_CHANGED_FILES" | while IFS= read -r file; do
    [ ! -f "$file" ] || grep -Hn 'breakpoint()' -- "$file"
done | { ! grep .; }
