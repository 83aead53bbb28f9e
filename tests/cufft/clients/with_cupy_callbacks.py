"""Saves CuPy's transforms with JIT callbacks in the file named by its argument."""

import sys

import cupy as cp
import numpy as np

LOAD = """
__device__ float2 weigh(void *in, unsigned long long at, void *weights, void *) {
    const float2 value = ((float2 *)in)[at];
    const float weight = ((float *)weights)[at];
    return {value.x * weight, value.y * weight};
}
"""
STORE = """
__device__ void turn(void *out, unsigned long long at, float2 value, void *, void *) {
    ((float2 *)out)[at] = {-value.y, value.x + at % 3};
}
"""

generator = np.random.default_rng(1)
values = generator.standard_normal((3, 12, 30, 47)).astype(np.float32)
pairs, weights = cp.asarray(values[0] + 1j * values[1]), cp.asarray(values[2])
load = {"cb_load": LOAD, "cb_load_name": "weigh", "cb_load_data": weights.data}
store = {"cb_store": STORE, "cb_store_name": "turn"}
results = {"pairs": pairs, "weights": weights}
with cp.fft.config.set_cufft_callbacks(**load, **store, cb_ver="jit"):
    results["fft"] = cp.fft.fft(pairs)
    results["ifft2"] = cp.fft.ifft2(pairs)
with cp.fft.config.set_cufft_callbacks(**load, cb_ver="jit"):
    results["irfft"] = cp.fft.irfft(pairs.copy())
with cp.fft.config.set_cufft_callbacks(**store, cb_ver="jit"):
    results["rfft"] = cp.fft.rfft(weights)

np.savez(sys.argv[1], **{name: result.get() for name, result in results.items()})
