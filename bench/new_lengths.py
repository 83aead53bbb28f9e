"""Times lengths that each occur once on the CPU, beside scipy.fft, with one thread.

usage: new_lengths.py [SEED]

Each row is a process of its own, so nothing is known from an earlier one. The two libraries take
turns at going first, and are timed by the thread's own clock.
"""

import statistics
import subprocess
import sys
import time

import numpy as np
import scipy.fft

import surefft

RANGES = ((50, 500), (1000, 6000))
CASES = (("fft", "complex64"), ("fft", "complex128"), ("rfft", "float32"), ("rfft", "float64"))
MOST_LENGTHS = 300


def is_prime(n: int) -> bool:
    return all(n % factor for factor in range(2, int(n**0.5) + 1))


def time_row(name: str, dtype: str, least: int, most: int, which: str, seed: int) -> None:
    random = np.random.default_rng(seed)
    lengths = [n for n in range(least, most + 1) if which == "all" or is_prime(n)]
    samples = random.standard_normal(most).astype(dtype)
    functions = getattr(surefft, name), getattr(scipy.fft, name)
    for function in functions:
        function(samples[:7], workers=1)
    times: tuple[list[float], list[float]] = [], []
    for turn, length in enumerate(random.permutation(lengths)[:MOST_LENGTHS]):
        x = samples[:length]
        for library in (turn % 2, 1 - turn % 2):
            start = time.thread_time()
            functions[library](x, workers=1)
            times[library].append(time.thread_time() - start)
    ours, theirs = (1e6 * statistics.mean(each) for each in times)
    print(
        f"{least:5} to {most:<6}{which:8}{name:6}{dtype:12}{ours:9.1f}{theirs:9.1f}"
        f"{ours / theirs:7.2f}"
    )


def compare(seed: str) -> None:
    print(f"{'Mean microseconds for a call':41}{'surefft':>9}{'SciPy':>9}{'ratio':>7}", flush=True)
    for least, most in RANGES:
        for which in ("all", "primes"):
            for case in CASES:
                row = [*case, str(least), str(most), which, seed]
                subprocess.run([sys.executable, __file__, "--child", *row], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        name, dtype, least, most, which, seed = sys.argv[2:]
        time_row(name, dtype, int(least), int(most), which, int(seed))
    elif len(sys.argv) <= 2:
        compare(sys.argv[1] if len(sys.argv) == 2 else "1")
    else:
        sys.exit(__doc__)
