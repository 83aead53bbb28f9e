"""A kind of transform for each axis, against SciPy's transforms of one axis after another."""

import pickle

import numpy as np
import pytest
import scipy.fft
from samples import DEVICE, check, needs_gpu, noise

import surefft

MIXTURES = [("fft", "fft", "dct2"), ("dst3", "fft", "dct1"), ("dct4", "dst2", "fft")]


def reference(name, x, kinds, s=None, axes=(0, 1, 2), norm=None):
    """`name` is SciPy's function for the Fourier axes."""
    s = s or [x.shape[axis] for axis in axes]
    for kind, n, axis in zip(kinds, s, axes, strict=True):
        if kind != "fft":
            function = getattr(scipy.fft, "i" * name.startswith("i") + kind[:3])
            parts = [function(part, int(kind[3]), n, axis, norm) for part in (x.real, x.imag)]
            x = parts[0] + 1j * parts[1] if x.dtype.kind == "c" else parts[0]
    fourier = [(n, axis) for kind, n, axis in zip(kinds, s, axes, strict=True) if kind == "fft"]
    return getattr(scipy.fft, name)(x, *zip(*fourier, strict=True), norm) if fourier else x


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
@pytest.mark.parametrize("kinds", MIXTURES)
@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
def test_functions(name, kinds, norm, pad_both_ways):
    x = noise((6, 7, 9), "float64" if name in ("rfftn", "ihfftn") else "complex128")[::-1]
    for s, axes in [((6, 7, 9), (0, 1, 2)), ((12, 4, 10), (2, 0, 1))]:
        result = getattr(surefft, name)(x, s, axes, norm, kinds=list(kinds))
        check(result, reference(name, x, kinds, s, axes, norm))


@pytest.mark.parametrize("n", [9, 200])
def test_half_complex_and_hartley(n):
    x = noise((3, n), "float64")
    bins = np.fft.fft(x)
    half_complex = np.where(2 * np.arange(n) <= n, bins.real, -bins.imag)
    check(surefft.rfftn(x, axes=[1], kinds="r2hc"), half_complex)
    check(surefft.rfftn(half_complex, axes=[1], kinds="hc2r"), n * x)
    check(surefft.irfftn(half_complex, axes=[1], kinds="r2hc"), x)
    check(surefft.rfftn(x, axes=[1], kinds="dht"), bins.real - bins.imag)


@pytest.mark.parametrize("kinds", [("fft", "dct2"), ("dct2", "fft"), ("dct2", "dst1"), "dct3"])
def test_the_default_lengths_undo_a_real_transform(kinds):
    x = noise((3, 6, 8), "float32")
    check(surefft.irfft2(surefft.rfft2(x, kinds=kinds), kinds=kinds), x)


@pytest.mark.parametrize("kinds", [*MIXTURES, ("dct2", "dst1", "dct4")])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("in_place", [False, True])
def test_plans(kinds, dtype, in_place):
    x = noise((6, 7, 9), dtype)
    plan = pickle.loads(pickle.dumps(surefft.Plan(x.shape, dtype, kind=kinds, in_place=in_place)))
    signal, spectrum = plan.allocate()
    signal[...] = x
    name = "rfftn" if dtype == "float32" else "fftn"
    check(plan.forward(signal, spectrum), reference(name, x, kinds))
    check(plan.inverse(spectrum, signal), x)


def test_a_window_and_centering_apply_to_the_fourier_axes():
    x, weights = noise((6, 9), "complex128"), noise(9, seed=2)
    plan = surefft.Plan(x.shape, x.dtype, kind=("dct2", "fft"), window=weights, centered=True)
    check(plan.forward(x), np.fft.fftshift(scipy.fft.fft(scipy.fft.dct(x, axis=0) * weights), 1))


@pytest.mark.parametrize(
    ("name", "kinds", "error", "words"),
    [
        ("fftn", ["dct2"], ValueError, "one kind for each of the 2"),
        ("fftn", ["fft", "dct"], ValueError, "one of fft, dct1"),
        ("fftn", ["dct1", "fft"], RuntimeError, "axis 0 has length 1"),
        ("irfftn", "dct2", TypeError, "must be a real"),
    ],
)
def test_refusals(name, kinds, error, words):
    with pytest.raises(error, match=words):
        getattr(surefft, name)(noise((1, 4), "complex64"), kinds=kinds)


@needs_gpu
@pytest.mark.parametrize("devices", [1, 2])
def test_host_array_through_a_gpu(devices):
    x, kinds = noise((6, 8, 16), "float32"), MIXTURES[0]
    check(surefft.rfftn(x, kinds=kinds, device=[DEVICE] * devices), reference("rfftn", x, kinds))
