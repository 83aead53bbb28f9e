#!/bin/bash
# usage: build-wheel.sh [OUTPUT_DIRECTORY]
# Builds a wheel for any Linux with glibc 2.28 or later and any Python from 3.11, into dist/ by
# default. The compiler, the old glibc and Python come from conda-forge, and are kept in
# build/wheel-tools. Nothing of this machine's own goes into the wheel.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
output=${1:-$root/dist}
tools=$root/build/wheel-tools
machine=$(uname -m)
glibc=2.28
compiler=$tools/bin/$machine-conda-linux-gnu-gcc

fail() {
    echo "build-wheel.sh: $*" >&2
    exit 1
}

case $machine in
x86_64) platform=linux-64 ;;
aarch64) platform=linux-aarch64 ;;
*) fail "there is no wheel for $machine; use \`pip install .\` instead" ;;
esac

# Python is the oldest that the wheel serves, since newer headers can assume a newer interpreter.
# Of libsndfile only the header is used: the command loads that library, and libgd, when it needs
# them.
conda_packages="gcc_impl_$platform=12 sysroot_$platform=$glibc python=3.11 pip libsndfile"
python_packages="auditwheel build patchelf"

install_tools() {
    command -v micromamba >/dev/null ||
        fail "micromamba is not on the PATH; install it (https://mamba.readthedocs.io), which" \
            "needs no root, and run this again"
    rm -rf "$tools"
    micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
        $conda_packages
    "$tools/bin/python" -I -m pip install --quiet --disable-pip-version-check \
        --root-user-action=ignore $python_packages
    # The installed specs give every program a run path into $tools. The built-in ones do not.
    "$compiler" -dumpspecs >"$tools/built-in.specs"
    echo "$conda_packages $python_packages" >"$tools/installed.txt"
}

grep -qsxF "$conda_packages $python_packages" "$tools/installed.txt" || install_tools

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The caller's flags and search paths could tie the wheel to this machine. With the new tags,
# LD_LIBRARY_PATH comes before the run paths, as it does in an ordinary build.
unset CFLAGS CPPFLAGS CPATH C_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH CMAKE_ARGS
export PATH=$tools/bin:$PATH CC=$compiler
export LDFLAGS="-specs='$tools/built-in.specs' -Wl,--enable-new-dtags"
python -I -m build --wheel --outdir "$work" "$root" \
    --config-setting=cmake.define.SNDFILE_INCLUDE_DIR="$tools/include"

# This refuses symbols of a newer glibc, and gives the wheel its tag. It would also copy in any
# library that the wheel lacks, under a new name, and a drop-in works only under its own.
auditwheel repair --plat "manylinux_${glibc/./_}_$machine" --only-plat --wheel-dir "$work/tagged" \
    "$work"/*.whl
wheel=$(echo "$work"/tagged/*.whl)
if python -I -m zipfile --list "$wheel" | grep '^surefft\.libs/[^ ]'; then
    fail "auditwheel copied those libraries into the wheel; load them at run time instead"
fi

mkdir -p "$output"
mv "$wheel" "$output"
echo "$output/${wheel##*/}"
