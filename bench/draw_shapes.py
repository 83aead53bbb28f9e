"""Prints a suite of random shapes, on which to check a planner that was tuned on others.

    python3 bench/draw_shapes.py SEED COUNT > shapes.tsv
    build/bin/surefft-bench --suite shapes.tsv

Ranks 1 to 3, real and complex, and in and out of place are equally likely; one case in five is
f64. Lengths are log-uniform, with no preference for smooth ones, and are drawn again until some
batch brings the array within a fifth of 500 MB. The same seed always gives the same suite.

Out of place, cuFFT's complex-to-real transform overwrites its input. So surefft-bench plans such
real cases with SUREFFT_OVERWRITE_INPUT, which gives surefft the same freedom.
"""

import argparse
import math
import random

TARGET_BYTES = 500e6
TOLERANCE = 0.2
F64_SHARE = 0.2
SHORTEST = 8
LONGEST_BY_RANK = (1 << 24, 1 << 14, 1 << 11)


def draw_length(chance: random.Random, longest: int) -> int:
    return round(SHORTEST * math.pow(longest / SHORTEST, chance.random()))


def spectrum_bytes(shape: list[int], real: bool, double: bool) -> int:
    row = shape[-1] // 2 + 1 if real else shape[-1]
    return math.prod(shape[:-1]) * row * (16 if double else 8)


def draw_case(chance: random.Random) -> list[str]:
    # Of the generator's methods, only random() gives the same values in every Python.
    rank = 1 + int(3 * chance.random())
    real = chance.random() < 0.5
    double = chance.random() < F64_SHARE
    placement = "in-place" if chance.random() < 0.5 else "out-of-place"
    while True:
        shape = [draw_length(chance, LONGEST_BY_RANK[rank - 1]) for _ in range(rank)]
        member_bytes = spectrum_bytes(shape, real, double)
        batch = round(TARGET_BYTES / member_bytes)
        if abs(batch * member_bytes / TARGET_BYTES - 1) <= TOLERANCE:
            kind = ["r2c" if real else "c2c", "f64" if double else "f32"]
            return ["random", *kind, "x".join(map(str, shape)), str(batch), placement]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    if arguments.seed < 0 or arguments.count < 1:
        parser.error("the seed must be at least 0, and the count at least 1")
    chance = random.Random(arguments.seed)
    print(f"# python3 bench/draw_shapes.py {arguments.seed} {arguments.count}")
    print("group\tkind\tprecision\tshape\tbatch\tplacement")
    for _ in range(arguments.count):
        print("\t".join(draw_case(chance)))


if __name__ == "__main__":
    main()
