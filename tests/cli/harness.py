"""Runs the command, and compares what it writes with NumPy's result in double precision."""

import math
import os
import pty
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("SUREFFT_COMMAND", ROOT / "build/bin/surefft")).resolve()
DATA = Path(os.environ.get("SUREFFT_DATA", ROOT / "../shared/data")).resolve()
DEVICE = os.environ.get("SUREFFT_TEST_DEVICE", "cpu")


def surefft(*words, status=0, **options):
    """Runs the command, checks its exit status, and returns what it printed."""
    done = subprocess.run([COMMAND, *words], capture_output=True, timeout=300, **options)
    printed, complaint = done.stdout.decode(errors="replace"), done.stderr.decode()
    assert done.returncode == status, printed + complaint
    assert bool(complaint) == (status != 0), complaint
    return printed + complaint


def shown_on_a_terminal(*words):
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, *words], stderr=theirs, check=True, timeout=300)
    os.write(theirs, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(ours, 4096)
    os.close(theirs)
    os.close(ours)
    return shown.decode()


def random_array(shape, dtype):
    dtype = np.dtype(dtype)
    generator = np.random.default_rng(1)
    if dtype.kind in "iu":
        limits, native = np.iinfo(dtype), dtype.newbyteorder("=")
        return generator.integers(limits.min, limits.max, shape, native, True).astype(dtype)
    values = generator.standard_normal(shape)
    if dtype.kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    return np.asarray(values > 0 if dtype.kind == "b" else values).astype(dtype)


def flags(**options):
    words = []
    for name, value in options.items():
        words += [f"--{name}", value if isinstance(value, str) else ",".join(map(str, value))]
    return words


def reference(command, values, axes=None, n=None, norm=None):
    """Spells out two rules for `s`: NumPy 2 deprecates the first, and 1 lacks the second."""
    if n is not None:
        axes = axes or range(-len(n), 0)
        n = [values.shape[axes[i]] if length == -1 else length for i, length in enumerate(n)]
    wide = values.astype(complex if values.dtype.kind == "c" else float)
    return getattr(np.fft, command + "n")(wide, n, axes, norm)


def assert_close(result, expected, transforms=1):
    """Twice the contract's bound: NumPy has an error of its own, and small arrays scatter more."""
    assert result.shape == expected.shape
    unit = 2 * 2**-24 if result.real.dtype == np.float32 else 3 * 2**-53
    bound = 2 * transforms * unit * math.sqrt(1 + math.log2(max(result.size, 1)))
    assert np.linalg.norm((result - expected).ravel()) <= bound * np.linalg.norm(expected.ravel())


def assert_close_in_half(result, expected):
    assert result.dtype == np.float16
    assert np.linalg.norm(result - expected) <= 2**-12 * np.linalg.norm(expected)


def transform(command, values, **options):
    np.save("in.npy", values)
    surefft(command, "in.npy", "-o", "out.npy", "--device", DEVICE, *flags(**options))
    return np.load("out.npy")


def result_of(line, *arrays, device=DEVICE):
    """Runs a command line on the arrays."""
    names = [f"in{index}.npy" for index in range(len(arrays))]
    for name, values in zip(names, arrays):
        np.save(name, values)
    surefft(*line.split(), *names, "-o", "out.npy", "--device", device)
    return np.load("out.npy")


def assert_matches_numpy(command, values, **options):
    result = transform(command, values, **options)
    single = values.dtype.str[1:] in ("f2", "f4", "c8")
    real_type, complex_type = (np.float32, np.complex64) if single else (float, complex)
    assert result.dtype == (real_type if command == "irfft" else complex_type)
    assert_close(result, reference(command, values, **options))


def assert_refused(cause, *words, status=1, output="out.npy", **options):
    """The command must name the cause, and change neither the directory nor an earlier output."""
    Path(output).write_bytes(b"earlier")
    before = sorted(os.listdir())
    assert cause in surefft(*words, "-o", output, status=status, **options)
    assert Path(output).read_bytes() == b"earlier"
    assert sorted(os.listdir()) == before
