"""`surefft correlate`: its options and files against NumPy, and real recordings against SciPy."""

import itertools
import math
import os
import resource
import subprocess

import numpy as np
import pytest
from harness import (
    COMMAND,
    DATA,
    DEVICE,
    assert_refused,
    random_array,
    shown_on_a_terminal,
    surefft,
)
from numpy.lib.stride_tricks import sliding_window_view

WELCH = ("--window", "256", "--overlap", "128", "--taper", "hann", "--remove-mean")


def correlate(values, *words, device=DEVICE):
    np.save("in.npy", values)
    surefft("correlate", "in.npy", "-o", "out.npy", "--device", device, *words)
    return np.load("out.npy")


def assert_close(result, expected, length=64):
    """Twice the contract's bound for a correlation, since the reference has an error of its own."""
    assert result.shape == expected.shape
    unit = 2 * 2**-24 if result.real.dtype == np.float32 else 3 * 2**-53
    bound = 4 * unit * math.sqrt(1 + math.log2(length))
    assert np.linalg.norm(result - expected) <= bound * np.linalg.norm(expected)


def lags(windows, pairs=None):
    """Of channels, windows and samples."""
    x = windows.astype(float)
    pairs = itertools.combinations(range(len(x)), 2) if pairs is None else pairs
    return np.array([sum(map(np.correlate, x[i], x[j], ["full"] * len(x[i]))) for i, j in pairs])


@pytest.mark.emulator
def test_the_default_is_every_lag_of_the_upper_triangle():
    x = random_array((9, 24), "f4")
    result = correlate(x)
    assert result.dtype == np.float32
    assert_close(result, lags(x[:, None]))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("dtype", "wide"), [("i2", 1), (">f4", 0), ("f2", 0), ("f8", 1), ("?", 1)])
def test_any_type_and_order_of_file(dtype, wide, order):
    x = np.asarray(random_array((5, 100), dtype), order=order)
    windows = np.asarray(sliding_window_view(x, 24, axis=1)[:, ::14], order=order)
    result = correlate(x, "--window", "24", "--overlap", "10")
    assert result.dtype == (np.float64 if wide else np.float32)
    assert_close(result, lags(windows))
    assert np.array_equal(correlate(windows), result)


def test_the_sets_of_pairs():
    x, y = random_array((5, 24), "f4"), random_array((3, 24), "i2")
    lower = [(i, j) for i in range(5) for j in range(i + 1)]
    assert_close(correlate(x, "--order", "lower-diag"), lags(x[:, None], lower))
    assert_close(correlate(x, "--first", "3", "--count", "4"), lags(x[:, None])[3:7])
    assert correlate(x, "--count", "0").shape == correlate(x[:1]).shape == (0, 47)
    np.save("list.npy", np.array([[4, 0, 2], [1, 0, 3]]).T)
    assert_close(correlate(x, "--pairs", "list.npy"), lags(x[:, None], [(4, 1), (0, 0), (2, 3)]))
    np.save("b.npy", np.asfortranarray(y))
    result = correlate(x, "--with", "b.npy")
    assert result.dtype == np.float64
    assert_close(result, lags(np.vstack([x, y])[:, None], itertools.product(range(5), range(5, 8))))


def test_the_options_of_lags():
    x = random_array((6, 24), "f8") + 3
    i, j = np.triu_indices(6, 1)
    assert_close(correlate(x, "--max-lag", "5", "--conjugate-first"), lags(x[:, None])[:, 28:17:-1])
    coefficients = correlate(x, "--max-lag", "0", "--remove-mean", "--normalise")
    assert_close(coefficients[:, 0], np.corrcoef(x)[i, j])
    rolled = [(x[i] * np.roll(x[j], lag, 1)).sum(1) for lag in range(-12, 13)]
    assert_close(correlate(x, "--circular", "--precision", "f32"), np.transpose(rolled))


def test_spectra_with_a_taper_padded_and_whitened():
    x, taper = random_array((6, 24), "f8"), np.hamming(24)
    i, j = np.triu_indices(6, 1)
    np.save("taper.npy", taper)
    words = ("--output", "spectra", "--taper", "taper.npy", "--length", "31")
    bins = np.fft.rfft(x * taper, 31)
    products = bins[i] * bins[j].conj()
    assert_close(correlate(x, *words), products)
    assert_close(correlate(x, *words, "--whiten"), products / abs(products))


@pytest.mark.gpu
def test_a_peak_finds_delays_below_a_sample():
    delays = np.array([0, 3.25, -7.5, 20.1])
    pulses = np.exp(-(((np.arange(200) - 100 - delays[:, None]) / 6) ** 2))
    i, j = np.triu_indices(4, 1)
    result = correlate(pulses, "--output", "peak")
    assert abs(result[:, 0] - (delays[i] - delays[j])).max() < 0.01
    assert_close(result[:, 1], lags(pulses[:, None]).max(1))


