#!/bin/bash
# usage: check-installs.sh [wheel] [sdist] [git] [fetch]
# Installs the last commit in each of those ways, by default all, and uses it outside the checkout.
# Each builds the library afresh, which is too slow for `make test`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$root" source
"$("$root/scripts/find-python.sh" "venv, ensurepip, tomllib")" -m venv environment
export PATH="$work/environment/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet build

check_package() {
    pip install --quiet --no-cache-dir "$1"
    python source/examples/volume.py
    surefft check r2c:f32:13x10x9:inplace
    surefft run -- grep -q site-packages/surefft/lib/surefft/libcufft.so.12 /proc/self/maps
    surefft run --fftw -- python source/tests/fftw/preloaded.py
    pip uninstall --quiet --yes surefft
}

for way in ${*:-wheel sdist git fetch}; do
    case $way in
    wheel)
        python -m build --wheel --outdir dist source >build.log || { cat build.log; exit 1; }
        check_package dist/*.whl
        ;;
    sdist)
        python -m build --sdist --outdir dist source >build.log || { cat build.log; exit 1; }
        check_package dist/*.tar.gz
        ;;
    git)
        check_package "git+file://$work/source"
        ;;
    fetch)
        cmake -S source/tests/packaging/outside -B outside -DSOURCE="$work/source" >/dev/null
        cmake --build outside --parallel "$(nproc)" >/dev/null
        outside/with_shared
        outside/with_static
        ;;
    *)
        echo "usage: $0 [wheel] [sdist] [git] [fetch]" >&2
        exit 2
        ;;
    esac
    echo "$way: passed"
done
