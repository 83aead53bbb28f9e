"""usage: check_includes.py FILE...

Checks that the files keep to the layers of docs/internals/architecture.md. Run it from the
repository's root.

- A folder of src/ includes only itself and the folders to the right of it among the arrows.
- Outside src/, only the folders of CLIENTS include its headers.
- No header includes itself, however indirectly.
- Only src/device/cuda calls the CUDA driver.
"""

import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The folders outside src/ that may include its headers.
CLIENTS = ["tests", "mpi", "compat/fftw", "bench/survey"]
# The library and the MPI library reach the driver only through this folder.
DRIVER_FOLDER = "src/device/cuda"


def read_levels() -> dict[Path, int]:
    page = Path("docs/internals/architecture.md").read_text(encoding="utf-8")
    [arrows] = re.findall(r"^api -> .*", page, re.MULTILINE)
    groups = [group.split(", ") for group in arrows.split(" -> ")]
    return {Path("src", name): level for level, group in enumerate(groups) for name in group}


def layer_of(file: Path, levels: dict[Path, int]) -> Path | None:
    """The innermost folder around a file that has a place among the arrows. A layer that is cut
    into layers, as src/device is, does not stand for its other folders."""
    layer = next((folder for folder in file.parents if folder in levels), None)
    is_cut = any(other.parent == layer for other in levels)
    return None if is_cut and file.parent != layer else layer


def private_includes(file: Path) -> Iterator[Path]:
    text = file.read_text(encoding="utf-8")
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', text, re.MULTILINE):
        places = [Path(os.path.normpath(f / name)) for f in (file.parent, Path("src"))]
        found = next((place for place in places if place.is_file()), None)
        if found and found.parts[0] in ("src", "mpi"):
            yield found


def wrong_includes(file: Path, levels: dict[Path, int]) -> Iterator[str]:
    own = layer_of(file, levels)
    if own:
        for header in private_includes(file):
            layer = layer_of(header, levels)
            if layer != own and (not layer or levels[layer] <= levels[own]):
                yield f"{file} includes {header}, but no arrow leads there from {own}"
    elif file.is_relative_to("src"):
        yield f"{file}: give its folder a place among the arrows of docs/internals/architecture.md"
    elif not any(file.is_relative_to(client) for client in CLIENTS):
        for header in private_includes(file):
            yield f"{file} includes {header}, which is private; use the headers of include/"


def driver_calls(file: Path) -> Iterator[str]:
    if file.parts[0] in ("src", "mpi") and not file.is_relative_to(DRIVER_FOLDER):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if re.search(r"\bSF_CUDA\b|\bsf_driver\.", line):
                yield f"{file}:{number}: only {DRIVER_FOLDER} calls the driver; use an sf_device"


def cycles(files: list[Path]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter({f: list(private_includes(f)) for f in files}).prepare()
    except graphlib.CycleError as error:
        yield "includes form a cycle: " + " -> ".join(map(str, reversed(error.args[1])))


def main() -> None:
    levels = read_levels()
    files = [Path(name) for name in sys.argv[1:]]
    found = [line for f in files for line in (*wrong_includes(f, levels), *driver_calls(f))]
    sys.exit("\n".join([*found, *cycles(files)]) or None)


if __name__ == "__main__":
    main()
