#!/bin/sh
# Installs the build in SUREFFT_BUILD to a temporary folder, and uses it from outside.
set -eu
here=$(dirname "$0")
python=$("$here/../../scripts/find-python.sh" pytest)
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
exec "$python" -B -m pytest -q -rs -p no:cacheprovider "$here" "$@"
