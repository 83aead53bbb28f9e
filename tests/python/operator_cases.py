"""Calls of every operator, for the checks of PyTorch and JAX. The arrays hold a few doubles."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from samples import noise

import surefft

REAL, COMPLEX = "float64", "complex128"
NORMS = [None, "ortho", "forward"]
FAMILIES = {"fft": COMPLEX, "ifft": COMPLEX, "rfft": REAL, "irfft": COMPLEX, "hfft": COMPLEX}
FAMILIES["ihfft"] = REAL
MODES = ["full", "same", "valid", "circular", "causal"]


class Case(NamedTuple):
    function: Callable
    shapes: list
    dtype: str

    def arrays(self):
        return [noise(shape, self.dtype, seed) for seed, shape in enumerate(self.shapes)]


def case(name, dtype, *shapes, **options):
    words = [name, dtype, *("x".join(map(str, shape)) for shape in shapes)]
    words += [f"{key}={value}".replace(" ", "") for key, value in options.items()]
    call = Case(partial(getattr(surefft, name), **options), list(shapes), dtype)
    return pytest.param(call, id="-".join(words))


def fourier():
    """Every function, with every norm, at an even and an odd length."""
    for family, dtype in FAMILIES.items():
        for norm in NORMS:
            for n in (4, 5):
                last = n // 2 + 1 if family in ("irfft", "hfft") else n
                yield case(family, dtype, (2, last), n=n, norm=norm)
                yield case(f"{family}2", dtype, (7 - n, last), s=(7 - n, n), norm=norm)
                yield case(f"{family}n", dtype, (last, 2, 2), s=(2, n), axes=(2, 0), norm=norm)


def cosines():
    for name in ("dct", "idct", "dst", "idst"):
        for kind in (1, 2, 3, 4):
            for norm in NORMS:
                yield case(name, REAL, (2, 4), type=kind, norm=norm)
                yield case(name, REAL, (5, 2), type=kind, norm=norm, axis=0)
                yield case(f"{name}n", REAL, (2, 3), type=kind, norm=norm)


def convolutions():
    for name in ("convolve", "correlate"):
        for mode in MODES:
            for dtype in (REAL, COMPLEX):
                yield case(name, dtype, (2, 5), (1, 2), mode=mode, axes=1)
                yield case(name, dtype, (4, 1), (3, 2), mode=mode, axes=0)
            yield case(name, REAL, (3, 4), (2, 3), mode=mode)
            yield case(name, REAL, (2, 4), (1, 4), mode=mode)
            if mode != "circular":
                yield case(name, COMPLEX, (2,), (6,), mode=mode)
                yield case(name, REAL, (1, 3), (4, 7), mode=mode)


def gated(name, mode, dtype, *shapes, gates=("before", "after")):
    def call(u, k, *arrays):
        return getattr(surefft, name)(u, k, mode, -1, **dict(zip(gates, arrays, strict=True)))

    words = ["gated", name, mode, dtype, *gates, *("x".join(map(str, shape)) for shape in shapes)]
    return pytest.param(Case(call, list(shapes), dtype), id="-".join(words))


def gates():
    for name in ("convolve", "correlate"):
        yield gated(name, "causal", REAL, (2, 4), (1, 4), (2, 4), (2, 4))
        yield gated(name, "full", COMPLEX, (1, 3), (2, 2), (2, 3), (4,))
        yield gated(name, "circular", COMPLEX, (2, 3), (1, 2), (), gates=("before",))
        yield gated(name, "valid", REAL, (1, 5), (1, 2), (2, 1), gates=("after",))


def spectrograms():
    for output in ("power", "magnitude", "complex"):
        for norm in NORMS:
            yield case("spectrogram", REAL, (9,), frame=4, hop=2, output=output, norm=norm)
            yield case("spectrogram", COMPLEX, (7, 2), frame=3, axis=0, output=output, norm=norm)


def short_times():
    for pad_mode in ("reflect", "zeros", "edge", "wrap", "odd"):
        yield case("stft", REAL, (2, 7), frame=4, hop=2, pad_mode=pad_mode)
    for norm in NORMS:
        for frame in (4, 5):
            yield case("stft", REAL, (7,), frame=frame, hop=3, norm=norm)
            yield case("istft", COMPLEX, (3, 3), frame=frame, hop=2, norm=norm)
    yield case("stft", COMPLEX, (8, 2), frame=3, n=4, axis=0, center=False, norm="ortho")
    yield case("stft", REAL, (8,), frame=3, hop=4, window=(1, 3, 2))
    yield case("istft", COMPLEX, (2, 4, 3), frame=4, hop=2)
    yield case("istft", COMPLEX, (3, 3, 2), frame=3, hop=1, length=9, axis=0, window=(1, 3, 2))
    learnt = {
        "stft": (lambda x, w: surefft.stft(x, 4, 3, window=w, pad_mode="odd"), (9,)),
        "istft": (lambda x, w: surefft.istft(x, 4, 3, window=2 + w * w), (3, 3)),
    }
    for name, (function, shape) in learnt.items():
        yield pytest.param(Case(function, [shape, (4,)], REAL), id=f"{name}-learnt-window")
    yield case("czt", COMPLEX, (2, 5), m=3, w=0.99j, a=0.6 + 0.9j)
    yield case("czt", REAL, (4,), m=6)
    yield case("zoom_fft", COMPLEX, (4,), fn=0.5, m=2, endpoint=True)
    yield case("zoom_fft", REAL, (5, 2), fn=(0.1, 0.4), m=7, axis=0)


def there_and_back(x):
    return surefft.istft(surefft.stft(x, 8, 3, window="hamming"), 8, 3)


def options():
    for family, dtype in FAMILIES.items():
        yield case(family, dtype, (2, 3), n=7)
        yield case(family, dtype, (2, 6), n=3)
        for centered in (True, "signal", "both"):
            yield case(f"{family}2", dtype, (5, 4), s=(4, 6), bins=(3, 2), centered=centered)
        yield case(f"{family}n", dtype, (3, 2, 3), kinds=("dst3", "fft", "dct2"), norm="ortho")
    for kinds in (("r2hc", "hc2r"), ("hc2r", "dht"), ("dht", "r2hc")):
        yield case("rfftn", REAL, (3, 4), kinds=kinds)
    yield case("fft", REAL, (2, 3))
    yield case("rfft", REAL, (6,))
    yield case("dct", COMPLEX, (2, 3), n=5, bins=4, orthogonalize=True)
    yield case("idst", REAL, (2, 3), n=5, norm="ortho", orthogonalize=False)
    yield case("spectrogram", COMPLEX, (8,), frame=3, n=4, centered=True, window=None)
    yield case("spectrogram", REAL, (8,), frame=3, hop=4, window=(1, 3, 2))
    yield case("fftshift", REAL, (3, 4))
    yield case("ifftshift", REAL, (3, 4), dim=0)
    windowed = Case(lambda x, window: surefft.spectrogram(x, 4, window=window), [(9,), (4,)], REAL)
    yield pytest.param(windowed, id="spectrogram-learnt-window")


ALL = [
    *fourier(),
    *cosines(),
    *convolutions(),
    *gates(),
    *spectrograms(),
    *short_times(),
    *options(),
]

# One for each way through the code, for checks that take long. Every first axis is a batch axis.
FEW = [
    case("fft", COMPLEX, (4, 6), n=8),
    case("rfft2", REAL, (4, 7, 6), bins=(4, 2), centered=True, norm="ortho"),
    case("irfftn", COMPLEX, (4, 3, 5), s=(6, 7), dim=(2, 1)),
    case("hfft", COMPLEX, (4, 5)),
    case("idct", REAL, (4, 6), type=3),
    case("convolve", REAL, (4, 3, 6), (1, 3, 6), mode="causal", axes=-1),
    gated("convolve", "causal", REAL, (4, 2, 5), (1, 2, 5), (4, 2, 5), (4, 2, 5)),
    case("correlate", COMPLEX, (4, 7), (4, 3), mode="same", dim=1),
    case("spectrogram", REAL, (4, 20), frame=6, hop=4),
    case("stft", REAL, (4, 20), frame=6, hop=4),
    pytest.param(Case(there_and_back, [(4, 20)], REAL), id="stft-istft"),
]


def close(result, expected):
    """For doubles that have been through a few transforms."""
    result, expected = np.asarray(result), np.asarray(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(result - expected) <= 1e-13 * np.linalg.norm(expected)
