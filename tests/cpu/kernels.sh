#!/bin/bash
# usage: kernels.sh LEVEL EXAMPLES COMMAND...
# Checks the problems in the file EXAMPLES on one instruction set, in both precisions, and that each
# still reaches what it is there for. COMMAND runs surefft.
set -euo pipefail

export SUREFFT_CPU=$1
examples=$(dirname "$0")/$2
shift 2
if ! "$@" devices | grep "^cpu .*, $SUREFFT_CPU," >/dev/null; then
    echo "this processor lacks $SUREFFT_CPU"
    # Only the wider sets are optional.
    [[ $SUREFFT_CPU == avx* ]] && exit 77
    exit 1
fi

tokens=()
while read -r token reaches; do
    plans=
    for precision in f32 f64; do
        tokens+=("${token/:/:$precision:}")
        plans+=$("$@" plan "${tokens[-1]}" --device cpu)
    done
    if ! grep -E "$reaches" <<<"$plans" >/dev/null; then
        echo "choose another example for \"$reaches\"; $token no longer reaches it:"
        echo "$plans"
        exit 1
    fi
done < <(grep -v -e '^#' -e '^$' "$examples")

"$@" check --device cpu --misaligned "${tokens[@]}"
