"""usage: pin.py check|add COMPILER LIBRARY...

Compares each header of include/ with its list in pinned/, and what the libraries export with what
the headers declare. `add` writes new names to the lists, and still refuses any change that would
break a program that was built before. Only deleting a line by hand allows one.
"""

import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from declarations import declarations, output_of  # noqa: E402

HERE = Path(__file__).resolve().parent
HOW_TO_ADD = "if that is meant, run `cmake --build build --target pin_interface`"
FUNCTIONS = ("exported", "inline")  # the library has a symbol for both kinds


def number_in(words):
    return int(re.search(r"\d+", words)[0])


def with_reserved_fields_named(pinned, now):
    """Old programs leave such a field zero, so it may be put to use."""
    names = {(name.split(".")[0], words): name for name, words in now.items()}
    return {
        names.get((name.split(".")[0], words), name) if ".reserved" in name else name: words
        for name, words in pinned.items()
    }


def breaks(pinned, now):
    for name, words in pinned.items():
        found = now.get(name, "gone")
        is_struct = words.startswith("struct of") and found.startswith("struct of")
        if found != words and not (is_struct and number_in(found) > number_in(words)):
            yield f"{name} was `{words}`, and is `{found}`"
    for name in now.keys() - pinned.keys():
        struct, _, field = name.partition(".")
        if field and struct in pinned and number_in(now[name]) < number_in(pinned[struct]):
            yield f"{name} lies within the old struct, where old programs leave anything"


def compare(header, now, adding):
    file = HERE / "pinned" / f"{header.stem}.txt"
    lines = file.read_text().splitlines() if file.exists() else []
    pinned = dict(line.split(": ", 1) for line in lines)
    if broken := list(breaks(with_reserved_fields_named(pinned, now), now)):
        return broken
    if adding:
        file.write_text("".join(f"{name}: {words}\n" for name, words in now.items()))
        return []
    return [f"{name} is new; {HOW_TO_ADD}" for name in now if now[name] != pinned.get(name)]


def check_library(library, compiler, adding):
    is_mpi = "_mpi" in Path(library).name
    declared = set() if is_mpi else {"surefft_internal_services", "surefft_internal_shortcut"}
    for header in sorted(HERE.parents[1].glob("include/*.h")):
        if ("_mpi" in header.name) == is_mpi:
            now = declarations(compiler, header)
            declared |= {name for name, words in now.items() if words.startswith(FUNCTIONS)}
            yield from compare(header, now, adding)
    symbols = output_of("nm", "--dynamic", "--defined-only", library)
    exported = {line.split()[-1] for line in symbols.splitlines()}
    yield from (f"{library} does not export {name}" for name in declared - exported)
    yield from (f"{library} exports {name}, which no header has" for name in exported - declared)


def main(action, compiler, *libraries):
    found = [line for path in libraries for line in check_library(path, compiler, action == "add")]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
