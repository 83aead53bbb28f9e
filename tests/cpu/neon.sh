#!/bin/bash
# usage: neon.sh CMAKE SOURCE_DIRECTORY BUILD_DIRECTORY WERROR
# Builds the command for 64-bit Arm, and runs kernels.sh on it under qemu-user.
set -euo pipefail

cmake=$1
build=$3
if ! command -v aarch64-linux-gnu-gcc qemu-aarch64 | wc -l | grep -x 2 >/dev/null; then
    echo "needs aarch64-linux-gnu-gcc and qemu-aarch64: \`make test\` installs them"
    exit 77
fi
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

# -O1 for all but the kernels, which set their own level, halves the time that this takes.
"$cmake" -S "$2" -B "$build" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64 \
    -DCMAKE_C_FLAGS_RELEASE=-O1 -DSUREFFT_TESTS=OFF -DSUREFFT_MPI=OFF -DSUREFFT_WERROR="$4"
"$cmake" --build "$build" --target surefft_command --parallel 2

# The kernels are written in the compiler's vectors, so see that it made NEON of them.
instructions=$(aarch64-linux-gnu-objdump -d "$build/lib/libsurefft.so")
for lanes in 4s 2d; do
    grep -E "fmla\s+v[0-9]+\.$lanes" <<<"$instructions" >/dev/null
done

"$(dirname "$0")/kernels.sh" neon examples.txt qemu-aarch64 "$build/bin/surefft"
