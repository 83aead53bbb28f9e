"""Raw numbers, sound files and standard streams give the same result as a .npy file does."""

import ctypes
import io
import os
import pty
import struct
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from harness import COMMAND, assert_close, assert_refused, random_array, surefft

SAMPLES = random_array((600, 2), "i2")
CHANNELS = SAMPLES.T / 2**15
WAV, AIFF, RF64, FLAC, OGG = 0x10000, 0x20000, 0x220000, 0x170000, 0x200000
CAF, AU, WAVE64, SPHERE = 0x180000, 0x30000, 0xB0000, 0x70000
PCM_16, PCM_24, PCM_32, VORBIS = 2, 3, 4, 0x60


def run(line, output="out.npy", **options):
    surefft(*line.split(), "-o", output, "--device", "cpu", **options)
    return np.load(output) if output.endswith(".npy") else Path(output).read_bytes()


def run_with_note(line, output="out.npy"):
    words = [COMMAND, *line.split(), "-o", output, "--device", "cpu"]
    return subprocess.run(words, capture_output=True, check=True, text=True, timeout=300).stderr


def wav(samples, rate=8000):
    stream = io.BytesIO()
    with wave.open(stream, "wb") as writer:
        writer.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return stream.getvalue()


def encoded(code):
    """Returns SAMPLES in one of libsndfile's formats."""
    library = ctypes.CDLL("libsndfile.so.1")
    library.sf_open.restype = ctypes.c_void_p
    info = ctypes.create_string_buffer(struct.pack("q6i", 0, 8000, 2, code, 0, 0, 0))
    handle = ctypes.c_void_p(library.sf_open(b"encoded", 0x20, info))
    assert library.sf_writef_short(handle, SAMPLES.tobytes(), ctypes.c_int64(600)) == 600
    assert library.sf_close(handle) == 0
    return Path("encoded").read_bytes()


@pytest.mark.parametrize(
    ("line", "dtype", "shape"),
    [
        ("fft", "complex64", "30,40"),
        ("ifft", ">c16", "-1,40"),
        ("rfft", "int16", "30,-1"),
        ("irfft", "complex128", "-1,40"),
        ("dct", ">f4", "30,40"),
        ("dst", "uint8", "30,40"),
        ("correlate", "float32", "-1,40"),
        ("spectrum", "float64", "30,40"),
        ("convolve", "<i4", "30,40"),
    ],
)
def test_raw(line, dtype, shape):
    values = random_array((30, 40), dtype)
    np.save("in.npy", values)
    values.tofile("in.raw")
    other = "in.npy" if line == "convolve" else ""
    output = "out.png" if line == "spectrum" else "out.npy"
    expected = run(f"{line} in.npy {other}", output)
    options = f"{other} --dtype {dtype} --shape {shape}"
    assert np.array_equal(run(f"{line} in.raw {options}", output), expected)
    assert np.array_equal(run(f"{line} - {options}", output, input=values.tobytes()), expected)


def test_raw_is_one_line_by_default_and_may_be_mapped():
    CHANNELS[0].tofile("in.raw")
    assert_close(run("rfft in.raw --dtype float64 --memory-limit 1K"), np.fft.rfft(CHANNELS[0]))


