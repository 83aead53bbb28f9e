"""A masked value of numpy.ma never counts: its window is missing, or the call is refused."""

import numpy as np
import pytest
import scipy.fft
from samples import check, noise

import surefft

PLAIN = np.array([1.0, 2, 3, 1])
GAPPED = np.ma.masked_greater([1, 2, 1e20, 1], 9)


def by_scipy(x):
    with scipy.fft.set_backend(surefft.scipy_backend, only=True):
        return scipy.fft.fft(x)


CALLS = {
    "fft": surefft.fft,
    "list of arrays": lambda x: surefft.rfft2([PLAIN, x]),
    "list of values": lambda x: surefft.dct(list(x)),
    "backend": by_scipy,
    "signal": lambda x: surefft.convolve(x, PLAIN),
    "filter": lambda x: surefft.correlate(PLAIN, x),
    "spectrum": lambda x: surefft.Convolution.from_spectrum(x, 6, float)(np.arange(6)),
    "spectrogram": lambda x: surefft.spectrogram(x, 2),
    "window": lambda x: surefft.spectrogram(PLAIN, 4, window=x),
    "plan": lambda x: surefft.Plan(4, float).forward(x),
    "out": lambda x: surefft.dct(PLAIN, out=x.copy()),
    "taper": lambda x: surefft.correlate_pairs([PLAIN, PLAIN], taper=x),
    "index": lambda x: surefft.pair_from_index((x > 1).astype(int), 9),
}


@pytest.mark.parametrize("name", CALLS)
def test_masked_values_are_refused(name):
    with pytest.raises(ValueError, match="masked"):
        CALLS[name](GAPPED)
    assert np.array_equal(CALLS[name](np.ma.array(PLAIN, mask=False)), CALLS[name](PLAIN))


@pytest.mark.parametrize("stack", [np.ma.stack, list])
def test_a_signal_with_a_gap_is_missing(stack):
    assert surefft.correlate_pairs(stack([GAPPED, PLAIN]), max_lag=0).tolist() == [[0]]


def test_masks_of_all_arguments_add_up():
    x, y = np.ma.array(noise((2, 4, 8))), np.ma.array(noise((3, 4, 8), seed=2))
    given = np.zeros((5, 4), bool)
    given[0, 3] = True
    whole = given.copy()
    whole[1, 0] = whole[4, 2] = True
    expected = surefft.correlate_pairs(x.data, y.data, mask=whole)
    x[1, 0, 5] = y[2, 2, 0] = 1e20
    x[1, 0, 5] = y[2, 2, 0] = np.ma.masked
    check(surefft.correlate_pairs(x, y, mask=given), expected)
    assert given.sum() == 1