def test_missing_windows():
    x = random_array((4, 5, 24), "f8")
    mask = np.zeros((4, 5), bool)
    mask[1, 2] = mask[3, 0] = True
    expected = lags(x * ~mask[..., None])
    np.save("mask.npy", np.asfortranarray(mask))
    assert_close(correlate(x, "--mask", "mask.npy"), expected)
    x[1, 2, 7], x[3, 0, 23] = np.nan, np.inf
    assert_close(correlate(x.reshape(4, -1), "--window", "24", "--mask-nan"), expected)
    assert np.isfinite(correlate(x)).all(1).tolist() == [False, True, False, False, False, False]


@pytest.mark.emulator
def test_days_add_up_on_a_list_of_devices():
    x = random_array((9, 2, 24), "f4")
    devices = DEVICE if DEVICE == "cpu" else f"{DEVICE},{DEVICE}"
    correlate(x[:, 0])
    assert_close(correlate(x[:, 1], "--add-to", "out.npy", device=devices), lags(x))


@pytest.mark.gpu
def test_a_result_larger_than_memory_streams_through_a_pipe():
    def limit():
        if DEVICE == "cpu":
            resource.setrlimit(resource.RLIMIT_DATA, (100 << 20, 100 << 20))

    x = random_array((200, 1024), "f4")
    np.save("in.npy", x)
    words = [COMMAND, "correlate", "in.npy", "-o", "/dev/stdout", "--device", DEVICE]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    done = subprocess.run(words, capture_output=True, preexec_fn=limit, env=environment, check=True)
    rows = np.frombuffer(done.stdout, "f4", offset=128).reshape(19900, 2047)
    assert_close(rows[::97], lags(x[:, None], np.transpose(np.triu_indices(200, 1))[::97]), 2048)


def test_two_files_of_one_channel_each():
    x = random_array((2, 24), "f8")
    np.save("other.npy", x[1])
    assert_close(correlate(x[0], "--with", "other.npy"), lags(x[:, None]))


def test_a_terminal_shows_progress():
    np.save("in.npy", random_array((100, 512), "f4"))
    shown = shown_on_a_terminal("correlate", "in.npy", "-o", "out.npy", "--device", "cpu")
    assert "correlating 100%" in shown
    assert shown.endswith(" \r$")


@pytest.mark.parametrize(
    ("cause", "words", "status"),
    [
        ("has 1 dimension; it must be channels", "line.npy", 1),
        ("it must be real", "complex.npy", 1),
        ("has no samples", "empty.npy", 1),
        ("with --window", "in.npy --output coherence", 1),
        ("has 24 samples", "in.npy --window 25", 1),
        ("from 0 to 23", "in.npy --max-lag 24", 1),
        ("no lags", "in.npy --output spectra --max-lag 0", 1),
        ("past the 10 pairs", "in.npy --first 8 --count 3", 1),
        ("make them the same", "in.npy --with list.npy", 1),
        ("row 1 of list.npy names channel 5", "in.npy --pairs list.npy", 1),
        ("has rows of 24", "in.npy --pairs in.npy", 1),
        ("has 7 weights", "in.npy --taper line.npy", 1),
        ("--taper takes hann or", "in.npy --taper hamming", 1),
        ("5 channels of 1 windows", "in.npy --mask list.npy", 1),
        ("47 of float32", "in.npy --add-to in.npy", 1),
        ("workspace_limit is 100", "in.npy --workspace-limit 100", 1),
        ("too little space", "tall.npy", 1),
        ("a file of its own", "in.npy --counts ./out.npy", 1),
        ("--overlap needs", "in.npy --window 8 --overlap 8", 2),
        ("--window takes", "in.npy --window 0", 2),
        ("--max-lag takes", "in.npy --max-lag -1", 2),
        ("give one of them", "in.npy --order lower --with in.npy", 2),
        ("no sums", "in.npy --output peak --add-to in.npy", 2),
    ],
)
def test_refusals(cause, words, status):
    shapes = {"in": (5, 24), "line": (7,), "empty": (3, 0), "tall": (1 << 23, 1)}
    for name in {"in", "line", words.split(".")[0]} & shapes.keys():
        np.save(name, np.zeros(shapes[name], "f4"))
    np.save("complex", np.zeros((2, 2), "c8"))
    np.save("list", [[0, 1], [5, 2]])
    assert_refused(cause, "correlate", *words.split(), "--device", "cpu", status=status)


def recording(name):
    signal = pytest.importorskip("scipy.signal", reason="SciPy is not installed")
    if not (DATA / name).exists():
        pytest.skip(f"{DATA / name} is missing")
    return signal, np.load(DATA / name)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["eeg128.npy", "eeg32_fortran.npy"])