@pytest.mark.parametrize(
    ("options", "contents", "status", "cause"),
    [
        (
            "--dtype int16 --shape 3,4",
            bytes(26),
            1,
            "has 26 bytes, but --dtype and --shape need 24",
        ),
        ("--dtype int16 --shape -1,4", bytes(26), 1, "need a multiple of 8"),
        ("--dtype int16 --shape 4611686018427387904,4", bytes(8), 1, "too large"),
        ("--dtype int16", b"", 1, "is empty"),
        ("--dtype int16", wav(SAMPLES[:4]), 1, "is a WAV file, and --dtype is for raw"),
        ("--dtype int16", b"\x93NUMPY\1\0", 1, "is a .npy file, and --dtype is for raw"),
        ("--dtype float32", b"1,2\n3,4\n", 1, "is text"),
        *[
            ("--dtype int16", ("t,\xb5V\n" + "1,2\n" * 20).encode(encoding), 1, "is text")
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "latin-1")
        ],
        ("", "1,\u22122\n".encode(), 1, "is text"),
        ("", np.float32([0.1] * 100).tobytes(), 1, "give --dtype"),
        ("", np.float64([1 / 3] * 100).tobytes(), 1, "give --dtype"),
        ("", np.int16([-257] + [0] * 99).tobytes(), 1, "give --dtype"),
        ("", np.int16([-1, 144] * 500).tobytes(), 1, "give --dtype"),
        ("", np.int16([1025, 144] * 500).tobytes(), 1, "give --dtype"),
        ("--dtype float", b"", 2, "--dtype takes"),
        ("--shape 4", b"", 2, "also needs --dtype"),
        ("--dtype int16 --shape -1,-1", b"", 2, "at most one -1"),
        ("--dtype int16 --shape 3x4", b"", 2, "between commas"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_raw_refusals(options, contents, status, cause):
    Path("in").write_bytes(contents)
    assert_refused(cause, "fft", "in", *options.split(), status=status)
    assert_refused(cause, "fft", "-", *options.split(), status=status, input=contents)


def test_pipe_with_no_end():
    with subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE) as zeros:
        assert_refused("more than 1 GiB", "fft", "-", "--dtype", "int16", stdin=zeros.stdout)


def streamed_wav():
    """A program that writes to a pipe cannot go back to fill in the sizes."""
    clean = wav(SAMPLES)
    return clean[:4] + b"\xff" * 4 + clean[8:40] + b"\xff" * 4 + clean[44:]


def tagged_wav():
    body = wav(SAMPLES)[8:] + b"LIST\x10\0\0\0INFOINAM\4\0\0\0one\0"
    return b"RIFF" + struct.pack("<I", len(body)) + body


def streamed_flac():
    """A count of 0 samples stands for an unknown one."""
    clean = encoded(FLAC | PCM_16)
    return clean[:22] + bytes(4) + clean[26:]


SOUNDS = {
    "wav": lambda: wav(SAMPLES),
    "streamed wav": streamed_wav,
    "tagged wav": tagged_wav,
    "24 bits": lambda: encoded(WAV | PCM_24),
    "rf64": lambda: encoded(RF64 | PCM_32),
    "aiff": lambda: encoded(AIFF | PCM_16),
    "caf": lambda: encoded(CAF | PCM_16),
    "au": lambda: encoded(AU | PCM_16),
    "wave64": lambda: encoded(WAVE64 | PCM_16),
    "sphere": lambda: encoded(SPHERE | PCM_16),
    "flac": lambda: encoded(FLAC | PCM_16),
    "streamed flac": streamed_flac,
    "tagged flac": lambda: b"ID3\3\0\0\0\0\0\x20" + bytes(32) + encoded(FLAC | PCM_16),
}


@pytest.mark.parametrize("name", SOUNDS)
def test_sound(name):
    contents = SOUNDS[name]()
    Path("in").write_bytes(contents)
    expected = np.fft.rfft(CHANNELS)
    assert_close(run("rfft in"), expected)
    assert_close(run("rfft -", input=contents), expected)
    with open("in", "rb") as stream:
        assert_close(run("rfft -", stdin=stream), expected)


def test_lossy_sound():
    assert run("rfft -", input=encoded(OGG | VORBIS)).shape == (2, 301)


def test_sound_in_each_subcommand():
    Path("stereo.wav").write_bytes(wav(SAMPLES))
    Path("left.wav").write_bytes(wav(SAMPLES[:, :1]))
    Path("right.wav").write_bytes(wav(SAMPLES[:, 1:]))
    np.save("right.npy", CHANNELS[1])
    left, right = CHANNELS
    assert_close(run("rfft left.wav"), np.fft.rfft(left))
    assert_close(run("fft stereo.wav --axes 0,1"), np.fft.fft2(CHANNELS))
    assert_close(
        run("rfft stereo.wav --frame 200 --hop 200"), np.fft.rfft(CHANNELS.reshape(2, 3, 200))
    )
    lags = np.correlate(left, right, "full")[None]
    assert_close(run("correlate stereo.wav"), lags, 2)
    assert_close(run("correlate left.wav --with right.wav"), lags, 2)
    filtered = np.array([np.convolve(channel, right) for channel in CHANNELS])
    assert_close(run("convolve stereo.wav right.npy"), filtered, 2)
    assert_close(run("convolve right.wav stereo.wav"), filtered, 2)
    squares = np.array([np.convolve(channel, channel) for channel in CHANNELS])
    assert_close(run("convolve stereo.wav stereo.wav"), squares, 2)
    picture = run("spectrum right.npy --rate 8000", "out.png")
    assert picture != run("spectrum right.npy", "out.png")
    assert run("spectrum right.wav", "out.png") == picture
    assert run("spectrum stereo.wav --channel 1", "out.png") == picture


def test_sound_refusals():
    Path("in.wav").write_bytes(wav(SAMPLES))
    Path("fast.wav").write_bytes(wav(SAMPLES, 16000))
    assert_refused("8000 Hz, and fast.wav at 16000 Hz", "convolve", "in.wav", "fast.wav")
    assert_refused("resample", "correlate", "in.wav", "--with", "fast.wav")
    assert_refused("has 2 channels", "spectrum", "in.wav", "--channel", "2", output="out.png")
    assert_refused("only the time axis", "fft", "in.wav", "--n", "2,8")
    assert_refused("no samples", "fft", "-", input=wav(SAMPLES[:0]))
    assert_refused("is truncated", "fft", "-", input=encoded(FLAC | PCM_16)[:-100])
    assert_refused("set TMPDIR", "fft", "in.wav", env={**os.environ, "TMPDIR": "absent"})


def test_only_sound_needs_libsndfile():
    Path("libsndfile.so.1").write_text("not a library")
    without = {**os.environ, "LD_LIBRARY_PATH": os.getcwd()}
    assert_refused("need libsndfile", "fft", "-", input=wav(SAMPLES), env=without)
    assert run("fft - --dtype int16", input=bytes(8), env=without).shape == (4,)


@pytest.mark.parametrize("line", ["fft -", "convolve in.npy -", "correlate -", "spectrum -"])
def test_standard_streams(line):
    np.save("in.npy", CHANNELS)
    run(line.replace("-", "in.npy"), "out")
    words = [COMMAND, *line.split(), "-o", "-", "--device", "cpu"]
    printed = subprocess.check_output(words, input=Path("in.npy").read_bytes(), timeout=300)
    assert printed == Path("out").read_bytes()
    assert sorted(os.listdir()) == ["in.npy", "out"]


def test_standard_stream_refusals():
    np.save("in.npy", CHANNELS)
    assert_refused("only once", "convolve", "-", "-", input=Path("in.npy").read_bytes())
    ours, theirs = pty.openpty()
    assert_refused("standard input is a terminal", "fft", "-", stdin=theirs)
    words = [COMMAND, "fft", "in.npy", "-o", "-"]
    done = subprocess.run(words, stdout=theirs, stderr=subprocess.PIPE, timeout=300)
    assert done.returncode == 1
    assert b"standard output is a terminal" in done.stderr
    os.close(theirs)
    os.close(ours)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("irfft a", "b.wav"),
        ("convolve a a", "b.CSV"),
        ("correlate a", "b.npy.gz"),
        ("spectrum a", "b.jpg"),
    ],
)
def test_extension_of_another_format(line, output):
    assert_refused("names another format", *line.split(), status=2, output=output)


