"""Times random calls on the CPU beside scipy.fft, with one thread and a plan that is cached.

usage: random_calls.py [COUNT [SEED]]

A call has a random function, type, shape, memory order and axes. The two libraries take turns, and
the fastest turn of each counts. A call whose ratio passes LIMIT is timed for longer, since other
work on the machine can slow all of a few turns. The exit status is 1 if any still passes it.
"""

import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
from timing import least_seconds, print_versions

import surefft

LIMIT = 1.5
MOST_ELEMENTS = 500_000
FUNCTIONS = ("fft", "ifft", "rfft", "irfft", "dct", "idct", "dst", "idst")


def draw_shape(random: np.random.Generator) -> tuple[int, ...]:
    """The size is uniform in its logarithm, and so is each axis's share of it."""
    shares = random.dirichlet(np.ones(random.integers(1, 4)))
    size = random.uniform(math.log(8), math.log(MOST_ELEMENTS))
    lengths = [max(2, round(math.exp(size * share))) for share in shares]
    return tuple(scipy.fft.next_fast_len(n) if random.random() < 0.5 else n for n in lengths)


def draw_call(random: np.random.Generator) -> tuple[str, Any, dict[str, Any]]:
    name = str(random.choice(FUNCTIONS))
    shape = draw_shape(random)
    is_complex = random.random() < {"fft": 0.75, "ifft": 0.75, "rfft": 0, "irfft": 1}.get(name, 0.1)
    x: Any = random.standard_normal(
        shape, dtype=np.float32 if random.random() < 0.5 else np.float64
    )
    x = x + 1j * x if is_complex else x
    x = np.asfortranarray(x) if random.random() < 0.25 else x
    options: dict[str, Any] = {} if "fft" in name else {"type": int(random.integers(1, 5))}
    axes = [
        int(axis) for axis in random.permutation(len(shape))[: random.integers(1, len(shape) + 1)]
    ]
    if len(axes) == 1:
        return name, x, options | {"axis": axes[0]}
    return name + "n", x, options | {"axes": sorted(axes)}


def main(count: int = 3000, seed: int = 1) -> bool:
    random = np.random.default_rng(seed)
    print_versions(surefft, scipy)
    results = []
    for _ in range(count):
        name, x, options = draw_call(random)
        calls: list[Callable[[], object]] = [
            partial(getattr(library, name), x, workers=1, **options)
            for library in (surefft, scipy.fft)
        ]
        ours, theirs = least_seconds(calls, 3)
        if ours > 0.8 * LIMIT * theirs:
            ours, theirs = least_seconds(calls, 15)
        order = "C" if x.flags.c_contiguous else "F"
        results.append((ours / theirs, ours, f"{name} of {x.dtype} {x.shape} {order} {options}"))
    results.sort(reverse=True)
    over = sum(ratio > LIMIT for ratio, _, _ in results)
    for ratio, seconds, call in results[: max(over, 10)]:
        print(f"{ratio:6.2f}{seconds * 1e6:10.1f} us  {call}")
    mean = statistics.geometric_mean(ratio for ratio, _, _ in results)
    print(
        f"{count} calls take {mean:.2f} of SciPy's time by geometric mean; {over} take over {LIMIT}"
    )
    return over == 0


if __name__ == "__main__":
    if len(sys.argv) > 3 or not all(word.isdigit() for word in sys.argv[1:]):
        sys.exit(__doc__)
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
