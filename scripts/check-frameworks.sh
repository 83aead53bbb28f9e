#!/bin/bash
# usage: check-frameworks.sh BUILD_DIRECTORY
# Installs PyTorch and JAX in the build directory, and runs the tests that need them on the CPU.
# They take 6 GB, most of it NVIDIA's libraries, without which PyTorch's wheel does not load.
set -euo pipefail
build=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
tools=$build/frameworks
scripts/make-environment.sh "$tools" tests/python/requirements.txt

export PYTHONPATH=$build/python SUREFFT_BUILD=$build SUREFFT_TEST_LABEL=cpu CC=${CC:-cc}
export PYTHONPYCACHEPREFIX=$tools/bytecode TORCHINDUCTOR_CACHE_DIR=$tools/inductor
export OMP_NUM_THREADS=1 CUDA_VISIBLE_DEVICES= JAX_PLATFORMS=cpu SUREFFT_TEST_DEVICE=cpu
unset PYTHONDONTWRITEBYTECODE

# The tests would skip a framework that does not load.
"$tools/bin/python" -c "import jax, torch"

check() {
    "$tools/bin/python" -m pytest -q -p no:cacheprovider "$@"
}

check tests/python/test_torch_operators.py &
failed=0
check tests/python/test_{jax_operators,libraries,tracers,frequencies,recordings}.py || failed=1
check tests/docs/test_examples.py -k frameworks || failed=1
wait $! || failed=1
exit $failed