@pytest.mark.parametrize("output", ["out.tmp", "out.wav.npy", "a.wav/out"])
def test_name_of_no_other_format(output):
    os.mkdir("a.wav")
    np.save("in.npy", CHANNELS)
    run("fft in.npy", output)
    assert_close(np.load(output), np.fft.fft2(CHANNELS))


def test_add_to_starts_a_stack():
    np.save("in.npy", SAMPLES.T // 256)
    once = run("correlate in.npy")
    for count in (1, 2):
        assert np.array_equal(run("correlate in.npy --add-to stack.npy", "stack.npy"), count * once)
    assert "starts a new stack" in run_with_note("correlate in.npy --add-to old.npy", "new.npy")
    assert np.array_equal(np.load("new.npy"), once)
    assert_refused("would replace out.npy", "correlate", "in.npy", "--add-to", "uot.npy")


@pytest.mark.parametrize("order", "CF")
def test_time_axis(order):
    np.save("tall.npy", np.asarray(CHANNELS.T, order=order))
    np.save("right.npy", CHANNELS[1])
    np.save("wide.npy", CHANNELS)
    assert_close(run("rfft tall.npy --time-axis 0"), np.fft.rfft(CHANNELS).T)
    filtered = np.array([np.convolve(channel, CHANNELS[1]) for channel in CHANNELS])
    assert_close(run("convolve tall.npy right.npy --time-axis -2"), filtered.T, 2)
    picture = run("spectrum right.npy", "out.png")
    assert run("spectrum tall.npy --time-axis 0 --channel 1", "out.png") == picture
    assert run("spectrum wide.npy --channel 1", "out.png") == picture
    stack = run("correlate wide.npy --with wide.npy --window 200")
    assert_close(run("correlate tall.npy --with tall.npy --window 200 --time-axis 0"), stack, 2)
    for axis in range(3):
        np.save("cut.npy", np.moveaxis(CHANNELS.reshape(2, 3, 200), 2, axis).copy(order))
        assert_close(run(f"correlate cut.npy --with cut.npy --time-axis {axis}"), stack, 2)
    assert_refused("has 2 dimensions", "correlate", "tall.npy", "--time-axis", "2")
    assert_refused("give one of them", "fft", "tall.npy", "--time-axis=0", "--axes=0", status=2)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("correlate tall.npy", "out.npy"),
        ("rfft tall.npy --frame 2", "out.npy"),
        ("convolve tall.npy line.npy", "out.npy"),
        ("spectrum broad.npy", "out.png"),
    ],
)
def test_note_on_samples_by_channels(line, output):
    np.save("tall.npy", CHANNELS.T)
    np.save("line.npy", np.ones(3))
    np.save("broad.npy", np.ones((600, 9)))
    note = run_with_note(line, output)
    assert "which looks like samples" in note
    assert "--time-axis 0" in note


def test_note_gives_the_size_of_the_result():
    np.save("tall.npy", CHANNELS.T)
    assert "179700 rows, and take 0.00431 GB" in run_with_note("correlate tall.npy")
    noted = np.load("out.npy")
    assert np.array_equal(run("correlate tall.npy --time-axis 1"), noted)
