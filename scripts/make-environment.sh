#!/bin/sh
# usage: make-environment.sh DIRECTORY REQUIREMENTS
# Makes a virtual environment with those requirements, unless the directory has them already.
set -eu
if ! cmp -s "$2" "$1/installed.txt"; then
    "$("$(dirname "$0")/find-python.sh" "venv, ensurepip, tomllib")" -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$2"
    cp "$2" "$1/installed.txt"
fi
