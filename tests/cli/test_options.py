"""Windows, frames, real spectra, kept bins and cosine transforms, against SciPy."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from harness import (
    DEVICE,
    assert_close,
    assert_close_in_half,
    assert_refused,
    random_array,
    result_of,
)

needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="the device is the CPU")
orders = pytest.mark.parametrize("order", "CF")


def sample(shape, dtype, order="C"):
    return np.asarray(random_array(shape, dtype), order=order)


@orders
@pytest.mark.parametrize("command", ["dct", "dst"])
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("inverse", ["", "--inverse"])
def test_cosines(order, command, type, inverse):
    x = sample((6, 7, 9), "f8", order)
    function = getattr(scipy.fft, f"{'i' if inverse else ''}{command}n")
    for line, options in [
        ("", {}),
        ("--axes 2,0 --n 12,4 --norm ortho", {"axes": (2, 0), "s": (12, 4), "norm": "ortho"}),
        ("--norm forward --orthogonalize yes", {"norm": "forward", "orthogonalize": True}),
        ("--norm ortho --orthogonalize no", {"norm": "ortho", "orthogonalize": False}),
    ]:
        result = result_of(f"{command} --type {type} {inverse} {line}", x)
        assert_close(result, function(x, type, **options))


@pytest.mark.parametrize(("dtype", "wanted"), [("u1", "f8"), ("f2", "f4"), (">c8", "c8")])
def test_cosine_types(dtype, wanted):
    x = sample((5, 1, 12), dtype)
    result = result_of("dct", x)
    assert result.dtype == wanted
    assert_close(result, scipy.fft.dctn(x.astype(complex)))


@orders
def test_keep(order):
    x = sample((6, 7, 9), "f8", order)
    assert_close(result_of("dct --keep 2,-1,4", x), scipy.fft.dctn(x)[:2, :, :4])
    assert_close(result_of("rfft --n 8,16 --keep 5,3", x), np.fft.rfft2(x, (8, 16))[:, :5, :3])
    assert_close(result_of("irfft --n 30 --keep 11", x), np.fft.irfft(x, 30)[..., :11])
    middle = np.fft.fftshift(np.fft.fftn(x))[2:5, 1:5]
    assert_close(result_of("fft --centered --keep 3,4,-1", x), middle)


@orders
def test_centered(order):
    x = sample((6, 7, 9), "f8", order)
    spectrum = np.fft.fftshift(np.fft.rfftn(x), (0, 1))
    assert_close(result_of("rfft --centered", x), spectrum)
    assert_close(result_of("irfft --centered --n 6,7,9", np.asarray(spectrum, order=order)), x)
    resized = np.pad(x[1:4, 1:5], [(0, 0), (0, 0), (2, 1)])
    assert_close(result_of("ifft --centered --n 3,4,12", x[:5]), ifft_centered(resized))


def ifft_centered(spectrum):
    return np.fft.ifftn(np.fft.ifftshift(spectrum))


@orders
@pytest.mark.parametrize("window", ["hann", "hamming", "blackman"])
def test_window(order, window):
    x = sample((6, 7, 9), "c16", order)
    weights = scipy.signal.get_window(window, 4)[:, None, None] * scipy.signal.get_window(window, 9)
    expected = np.fft.fftn(x[:4] * weights, (4, 16), (0, 2))
    line = f"fft --axes 0,2 --n 4,16 --window {window}"
    assert_close(result_of(line, x), expected)
    assert_close(result_of(f"{line} --output power", x), abs(expected) ** 2)


def test_window_from_a_file():
    x, weights = sample((8, 8), "f4"), sample(8, "i1")
    np.save("weights.npy", weights)
    result = result_of("rfft --window weights.npy --output magnitude", x)
    assert result.dtype == np.float32
    assert_close(result, abs(np.fft.rfft2(x * np.outer(weights, 1.0 * weights))))


def frames_of(x, axis, frame, hop):
    """With frames and samples last."""
    line = np.moveaxis(x.astype(float), axis, -1)
    return np.lib.stride_tricks.sliding_window_view(line, frame, -1)[..., ::hop, :]


@orders
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize(("frame", "hop"), [(8, 3), (5, 5), (4, 9), (21, 1 << 62)])
def test_frames(order, axis, frame, hop):
    x = sample((21, 24, 22), "i2", order)
    expected = np.fft.rfft(frames_of(x, axis, frame, hop), 32)
    result = result_of(f"rfft --axes {axis} --frame {frame} --hop {hop} --n 32", x)
    assert_close(result, np.moveaxis(expected, (-2, -1), (axis % 3, axis % 3 + 1)))


@pytest.mark.emulator
@pytest.mark.parametrize("limit", ["", "--memory-limit 1M"])
def test_spectrogram(limit):
    x = sample((2, 203), "f4")
    expected = abs(np.fft.rfft(frames_of(x, -1, 16, 8) * scipy.signal.get_window("hann", 16))) ** 2
    assert_close(result_of(f"rfft --frame 16 --window hann --output power {limit}", x), expected)


@pytest.mark.skipif(DEVICE != "cpu", reason="a GPU would refuse the limit")
def test_mapped_files():
    x = sample((3, 700), "f8")
    assert_close(result_of("dct --memory-limit 1K", x), scipy.fft.dctn(x))
    expected = np.fft.rfft(frames_of(x, -1, 16, 8))
    assert_close(result_of("rfft --frame 16 --memory-limit 1K", x), expected)


@pytest.mark.emulator
@needs_gpu
def test_cosines_on_gpus():
    x = sample((6, 16), "f4")
    assert_close(result_of("dct --axes 1", x, device=f"{DEVICE},{DEVICE}"), scipy.fft.dct(1.0 * x))
    words = ("in0.npy", "--axes", "1", "--device", DEVICE, "--memory-limit", "300")
    assert_refused("a line at a time", "dct", *words)


@pytest.mark.emulator
@needs_gpu
def test_frames_on_a_list():
    x = sample((2, 203), "f4")
    expected = abs(np.fft.rfft(frames_of(x, -1, 16, 8) * scipy.signal.get_window("hann", 16))) ** 2
    line = "rfft --frame 16 --window hann --output power"
    assert_close(result_of(line, x, device=f"{DEVICE},{DEVICE}"), expected)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["<f2", ">f2"])
def test_half(dtype):
    x = sample((30, 47), dtype)
    for line, expected in [
        ("dst", scipy.fft.dstn(x.astype(float))),
        ("rfft --output power", abs(np.fft.rfftn(x.astype(float))) ** 2),
    ]:
        assert_close_in_half(result_of(f"{line} --half", x), expected)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("dct --type 5", 2, "1|2|3|4"),
        ("dct --window hann", 2, "no option --window"),
        ("ifft --output power", 2, "no option --output"),
        ("fft --output phase", 2, "complex|power|magnitude"),
        ("fft --hop 2", 2, "--hop needs --frame"),
        ("fft --frame 0", 2, "--frame takes"),
        ("fft --frame 7", 1, "axis 1 has 6 samples"),
        ("fft --frame 2 --axes 0,1", 2, "cuts one axis"),
        ("fft --frame 2 --n 8,8", 2, "cuts one axis"),
        ("fft --window han", 1, "hann|hamming|blackman"),
        ("fft --window in.npy", 1, "a line of weights"),
        ("fft --window weights.npy", 1, "has 6 weights, but 4 samples"),
        ("rfft --keep 4,5", 1, "the result's 4"),
        ("rfft --keep 4", 1, "one count for each transformed axis"),
        ("dct --type 1 --n 1", 1, "at least 2"),
        ("rfft --half", 1, "no complex float16"),
    ],
)
def test_refusals(line, status, cause):
    np.save("in.npy", np.ones((4, 6), "f2"))
    np.save("weights.npy", np.ones(6))
    assert_refused(cause, *line.split(), "in.npy", status=status)


def test_half_never_rounds_the_input():
    np.save("in.npy", np.ones(4, "f4"))
    assert_refused("array of float16", "dct", "in.npy", "--half")
