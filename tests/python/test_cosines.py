"""The cosine and sine transforms against scipy.fft."""

import inspect
import itertools

import numpy as np
import pytest
import scipy.fft
from samples import DEVICE, check, compare, layouts, needs_gpu, noise

import surefft

NAMES = ["dct", "idct", "dst", "idst"]
TYPES = [1, 2, 3, 4]
SCALINGS = list(itertools.product([None, "ortho", "forward"], [None, False, True]))


@pytest.mark.parametrize("name", NAMES + [name + "n" for name in NAMES])
def test_signature(name):
    ours = inspect.signature(getattr(surefft, name)).parameters
    theirs = inspect.signature(getattr(scipy.fft, name)).parameters
    assert list(ours) == [*theirs, "out", "device", "dim", "bins"]
    assert all(ours[p.name].default == p.default for p in theirs.values())
    assert all(ours[p].kind == inspect.Parameter.POSITIONAL_OR_KEYWORD for p in theirs)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("type", TYPES)
def test_every_scaling(name, type):
    for norm, orthogonalize in SCALINGS:
        options = {"type": type, "norm": norm, "orthogonalize": orthogonalize}
        for n in (2, 3, 8, 9, 10) if name.endswith("dct") and type == 1 else (1, 2, 3, 8, 9, 10):
            compare(name, noise((8, n)), **options)
        compare(name + "n", noise((6, 5, 8), "float32"), **options)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_lengths(name, type, dtype):
    """Powers of two and their neighbours, primes, and lines too long for one tile."""
    for n in (63, 64, 65, 134, 1009, 1500):
        compare(name, noise((2, n), dtype), type=type)
    compare(name, noise(131072 if name[0] == "i" else 100003, dtype), type=type)
    compare(name, noise((211, 3, 2), dtype), type=type, axis=0)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("type", TYPES)
@pytest.mark.usefixtures("pad_both_ways")
def test_padding_and_cropping(name, type):
    x = noise((5, 6, 7))
    for n in (2, 5, 7, 12):
        compare(name, x, type=type, n=n, axis=1, norm="ortho")
    for s in [(3, 4), (9, 8), (3, 11), (8, -1)]:
        compare(name + "n", x, type=type, s=s, axes=(2, 0))


@pytest.mark.parametrize("dtype", ["?", "i2", "f2", ">f4", "c8", "c16", ">c16"])
@pytest.mark.usefixtures("pad_both_ways")
def test_result_types(dtype):
    x = (10 * noise((3, 10), "complex128" if "c" in dtype else "float64")).astype(dtype)
    compare("dct", x)
    compare("idstn", x, s=(4, 7))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.usefixtures("pad_in_the_plan")
def test_layouts(dtype):
    for x in layouts(noise((6, 10), dtype)):
        compare("dctn", x)
        compare("idst", x, type=4, n=11)


def test_complex_input_is_orthogonalized_as_asked():
    """SciPy overlooks the argument for complex input, so each part is given to it alone."""
    x = noise((4, 9), "complex128")
    real, imaginary = (scipy.fft.dct(part, orthogonalize=True) for part in (x.real, x.imag))
    check(surefft.dct(x, orthogonalize=True), real + 1j * imaginary)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("name", ["dctn", "idstn"])
def test_out(name, dtype):
    x = noise((6, 10), dtype)
    expected = getattr(scipy.fft, name)(x)
    whole = np.full((6, 10, 2), 7, dtype, order="F")
    check(getattr(surefft, name)(x, out=whole[::-1, :, 1]), expected)
    assert (whole[..., 0] == 7).all()
    assert getattr(surefft, name)(x, out=x) is x
    check(x, expected)


def test_nothing_to_do():
    compare("dct", np.zeros((0, 8)))
    compare("dst", np.zeros(0), n=4)
    compare("dctn", noise((2, 3)), axes=())


@pytest.mark.parametrize(
    ("name", "x", "options"),
    [
        ("dct", [], {}),
        ("dct", 3.0, {}),
        ("dct", [1], {"type": 1}),
        ("dct", [1, 2], {"type": 0}),
        ("idst", [1, 2], {"type": 5}),
        ("dct", [1, 2], {"type": 2.0}),
        ("dst", [1, 2], {"n": 0}),
        ("dst", [1, 2], {"norm": "none"}),
        ("idct", [1, 2], {"workers": 0}),
        ("dctn", [[1, 2]], {"axes": (0, -2)}),
        ("idctn", [[1, 2]], {"s": (1, 2, 3)}),
    ],
)
def test_exceptions(name, x, options):
    with pytest.raises((ValueError, TypeError, IndexError, RuntimeError)) as theirs:
        getattr(scipy.fft, name)(x, **options)
    with pytest.raises(theirs.type):
        getattr(surefft, name)(x, **options)


def test_complex_input_of_the_highest_rank():
    x = noise((2, 3) * 4, "complex128")
    check(surefft.dctn(x), scipy.fft.dctn(x))


@needs_gpu
@pytest.mark.parametrize("devices", [1, 2])
def test_host_array_through_a_gpu(devices):
    x = noise((6, 16), "float32")[::-1]
    whole = np.full((6, 16, 2), 7, "float32")
    surefft.dct(x, out=whole[..., 1], device=",".join([DEVICE] * devices))
    check(whole[..., 1], scipy.fft.dct(x))
    assert (whole[..., 0] == 7).all()
