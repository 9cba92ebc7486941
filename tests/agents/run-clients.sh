#!/usr/bin/env bash
# Installs the pinned agent clients beside this file, and runs the tests that drive them: in a
# network namespace that has only loopback, with an empty environment. Arguments go to pytest.
# It needs Linux, and the project's environment first on PATH (`make test-agents` sees to that).
set -euo pipefail
cd "$(dirname "$0")"

missing=()
command -v npm >/dev/null || missing+=(nodejs npm)
command -v unshare >/dev/null || missing+=(util-linux)
command -v ip >/dev/null || missing+=(iproute2)
if ((${#missing[@]})); then
    if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
        echo "The client tests need these packages: ${missing[*]}" >&2
        exit 1
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "${missing[@]}"
fi
if ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
    echo "The clients need Node.js 20 or later; this is $(node --version)." >&2
    exit 1
fi

if ! cmp -s package.json node_modules/.installed; then
    npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error
    cp package.json node_modules/.installed
fi

namespace=(unshare --net)
((EUID == 0)) || namespace+=(--map-root-user)
python=$(command -v python)
cd ../..
exec "${namespace[@]}" sh -c 'ip link set lo up && exec "$@"' sh \
    env -i WW_CLIENT_TESTS=1 PATH="$(dirname "$python"):$(dirname "$(command -v node)"):/usr/bin:/bin" \
    "$python" -m pytest -q -m clients tests/agents "$@"
