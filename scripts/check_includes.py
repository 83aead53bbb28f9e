"""usage: check_includes.py FILE...

Checks, from the repository's root, that includes point as the arrows of docs/architecture.md do:
a folder of src/ includes only itself and folders further right. Outside src/, only tests may
include its headers.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Built on the whole library, so they come before the first arrow.
CLIENTS = ["mpi", "survey"]


def read_levels() -> dict[str, int]:
    page = Path("docs/architecture.md").read_text(encoding="utf-8")
    [arrows] = re.findall(r"^api -> .*", page, re.MULTILINE)
    groups = [CLIENTS, *(group.split(", ") for group in arrows.split(" -> "))]
    return {part: level for level, group in enumerate(groups) for part in group}


def part_of(file: Path) -> str:
    if file.match("src/split/mpi/*"):
        return "mpi"
    return "pairs" if file.match("src/cuda/kernels/pairs_*") else file.parts[1]


def private_includes(file: Path) -> Iterator[Path]:
    text = file.read_text(encoding="utf-8")
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.MULTILINE):
        places = [Path(os.path.normpath(f / name)) for f in (file.parent, Path("src"))]
        found = next((place for place in places if place.is_file()), None)
        if found and found.parts[0] == "src":
            yield found


def objections(file: Path, levels: dict[str, int]) -> Iterator[str]:
    if file.parts[0] == "src" and part_of(file) not in levels:
        yield f"{file}: give its folder a place among the arrows of docs/architecture.md"
    elif file.parts[0] == "src":
        own = part_of(file)
        for header in private_includes(file):
            if part_of(header) != own and levels.get(part_of(header), 0) <= levels[own]:
                yield f"{file} includes {header}, but no arrow leads there from {own}"
    elif file.parts[0] != "tests":
        for header in private_includes(file):
            yield f"{file} includes {header}, which is private; use the headers of include/"


def main() -> None:
    levels = read_levels()
    found = [line for name in sys.argv[1:] for line in objections(Path(name), levels)]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
