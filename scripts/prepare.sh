#!/bin/sh
# usage: prepare.sh build|test|lint
# Installs what that step lacks, with apt. If nothing is missing it does nothing, and needs neither
# root nor a network.
set -eu

has() {
    command -v "$1" >/dev/null
}

has_python() {
    "$(dirname "$0")/find-python.sh" "$1" >/dev/null
}

# A compiler can be present without the C library's headers. $1 may hold several words.
compiles() {
    echo "#include <$3>" | $1 -x "$2" -fsyntax-only - 2>/dev/null
}

install_packages() {
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    if ! has apt-get || { [ -n "$sudo" ] && ! has sudo; }; then
        echo "Cannot install packages here. Install these, or their equivalents: $*" >&2
        exit 1
    fi
    echo "Installing $*"
    # One unreachable repository fails the update, though the others may have all that is needed.
    $sudo apt-get update -qq || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

missing=
case "${1-}" in
build)
    compiles "${CC:-cc}" c stdio.h || missing="$missing gcc libc6-dev"
    compiles "${CXX:-c++}" c++ cstdio || missing="$missing g++"
    has cmake || missing="$missing cmake"
    ;;
test)
    has_python "numpy, pytest, scipy" || missing="python3-numpy python3-pytest python3-scipy"
    has_python "os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')" ||
        missing="$missing python3-dev"
    has pkg-config || missing="$missing pkg-config"
    { has mpirun && compiles mpicc c mpi.h; } || missing="$missing openmpi-bin libopenmpi-dev"
    if [ "$(uname -m)" = x86_64 ]; then
        compiles aarch64-linux-gnu-gcc c stdio.h ||
            missing="$missing gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
        has qemu-aarch64 || missing="$missing qemu-user"
    fi
    ;;
lint)
    has_python "venv, ensurepip" || missing="python3-venv ca-certificates"
    has clang-tidy || missing="$missing clang-tidy"
    ;;
*)
    echo "usage: $0 build|test|lint" >&2
    exit 2
    ;;
esac
[ -z "$missing" ] || install_packages $missing
