"""`surefft stft`, `istft`, `zoom` and `czt`, against NumPy's transforms and direct sums."""

import numpy as np
import pytest
import scipy.signal
from harness import assert_close, assert_refused, random_array, result_of


def short_time(x, window, hop, mode="reflect", n=None):
    """Along the last axis."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(len(window) // 2,) * 2], mode) if mode else x
    frames = np.lib.stride_tricks.sliding_window_view(padded, len(window), -1)[..., ::hop, :]
    return (np.fft.fft if x.dtype.kind == "c" else np.fft.rfft)(frames * window, n)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("dtype", "order", "axis"), [("f4", "C", 1), ("c16", "F", 1), ("i2", "F", 0)]
)
def test_stft_and_back(dtype, order, axis):
    x = random_array((2, 3, 203), dtype)
    options = f"--frame 24 --hop 10 --time-axis {axis}"
    spectra = result_of(f"stft {options}", np.moveaxis(x, -1, axis).copy(order))
    expected = short_time(x, scipy.signal.get_window("hann", 24), 10)
    assert_close(np.moveaxis(spectra, (axis, axis + 1), (-2, -1)), expected)
    back = result_of(f"istft {options} --length 203", spectra)
    assert back.dtype.kind == ("c" if dtype == "c16" else "f")
    assert_close(np.moveaxis(back, axis, -1), x.astype(complex), 2)


@pytest.mark.gpu
@pytest.mark.parametrize(("pad", "mode"), [("zeros", "constant"), ("wrap", "wrap"), ("none", None)])
def test_stft_options(pad, mode):
    x, window = random_array(105, "f8"), np.linspace(1, 2, 9)
    np.save("window.npy", window)
    options = f"--frame 9 --n 16 --pad {pad} --window window.npy --norm ortho"
    spectra = result_of(f"stft {options}", x)
    assert_close(spectra, short_time(x, window, 5, mode, 16) / 4)
    assert_close(result_of(f"istft {options}", spectra), x[: 101 if mode else 104], 2)


@pytest.mark.gpu
def test_zoom():
    """The frequencies are fractions, so the reference can reduce its angles exactly."""
    x = random_array((2, 5000), "f8")
    turns = np.outer(np.arange(5000), 700 + np.arange(31)) % 3000 / 3000
    expected = x @ np.exp(-2j * np.pi * turns)
    band = "--band 70,73 --rate 300"
    assert_close(result_of(f"zoom {band} --bins 31 --endpoint", x), expected, 2)
    assert_close(result_of(f"zoom {band} --bins 30 --time-axis 0", x.T), expected[:, :30].T, 2)


@pytest.mark.emulator
def test_members_go_through_a_gpu_in_pieces():
    x = random_array((40, 3000), "f4")
    spectra = result_of("stft --frame 16 --memory-limit 600K", x)
    assert_close(spectra, short_time(x, scipy.signal.get_window("hann", 16), 8))


@pytest.mark.gpu
def test_czt():
    x = random_array(20, "c8")
    assert_close(result_of("czt", x), np.fft.fft(x.astype(complex)), 2)
    points = (0.6 - 0.79j) * (0.96 + 0.279j) ** -np.arange(7.0)
    expected = points[:, None] ** -np.arange(20.0) @ x
    assert_close(result_of("czt --bins 7 --a 0.6,-0.79 --w 0.96,0.279", x), expected, 2)


@pytest.mark.parametrize(
    ("line", "shape", "status", "cause"),
    [
        ("stft", 8, 2, "--frame N"),
        ("stft --frame 9 --pad none", 8, 1, "too few for a frame"),
        ("stft --frame 4 --hop 1 --n 9223372036854775807", 8, 1, "too large"),
        ("stft --frame 4", 0, 1, "must hold samples"),
        ("stft --frame 4 --length 3", 8, 2, "--length"),
        ("istft --frame 4", 8, 1, "must hold frames"),
        ("istft --frame 4", (5, 5), 1, "has 5 bins"),
        ("istft --frame 4 --hop 4", (5, 3), 1, "cannot be inverted"),
        ("istft --frame 4 --hop 9223372036854775807", (5, 3), 1, "too large"),
        ("zoom", 8, 2, "--band LOW,HIGH"),
        ("czt --w 0", 8, 2, "must not be 0"),
        ("czt --w 2", 80, 1, "would lose"),
    ],
)
def test_refusals(line, shape, status, cause):
    np.save("in.npy", np.ones(shape))
    assert_refused(cause, *line.split(), "in.npy", "--device", "cpu", status=status)
