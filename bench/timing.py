"""What the Python benchmarks share: their ways of timing a call, and the line of versions."""

import ctypes
import math
import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType

Call = Callable[[], object]

# A shorter call is repeated for this long, so that reading the clock does not count.
SHORTEST_TURN = 5e-5


def elapsed(
    call: Call,
    wait: Call = lambda: None,
    calls: int = 1,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The seconds for each of `calls` calls in a row, until `wait` has seen their work done."""
    start = clock()
    for _ in range(calls):
        call()
    wait()
    return (clock() - start) / calls


def seconds_by_turns(calls: Sequence[Call], wait: Call, repeats: int, count: int) -> list[float]:
    """The median of `count` rounds for each call, after one to warm up.

    The calls take turns, so that a change in the host's speed reaches them all.
    """
    rounds = [[elapsed(call, wait, repeats) for call in calls] for _ in range(1 + count)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def seconds(call: Call, wait: Call, calls: int, count: int = 11) -> float:
    """As `seconds_by_turns`, for one call."""
    return seconds_by_turns([call], wait, calls, count)[0]


def least_seconds(
    calls: Sequence[Call], turns: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The calls take turns on the CPU, and the fastest turn of each counts."""
    least = [math.inf] * len(calls)
    for _ in range(turns):
        for which, call in enumerate(calls):
            repeats = 1 + int(SHORTEST_TURN / least[which])
            least[which] = min(least[which], elapsed(call, calls=repeats, clock=clock))
    return least


def cufft_version(path: str) -> str:
    library, parts = ctypes.CDLL(path), [ctypes.c_int() for _ in range(3)]
    for which, part in enumerate(parts):
        library.cufftGetProperty(which, ctypes.byref(part))
    return ".".join(str(part.value) for part in parts)


def print_versions(*modules: ModuleType) -> None:
    """Prints those of the modules, and that of NVIDIA's cuFFT if it has been loaded."""
    versions = [f"{module.__name__} {module.__version__}" for module in modules]
    maps = Path("/proc/self/maps").read_text(encoding="utf-8")
    paths = sorted(set(re.findall(r"/.*/libcufft\.so.*", maps)))
    versions += [
        f"cuFFT {cufft_version(path)}" for path in paths if "/surefft/libcufft" not in path
    ]
    print("#", ", ".join(versions), flush=True)
