"""`surefft spectrum`: its pictures show SciPy's powers, in the right places."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from harness import DEVICE, assert_refused, random_array, surefft


def draw(values, line=""):
    """Each pixel's place in the palette, which runs from dark to bright."""
    np.save("in.npy", values)
    surefft("spectrum", "in.npy", "-o", "out.png", "--device", DEVICE, *line.split())
    rest, chunks = Path("out.png").read_bytes(), {}
    assert rest.startswith(b"\x89PNG\r\n\x1a\n")
    rest = rest[8:]
    while rest:
        length, name = struct.unpack(">I4s", rest[:8])
        chunks[name] = chunks.get(name, b"") + rest[8 : 8 + length]
        rest = rest[12 + length :]
    width, height, bits, colours = struct.unpack(">IIBB", chunks[b"IHDR"][:10])
    assert (bits, colours) == (8, 3)
    brightness = np.frombuffer(chunks[b"PLTE"], "u1").reshape(256, 3) @ [0.3, 0.6, 0.1]
    assert (np.diff(brightness[::8]) > 0).all()
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "u1").reshape(height, width + 1)
    assert not rows[:, 0].any()  # no row is filtered
    return rows[:, 1:].astype(int)


def assert_shows(pixels, powers, decibels=100):
    levels = 255 * np.clip(1 + 10 * np.log10(powers / powers.max()) / decibels, 0, 1)
    enlarged = np.kron(levels, np.ones(np.floor_divide(pixels.shape, powers.shape)))
    assert enlarged.shape == pixels.shape
    assert abs(pixels - enlarged).max() <= 0.501


def plane_powers(image):
    return abs(np.fft.fftshift(np.fft.fft2(image.astype(complex)))) ** 2


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["i2", "c8"])
@pytest.mark.parametrize("shape", [(2000,), (2000, 1), (1, 2000)])
def test_spectrogram(dtype, shape):
    x = random_array(2000, dtype)
    frames = np.lib.stride_tricks.sliding_window_view(x, 50)[::20]
    bins = np.fft.fft(frames * scipy.signal.get_window("hann", 50))
    bins = np.fft.fftshift(bins, 1) if dtype == "c8" else bins[:, :26]
    pixels = draw(x.reshape(shape), "--frame 50 --hop 20 --range 40")
    assert_shows(pixels, abs(bins.T[::-1]) ** 2, 40)


@pytest.mark.parametrize("samples", [3000, 3000000])
def test_a_chirp_rises_by_default(samples):
    time = np.arange(samples)
    pixels = draw(np.cos(np.pi / 2 * time * time / samples).astype("f4"))
    assert all(512 <= side <= 2048 for side in pixels.shape)
    across = np.linspace(0, 1, pixels.shape[1])
    assert abs(1 - pixels.argmax(axis=0) / len(pixels) - across).max() < 0.06


@pytest.mark.parametrize("order", "CF")
def test_image(order):
    image = np.asarray(random_array((45, 70), "u1"), order=order)
    pixels = draw(image)
    assert pixels.shape == (45 * 8, 70 * 8)
    assert_shows(pixels, plane_powers(image))
    window = np.outer(*(scipy.signal.get_window("blackman", n) for n in image.shape))
    assert_shows(draw(image, "--window blackman"), plane_powers(image * window))


@pytest.mark.parametrize("order", "CF")
def test_volume(order):
    volume = np.asarray(random_array((20, 11, 31), "f4"), order=order)
    assert_shows(draw(volume), plane_powers(volume[:, 5]))
    assert_shows(draw(volume, "--axis 0"), plane_powers(volume[10]))
    assert_shows(draw(volume[None], "--axis -1"), plane_powers(volume[..., 15]))


def test_a_large_picture_keeps_a_narrow_peak():
    wave = np.exp(2j * np.pi * 1001 / 6000 * np.arange(6000)) * np.ones((6, 1))
    pixels = draw(wave)
    assert pixels.shape == (2, 2000)
    assert np.argwhere(pixels).tolist() == [[1, 4001 // 3]]


def test_extreme_values():
    assert not draw(np.zeros((4, 4))).any()
    assert draw(np.full(2, 3e38, "f4")).max() == 255


@pytest.mark.parametrize(
    ("values", "line", "status", "cause"),
    [
        (np.ones(0), "", 1, "is empty"),
        (np.ones((1, 1)), "", 1, "has none"),
        (np.ones((2, 2, 2, 2)), "", 1, "has more"),
        (np.array([1, 2, np.nan, 4]), "", 1, "NaN"),
        (np.ones(8), "--frame 9", 1, "has 8 samples"),
        (np.ones((4, 4)), "--frame 2", 1, "for a signal"),
        (np.ones((4, 4)), "--axis 0", 1, "for a volume"),
        (np.ones((4, 4, 4)), "--axis 3", 1, "none of the volume's"),
        (np.ones((4, 4, 4)), "--axis 0,1", 2, "one axis"),
        (np.ones(8), "--range 0", 2, "--range takes"),
    ],
)
def test_refusals(values, line, status, cause):
    np.save("in.npy", values)
    assert_refused(cause, "spectrum", "in.npy", *line.split(), status=status, output="out.png")


def test_only_pictures_need_libpng():
    np.save("in.npy", np.ones(8))
    Path("libpng16.so.16").write_text("not a library")
    without = {**os.environ, "LD_LIBRARY_PATH": os.getcwd()}
    assert_refused("need libpng", "spectrum", "in.npy", env=without, output="out.png")
    surefft("fft", "in.npy", "-o", "out.npy", "--device", "cpu", env=without)
