#!/bin/sh
# Make a virtual environment with the first Python that is new enough. PYTHON names another.
set -eu

for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        "$python" -c 'import ensurepip' 2>/dev/null || "$(dirname "$0")/install-packages.sh" "$python-venv"
        exec "$python" -m venv "$1"
    fi
done
echo "rockslab needs Python 3.11 or newer on this machine. Install it, or name it: make bench PYTHON=/path/to/python" >&2
exit 2
