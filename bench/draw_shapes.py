"""Prints a suite of random shapes, on which to check a planner that was tuned on others.

    python3 bench/draw_shapes.py SEED COUNT [--everyday] > shapes.tsv
    build/bin/surefft-bench --suite shapes.tsv

Ranks 1 to 3, real and complex, and in and out of place are equally likely; one case in five is
f64. Lengths are log-uniform, with no preference for smooth ones, and are drawn again until some
batch brings the array within a fifth of 500 MB. The same seed always gives the same suite.

With --everyday the arrays have 1 to 60 MB, and every other one has lengths that are powers of two.
Half of those of rank 2 or 3, and a quarter of the others, are one transform and not a batch.

Out of place, cuFFT's complex-to-real transform overwrites its input. So surefft-bench plans such
real cases with SUREFFT_OVERWRITE_INPUT, which gives surefft the same freedom.
"""

import argparse
import math
import random
import sys

TARGET_BYTES = 500e6
EVERYDAY_BYTES = (1e6, 60e6)
TOLERANCE = 0.2
F64_SHARE = 0.2
SHORTEST = 8
LONGEST_BY_RANK = (1 << 24, 1 << 14, 1 << 11)


def draw_length(chance: random.Random, longest: int) -> int:
    return round(SHORTEST * math.pow(longest / SHORTEST, chance.random()))


def spectrum_bytes(shape: list[int], real: bool, double: bool) -> int:
    row = shape[-1] // 2 + 1 if real else shape[-1]
    return math.prod(shape[:-1]) * row * (16 if double else 8)


def draw_large(chance: random.Random, rank: int, real: bool, double: bool) -> tuple[list[int], int]:
    while True:
        shape = [draw_length(chance, LONGEST_BY_RANK[rank - 1]) for _ in range(rank)]
        member_bytes = spectrum_bytes(shape, real, double)
        batch = round(TARGET_BYTES / member_bytes)
        if abs(batch * member_bytes / TARGET_BYTES - 1) <= TOLERANCE:
            return shape, batch


def draw_everyday(
    chance: random.Random, rank: int, real: bool, double: bool, powers: bool
) -> tuple[list[int], int]:
    least, most = EVERYDAY_BYTES
    alone = chance.random() < (0.5 if rank > 1 else 0.25)
    while True:
        shape = [draw_length(chance, LONGEST_BY_RANK[rank - 1]) for _ in range(rank)]
        if powers:
            shape = [1 << round(math.log2(length)) for length in shape]
        member_bytes = spectrum_bytes(shape, real, double)
        wanted = least * math.pow(most / least, chance.random())
        batch = 1 if alone else round(wanted / member_bytes)
        if least <= batch * member_bytes <= most:
            return shape, batch


def draw_case(chance: random.Random, everyday: bool, index: int) -> list[str]:
    # Of the generator's methods, only random() gives the same values in every Python.
    rank = 1 + int(3 * chance.random())
    real = chance.random() < 0.5
    double = chance.random() < F64_SHARE
    placement = "in-place" if chance.random() < 0.5 else "out-of-place"
    if everyday:
        shape, batch = draw_everyday(chance, rank, real, double, index % 2 == 0)
    else:
        shape, batch = draw_large(chance, rank, real, double)
    group = "random-everyday" if everyday else "random"
    kind = ["r2c" if real else "c2c", "f64" if double else "f32"]
    return [group, *kind, "x".join(map(str, shape)), str(batch), placement]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--everyday", action="store_true", help="draw arrays of 1 to 60 MB")
    arguments = parser.parse_args()
    if arguments.seed < 0 or arguments.count < 1:
        parser.error("the seed must be at least 0, and the count at least 1")
    chance = random.Random(arguments.seed)
    print("# python3 bench/draw_shapes.py", *sys.argv[1:])
    print("group\tkind\tprecision\tshape\tbatch\tplacement")
    for index in range(arguments.count):
        print("\t".join(draw_case(chance, arguments.everyday, index)))


if __name__ == "__main__":
    main()
