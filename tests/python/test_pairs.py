"""correlate_pairs against scipy.signal, and the pair indices."""

import numpy as np
import pytest
import scipy.signal
from samples import DEVICE, check, noise

import surefft
from surefft import correlate_pairs

TRIANGLES = {
    "upper": np.triu_indices(7, 1),
    "upper-diag": np.triu_indices(7),
    "lower": np.tril_indices(7, -1),
    "lower-diag": np.tril_indices(7),
}
UPPER = np.transpose(TRIANGLES["upper"])


def lags(x, y, pairs):
    return np.array([scipy.signal.correlate(x[i], y[j], method="direct") for i, j in pairs])


@pytest.mark.parametrize("order", TRIANGLES)
def test_orders(order):
    i, j = TRIANGLES[order]
    k = np.arange(len(i))
    assert np.array_equal(surefft.pair_from_index(k, 7, order), (i, j))
    assert np.array_equal(surefft.index_from_pair(i, j, 7, order), k)
    x = noise((7, 20))[::-1, ::2]
    check(correlate_pairs(x, order=order), lags(x, x, zip(i, j, strict=True)))


def test_indices_are_exact_and_keep_their_shape():
    assert surefft.pair_from_index(10619135, 4999, "lower") == (4608, 4607)
    n = 6074001000
    last = n * (n - 1) // 2 - 1
    assert surefft.pair_from_index(last, n) == (n - 2, n - 1)
    assert int(surefft.index_from_pair(n - 2, n - 1, n)) == last
    assert surefft.index_from_pair([[0], [1]], [2, 3], 4).tolist() == [[1, 2], [3, 4]]
    assert surefft.pair_from_index(np.array([[0, 1], [2, 3]]).T, 4)[1].tolist() == [[1, 3], [2, 2]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: surefft.pair_from_index([0, 6], 4), ValueError, "no pair number 6"),
        (lambda: surefft.pair_from_index(-1, 4), ValueError, "negative"),
        (lambda: surefft.pair_from_index(1.0, 4), TypeError, "integers"),
        (lambda: surefft.pair_from_index(0, 2**40), ValueError, "pairs or more"),
        (lambda: surefft.index_from_pair(2, 1, 4), ValueError, r"no pair \(2, 1\)"),
        (lambda: surefft.index_from_pair(0, 1, 4, "left"), ValueError, "order must be"),
        (lambda: correlate_pairs(noise(8)), ValueError, "signals, samples"),
        (lambda: correlate_pairs(noise((3, 8), "complex64")), TypeError, "real"),
        (lambda: correlate_pairs(noise((3, 8)), noise((3, 9))), ValueError, "other must"),
        (lambda: correlate_pairs(noise((3, 8)), first=2, count=2), ValueError, "3 pairs"),
        (lambda: correlate_pairs(noise((3, 8)), taper=[1, 2]), ValueError, "taper"),
        (lambda: correlate_pairs(noise((3, 8)), taper="box"), ValueError, "hann, hamming"),
        (lambda: correlate_pairs(noise((3, 8)), max_lag=8), ValueError, "max_lag"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_sets_and_ranges(monkeypatch):
    x, y = noise((7, 10)), noise((2, 10), seed=2)
    check(correlate_pairs(x, y), lags(x, y, np.ndindex(7, 2)))
    check(correlate_pairs(x, pairs=[(3, 1), (2, 2)]), lags(x, x, [(3, 1), (2, 2)]))
    assert correlate_pairs(x[:1]).shape == correlate_pairs(x, pairs=UPPER[:0]).shape == (0, 19)
    monkeypatch.setattr(surefft._pairs, "_RANGE_SAMPLES", 40)
    check(correlate_pairs(x, first=3, count=15), lags(x, x, UPPER[3:18]))


def test_options():
    x = noise((7, 10))
    whole = lags(x, x, UPPER)
    check(correlate_pairs(x, max_lag=0), whole[:, 9:10])
    check(correlate_pairs(x, conjugate_first=True), whole[:, ::-1])
    check(correlate_pairs(x, output="peak")[:, 1], whole.max(axis=1))
    check(correlate_pairs(x, circular=True, max_lag=1)[:, 2], whole[:, 10] + whole[:, 0])
    unit = x / np.linalg.norm(x, axis=1, keepdims=True)
    check(correlate_pairs(x, normalise=True), lags(unit, unit, UPPER))
    phases = np.exp(1j * np.angle(np.fft.rfft(x, 12)))
    whitened = correlate_pairs(x, output="spectra", whiten=True, length=12)
    check(whitened, phases[UPPER[:, 0]] * phases[UPPER[:, 1]].conj())


@pytest.mark.parametrize("name", ["hann", "hamming", "blackman"])
@pytest.mark.parametrize("samples", [1, 9, 16])
def test_named_tapers(name, samples):
    x = noise((7, samples))
    tapered = x * scipy.signal.get_window(name, samples)
    check(correlate_pairs(x, taper=name), lags(tapered, tapered, UPPER))


def test_integers_are_exact():
    x = np.random.default_rng(1).integers(-999, 999, (7, 30))
    exact = lags(x, x, UPPER)
    assert np.array_equal(correlate_pairs(x), exact)
    assert np.array_equal(correlate_pairs(x, output="peak")[:, 1], exact.max(axis=1))
    check(correlate_pairs(x, x / 8), lags(x, x / 8, np.ndindex(7, 7)))
    for options in [{"remove_mean": 1}, {"whiten": 1}, {"normalise": 1}, {"taper": "hann"}]:
        assert np.array_equal(correlate_pairs(x, **options), correlate_pairs(1.0 * x, **options))


def test_windows():
    x = noise((2, 256))
    windows = np.lib.stride_tricks.sliding_window_view(x, 32, axis=1)[:, ::16]
    hann = scipy.signal.get_window("hann", 32)
    ours = correlate_pairs(windows, output="coherence", taper=hann, remove_mean=True)
    check(ours[0], scipy.signal.coherence(*x, nperseg=32)[1])
    mask = np.zeros((2, 15), bool)
    mask[1, 1:] = True
    check(correlate_pairs(windows, mask=mask), lags(x[:, :32], x[:, :32], [(0, 1)]))


@pytest.mark.skipif(DEVICE == "cpu", reason="the device under test is the CPU")
def test_pairs_through_a_gpu():
    x = noise((7, 8), "float32")
    check(correlate_pairs(x, device=DEVICE), lags(x, x, UPPER))
