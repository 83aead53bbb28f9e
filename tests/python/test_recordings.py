"""Long signals in blocks, the short-time transform and the chirp z-transform, against SciPy."""

import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view
from samples import DEVICE, check, needs_gpu, noise

import surefft

PADS = {
    "reflect": {},
    "zeros": {"mode": "constant"},
    "edge": {"mode": "edge"},
    "wrap": {"mode": "wrap"},
    "odd": {"reflect_type": "odd"},
}


@pytest.fixture(params=["cpu", pytest.param(DEVICE, id="on_a_card", marks=needs_gpu)])
def device(request):
    """These arrays are too long for the emulator, which runs the tests named through_a_gpu."""
    return request.param


def test_a_bad_sample_stays_in_its_blocks(device):
    x, taps = noise(200000, "float32"), noise(255, "float32", seed=2)
    clean = surefft.convolve(x, taps, "same", device=device)
    check(clean, scipy.signal.oaconvolve(x, taps, "same"))
    (block,) = surefft.Convolution(taps, x.shape, "same", device=device).lengths
    assert block <= 8192
    x[50000], x[150000] = np.nan, 1e20
    spoiled = np.flatnonzero(surefft.convolve(x, taps, "same", device=device) != clean)
    assert {50000, 150000} <= set(spoiled)
    assert np.minimum(abs(spoiled - 50000), abs(spoiled - 150000)).max() < block


def test_an_image_in_strips_and_in_place():
    x, taps = noise((3000, 800), "float32"), noise((5, 9), "float32", seed=2)
    convolution = surefft.Convolution(taps, x.shape, "same")
    assert convolution.lengths[0] < 3000
    expected = scipy.signal.oaconvolve(x, taps, "same")
    check(convolution(x, out=x), expected)


