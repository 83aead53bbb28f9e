"""The functions against scipy.fft: values, types, signatures and exceptions."""

import inspect
import tracemalloc

import numpy as np
import pytest
import scipy.fft
from samples import DEVICE, check, compare, layouts, needs_gpu, noise

import surefft

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
NAMES = [family + ending for family in FAMILIES for ending in ("", "2", "n")]


def input_for(name, shape):
    return noise(shape, "float64" if name.startswith(("rfft", "ihfft")) else "complex128")


@pytest.mark.parametrize("name", NAMES)
def test_signature(name):
    ours = inspect.signature(getattr(surefft, name)).parameters
    theirs = inspect.signature(getattr(scipy.fft, name)).parameters
    kinds = ["kinds"] if name.endswith(("fft2", "fftn")) else []
    assert list(ours) == [*theirs, "out", "device", *kinds, "dim", "bins", "centered"]
    assert all(
        (ours[p.name].default, ours[p.name].kind) == (p.default, p.kind) for p in theirs.values()
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
@pytest.mark.usefixtures("pad_both_ways")
def test_values(name, norm):
    x = input_for(name, (5, 6, 7))
    compare(name, x, norm=norm)
    if name[-1] in "2n":
        for s in [(3, 4), (9, 8), (3, 11), (1, 1), (4, -1)]:
            compare(name, x, s=s, axes=(2, 0), norm=norm)
    else:
        for n in [1, 4, 6, 17]:
            compare(name, x, n=n, axis=1, norm=norm)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "hfft"])
@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f4", ">f4", ">f8"])
def test_result_types(name, dtype):
    compare(name, abs(10 * noise((3, 10))).astype(dtype))


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "hfftn"])
def test_layouts(name):
    for x in layouts(input_for(name, (6, 10))):
        compare(name, x)


def test_overwriting_spares_what_cannot_be_written():
    x = noise((6, 10), "complex128")
    windows = np.lib.stride_tricks.as_strided(x.copy(), (6, 10), (32, 16))
    frozen = x.copy()
    frozen.flags.writeable = False
    for given in (x.copy(), windows, frozen):
        expected = scipy.fft.irfftn(given.copy())
        check(surefft.irfftn(given, overwrite_x=True), expected)
    assert np.array_equal(frozen, x)


@pytest.mark.usefixtures("pad_both_ways")
def test_nothing_to_do():
    compare("rfft", np.zeros((0, 8)))
    compare("fft", np.zeros(0), n=4)
    compare("fftn", noise((2, 3)), axes=())


@pytest.mark.parametrize(
    ("name", "x", "options"),
    [
        ("fft", [], {}),
        ("fft", 3.0, {}),
        ("fft", [1, 2], {"n": 0}),
        ("fft", [1, 2], {"n": -1}),
        ("fft", [1, 2], {"n": 2.0}),
        ("fft", [1, 2], {"axis": 1}),
        ("fft", [1, 2], {"norm": "none"}),
        ("fft", [1, 2], {"workers": 0}),
        ("fft", [1, 2], {"workers": -100000}),
        ("fft", [1, 2], {"plan": 1}),
        ("fft", ["one"], {}),
        ("rfft", [1j, 2], {}),
        ("irfft", [1], {}),
        ("fft2", [1, 2], {}),
        ("fftn", [[1, 2]], {"axes": (0, -2)}),
        ("fftn", [[1, 2]], {"s": (1, 2, 3)}),
        ("fftn", [[1, 2]], {"s": (1.5,)}),
        ("fftn", [[1, 2]], {"s": (1, 2), "axes": 0}),
        ("rfftn", [1, 2], {"axes": ()}),
    ],
)
def test_exceptions(name, x, options):
    with pytest.raises((ValueError, TypeError, IndexError, NotImplementedError)) as theirs:
        getattr(scipy.fft, name)(x, **options)
    with pytest.raises(theirs.type):
        getattr(surefft, name)(x, **options)


