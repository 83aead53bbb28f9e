#!/bin/sh
# usage: test-python.sh BUILD_DIRECTORY
# Prints a python3 that can run the tests, or fails. prepare.sh makes the build one of its own only
# if the machine has none, since the machine's may also have CuPy, PyTorch and JAX.
PATH="$1/test-tools/bin:$PATH" exec "$(dirname "$0")/find-python.sh" "numpy, pytest, scipy, tomllib
assert numpy.lib.NumpyVersion(scipy.__version__) >= '1.12.0'"
