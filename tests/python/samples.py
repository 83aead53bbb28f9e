"""Inputs, and the comparison with a reference."""

import os

import numpy as np

DEVICE = os.environ.get("SUREFFT_TEST_DEVICE", "cpu")


def noise(shape, dtype="float64", seed=1):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return values.astype(dtype)


def check(result, expected):
    """Within the sum of both sides' errors, since the reference may be no more precise."""
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    limit = 8 * np.finfo(expected.dtype).eps
    assert np.linalg.norm(result - expected) <= limit * np.linalg.norm(expected)
