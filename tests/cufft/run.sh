#!/bin/sh
# usage: run.sh COMMAND TEST_FILE [NVIDIA_LIBRARY]
# Exits with 77 if SUREFFT_TEST_DEVICE is a GPU, and it is absent.
set -eu
here=$(dirname "$0")
export SUREFFT_COMMAND="$1" SUREFFT_NVIDIA_CUFFT="${3-}"
export PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1

if "$SUREFFT_COMMAND" devices | grep "^${SUREFFT_TEST_DEVICE:-cpu}  *unavailable"; then
    exit 77
fi
python=$("$here/../../scripts/find-python.sh" "numpy, pytest")
exec "$python" -m pytest -q -rs -p no:cacheprovider "$here/$2"
