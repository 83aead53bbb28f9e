"""Times lengths that each occur once on the CPU, beside scipy.fft, with one thread.

usage: new_lengths.py [SEED]

Each figure has a process of its own, so nothing is known from an earlier one. Either the two
libraries take turns, or each does all its lengths in a row, which keeps its code in the processor's
caches. Calls are timed by the thread's own clock.
"""

import statistics
import subprocess
import sys
import time

import numpy as np
import scipy.fft
from timing import print_versions

import surefft

RANGES = ((50, 500), (1000, 6000))
CASES = (
    ("fft", "complex64"),
    ("fft", "complex128"),
    ("fft", "float64"),
    ("rfft", "float32"),
    ("rfft", "float64"),
)
ORDERS = ("by turns", "in a row")
MOST_LENGTHS = 300


def is_prime(n: int) -> bool:
    return all(n % factor for factor in range(2, int(n**0.5) + 1))


def time_case(name: str, dtype: str, lengths: list[int], order: str, seed: int) -> None:
    random = np.random.default_rng(seed)
    samples = random.standard_normal(max(lengths)).astype(dtype)
    functions = getattr(surefft, name), getattr(scipy.fft, name)
    for function in functions:
        function(samples[:7], workers=1)
    calls = [
        ((turn + second) % 2, samples[:length])
        for turn, length in enumerate(random.permutation(lengths)[:MOST_LENGTHS])
        for second in (0, 1)
    ]
    if order == "in a row":
        calls.sort(key=lambda call: call[0])
    times: tuple[list[float], list[float]] = [], []
    for library, x in calls:
        start = time.thread_time()
        functions[library](x, workers=1)
        times[library].append(time.thread_time() - start)
    ours, theirs = (1e6 * statistics.mean(each) for each in times)
    print(f"{ours:9.1f}{theirs:7.1f}{ours / theirs:7.2f}", end="")


def compare(seed: str) -> None:
    print_versions(surefft, scipy)
    print(f"{'Mean microseconds for a call':41}", *(f"{order:>22}" for order in ORDERS))
    print(f"{'':41}" + f"{'surefft':>9}{'SciPy':>7}{'ratio':>7}" * len(ORDERS))
    for least, most in RANGES:
        for which in ("all", "primes"):
            for name, dtype in CASES:
                print(f"{least:5} to {most:<6}{which:8}{name:6}{dtype:12}", end="", flush=True)
                for order in ORDERS:
                    case = [name, dtype, str(least), str(most), which, order, seed]
                    subprocess.run([sys.executable, __file__, "--child", *case], check=True)
                print()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        name, dtype, least, most, which, order, seed = sys.argv[2:]
        lengths = [n for n in range(int(least), int(most) + 1) if which == "all" or is_prime(n)]
        time_case(name, dtype, lengths, order, int(seed))
    elif len(sys.argv) <= 2:
        compare(sys.argv[1] if len(sys.argv) == 2 else "1")
    else:
        sys.exit(__doc__)
