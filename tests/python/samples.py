"""Inputs, and the comparison with a reference."""

import os

import numpy as np
import pytest
import scipy.fft

import surefft

DEVICE = os.environ.get("SUREFFT_TEST_DEVICE", "cpu")
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="the device under test is the CPU")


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


def compare(name, x, **options):
    before = np.array(x)
    check(getattr(surefft, name)(x, **options), getattr(scipy.fft, name)(before, **options))
    assert np.array_equal(x, before)


def layouts(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("tag", "f8")])
    records["value"] = x
    shifted = np.zeros(x.nbytes + 1, "u1")[1:].view(x.dtype).reshape(x.shape)
    shifted[...] = x
    windows = np.lib.stride_tricks.sliding_window_view(x.ravel(), 9)[::2]
    repeated = np.broadcast_to(x[0], x.shape)
    return [
        x.T,
        x[::-1, ::-2],
        x[:, None],
        records["value"],
        shifted,
        windows,
        repeated,
        x.tolist(),
    ]
