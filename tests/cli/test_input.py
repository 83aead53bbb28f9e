"""Every numeric .npy file is read, and anything else is refused with its cause."""

import io
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import (
    assert_close,
    assert_matches_numpy,
    assert_refused,
    random_array,
    surefft,
    transform,
)


def saved(values, save=np.save):
    stream = io.BytesIO()
    save(stream, values)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + data


def with_shape(shape, dtype="<f8"):
    return with_header(
        f"{{'descr': '{dtype}', 'fortran_order': False, 'shape': {shape}}}", b"0" * 8
    )


VALUES = random_array((4, 6), "f8")
GOOD = saved(VALUES)
TYPES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
BAD = [
    ("is empty", b""),
    ("is text", b"1.0, 2.0\n3.0, 4.0\n"),
    ("is text", b"0       1.5\n" * 200000),
    ("is an HDF5 file, not a .npy file", b"\x89HDF\r\n\x1a\n"),
    ("is a MATLAB .mat file", b"MATLAB 5.0 MAT-file, Platform: posix".ljust(124) + b"\0\1IM"),
    ("is a miniSEED file", b"000001D ANMO 00BHZIU\x07\xda\0\1"),
    ("is a FITS file", b"SIMPLE  =                    T".ljust(2880) + b"\0"),
    ("is an EDF file", b"0".ljust(256 * 300) + b"\0"),
    ("libsndfile cannot read in.npy", b"RIFF\x24\0\0\0WAVEfmt "),
    ("is not a .npy file", b"C 1 CLIENT".ljust(3200) + b"\0"),
    ("is not a .npy file", b"P5\n2 1\n255\n\0\xff"),
    (".npz", saved(VALUES, np.savez)),
    ("version 4.0", GOOD[:6] + b"\4" + GOOD[7:]),
    ("promises 192 bytes of data, and it holds 191", GOOD[:-1]),
    ("bytes after its array", GOOD + GOOD),
    ("promises 8000000000000000 bytes", with_shape((10**5,) * 3)),
    ("more than 2^63 bytes", with_shape((2**32, 2**32))),
    ("header of 4294967295 bytes", b"\x93NUMPY\2\0\xff\xff\xff\xff"),
    ("damaged header", with_shape((10**30,))),
    ("damaged header", with_shape((-1,))),
    ("damaged header", with_shape((1,) * 65)),
    ("damaged header", with_shape("(1 1)")),
    ("damaged header", with_header("{'descr': '<f8', 'shape': (1,)}", b"0" * 8)),
    ("damaged header", with_header("{'descr': '<f8")),
    ("long double", with_shape((1,), "<f16")),
    ("long double", with_shape((1,), "<c32")),
    ("unknown type", with_shape((1,), "<i3")),
    ("Python objects", saved(np.array([1, None]))),
    ("structured", saved(np.zeros(3, [("a", "f4"), ("b", "f4")]))),
    ("strings", saved(np.array(["one"]))),
    ("strings", saved(np.array([b"one"]))),
    ("dates", saved(np.zeros(3, "datetime64[s]"))),
]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", TYPES)
def test_types(order, name):
    command = "fft" if order == ">" or name[0] == "c" else "rfft"
    assert_matches_numpy(command, random_array((5, 14), order + name))


def test_every_float16():
    values = np.arange(2**16, dtype="u2").view("f2").reshape(-1, 1)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(transform("fft", values, axes=[1]).real, values.astype("f4"))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_versions(version):
    with open("in.npy", "wb") as stream:
        np.lib.format.write_array(stream, VALUES, (version, 0))
    surefft("fft", "in.npy", "-o", "out.npy")
    assert_close(np.load("out.npy"), np.fft.fftn(VALUES))


def test_header_of_another_writer():
    header = '{"shape":(4L,6L,),"fortran_order":False,"descr":"<f8"}\n'
    Path("in.npy").write_bytes(with_header(header, VALUES.astype("<f8").tobytes()))
    surefft("fft", "in.npy", "-o", "out.npy")
    assert_close(np.load("out.npy"), np.fft.fftn(VALUES))


def test_pipe():
    values = random_array((2, 20000), "f8")
    surefft("fft", "/dev/stdin", "-o", "out.npy", "--n", "8", input=saved(values))
    assert_close(np.load("out.npy"), np.fft.fft(values, 8))
    assert_refused("truncated", "fft", "/dev/stdin", input=GOOD[:-1])


def test_pipe_that_claims_petabytes():
    """The pipe stays open, so only a refusal that comes before the data can end the command."""
    source, sink = os.pipe()
    os.write(sink, with_shape((10**5,) * 3))
    assert_refused("too little space", "fft", "/dev/stdin", stdin=source)
    os.write(sink, with_shape((10**5,) * 3))
    words = ["fft", "/dev/stdin", "-o", "/dev/null"]
    assert "too little memory" in surefft(*words, status=1, stdin=source)
    os.close(source)
    os.close(sink)


@pytest.mark.parametrize(("cause", "contents"), BAD, ids=[cause for cause, _ in BAD])
def test_bad_file(cause, contents):
    Path("in.npy").write_bytes(contents)
    assert_refused(cause, "fft", "in.npy")


@pytest.mark.parametrize("length", [3, 6, 7, 9, 10, 60, 127, 128])
def test_truncated(length):
    Path("in.npy").write_bytes(GOOD[:length])
    assert_refused("in.npy is truncated", "fft", "in.npy")


def test_not_a_file():
    assert_refused("No such file", "fft", "absent.npy")
    assert_refused("Is a directory", "fft", ".")
