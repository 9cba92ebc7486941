#!/bin/sh
# Prints how many lines differ from HEAD, new files included.
set -eu
{
    git diff --numstat HEAD
    git ls-files -z --others --exclude-standard | xargs -0 -r -n1 git diff --numstat --no-index /dev/null || true
} | awk '{ lines += $1 + $2 } END { print lines + 0 }'
