"""Convolution and correlation against scipy.signal's direct sums."""

import copy
import functools
import itertools
import pickle

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from samples import DEVICE, check, layouts, needs_gpu, noise

import surefft

MODES = ["full", "same", "valid"]
NAMES = ["convolve", "correlate"]
TYPES = ["float32", "float64", "complex64", "complex128"]


def direct(name, x, h, mode):
    """Summed in double precision."""
    wide = np.result_type(x, h, float)
    result = getattr(scipy.signal, name)(x.astype(wide), h.astype(wide), mode, method="direct")
    return result.astype(np.result_type(x, h))


def circular(name, x, h):
    """A sum of rolled copies."""
    result = np.zeros(x.shape, np.result_type(x, h, float))
    for place, tap in np.ndenumerate(h.astype(result.dtype)):
        shift, factor = (place, tap) if name == "convolve" else (np.negative(place), tap.conj())
        result += factor * np.roll(x, shift, range(x.ndim))
    return result.astype(np.result_type(x, h))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", TYPES)
def test_lines_of_every_parity(name, mode, dtype):
    """Each row has a filter of its own, so that even one valid sample is judged among many."""
    for n, m in itertools.product([1, 2, 7, 8, 45, 134], [1, 2, 7, 8, 67]):
        x, h = noise((12, n), dtype), noise((12, m), dtype, seed=2)
        expected = np.array([direct(name, *pair, mode) for pair in zip(x, h, strict=True)])
        check(getattr(surefft, name)(x, h, mode, axes=1), expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(
    ("shape", "taps"),
    [
        ((20, 31), (4, 5)),
        ((5, 4), (11, 14)),
        ((9, 8), (1, 3)),
        ((9, 12, 11), (3, 4, 2)),
        ((4, 5, 4, 6), (2, 2, 3, 3)),
        ((200003,), (30,)),
    ],
    ids=str,
)
def test_whole_arrays(name, mode, dtype, shape, taps):
    x, h = noise(shape, dtype), noise(taps, dtype, seed=2)
    check(getattr(surefft, name)(x, h, mode), direct(name, x, h, mode))
    assert np.array_equal(x, noise(shape, dtype))
    assert np.array_equal(h, noise(taps, dtype, seed=2))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("shape", "taps"),
    [((64,), (64,)), ((67,), (4,)), ((6, 9), (6, 9)), ((9, 6), (2, 1)), ((5, 7, 4), (2, 3, 4))],
    ids=str,
)
def test_circular(name, dtype, shape, taps):
    x, h = noise(shape, dtype), noise(taps, dtype, seed=2)
    check(getattr(surefft, name)(x, h, "circular"), circular(name, x, h))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((3, 20, 4), (1, 5, 1), 1),
        ((3, 20, 4), (3, 5, 1), -2),
        ((1, 20, 4), (4, 5, 4), 1),
        ((1, 20, 1), (3, 5, 2), 1),
        ((9, 1, 20), (3, 2, 5), (2, 0)),
        ((1, 20), (3, 5), None),
        ((1, 20), (30, 1), None),
    ],
    ids=str,
)
def test_axes_and_broadcasting(mode, shape, taps, axes):
    x, h = noise(shape), noise(taps, seed=2)
    listed = range(x.ndim) if axes is None else np.atleast_1d(axes) % x.ndim
    # In the mode "same", SciPy would keep only the middle filter of those that meet one signal.
    repeated = [n if a in listed else max(n, taps[a]) for a, n in enumerate(shape)]
    expected = scipy.signal.fftconvolve(np.broadcast_to(x, repeated), h, mode, axes)
    check(surefft.convolve(x, h, mode, axes), expected)
    check(surefft.Convolution(h, shape, mode, axes)(x), expected)


