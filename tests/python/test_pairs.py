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
        (lambda: correlate_pairs(noise((3, 8)), window=9), ValueError, "from 1 to"),
        (lambda: correlate_pairs(noise((3, 8)), overlap=1), ValueError, "longer window"),
        (lambda: correlate_pairs(noise((3, 2, 8)), window=4), ValueError, "windows already"),
        (lambda: correlate_pairs(noise((3, 8)), band=(0.2, 2)), ValueError, "rate"),
        (lambda: correlate_pairs(noise((3, 8)), weights=[1, 2]), ValueError, "must be 9"),
        (lambda: correlate_pairs(noise((3, 8)), add_to=np.ones(15)), ValueError, "add_to"),
        (lambda: correlate_pairs(noise((3, 8)), max_lag=8), ValueError, "max_lag"),
        (lambda: correlate_pairs(noise((3, 8)), max_lag=2.0), TypeError, "max_lag counts samples"),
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
    monkeypatch.setattr(surefft._pairs_plan, "_RANGE_SAMPLES", 40)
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


def plain_stack(x, smoothing):
    """Windows of 200 samples at 10 Hz that share 50, from 0.2 to 2 Hz, with lags up to 40."""
    windows = np.lib.stride_tricks.sliding_window_view(x, 200, axis=1)[:, ::150]
    present = np.isfinite(windows).all(axis=2)
    signs = np.sign(scipy.signal.detrend(np.nan_to_num(windows)))
    spectra = np.fft.rfft(signs * scipy.signal.get_window("hann", 200), 240)
    ones = np.ones(2 * smoothing + 1)
    sizes = np.apply_along_axis(np.convolve, 2, abs(spectra), ones, "same")
    sizes /= np.convolve(np.ones(121), ones, "same")
    ramp = np.interp(np.fft.rfftfreq(240, 0.1), [0.16, 0.2, 2, 2.4], [0, 1, 1, 0])
    spectra *= present[..., None] * np.sin(np.pi / 2 * ramp) ** 2 / sizes
    i, j = UPPER.T
    circular = np.fft.irfft((spectra[i] * spectra[j].conj()).sum(axis=1))
    return circular[:, np.arange(-40, 41)], (present[i] & present[j]).sum(axis=1)


@pytest.mark.parametrize("smoothing", [0, 4])
def test_banded_whitened_one_bit_stacks_through_a_gpu_or_not(smoothing, monkeypatch):
    monkeypatch.setattr(surefft._pairs_plan, "_RANGE_SAMPLES", 10000)
    days = noise((2, 7, 1000)) + np.linspace(5, 9, 1000)
    days[0, 2, 170] = days[1, 5, 0] = np.nan
    stack = None
    for day in days:
        stack = correlate_pairs(
            day,
            window=200,
            overlap=50,
            max_lag=40,
            detrend=True,
            one_bit=True,
            taper="hann",
            whiten=True,
            smoothing=smoothing,
            band=(0.2, 2),
            rate=10,
            mask_nan=True,
            return_counts=True,
            add_to=stack,
            device=DEVICE,
        )
    plain = [plain_stack(day, smoothing) for day in days]
    assert np.linalg.norm(stack[0] - plain[0][0] - plain[1][0]) < 1e-14 * np.linalg.norm(stack[0])
    assert np.array_equal(stack[1], plain[0][1] + plain[1][1])
    assert set(stack[1]) == {9, 10, 11, 12}


def test_a_reversed_channel_and_weights():
    x = noise((2, 100))
    x[1] = -np.roll(x[0], 7)
    delay, height = correlate_pairs(x, output="peak", absolute=True, circular=True)[0]
    assert round(delay) == -7
    assert height == pytest.approx(-x[0] @ x[0])
    weights = np.arange(51.0)
    plain = correlate_pairs(x, output="spectra")
    check(correlate_pairs(x, output="spectra", weights=weights), plain * weights**2)
    boxed = correlate_pairs(x, output="spectra", band=(10, 10, 20, 20), rate=100)
    check(boxed, plain * (abs(weights - 15) <= 5))


def test_cut_windows_keep_their_masks():
    x = np.ma.masked_array(noise((2, 40)))
    x[1, 12] = np.ma.masked
    assert correlate_pairs(x, window=10, overlap=5, return_counts=True)[1].tolist() == [5]


def test_plans_are_kept():
    surefft.cache_clear()
    for taper in ["hann", "hann", "hamming"]:
        correlate_pairs(noise((3, 8)), taper=taper)
    assert surefft.cache_info().plans == 2


@pytest.mark.skipif(DEVICE == "cpu", reason="the device under test is the CPU")
def test_pairs_through_a_gpu():
    x = noise((7, 8), "float32")
    check(correlate_pairs(x, device=DEVICE), lags(x, x, UPPER))
