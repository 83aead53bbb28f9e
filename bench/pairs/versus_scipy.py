"""Times all pairs of a recording on the CPU beside vectorised SciPy, and compares the results.

usage: versus_scipy.py build/lib/libsurefft.so CHANNELS.npy

Both start from float64 in memory, allocate their result, and use every core; surefft's time
includes its planning. They take turns, and each time is the median of 11. The SciPy versions
transform each window once and sum windows by a matrix product for each bin, which is far faster
than scipy.signal's own functions: those are timed once, a channel against all later ones at a time.
"""

from __future__ import annotations

import ctypes as c
import os
import statistics
import sys
import time
from functools import partial
from typing import Any, Callable

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, signal

Array = NDArray[Any]
LAGS, COHERENCE, F64, REMOVE_MEAN = 0, 3, 1, 1 << 18
WINDOW, STEP, RUNS = 256, 128, 11
THREADS = len(os.sched_getaffinity(0))
HANN = signal.get_window("hann", WINDOW)


class Problem(c.Structure):
    """surefft_pairs_problem."""

    _fields_ = (
        ("size", c.c_size_t),
        ("output", c.c_int),
        ("precision", c.c_int),
        ("set_and_order", c.c_int * 2),
        ("flags", c.c_uint32),
        ("reserved", c.c_uint32),
        ("shape", c.c_int64 * 4),
        ("strides", c.c_int64 * 6),
        ("lag_and_length", c.c_int64 * 2),
        ("taper", c.c_void_p),
        ("taper_count", c.c_int64),
        ("list", c.c_int64 * 2),
        ("device", c.c_char_p),
        ("workspace_limit", c.c_size_t),
        ("threads", c.c_int64),
    )


def buffer_of(values: Array) -> c.Array[c.c_size_t]:
    return (c.c_size_t * 5)(5 * c.sizeof(c.c_size_t), values.ctypes.data, values.nbytes)


def ours(library: c.CDLL, output: int, windowed: bool, x: Array) -> Array:
    channels, total = x.shape
    windows, samples = ((total - WINDOW) // STEP + 1, WINDOW) if windowed else (1, total)
    problem = Problem(c.sizeof(Problem), output, F64, device=b"cpu", threads=THREADS)
    problem.shape = (channels, 0, windows, samples)
    problem.strides = (total, STEP, 1)
    if windowed:
        problem.flags, problem.taper, problem.taper_count = REMOVE_MEAN, HANN.ctypes.data, WINDOW
    row = 2 * samples - 1 if output == LAGS else samples // 2 + 1
    result = np.empty((channels * (channels - 1) // 2, row))
    plan = c.c_void_p()
    failed = library.surefft_pairs_create(c.byref(problem), c.byref(plan))
    if failed or library.surefft_pairs_run(plan, buffer_of(x), buffer_of(result), None):
        sys.exit(library.surefft_last_error().decode())
    library.surefft_pairs_destroy(plan)
    return result


def windows_of(x: Array) -> Array:
    windows = sliding_window_view(x, WINDOW, axis=1)[:, ::STEP]
    return np.asarray((windows - windows.mean(2, keepdims=True)) * HANN)


def cross_spectra(x: Array, length: int) -> Array:
    """Bins by channels by channels."""
    spectra = np.ascontiguousarray(fft.rfft(windows_of(x), length).transpose(2, 0, 1))
    return np.asarray(spectra @ spectra.conj().transpose(0, 2, 1))


def unwrap(products: Array, length: int, samples: int) -> Array:
    circular = fft.irfft(products, length)
    return np.concatenate([circular[:, length - samples + 1 :], circular[:, :samples]], axis=1)


def whole_lags(x: Array) -> Array:
    i, j = np.triu_indices(len(x), 1)
    length = fft.next_fast_len(2 * x.shape[1] - 1, real=True)
    spectra = fft.rfft(x, length)
    return unwrap(spectra[i] * spectra.conj()[j], length, x.shape[1])


def windowed_lags(x: Array) -> Array:
    i, j = np.triu_indices(len(x), 1)
    return unwrap(cross_spectra(x, 2 * WINDOW)[:, i, j].T, 2 * WINDOW, WINDOW)


def coherence(x: Array) -> Array:
    i, j = np.triu_indices(len(x), 1)
    sums = cross_spectra(x, WINDOW)
    powers, products = sums.diagonal(0, 1, 2).real, sums[:, i, j]
    return np.asarray(((products.real**2 + products.imag**2) / (powers[:, i] * powers[:, j])).T)


def signal_lags(windows: Array) -> Array:
    return np.vstack(
        [
            signal.fftconvolve(windows[k : k + 1], windows[k + 1 :, :, ::-1], axes=2).sum(1)
            for k in range(len(windows) - 1)
        ]
    )


def signal_coherence(x: Array) -> Array:
    return np.vstack([signal.coherence(x[k], x[k + 1 :])[1] for k in range(len(x) - 1)])


def timed(work: Callable[[Array], Array], x: Array) -> tuple[float, Array]:
    # BLAS's threads spin for a while after their work, and would hold a core.
    time.sleep(0.2)
    start = time.perf_counter()
    result = work(x)
    return 1e3 * (time.perf_counter() - start), result


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    library = c.CDLL(sys.argv[1])
    library.surefft_last_error.restype = c.c_char_p
    x = np.ascontiguousarray(np.load(sys.argv[2]), dtype=float)
    cases: list[tuple[str, int, bool, Callable[[Array], Array], Callable[[Array], Array]]] = [
        ("lags", LAGS, False, whole_lags, lambda x: signal_lags(x[:, None])),
        ("windowed lags", LAGS, True, windowed_lags, lambda x: signal_lags(windows_of(x))),
        ("coherence", COHERENCE, True, coherence, signal_coherence),
    ]
    print(f"# {THREADS} threads; scipy {scipy.__version__}, numpy {np.__version__}")
    print("case\tms\tscipy_ms\tratio\tscipy_signal_ms\tdifference")
    for name, output, windowed, vectorised, plain in cases:
        variants = (partial(ours, library, output, windowed), vectorised)
        turns = [[timed(work, x)[0] for work in variants] for _ in range(RUNS)]
        own, peer = map(statistics.median, zip(*turns))
        plain_ms, expected = timed(plain, x)
        size = np.linalg.norm(expected)
        errors = [np.linalg.norm(work(x) - expected) / size for work in variants]
        print(f"{name}\t{own:.1f}\t{peer:.1f}\t{peer / own:.1f}\t{plain_ms:.0f}\t{errors[0]:.1e}")
        if not all(error < 1e-12 for error in errors):
            sys.exit(f"{name}: the results differ from scipy.signal's by {errors}")


if __name__ == "__main__":
    with fft.set_workers(THREADS):
        main()
