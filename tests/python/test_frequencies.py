"""`bins`, `centered` and `dim`, and the helpers, against what scipy.fft gives in several calls."""

import numpy as np
import pytest
import scipy.fft
from samples import check, noise

import surefft

FORWARD = {"fft2": "complex128", "rfft2": "float64", "hfft2": "complex128"}
INVERSE = {"ifft2": "complex128", "irfft2": "complex128", "ihfft2": "float64"}


def resized(x, shape, centered_axes):
    """Cut or padded at the end, or on `centered_axes` around the middle."""
    for axis, n in enumerate(shape):
        start = x.shape[axis] // 2 - n // 2 if axis in centered_axes else 0
        padded = np.pad(x, [(n, n) if other == axis else (0, 0) for other in range(x.ndim)])
        x = padded.take(range(n + start, 2 * n + start), axis)
    return x


@pytest.mark.parametrize("name", [*FORWARD, *INVERSE])
@pytest.mark.parametrize("centered", [False, True, "signal", "both"])
@pytest.mark.parametrize("s", [(6, 7), (9, 12), (5, 4)])
@pytest.mark.parametrize("bins", [None, (3, 2), (4, 3)])
def test_bins_and_centering(name, centered, s, bins):
    x = noise((6, 7), {**FORWARD, **INVERSE}[name])
    half_in, half_out = name in ("irfft2", "hfft2"), name in ("rfft2", "ihfft2")
    spectrum, signal = centered in (True, "both"), centered in ("signal", "both")
    center_in, center_out = (signal, spectrum) if name in FORWARD else (spectrum, signal)
    axes_in = ((0,) if half_in else (0, 1)) if center_in else ()
    axes_out = ((0,) if half_out else (0, 1)) if center_out else ()
    read = resized(x, bins, axes_in) if bins and name in INVERSE else x
    read = resized(read, (s[0], s[1] // 2 + 1) if half_in else s, axes_in)
    expected = getattr(scipy.fft, name)(np.fft.ifftshift(read, axes_in) if axes_in else read, s)
    expected = np.fft.fftshift(expected, axes_out) if axes_out else expected
    expected = resized(expected, bins, axes_out) if bins and name in FORWARD else expected
    check(getattr(surefft, name)(x, s, bins=bins, centered=centered), expected)


def test_bins_of_cosines():
    x = noise((5, 8))
    check(surefft.dct(x, bins=3), scipy.fft.dct(x)[:, :3])
    check(surefft.idstn(x, bins=(-1, 3)), scipy.fft.idstn(x[:, :3], s=x.shape))


def test_dim():
    x = noise((4, 5, 6))
    for name in ("fft", "dst", "rfft2", "dctn", "fftshift"):
        axes = {"axis": 1} if len(name) == 3 else {"axes": (2, 0)}
        (dim,) = axes.values()
        check(getattr(surefft, name)(x, dim=dim), getattr(scipy.fft, name)(x, **axes))
        with pytest.raises(TypeError, match="only one"):
            getattr(surefft, name)(x, dim=dim, **axes)
    assert np.array_equal(surefft.convolve(x, x, dim=0), surefft.convolve(x, x, axes=0))
    assert np.array_equal(surefft.spectrogram(x, 2, dim=0), surefft.spectrogram(x, 2, axis=0))


@pytest.mark.parametrize(
    "options", [{"bins": 0}, {"bins": 6}, {"bins": (2, 2)}, {"centered": "middle"}]
)
def test_refusals(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        surefft.rfft(np.ones(8), **options)


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
def test_shifts(name):
    x = np.arange(20).reshape(4, 5)
    for axes in (None, 1, (0, -1)):
        assert np.array_equal(
            getattr(surefft, name)(x.tolist(), axes), getattr(np.fft, name)(x, axes)
        )
    masked = getattr(surefft, name)(np.ma.array(x, mask=x == 3))
    assert masked.data[masked.mask].tolist() == [3]


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@pytest.mark.parametrize("library", ["numpy", "torch", "jax.numpy"])
def test_frequencies(name, library):
    module = pytest.importorskip(library)
    like, function = module.ones(1), getattr(surefft, name)
    for result in (
        function(7, 0.5, xp=module),
        function(7, 0.5, device=getattr(like, "device", None)),
    ):
        assert type(result) is type(like)
        assert np.allclose(result.tolist(), getattr(np.fft, name)(7, 0.5))
    with pytest.raises(ValueError, match="at least 1"):
        function(0)


@pytest.mark.parametrize("real", [False, True])
def test_next_fast_len(real):
    for target in (*range(300), 93059, 10**12 + 1):
        assert surefft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)
    with pytest.raises(ValueError, match="target"):
        surefft.next_fast_len(-1)
