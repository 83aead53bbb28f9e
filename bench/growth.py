"""Checks that at ten times the batch or the length, time grows no faster than N log N.

It runs surefft-bench on each series of sizes. The smallest is already too large for a cache, so
that the memory system does not change from one to the next.
"""

import argparse
import csv
import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator

# Timing is noisy, and a longer line may need one more pass: three for two. Quadratic growth would
# exceed the bound nine times over.
ALLOWANCE = 1.5

Case = tuple[str, tuple[int, ...], int]  # kind, shape, batch


def series(points: int) -> Iterator[tuple[str, Case, Case]]:
    """Each has a name, a case of about that many points, and one of ten times as many."""
    members = [("c2c", (1000,)), ("c2c", (1499,)), ("r2c", (329, 225)), ("c2c", (100000,))]
    for kind, shape in members:
        batch = points // math.prod(shape)
        yield "batch", (kind, shape, batch), (kind, shape, 10 * batch)
    for kind in ["c2c", "r2c"]:
        yield "length", (kind, (points,), 1), (kind, (10 * points,), 1)
    yield (
        "length",
        ("c2c", (next_prime(points // 4),), 1),
        ("c2c", (next_prime(points * 5 // 2),), 1),
    )
    yield (
        "length",
        ("r2c", (points // 74025, 329, 225), 1),
        ("r2c", (points // 74025 * 10, 329, 225), 1),
    )


def next_prime(n: int) -> int:
    while any(n % factor == 0 for factor in range(2, math.isqrt(n) + 1)):
        n += 1
    return n


def name_of(case: Case) -> str:
    kind, shape, batch = case
    return f"{kind}\tf32\t{'x'.join(map(str, shape))}\t{batch}"


def measure(bench: str, device: str, cases: list[Case]) -> list[dict[str, str]]:
    with tempfile.NamedTemporaryFile("w") as suite:
        suite.writelines(f"growth\t{name_of(case)}\n" for case in cases)
        suite.flush()
        words = [bench, "--device", device, "--suite", suite.name, "--no-peers"]
        lines = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader((x for x in lines.splitlines() if x[0] != "#"), delimiter="\t"))


def work(case: Case) -> float:
    _, shape, batch = case
    return batch * math.prod(shape) * math.log(math.prod(shape))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bin/surefft-bench")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--points", type=int, default=20_000_000, help="of the smaller cases")
    options = parser.parse_args()

    print(
        "tenfold\tkind\tprecision\tshape\tbatch\tms\tms_after\tgrowth\tn_log_n\tworkspace_mb\tafter"
    )
    too_fast = 0
    for name, small, large in series(options.points):
        before, after = measure(options.bench, options.device, [small, large])
        growth, bound = float(after["ms"]) / float(before["ms"]), work(large) / work(small)
        times = [before["ms"], after["ms"], f"{growth:.1f}", f"{bound:.1f}"]
        memory = [before["workspace_mb"], after["workspace_mb"]]
        print(name, name_of(small), *times, *memory, sep="\t", flush=True)
        too_fast += growth > ALLOWANCE * bound
    if too_fast:
        sys.exit(f"{too_fast} grew more than {ALLOWANCE} times as fast as N log N")


if __name__ == "__main__":
    main()
