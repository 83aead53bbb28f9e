#!/bin/bash
# usage: lint.sh BUILD_DIRECTORY JOBS
# Runs every formatter and linter from the repository's root, and fails if any of them objects.
set -euo pipefail

build=$1
jobs=$2
tools=$build/lint-tools

# The project's own files with any of the given endings, such as 'c|h'. A build directory is known
# by its cache, whatever its name.
sources() {
    find . -mindepth 1 -type d \( -name '.*' -o -name shared -o -exec test -e '{}/CMakeCache.txt' \; \) \
        -prune -o -type f -printf '%P\n' | grep -E "\.($1)\$" | sort
}

# Optional parts that this machine does not build have no flags to be checked with.
compiled() {
    while read -r file; do
        if grep -qF "/$file\"" "$build/compile_commands.json"; then
            echo "$file"
        fi
    done
}

check_format() {
    sources 'c|h|cc|cpp|hpp|cu|cuh' | xargs "$tools/bin/clang-format" --dry-run --Werror
}

# clang-tidy would check a file again for every target that compiles it. Only the CPU's kernels
# differ from one to the next.
list_commands_once() {
    "$tools/bin/python" - "$build/compile_commands.json" >"$tools/compile_commands.json" <<'END'
import json, sys
entries = reversed(json.load(open(sys.argv[1])))
once = {(entry["file"], "SF_SCALAR=double" in entry["command"]): entry for entry in entries}
json.dump(list(once.values()), sys.stdout)
END
}

# Huge pages save a tenth of the time. The filter drops counts of warnings that were suppressed in
# system headers.
check_tidy() {
    list_commands_once || return
    sources 'c|cc|cpp' | compiled | GLIBC_TUNABLES=glibc.malloc.hugetlb=1 \
        xargs -P "$jobs" -n 1 clang-tidy -p "$tools" --quiet \
            --extra-arg=-Wno-unknown-warning-option 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

check_includes() {
    sources 'c|h|cc|cpp|hpp|cu|cuh|inc' | xargs "$tools/bin/python" scripts/check_includes.py
}

check_python_style() {
    sources 'py|pyi' | xargs "$tools/bin/ruff" check
}

check_python_format() {
    sources 'py|pyi' | xargs "$tools/bin/ruff" format --check
}

check_python_types() {
    sources 'py|pyi' | sed '/^tests\//d' | xargs --no-run-if-empty "$tools/bin/mypy"
}

scripts/make-environment.sh "$tools" scripts/lint-requirements.txt
failed=
for check in format includes tidy python_style python_format python_types; do
    echo "lint: $check"
    "check_$check" || failed="$failed $check"
done
if [ -n "$failed" ]; then
    echo "lint failed:$failed" >&2
    exit 1
fi
