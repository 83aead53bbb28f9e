"""--kinds, against SciPy's transforms of one axis after another."""

import numpy as np
import pytest
import scipy.fft
from harness import DEVICE, assert_close, assert_refused, random_array, result_of


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("command", ["fft", "ifft", "rfft", "irfft"])
def test_a_cosine_beside_two_fourier_axes(order, command):
    x = np.asarray(random_array((6, 7, 9), "f8" if command == "rfft" else "c16"), order=order)
    fourier = getattr(scipy.fft, command + "n")
    cosine = scipy.fft.idct if command[0] == "i" else scipy.fft.dct
    assert_close(result_of(f"{command} --kinds fft,fft,dct2", x), fourier(cosine(x), axes=(0, 1)))
    line = f"{command} --axes 1,0,2 --kinds fft,dct4,fft --n 4,8,20 --norm ortho"
    expected = fourier(cosine(x, 4, 8, 0, "ortho"), (4, 20), (1, 2), "ortho")
    assert_close(result_of(line, x), expected)


def test_a_real_array_with_no_fourier_axis_stays_real():
    x = random_array((6, 9), "f8")
    result = result_of("rfft --kinds dst1,dct3", x)
    assert result.dtype == np.float64
    assert_close(result, scipy.fft.dct(scipy.fft.dst(x, 1, axis=0), 3))
    assert_close(result_of("irfft --kinds dst1,dct3", result), x, transforms=2)


def test_a_window_and_centering_apply_to_the_fourier_axes():
    x, weights = random_array((6, 9), "c16"), random_array(9, "f8")
    np.save("weights.npy", weights)
    bins = result_of("fft --kinds dct2,fft --window weights.npy --centered", x)
    assert_close(bins, np.fft.fftshift(np.fft.fft(scipy.fft.dct(x, axis=0) * weights), 1))
    back = result_of("ifft --kinds dct2,fft --centered", bins)
    assert_close(back, x * weights, transforms=2)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("fft --kinds fft,dct", 2, "fft|dct1|dct2"),
        ("fft --kinds fft,", 2, "fft|dct1|dct2"),
        ("fft --kinds dct2", 1, "one kind for each transformed axis, 2 in all"),
        ("fft --kinds dct2,dct2 --window hann", 1, "does not go with a cosine"),
        ("irfft --kinds dct2,dct2", 1, "needs real input"),
    ],
)
def test_refusals(line, status, cause):
    np.save("in.npy", np.ones((4, 6), "c8"))
    assert_refused(cause, *line.split(), "in.npy", status=status)


@pytest.mark.emulator
@pytest.mark.parametrize("devices", [1, 2])
def test_in_pieces(devices):
    x = random_array((48, 32, 32), "f4")
    device = DEVICE if DEVICE == "cpu" else ",".join([DEVICE] * devices)
    result = result_of("rfft --kinds dct2,fft,fft --memory-limit 100K", x, device=device)
    assert_close(result, np.fft.rfft2(scipy.fft.dct(x.astype(float), axis=0)))