def test_one_signal_meets_every_filter_in_mode_same():
    result = surefft.convolve([[1, 2, 3, 4]], [[1, 0], [10, 0], [100, 0]], "same", axes=1)
    assert result.tolist() == [[1, 2, 3, 4], [10, 20, 30, 40], [100, 200, 300, 400]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("first", [1e9, np.nan])
def test_rows_that_meet_one_tap_are_independent(name, first):
    x, h = np.array([[first, 2e9, 3e9, 4e9], [1, 2, 3, 4]], "float32"), np.ones((1, 2), "float32")
    kept = surefft.Convolution(h, x.shape, correlate=name == "correlate")
    for result in (kept(x), getattr(surefft, name)(x, h)):
        check(result[1], np.array([1, 3, 5, 7, 4], "float32"))
    assert kept.axes == (1,)
    check(kept.spectrum, scipy.fft.rfftn(h, kept.lengths, kept.axes))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", [*MODES, "circular"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int64"])
def test_integers_are_exact(name, mode, dtype):
    generator = np.random.default_rng(1)
    x, h = (generator.integers(-3e4, 3e4, shape).astype(dtype) for shape in [(9, 67), (3, 8)])
    wide = x.astype(float), h.astype(float)
    expected = circular(name, *wide) if mode == "circular" else direct(name, *wide, mode)
    assert np.array_equal(getattr(surefft, name)(x, h, mode), expected)
    kept = surefft.Convolution(h, x.shape, mode, correlate=name == "correlate")
    out = np.full(expected.shape, np.nan)
    assert kept(x, out) is out
    assert np.array_equal(out, expected)


def test_lists_of_integers_are_exact():
    assert surefft.correlate(range(1, 8), [1, 2, 3]).tolist() == [3, 8, 14, 20, 26, 32, 38, 20, 7]
    assert not np.signbit(surefft.convolve([1] + [0] * 40, [7, 0, 0, 3])).any()


def test_only_integers_are_rounded():
    x, h = np.arange(1, 30), np.array([1, 2, 3])
    exact = np.convolve(x, h).astype(float)
    check(surefft.convolve(x / 8, h), exact / 8)
    check(surefft.convolve(x, h / 8), exact / 8)
    kept = surefft.Convolution(h, x.shape)
    spectrum = kept.spectrum
    assert np.array_equal(kept(x), exact)
    spectrum /= 8
    check(kept(x), exact / 8)


def test_kept_spectrum_can_be_copied():
    x, h = noise((6, 10)), noise((2, 3), seed=2)
    kept = surefft.Convolution(h, x.shape, "same")
    for twin in (copy.copy(kept), copy.deepcopy(kept), pickle.loads(pickle.dumps(kept))):
        assert np.array_equal(twin(x), kept(x))


def test_result_types():
    for one, other in itertools.product(["i2", "f4", ">f8", "c8"], repeat=2):
        x, h = (10 * noise(40)).astype(one), (10 * noise(7, seed=2)).astype(other)
        common = np.result_type(scipy.fft.dct(x), scipy.fft.dct(h))
        check(surefft.convolve(x, h), direct("convolve", x.astype(common), h, "full"))


def test_layouts():
    plain = noise((6, 10))
    for x in layouts(plain):
        h = noise((2,) * np.ndim(x), seed=2)
        check(surefft.convolve(x, h), direct("convolve", np.array(x), h, "full"))
        check(surefft.correlate(h, x), direct("correlate", h, np.array(x), "full"))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("mode", ["same", "circular"])
def test_out(dtype, mode):
    x, h = noise((12, 10), dtype), noise((3, 4), dtype, seed=2)
    expected = circular("convolve", x, h) if mode == "circular" else direct("convolve", x, h, mode)
    whole = np.full((12, 10, 2), 7, dtype, order="F")
    check(surefft.convolve(x, h, mode, out=whole[::-1, :, 1]), expected)
    assert (whole[..., 0] == 7).all()
    assert surefft.convolve(x, h, mode, out=x) is x
    check(x, expected)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("taps", [3, 20, 45])
def test_causal_and_gates(name, dtype, taps):
    x, h = noise((4, 20), dtype), noise((1, taps), dtype, seed=2)
    call = functools.partial(getattr(surefft, name), in2=h, mode="causal", axes=1)
    check(call(x), direct(name, x, h, "full")[:, :20])
    one, other = noise((4, 40), dtype, seed=3)[:, ::-2], noise((20, 4), dtype, seed=4).T
    for before, after in [(one, other), (one[0], other[:, :1]), (one[0, 0], other[:1, :1])]:
        check(call(x, before=before, after=after), after * call(before * x))
        check(call(x, before=before), call(before * x))
        check(call(x, after=after), after * call(x))
    check(call(x[:1], after=other), other * call(x[:1]))
    with pytest.raises(ValueError, match=r"after must broadcast to the shape \(4, 20\)"):
        call(x, after=other[:, :19])


