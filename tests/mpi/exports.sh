#!/bin/sh
# usage: exports.sh LIBRARY HEADER
# The library exports the functions that its header declares, and nothing else.
set -eu
exported=$(nm --dynamic --defined-only --format=just-symbols "$1" | sort)
declared=$(grep '^SUREFFT_' "$2" | grep -o 'surefft_mpi_[a-z_]*(' | tr -d '(' | sort)
if [ -z "$declared" ] || [ "$exported" != "$declared" ]; then
    printf 'exported:\n%s\ndeclared:\n%s\n' "$exported" "$declared"
    exit 1
fi
