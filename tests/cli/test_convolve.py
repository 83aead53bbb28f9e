"""`surefft convolve` against scipy.signal."""

import numpy as np
import pytest
import scipy.signal
from harness import (
    DEVICE,
    assert_close,
    assert_close_in_half,
    assert_refused,
    random_array,
    result_of,
)

MODES = ["full", "same", "valid"]
ORDERS = ["CC", "CF", "FC", "FF"]


def pair(shape, taps, types=("f8", "f8"), orders="CC"):
    x, h = random_array(shape, types[0]), np.flip(random_array(taps, types[1]))
    return np.array(x, order=orders[0]), np.array(h, order=orders[1])


def assert_convolved(result, expected):
    """The contract allows a convolution twice a transform's error."""
    assert_close(result, expected, transforms=2)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("orders", ORDERS)
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_modes(mode, orders, name):
    line = f"convolve --mode {mode} {'--correlate' if name == 'correlate' else ''}"
    for arrays in [
        pair((9, 12, 11), (3, 4, 2), orders=orders),
        pair((5, 4), (11, 14), ("c16", "c16"), orders),
    ]:
        expected = getattr(scipy.signal, name)(*arrays, mode, method="direct")
        assert_convolved(result_of(line, *arrays), expected)


@pytest.mark.parametrize("orders", ORDERS)
@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((3, 4, 20), (5,), "-1"),
        ((3, 4, 20), (4, 5), "2"),
        ((3, 4, 20), (3, 1, 5), "2"),
        ((20, 1, 4), (5, 3, 4), "0"),
        ((20, 1, 1), (5, 3, 2), "0"),
        ((9, 2, 20), (3, 2, 5), "2,0"),
        ((2,) * 9 + (7,), (3,), "9"),
        ((2, 3, 1, 1, 1, 7, 1, 2, 3, 2), (2, 3, 1, 2, 3, 4, 1, 1, 1, 2), "5"),
        ((1,) * 9 + (7,), (1,) * 8 + (3, 2), "9"),
        ((1, 20), (), "0,1"),
    ],
    ids=str,
)
def test_axes_and_broadcasting(orders, shape, taps, axes):
    x, h = pair(shape, taps, orders=orders)
    aligned = h.reshape((1,) * (x.ndim - h.ndim) + taps)
    expected = scipy.signal.fftconvolve(x, aligned, axes=list(map(int, axes.split(","))))
    assert_convolved(result_of(f"convolve --axes {axes}", x, h), expected)


@pytest.mark.parametrize(
    ("types", "wanted"),
    [(("f2", ">f4"), "f4"), (("u1", "f4"), "f8"), (("f4", "c8"), "c8"), (("c8", "f8"), "c16")],
)
def test_types(types, wanted):
    x, h = pair(60, 9, types)
    result = result_of("convolve", x, h)
    assert result.dtype == wanted
    assert_convolved(result, np.convolve(x.astype(complex), h))


def test_causal():
    x, h = pair((3, 40), (3, 7), ("f8", "f8"))
    expected = scipy.signal.fftconvolve(x, h, axes=1)[:, :40]
    assert_convolved(result_of("convolve --mode causal --axes 1", x, h), expected)


@pytest.mark.emulator
def test_circular_on_each_device():
    x, h = pair((6, 16), 5, ("c8", "c8"))
    expected = np.fft.ifft(np.fft.fft(x.astype(complex)) * np.fft.fft(h.astype(complex), 16))
    assert_convolved(result_of("convolve --mode circular --axes 1", x, h), expected)


@pytest.mark.gpu
@pytest.mark.parametrize("orders", ORDERS)
@pytest.mark.parametrize("members", [1, 4])
def test_given_spectrum(orders, members):
    x, whole = pair((9, 4, 10), (9, members, 10), ("f8", "c16"), orders)
    expected = np.fft.ifftn(np.fft.fftn(x, axes=(2, 0)) * whole.conj(), axes=(2, 0))
    assert_convolved(result_of("convolve --spectrum --correlate --axes 2,0", x, whole), expected)
    half = np.array(whole[:5].real, order=orders[1])
    expected = np.fft.irfftn(np.fft.rfftn(x, axes=(2, 0)) * half, (10, 9), (2, 0))
    result = result_of("convolve --spectrum --axes 2,0", x, half)
    assert result.dtype == float
    assert_convolved(result, expected)