def test_limits():
    with pytest.raises(TypeError, match="long double"):
        surefft.fft(np.ones(4, np.longdouble))
    with pytest.raises(ValueError, match="9 axes"):
        surefft.fft(np.ones((2,) * 9))
    with pytest.raises(ValueError, match="abacus"):
        surefft.fft([1, 2], device="abacus")


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "hfftn", "ihfftn"])
def test_out(name):
    x = input_for(name, (6, 10))
    expected = getattr(scipy.fft, name)(x)
    whole = np.full((*expected.shape, 2), 7, expected.dtype, order="F")
    out = whole[::-1, :, 1]
    assert getattr(surefft, name)(x, out=out) is out
    check(out, expected)
    assert (whole[..., 0] == 7).all()


def test_in_place():
    x = noise((6, 10), "complex64")
    expected = scipy.fft.fftn(x)
    check(surefft.fftn(x, out=x), expected)


@pytest.mark.parametrize("name", ["rfft", "irfft"])
def test_large_padding_makes_no_copy(name):
    x = input_for(name, (4096, 100))
    expected = getattr(scipy.fft, name)(x, 1024)
    out = np.empty_like(expected)
    tracemalloc.start()
    getattr(surefft, name)(x, 1024, out=out)
    assert tracemalloc.get_traced_memory()[1] < x.nbytes
    tracemalloc.stop()
    check(out, expected)


@pytest.mark.usefixtures("pad_both_ways")
def test_padding_in_place():
    whole = noise((3, 16), "complex128")
    expected = scipy.fft.fft(whole[:, :9], 16)
    check(surefft.fft(whole[:, :9], 16, out=whole), expected)


def test_short_signals_share_a_padded_plan():
    surefft.cache_clear()
    for n in (50, 51, 52):
        surefft.rfft(np.ones(n), 64)
    assert surefft.cache_info().plans == 1


def test_bad_out_is_left_alone():
    x = noise(9, "complex128")
    before = x.copy()
    for out, error, words in [
        (x[1:], ValueError, "overlap"),
        (x, ValueError, "shape"),
        (x.real[1:], TypeError, "complex128"),
        (np.broadcast_to(x[0], 8), ValueError, "read-only"),
        ([0] * 8, TypeError, "kind of array"),
    ]:
        with pytest.raises(error, match=words):
            surefft.fft(x[:8], out=out)
    assert np.array_equal(x, before)


@needs_gpu
@pytest.mark.parametrize("devices", [1, 2])
def test_host_array_through_a_gpu(devices):
    x = noise((6, 16), "complex64")[::-1]
    check(surefft.fft(x, device=",".join([DEVICE] * devices)), scipy.fft.fft(x))
    assert surefft.Plan(x.shape, x.dtype, axes=1, device=DEVICE).device == DEVICE


@pytest.mark.parametrize("name", ["irfftn", "irfft2", "hfftn", "hfft2"])
def test_a_lone_bin_is_a_lone_sample(name):
    spectrum = surefft.rfftn([[1.0], [3.0]])
    assert surefft.irfftn(spectrum).tolist() == [[1], [3]]
    expected = getattr(scipy.fft, name)(spectrum)
    check(getattr(surefft, name)(spectrum), expected)
    with scipy.fft.set_backend(surefft.scipy_backend, only=True):
        check(getattr(scipy.fft, name)(spectrum), expected)


@pytest.mark.parametrize("name", ["fft", "irfft", "ihfft", "dct", "fft2", "irfftn", "idstn"])
def test_an_empty_axis_is_named(name):
    with pytest.raises(ValueError, match="axis 1 has length 0"):
        getattr(surefft, name)(np.ones((3, 0)))


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "ihfft", "hfft", "dct", "idst"])
def test_whole_lines_of_many_lengths_and_their_repeats(name):
    ours, theirs = getattr(surefft, name), getattr(scipy.fft, name)
    for n in (2, 3, 4, 5, 30, 4, 4):
        x = noise((2 * n,), "float64")[::2]
        check(ours(x), theirs(x))
        check(ours(x.copy(), overwrite_x=True), theirs(x))
