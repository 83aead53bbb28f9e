"""`surefft pair`, against NumPy's triangles and known values."""

import numpy as np
import pytest
from harness import surefft

TRIANGLES = {
    "upper": np.triu_indices(5, 1),
    "upper-diag": np.triu_indices(5),
    "lower": np.tril_indices(5, -1),
    "lower-diag": np.tril_indices(5),
}


@pytest.mark.parametrize("order", TRIANGLES)
def test_every_pair(order):
    for k, (i, j) in enumerate(np.transpose(TRIANGLES[order])):
        assert surefft("pair", str(k), "--n", "5", "--order", order) == f"{i} {j}\n"


def test_large_indices():
    assert surefft("pair", "10619135", "--n", "4999", "--order", "lower") == "4608 4607\n"
    n = 6074001000
    assert surefft("pair", str(n * (n - 1) // 2 - 1), "--n", str(n)) == f"{n - 2} {n - 1}\n"


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("10 --n 5", 1, "5 items have 10"),
        ("0 --n 6074001001", 1, "64 bits"),
        ("18446744073709551616 --n 5", 2, "18446744073709551616"),
        ("3", 2, "--n"),
        ("3 --n 5 --order left", 2, "lower-diag"),
    ],
)
def test_refusals(words, status, cause):
    assert cause in surefft("pair", *words.split(), status=status)