@pytest.mark.gpu
def test_half():
    x, h = pair((30, 47), (5, 4), ("f2", "f2"))
    expected = scipy.signal.convolve(x.astype(float), h.astype(float), "same", "direct")
    assert_close_in_half(result_of("convolve --mode same --half", x, h), expected)


@pytest.mark.parametrize("orders", ORDERS)
@pytest.mark.parametrize("first", [1e9, np.nan])
def test_rows_that_meet_one_tap_are_independent(orders, first):
    x = np.array([[first, 2e9, 3e9, 4e9], [1, 2, 3, 4]], "f4", order=orders[0])
    result = result_of("convolve", x, np.ones((1, 2), "f4", order=orders[1]))
    assert_convolved(result[1], np.array([1.0, 3, 5, 7, 4]))


@pytest.mark.parametrize("orders", ORDERS)
def test_one_signal_meets_every_filter_in_mode_same(orders):
    x = np.array([[1, 2, 3, 4]], order=orders[0])
    h = np.array([[1, 0], [10, 0], [100, 0]], order=orders[1])
    assert np.array_equal(result_of("convolve --mode same --axes 1", x, h), h[:, :1] * x)


def test_valid_ignores_an_axis_with_one_sample():
    x, h = pair((1, 9), (4, 3))
    expected = scipy.signal.fftconvolve(x, h, "valid")
    assert_convolved(result_of("convolve --mode valid", x, h), expected)


@pytest.mark.emulator
def test_integers_are_exact():
    result = result_of("convolve --correlate", np.arange(1, 8), np.array([1, 2, 3], "u1"))
    assert result.dtype == float
    assert result.tolist() == [3, 8, 14, 20, 26, 32, 38, 20, 7]


def test_only_integers_are_rounded():
    x = np.arange(1, 9)
    assert_convolved(result_of("convolve", x, np.array([0.25, 0.5])), np.convolve(x, [0.25, 0.5]))
    gains = np.array([1, 0, 0, 0, 0])
    assert_convolved(result_of("convolve --spectrum", x, gains), np.full(8, 4.5))


def test_empty_batch():
    assert result_of("convolve --axes 1", np.ones((0, 8)), np.ones(3)).shape == (0, 10)


@pytest.mark.parametrize(
    ("shape", "taps", "line", "status", "cause"),
    [
        (4, 2, "--mode wrap", 2, "circular|full|same|valid"),
        (4, 3, "--spectrum --mode same", 2, "leave out --mode same"),
        (4, 2, "a.npy", 2, "two input files"),
        (4, (2, 2), "", 1, "the filter has 2 dimensions"),
        ((), (), "", 1, "0 dimensions"),
        (4, 0, "", 1, "the filter is empty"),
        ((3, 0), 1, "", 1, "axis 1 has length 0"),
        ((4, 5), (5, 4), "--mode valid", 1, "longer on axis 1 and the filter on axis 0"),
        ((4, 5), (2, 6), "--mode circular", 1, "filter_shape[1] is 6"),
        ((4, 5), (3, 2), "--axes 1", 1, "filter_shape[0] is 3 on a batch axis of 4"),
        ((4,) + (2,) * 8 + (5,), (3,) + (1,) * 8 + (2,), "--axes 9", 1, "were merged"),
        ((2,) * 9, 2, "", 1, "the limit is 8"),
        ((4, 8), (4, 6), "--spectrum", 1, "6 bins on axis 1"),
        (4, 2, "--half", 1, "float16"),
        (4, 2, "--device abacus", 1, "abacus"),
    ],
)
def test_refusals(shape, taps, line, status, cause):
    np.save("a.npy", np.ones(shape, order="F"))
    np.save("b.npy", np.ones(taps))
    assert_refused(cause, "convolve", "a.npy", "b.npy", *line.split(), status=status)


def test_missing_filter():
    np.save("a.npy", np.ones(4))
    assert_refused("cannot read b.npy", "convolve", "a.npy", "b.npy")


@pytest.mark.emulator
@pytest.mark.parametrize("devices", [1, 2])
@pytest.mark.parametrize("filters", [1, 800])
def test_in_pieces(devices, filters):
    x, h = pair((800, 60), (filters, 5), ("f4", "f4"))
    device = DEVICE if DEVICE == "cpu" else ",".join([DEVICE] * devices)
    result = result_of("convolve --axes 1 --memory-limit 100K", x, h, device=device)
    assert_convolved(result, scipy.signal.fftconvolve(x.astype(float), h.astype(float), axes=1))
