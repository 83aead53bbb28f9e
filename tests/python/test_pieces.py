"""Host arrays that go through GPUs in pieces, with options, against SciPy."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from samples import DEVICE, check, needs_gpu, noise

import surefft

LIMIT = 100_000  # about half of the smallest array here


@needs_gpu
def test_windowed_power_through_a_gpu_under_a_limit():
    x = noise((48, 32, 32), "float32")
    options = {"kind": ("dct2", "fft", "fft"), "window": "hann", "output": "power"}
    plan = surefft.Plan(x.shape, x.dtype, device=DEVICE, memory_limit=LIMIT, **options)
    hann = scipy.signal.get_window("hann", 32)
    bins = scipy.fft.rfft2(scipy.fft.dct(x * np.outer(hann, hann), axis=0))
    check(plan.forward(x), (abs(bins) ** 2).astype("float32"))


@needs_gpu
@pytest.mark.parametrize("devices", [1, 2])
def test_convolution_through_a_gpu_under_a_limit(devices):
    x, h = noise((800, 60), "float32"), noise((1, 5), "float32", seed=2)
    smooth = surefft.Convolution(
        h, x.shape, "same", 1, device=[DEVICE] * devices, memory_limit=LIMIT
    )
    check(smooth(x), scipy.signal.fftconvolve(x, h, "same", 1))


@needs_gpu
def test_one_volume_is_convolved_through_a_gpu_list():
    x, h = noise((6, 14, 13), "float32"), noise((3, 3, 4), "float32", seed=2)
    check(surefft.convolve(x, h, device=[DEVICE] * 2), scipy.signal.fftconvolve(x, h))


@needs_gpu
def test_pencils_through_a_gpu_list():
    x = noise((8, 8, 8), "complex64")
    plan = surefft.Plan(x.shape, x.dtype, device=[DEVICE] * 4, grid=(2, 2))
    assert "(pencils)" in str(plan)
    check(plan.forward(x), scipy.fft.fftn(x))
    with pytest.raises(ValueError, match="does not suit 4 devices"):
        surefft.Plan(x.shape, x.dtype, device=[DEVICE] * 4, grid=(3, 2))


@needs_gpu
def test_a_line_must_go_through_a_gpu_whole():
    with pytest.raises(MemoryError, match="a line at a time"):
        surefft.Plan(64, "float32", kind="dct2", device=DEVICE, memory_limit=300)


@pytest.mark.parametrize(
    "options", [{"memory_limit": 0}, {"memory_limit": -1}, {"grid": 4}, {"grid": (1, 2, 2)}]
)
def test_refusals(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must"):
        surefft.Plan((4, 4, 4), "float32", **options)