def test_16_bits_are_kept():
    x, h, gate = noise((4, 50), "float16"), noise((1, 9), "float16", 2), noise(50, "float16", 3)
    exact = gate * direct("convolve", gate * x.astype(float), h, "same")
    result = surefft.convolve(x, h, "same", 1, before=gate, after=gate)
    assert result.dtype == "float16"
    assert np.linalg.norm(result - exact) <= 2**-11 * np.linalg.norm(exact)
    assert surefft.convolve(x, h.astype("float32")).dtype == "float32"


def test_empty_batch():
    assert surefft.convolve(np.ones((0, 8)), np.ones((1, 3)), axes=1).shape == (0, 10)


@pytest.mark.parametrize("name", NAMES)
def test_kept_spectrum(name):
    h = noise((3, 4), "float32", seed=2)
    kept = surefft.Convolution(h, (12, 10), "same", dtype=float, correlate=name == "correlate")
    check(kept.spectrum, scipy.fft.rfftn(h.astype(float), kept.lengths))
    for x in (noise((12, 10)), noise((10, 12), seed=3).T, noise((12, 10), "float32")):
        check(kept(x), direct(name, x.astype(float), h, "same"))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("members", [1, 4])
def test_given_spectrum(dtype, members):
    x = noise((9, 4, 10), dtype)
    forward, inverse = (
        (scipy.fft.rfftn, scipy.fft.irfftn)
        if dtype == "float32"
        else (scipy.fft.fftn, scipy.fft.ifftn)
    )
    spectrum = forward(noise((9, members, 10), dtype, seed=2), axes=(2, 0))
    for given, correlate in [(spectrum, False), (spectrum, True), (abs(spectrum), False)]:
        product = forward(x, axes=(2, 0)) * (given.conj() if correlate else given)
        kept = surefft.Convolution.from_spectrum(given, x.shape, dtype, (2, 0), correlate=correlate)
        check(kept(x), inverse(product, (10, 9), (2, 0)))


@pytest.mark.parametrize(
    ("shape", "taps", "options", "words"),
    [
        ((4, 5), (3,), {}, "same dimensionality"),
        ((4, 5), (3, 2), {"axes": 1}, "is 3 on a batch axis of 4"),
        ((4, 5), (5, 4), {"mode": "valid"}, "no sample is valid"),
        ((4,), (5,), {"mode": "circular"}, "must fit"),
        ((4,), (2,), {"mode": "wrap"}, "circular, full, same, valid"),
        ((4,), (0,), {}, "filter is empty"),
        ((0,), (1,), {}, "axis 0"),
        ((), (), {}, "at least 1 axis"),
        ((4, 5), (2, 2), {"axes": (1, -1)}, "unique"),
    ],
)
def test_refusals(shape, taps, options, words):
    with pytest.raises(ValueError, match=words):
        surefft.convolve(np.ones(shape), np.ones(taps), **options)


def test_kept_spectrum_refuses_other_arrays():
    kept = surefft.Convolution(np.ones(3, "float32"), 8)
    with pytest.raises(ValueError, match=r"shape \(8,\)"):
        kept(np.ones(9, "float32"))
    with pytest.raises(TypeError, match="cannot hold a signal of float64"):
        kept(np.ones(8))
    with pytest.raises(ValueError, match=r"must have the shape \(5,\)"):
        surefft.Convolution.from_spectrum(np.ones(8), 8, float)


@needs_gpu
def test_host_array_through_a_gpu():
    x, h = noise((6, 16), "complex64")[::-1], noise((1, 5), "complex64", seed=2)
    check(surefft.convolve(x, h, "circular", 1, device=DEVICE), circular("convolve", x, h))
    both = np.hstack([x, x])
    surefft.convolve(both[:, :16], h, "circular", 1, device=DEVICE, out=both[:, 16:])
    check(both[:, 16:], circular("convolve", x, h))
