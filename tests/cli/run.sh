#!/bin/sh
# usage: run.sh COMMAND [PYTEST_ARGUMENTS]
# Tests the command on SUREFFT_TEST_DEVICE. Exits with 77 if that is a GPU, and it is absent.
set -eu
here=$(dirname "$0")
export SUREFFT_COMMAND="$1" PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
shift

if "$SUREFFT_COMMAND" devices | grep "^${SUREFFT_TEST_DEVICE:-cpu}  *unavailable"; then
    exit 77
fi
if ! python=$("$here/../../scripts/find-python.sh" "numpy, pytest"); then
    echo "No python3 has both numpy and pytest; \`make test\` installs them." >&2
    exit 1
fi
exec "$python" -m pytest -q -rs -p no:cacheprovider "$here" "$@"
