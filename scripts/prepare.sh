#!/bin/sh
# usage: prepare.sh demo|build|lint, or prepare.sh test BUILD_DIRECTORY
# Installs what that step lacks, with apt and pip. If nothing is missing it does nothing, and needs
# neither root nor a network.
set -eu
here=$(dirname "$0")

has() {
    command -v "$1" >/dev/null
}

has_python() {
    "$here/find-python.sh" "$1" >/dev/null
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

install_test_tools() {
    has_python "venv, ensurepip, tomllib" || install_packages python3-venv ca-certificates
    "$("$here/find-python.sh" "venv, ensurepip, tomllib")" -m venv --clear "$1/test-tools"
    "$1/test-tools/bin/pip" install --quiet --disable-pip-version-check --no-compile \
        -r "$here/../tests/requirements.txt"
}

# All that the library itself needs.
find_library_tools() {
    compiles "${CC:-cc}" c stdio.h || missing="$missing gcc libc6-dev"
    has cmake || missing="$missing cmake"
}

missing=
case "${1-}" in
demo)
    find_library_tools
    ;;
build)
    find_library_tools
    compiles "${CXX:-c++}" c++ cstdio || missing="$missing g++"
    # Only `surefft spectrum` needs it, and says so if it is missing.
    /sbin/ldconfig -p | grep -q /libgd.so.3 || (install_packages libgd3) || true
    # Likewise, only the command's reading of sound files needs this.
    compiles "${CC:-cc}" c sndfile.h || (install_packages libsndfile1-dev) || true
    ;;
test)
    "$here/test-python.sh" "$2" >/dev/null || install_test_tools "$2"
    has_python "os, sysconfig; os.stat(sysconfig.get_path('include') + '/Python.h')" ||
        missing="$missing python3-dev"
    /sbin/ldconfig -p | grep -q /libgd.so.3 || missing="$missing libgd3"
    # The FFTW drop-in is compared with these libraries.
    for library in fftw3:double fftw3f:single; do
        /sbin/ldconfig -p | grep -q "/lib${library%:*}.so.3" ||
            missing="$missing libfftw3-${library#*:}3"
    done
    has gfortran || missing="$missing gfortran"
    compiles "${CC:-cc}" c sndfile.h || missing="$missing libsndfile1-dev"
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
    echo "usage: $0 demo|build|lint, or $0 test BUILD_DIRECTORY" >&2
    exit 2
    ;;
esac
[ -z "$missing" ] || install_packages $missing
