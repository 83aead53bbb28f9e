#!/bin/sh
# usage: run.sh BUILD_DIRECTORY [PYTEST_ARGUMENTS]
# Tests that build's Python package on SUREFFT_TEST_DEVICE. Exits with 77 if that is an absent GPU.
set -eu
here=$(dirname "$0")
export PYTHONPATH="$1/python" PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
export XLA_PYTHON_CLIENT_PREALLOCATE=false
if "$1/bin/surefft" devices | grep "^${SUREFFT_TEST_DEVICE:-cpu}  *unavailable"; then
    exit 77
fi
shift

# tomllib came with Python 3.11.
if ! python=$("$here/../../scripts/find-python.sh" "numpy, pytest, scipy, tomllib"); then
    echo "No Python 3.11 or later has numpy, pytest and scipy; \`make test\` installs them." >&2
    exit 1
fi
exec "$python" -m pytest -q -rs -p no:cacheprovider "$here" "$@"