@pytest.mark.parametrize("pad_mode", PADS)
@pytest.mark.parametrize(("frame", "hop", "dtype"), [(400, 160, "float32"), (15, 4, "complex128")])
def test_stft_and_back(pad_mode, frame, hop, dtype, device):
    x = noise((2, 30001), dtype)
    padded = np.pad(x, [(0, 0), (frame // 2,) * 2], **{"mode": "reflect", **PADS[pad_mode]})
    frames = sliding_window_view(padded, frame, axis=1)[:, ::hop] * scipy.signal.get_window(
        "hann", frame
    )
    spectra = surefft.stft(x, frame, hop, pad_mode=pad_mode, device=device)
    check(
        spectra, (np.fft.fft if "complex" in dtype else np.fft.rfft)(frames).astype(spectra.dtype)
    )
    back = surefft.istft(spectra, frame, hop, 30001, device=device)
    check(back, x)
    assert np.array_equal(back, surefft.istft(spectra, frame, hop, 30001, workers=1, device=device))


def test_the_inverse_of_changed_spectra_is_scipys(device):
    spectra, window = noise((30, 33), "complex128"), scipy.signal.get_window("tukey", 50)
    expected = scipy.signal.istft(
        spectra.T / window.sum(), window=window, noverlap=30, nperseg=50, nfft=64
    )[1]
    check(surefft.istft(spectra, 50, 20, window=window, n=64, device=device), expected)
    longer = surefft.istft(spectra, 50, 20, 700, window=window, n=64, device=device)
    check(longer[:580], expected)
    assert longer[604] != 0
    assert not longer[605:].any()


def test_axes_and_outputs():
    x = noise((3, 100, 2))
    spectra = surefft.stft(x, 16, axis=1, center=False, window="hamming", norm="ortho")
    check(
        spectra,
        surefft.spectrogram(x, 16, axis=1, window="hamming", norm="ortho", output="complex"),
    )
    out = np.empty((2, 96, 3)).T
    assert (
        surefft.istft(spectra, 16, axis=1, center=False, window="hamming", norm="ortho", out=out)
        is out
    )
    check(out, x[:, :96])
    assert surefft.istft(surefft.stft(x[:0], 16, axis=1), 16, axis=1).shape == (0, 96, 2)


@pytest.mark.parametrize("dtype", ["float64", "complex128", "int16"])
def test_czt_and_zoom_are_scipys(dtype, device):
    x = (100 * noise((40, 3), "complex128" if "complex" in dtype else "float64")).astype(dtype)
    check(surefft.czt(x, axis=0, device=device), np.fft.fft(x, axis=0))
    calls = [
        ("czt", (25, 0.999 * np.exp(-0.1j), 0.9 + 0.3j), {}),
        ("czt", (1,), {}),
        ("zoom_fft", (0.5,), {}),
        ("zoom_fft", ([-3, 7.5], 61), {"fs": 44.1, "endpoint": True}),
    ]
    for name, arguments, options in calls:
        ours = getattr(surefft, name)(x, *arguments, axis=0, device=device, **options)
        theirs = getattr(scipy.signal, name)(x, *arguments, axis=0, **options)
        assert ours.shape == theirs.shape
        assert np.linalg.norm(ours - theirs) < 1e-13 * np.linalg.norm(theirs)
    check(surefft.czt([3.0], 4, device=device), np.full(4, 3, complex))


def test_a_long_zoom_keeps_its_angles(device):
    """The phase of the last sample is 10^5 turns, of which a double would lose five digits."""
    x = np.zeros(200001)
    x[-1] = 1
    turns = [(Fraction(20000) + Fraction(k, 7)) * 200000 / 44100 % 1 for k in range(700)]
    check(
        surefft.zoom_fft(x, [20000, 20100], 700, fs=44100, device=device),
        np.exp(-2j * np.pi * np.array(turns, float)),
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: surefft.stft(noise(100), 16, pad_mode="mirror"), "pad_mode"),
        (lambda: surefft.stft(noise(8), 16), "at least 9"),
        (lambda: surefft.stft(noise(8), 16, center=False), "too few"),
        (lambda: surefft.stft(noise(100), 16, 0), "at least 1"),
        (lambda: surefft.istft(noise((5, 9), "complex64"), 16, 16), "cannot be inverted"),
        (lambda: surefft.istft(noise((5, 9), "complex64"), 16, center=False), "cannot be inverted"),
        (lambda: surefft.istft(noise((9, 5), "complex64"), 16), "9 or 16 bins"),
        (lambda: surefft.czt(noise(8), 0), "at least 1"),
        (lambda: surefft.czt(noise(8), w=0), "not 0"),
        (lambda: surefft.czt(noise(800), w=0.9), "would lose"),
        (lambda: surefft.zoom_fft(noise(8), [1, 2, 3]), "one or two"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("pad_mode", ["reflect", "constant", "replicate", "circular"])
def test_stft_is_pytorchs(pad_mode):
    """A window that is being learnt takes another way, with the same values."""
    torch = pytest.importorskip("torch")
    x = torch.tensor(noise((2, 3, 500)), device=DEVICE)
    fixed = torch.hann_window(40, dtype=x.dtype)
    theirs = torch.stft(
        x.flatten(0, 1), 40, 16, window=fixed.to(DEVICE), pad_mode=pad_mode, return_complex=True
    )
    expected = theirs.mT.unflatten(0, (2, 3))
    for window in ("hann", fixed, fixed.to(DEVICE).clone().requires_grad_()):
        ours = surefft.stft(x.movedim(2, 0), 40, 16, window=window, pad_mode=pad_mode, dim=0)
        check(ours.movedim((0, 1), (2, 3)).numpy(force=True), expected.numpy(force=True))
        back = surefft.istft(ours, 40, 16, 500, window=window, dim=0)
        check(back.movedim(0, 2).numpy(force=True), x.numpy(force=True))


@needs_gpu
def test_stft_through_a_gpu():
    x = noise((2, 100), "float32")
    check(surefft.istft(surefft.stft(x, 8, device=DEVICE), 8, device=DEVICE), x)


def test_the_ambient_noise_study(tmp_path, monkeypatch, capsys):
    pytest.importorskip("matplotlib", reason="the example draws with Matplotlib")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(Path(__file__).parents[2] / "examples/ambient_noise.py", run_name="__main__")
    assert capsys.readouterr().out == "45 pairs of 111 to 141 windows: 3.00 km/s\n"
    assert Path("moveout.png").read_bytes().startswith(b"\x89PNG")
