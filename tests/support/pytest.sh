#!/bin/sh
# usage: pytest.sh BUILD_DIRECTORY PYTEST_ARGUMENTS...
# Runs pytest with that build's command and Python package at hand. Exits with 77 if
# SUREFFT_TEST_DEVICE is a GPU, and it is absent.
set -eu
export SUREFFT_BUILD="$1" SUREFFT_COMMAND="$1/bin/surefft" PYTHONPATH="$1/python"
export PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
export XLA_PYTHON_CLIENT_PREALLOCATE=false
shift

if "$SUREFFT_COMMAND" devices | grep "^${SUREFFT_TEST_DEVICE:-cpu}  *unavailable"; then
    exit 77
fi
if ! python=$("$(dirname "$0")/../../scripts/test-python.sh" "$SUREFFT_BUILD"); then
    echo "No Python 3.11 or later has tests/requirements.txt; \`make test\` installs them." >&2
    exit 1
fi
exec "$python" -m pytest -q -rs -p no:cacheprovider "$@"