def test_lags_of_a_recording_are_scipys(name):
    signal, stored = recording(name)
    x = stored.astype(float)
    i, j = np.triu_indices(len(x), 1)
    whole = correlate(stored, "--max-lag", "300")
    middle = x.shape[1] - 1
    for row in range(0, len(i), 13):
        expected = signal.correlate(x[i[row]], x[j[row]])[middle - 300 : middle + 301]
        assert_close(whole[row], expected, 8192)
    windows = signal.detrend(sliding_window_view(x, 256, axis=1)[:, ::128], type="constant")
    windows *= signal.get_window("hann", 256)
    expected = [
        signal.fftconvolve(windows[k : k + 1], windows[k + 1 :, :, ::-1], axes=2).sum(1)
        for k in range(len(x) - 1)
    ]
    assert_close(correlate(stored, *WELCH), np.vstack(expected), 512)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["eeg128.npy", "eeg32_fortran.npy"])
def test_coherence_of_a_recording_is_scipys(name):
    signal, stored = recording(name)
    x = stored.astype(float)
    expected = np.vstack([signal.coherence(x[k], x[k + 1 :])[1] for k in range(len(x) - 1)])
    # A transform's error is relative to the largest bins, and most are far smaller.
    np.testing.assert_allclose(
        correlate(stored, "--output", "coherence", *WELCH), expected, 0, 1e-12
    )


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_sums_of_integers_are_exact(precision):
    x = random_array((5, 37), "i1") // 4
    expected = lags(x[:, None])
    assert np.array_equal(correlate(x, "--precision", precision), expected)
    assert np.array_equal(
        correlate(x, "--precision", precision, "--add-to", "out.npy"), 2 * expected
    )
    peaks = correlate(x, "--precision", precision, "--output", "peak")
    assert np.array_equal(peaks[:, 1], np.rint(peaks[:, 1]))
    assert_close(peaks, correlate(x.astype(peaks.dtype), "--output", "peak"))


def test_only_sums_of_integers_are_rounded():
    x = random_array((5, 37), "i1")
    expected = lags(x[:, None])
    assert_close(correlate(x, "--remove-mean"), lags((x - x.mean(1, keepdims=True))[:, None]))
    np.save("old.npy", np.full(expected.shape, 0.25))
    assert_close(correlate(x, "--add-to", "old.npy"), expected + 0.25)


@pytest.mark.gpu
def test_ambient_noise_options():
    x = random_array((4, 3, 50), "f8") + np.linspace(0, 3, 50)
    weights = np.linspace(1, 2, 26)
    np.save("weights.npy", weights)
    line = np.polynomial.polynomial.polyfit(np.arange(50), x.reshape(12, 50).T, 1)
    signs = np.sign(x - np.polynomial.polynomial.polyval(np.arange(50), line).reshape(x.shape))
    spectra = np.fft.rfft(signs)
    sizes = sum(np.roll(abs(spectra), shift, axis=2) for shift in (-1, 0, 1)) / 3
    ramp = np.interp(np.arange(26), [2, 5, 15, 20], [0, 1, 1, 0])
    spectra *= weights * np.sin(np.pi / 2 * ramp) ** 2 / sizes
    expected = [(a * b.conj()).sum(axis=0) for a, b in itertools.combinations(spectra, 2)]
    steps = ("--detrend", "--one-bit", "--whiten", "--smoothing", "1", "--weights", "weights.npy")
    result = correlate(x, "--output", "spectra", *steps, "--band", "4,10,30,40", "--rate", "100")
    assert_close(result, np.array(expected))
    peak = correlate(np.array([x[0], -x[0]]), "--output", "peak", "--absolute", "--normalise")
    assert np.allclose(peak, [[0, -1]])
    assert_refused("--rate", "correlate", "in.npy", "--band", "0.2,2")


@pytest.mark.gpu
def test_counts_follow_their_stack():
    x = random_array((3, 40), "f4")
    x[1, 15] = np.nan
    words = ("--window", "10", "--mask-nan", "--add-to", "out.npy", "--counts", "counts.npy")
    first = correlate(x, *words)
    assert np.load("counts.npy").tolist() == [3, 4, 3]
    assert np.allclose(correlate(x, *words), 2 * first)
    assert np.load("counts.npy").tolist() == [6, 8, 6]
    np.save("counts.npy", np.zeros(4, int))
    assert "not the counts" in surefft("correlate", "in.npy", "-o", "out.npy", *words, status=1)
    assert np.allclose(np.load("out.npy"), 2 * first)
    assert sorted(os.listdir()) == ["counts.npy", "in.npy", "out.npy"]
