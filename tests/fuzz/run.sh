#!/bin/bash
# usage: run.sh cache|input|npy|token|tuning SECONDS [BUILD_DIRECTORY]
# Fuzzes one parser with Clang's libFuzzer. An input that fails is left in the build directory as
# finding-*: fix the fault, and keep the input in inputs/ under a name that says what it is.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
name=$1
seconds=$2
build=${3:-build/fuzz}

CC=clang CXX=clang++ cmake -S "$here/../.." -B "$build" -DSUREFFT_FUZZ=ON \
    -DCMAKE_BUILD_TYPE=Debug -DSUREFFT_MPI=OFF -DSUREFFT_PYTHON=OFF >/dev/null
cmake --build "$build" --target "fuzz_$name"
mkdir -p "$build/corpus/$name"
"$build/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -max_len=2048 -timeout=20 \
    -artifact_prefix="$build/finding-$name-" -print_final_stats=1 \
    "$build/corpus/$name" "$here/inputs/$name"
