"""`surefft spectrum`: its pictures show SciPy's powers, in the right places."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.signal
from harness import DEVICE, assert_refused, random_array, surefft

LEFT, TOP = 100, 24  # where the first panel starts
BLACK, WHITE = 0, 255


def draw_whole(values, line=""):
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


def panels_of(pixels):
    """The rows and the columns within each panel's border."""
    columns = slice(LEFT, LEFT + np.argmax(pixels[TOP + 1, LEFT:] == WHITE) - 1)
    changes = np.flatnonzero(np.diff((pixels[:, columns] != WHITE).all(axis=1)))
    return [(slice(top + 2, bottom), columns) for top, bottom in changes.reshape(-1, 2)]


def draw(values, line=""):
    pixels = draw_whole(values, line)
    return np.vstack([pixels[panel] for panel in panels_of(pixels)])


def assert_shows(pixels, powers, decibels=100):
    levels = 254 * np.clip(1 + 10 * np.log10(powers / powers.max()) / decibels, 0, 1)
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
@pytest.mark.parametrize("tall", [False, True])
def test_a_panel_for_each_channel(order, tall):
    x = random_array((3, 2000), "f8") * [[1], [0.1], [3]]
    frames = np.lib.stride_tricks.sliding_window_view(x, 50, 1)[:, ::20]
    powers = abs(np.fft.rfft(frames * scipy.signal.get_window("hann", 50))) ** 2
    pixels = draw((x.T if tall else x).copy(order), "--frame 50 --hop 20")
    assert_shows(pixels, np.vstack([power.T[::-1] for power in powers]))


def test_ticks_and_the_colour_bar():
    """A tone of 20 Hz sounds at 30 s, and so lies where two ticks meet."""
    time = np.arange(6400) / 100
    tone = np.cos(2 * np.pi * 20 * time) * np.exp(-((time - 30) ** 2))
    pixels = draw_whole(tone, "--rate 100 --frame 100 --hop 10")
    ((rows, columns),) = panels_of(pixels)
    panel = pixels[rows, columns]
    y, x = np.argwhere(panel == panel.max()).mean(axis=0)
    hertz = np.flatnonzero(pixels[rows, LEFT - 3] == BLACK)[::-1]  # from 0, in steps of 5
    seconds = np.flatnonzero(pixels[rows.stop + 3, columns] == BLACK)  # from 10, in steps of 10
    assert (len(hertz), len(seconds)) == (11, 6)
    assert abs(hertz[4] - y) <= 1
    assert abs(seconds[2] - x) <= 1
    assert pixels[TOP : TOP + 255, columns.stop + 30].tolist() == list(range(254, -1, -1))
    assert (pixels[:, :20] == BLACK).any()
    assert (pixels[rows.stop + 26 :] == BLACK).any()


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
    pixels = draw(wave, "--image")
    assert pixels.shape == (2, 2000)
    assert np.argwhere(pixels).tolist() == [[1, 4001 // 3]]


def test_extreme_values():
    assert not draw(np.zeros((4, 4))).any()
    assert draw(np.full(2, 3e38, "f4")).max() == 254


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
        (np.ones((33, 40)), "--rate 1", 1, "choose one with --channel"),
        (np.ones((4, 4)), "--rate 1 --image", 2, "not for --image"),
        (np.ones(8), "--rate 1e-300", 2, "--rate must"),
        (np.ones(8), "--range 0", 2, "--range takes"),
    ],
)
def test_refusals(values, line, status, cause):
    np.save("in.npy", values)
    assert_refused(cause, "spectrum", "in.npy", *line.split(), status=status, output="out.png")


def test_only_pictures_need_libgd():
    np.save("in.npy", np.ones(8))
    Path("libgd.so.3").write_text("not a library")
    without = {**os.environ, "LD_LIBRARY_PATH": os.getcwd()}
    assert_refused("need libgd", "spectrum", "in.npy", env=without, output="out.png")
    surefft("fft", "in.npy", "-o", "out.npy", "--device", "cpu", env=without)
