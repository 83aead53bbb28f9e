#!/bin/bash
# usage: check-installs.sh [wheel] [sdist] [git] [fetch] [FILE.whl]
# Installs the last commit in each of those ways, by default the first four, and uses it outside the
# checkout. Each builds the library afresh, which is too slow for `make test`. The wheel is the
# portable one of build-wheel.sh, which needs micromamba; one that is built already may be named.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "$root" "$work/source"
python=$("$root/scripts/find-python.sh" "venv, ensurepip, tomllib")
export PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH LD_LIBRARY_PATH

# PyTorch takes 6 GB, so every environment borrows the one that check-frameworks.sh uses.
make_environment() {
    "$root/scripts/make-environment.sh" "$root/build/frameworks" "$root/tests/python/requirements.txt"
    "$python" -m venv --clear "$work/environment"
    local packages=("$work"/environment/lib/python*/site-packages)
    echo "$root"/build/frameworks/lib/python*/site-packages >"$packages/frameworks.pth"
}

without_compiler() (
    cd "$work"
    PATH=$work/environment/bin exec "$@"
)

check_wheel() {
    make_environment
    without_compiler pip install --quiet "$(realpath "$1")"
    without_compiler python source/tests/packaging/installed.py
}

check_source() {
    make_environment
    "$work/environment/bin/pip" install --quiet --no-cache-dir "$1"
    without_compiler python source/tests/packaging/installed.py
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
}

[ $# -gt 0 ] || set -- wheel sdist git fetch
for way in "$@"; do
    case $way in
    *.whl)
        check_wheel "$way"
        ;;
    wheel)
        quietly "$work/source/scripts/build-wheel.sh" "$work/dist"
        check_wheel "$work"/dist/*.whl
        ;;
    sdist)
        "$python" -m venv "$work/builder"
        "$work/builder/bin/pip" install --quiet build
        quietly "$work/builder/bin/python" -m build --sdist --outdir "$work/dist" "$work/source"
        check_source "$work"/dist/*.tar.gz
        ;;
    git)
        check_source "git+file://$work/source"
        ;;
    fetch)
        quietly cmake -S "$work/source/tests/packaging/outside" -B "$work/outside" \
            -DSOURCE="$work/source"
        quietly cmake --build "$work/outside" --parallel "$(nproc)"
        "$work/outside/with_shared"
        "$work/outside/with_static"
        ;;
    *)
        echo "usage: $0 [wheel] [sdist] [git] [fetch] [FILE.whl]" >&2
        exit 2
        ;;
    esac
    echo "$way: passed"
done
