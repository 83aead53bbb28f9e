"""Spectrograms, and a Plan's padding, windows, real spectra, cosines and 16-bit types."""

import itertools

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from samples import DEVICE, check, needs_gpu, noise

import surefft

FORMS = {"complex": lambda bins: bins, "power": lambda bins: abs(bins) ** 2, "magnitude": abs}


def in_precision_of(x, expected):
    return expected.astype(np.result_type(x, 1j) if expected.dtype.kind == "c" else x.real.dtype)


def weights_of(window, n):
    if isinstance(window, str):
        return scipy.signal.get_window(window, n)
    return np.ones(n) if window is None else window


def frames_of(x, frame, hop, window="hann", n=None, output="power"):
    frames = np.lib.stride_tricks.sliding_window_view(x, frame, -1)[..., ::hop, :]
    transform = scipy.fft.fft if x.dtype.kind == "c" else scipy.fft.rfft
    return in_precision_of(x, FORMS[output](transform(frames * weights_of(window, frame), n)))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64"])
@pytest.mark.parametrize("output", FORMS)
@pytest.mark.parametrize("window", ["hann", "hamming", "blackman", None, "weights"])
def test_spectrogram(dtype, output, window):
    x = noise((2, 1000), dtype)
    for frame, hop, n in [(400, 160, None), (67, 1, None), (25, 40, 64), (16, 16, 17), (1, 9, 1)]:
        chosen = noise(frame, seed=2) if window == "weights" else window
        result = surefft.spectrogram(x, frame, hop, window=chosen, n=n, output=output)
        check(result, frames_of(x, frame, hop, chosen, n, output))


def test_spectrogram_is_scipys():
    x = noise(1000)
    window = scipy.signal.get_window("hann", 64)
    options = {"detrend": False, "scaling": "spectrum", "mode": "magnitude"}
    expected = scipy.signal.spectrogram(x, 1, window, 64, 32, **options)[2].T * window.sum()
    check(surefft.spectrogram(x, 64, output="magnitude"), expected)


def test_spectrogram_layouts():
    x = noise((200, 3), "complex128")[::-2]
    expected = scipy.fft.fftshift(frames_of(x.T, 15, 4), -1).transpose(1, 2, 0) / 15
    out = np.empty(expected.shape, order="F")
    check(surefft.spectrogram(x, 15, 4, axis=0, norm="ortho", centered=True, out=out), expected)
    check(surefft.spectrogram(range(9), 9, 1 << 70), frames_of(np.arange(9.0), 9, 1))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"frame": 11}, "the 10 samples"),
        ({"frame": 0}, "frame must be"),
        ({"hop": 0}, "hop must be"),
        ({"n": 3}, "n must be"),
        ({"window": "kaiser"}, "hann, hamming, blackman"),
        ({"window": [1, 2, 3]}, r"lengths \[4\]"),
        ({"window": [1, 2, 3, np.nan]}, "finite"),
        ({"output": "phase"}, "complex, power, magnitude"),
    ],
)
def test_spectrogram_refusals(options, words):
    with pytest.raises(ValueError, match=words):
        surefft.spectrogram(np.ones(10), **{"frame": 4, **options})


def run_forward(plan, x):
    signal, spectrum = plan.allocate()
    signal[...] = x
    return plan.forward(signal, spectrum)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("centered", [False, True])
