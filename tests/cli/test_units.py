"""Results that have no units do not depend on those of the input."""

from pathlib import Path

import numpy as np
import pytest
from harness import assert_refused, random_array, result_of, surefft

NOISE = random_array(500, "f8")
DELAYED = np.array([NOISE, np.roll(NOISE, 3)])


@pytest.mark.parametrize(
    ("dtype", "unit"), [("f4", 1e-25), ("f4", 1e30), ("f8", 1e-300), ("f8", 1e300)]
)
def test_delay(dtype, unit):
    peak = result_of(
        "correlate --output peak --circular --normalise", (DELAYED * unit).astype(dtype)
    )
    np.testing.assert_allclose(peak, [[-3, 1]], rtol=1e-6)


@pytest.mark.parametrize(("unit", "cause"), [(1e-60, "small"), (1e-42, "small"), (1e60, "large")])
def test_a_channel_that_f32_cannot_hold_is_refused(unit, cause):
    np.save("in.npy", DELAYED * [[1], [unit]])
    words = ["correlate", "in.npy", "--precision", "f32", "--mask-nan"]
    assert_refused(f"channel 1 of in.npy is too {cause} for f32", *words)


def test_single_tiny_samples_and_masked_huge_ones_may_be_rounded_to_f32():
    values = np.stack([DELAYED, np.full_like(DELAYED, 1e300)], axis=1)
    values[0, 0, 0] = values[1, 0, 3] = 1e-60
    np.save("mask.npy", [[False, True]] * 2)
    line = "correlate --output peak --circular --normalise --precision f32 --mask mask.npy"
    np.testing.assert_allclose(result_of(line, values), [[-3, 1]], rtol=1e-6)


@pytest.mark.parametrize("exponent", [-600, 600, 1020])
def test_picture(exponent):
    pictures = []
    for unit in (1, 2.0**exponent):
        np.save("in.npy", NOISE * unit)
        surefft("spectrum", "in.npy", "-o", "out.png", "--device", "cpu")
        pictures.append(Path("out.png").read_bytes())
    assert pictures[0] == pictures[1]