def test_padding_and_kept_bins(dtype, in_place, centered):
    x = noise((6, 3, 7), dtype)
    real = dtype == "float32"
    for lengths, bins in itertools.product([(7, 6), (12, 9), (9, 10)], [(-1, -1), (4, 3), (5, 4)]):
        options = {"lengths": lengths, "bins": bins, "centered": centered, "in_place": in_place}
        plan = surefft.Plan(x.shape, dtype, (2, 0), "ortho", **options)
        whole = (scipy.fft.rfftn if real else scipy.fft.fftn)(x, lengths, (2, 0), "ortho")
        places = []
        for axis, count in zip((0, 2), bins[::-1], strict=True):
            count = whole.shape[axis] if count == -1 else count
            places.append(np.arange(count) - count // 2 * (centered and not (real and axis == 0)))
        kept = np.ix_(places[0], range(3), places[1])
        signal, spectrum = plan.allocate()
        signal[...] = x
        check(plan.forward(signal, spectrum), whole[kept])
        padded = np.zeros_like(whole)
        padded[kept] = whole[kept]
        back = (scipy.fft.irfftn if real else scipy.fft.ifftn)(padded, lengths, (2, 0), "ortho")
        check(plan.inverse(spectrum, signal), back[:6, :, :7])


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("output", FORMS)
def test_windows_over_two_axes(dtype, in_place, output):
    x = noise((9, 3, 12), dtype)
    transform = scipy.fft.rfftn if dtype == "float64" else scipy.fft.fftn
    for window in ("blackman", [noise(8, seed=2), noise(9, seed=3)]):
        options = {"window": window, "lengths": (8, 14), "output": output, "in_place": in_place}
        plan = surefft.Plan(x.shape, dtype, (2, 0), **options)
        last, first = (
            (weights_of(window, 8), weights_of(window, 9)) if window == "blackman" else window
        )
        bins = transform(x[..., :8] * last * first[:, None, None], (8, 14), (2, 0))
        check(run_forward(plan, x), in_precision_of(x, FORMS[output](bins)))


@pytest.mark.parametrize("kind", [name + type for name in ("dct", "dst") for type in "1234"])
def test_cosine_plan(kind):
    x = noise((6, 9), "float32")
    plan = surefft.Plan(x.shape, x.dtype, kind=kind, orthogonalize=True, in_place=True)
    spectrum = run_forward(plan, x)
    check(spectrum, getattr(scipy.fft, kind[:3] + "n")(x, int(kind[3]), orthogonalize=True))
    check(plan.inverse(spectrum, spectrum), x)


def test_half_precision_is_rounded_once():
    """Sums along the way, and every square, are beyond float16."""
    x = (2000 * noise((30, 47))).astype("float16")
    wide = x.astype(float)
    for options, expected in [
        ({"kind": "dct2"}, scipy.fft.dctn(wide, norm="ortho")),
        ({"output": "magnitude"}, abs(scipy.fft.rfftn(wide, norm="ortho"))),
    ]:
        result = surefft.Plan(x.shape, x.dtype, norm="ortho", **options).forward(x)
        assert result.dtype == np.float16
        assert np.linalg.norm(result - expected) <= 2**-12 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("dtype", "options", "error", "words"),
    [
        ("bfloat16", {}, TypeError, "power or the magnitude"),
        ("int16", {}, TypeError, "dtype must be"),
        ("float32", {"kind": "dct5"}, ValueError, "kind must be"),
        ("float32", {"kind": "dct2", "window": "hann"}, ValueError, "window does not go"),
        ("float32", {"lengths": 8}, ValueError, "each of the 2"),
        ("float32", {"bins": (0, 2)}, ValueError, "positive"),
        ("float32", {"bins": (4, 5)}, ValueError, "at most 4"),
    ],
)
def test_plan_refusals(dtype, options, error, words):
    with pytest.raises(error, match=words):
        surefft.Plan((4, 6), dtype, **options)


def test_power_has_no_inverse():
    with pytest.raises(ValueError, match="POWER"):
        surefft.Plan(8, float, output="power").inverse(np.ones(5))


@needs_gpu
def test_host_array_through_a_gpu():
    x = noise(100, "float32")
    check(surefft.spectrogram(x, 16, 5, device=DEVICE), frames_of(x, 16, 5))
    plan = surefft.Plan((6, 16), "float32", 1, bins=5, in_place=True, device=DEVICE)
    check(run_forward(plan, x[:96].reshape(6, 16)), scipy.fft.rfft(x[:96].reshape(6, 16))[:, :5])
