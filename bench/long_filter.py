"""Times a day of samples at 100 Hz through 255 taps on one thread, beside SciPy's oaconvolve."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.signal

import surefft


def milliseconds(call: Callable[[], object]) -> float:
    """The least processor time of nine calls."""
    return 1000 * min(timeit.repeat(call, timer=time.process_time, repeat=9, number=1))


for dtype in ("float32", "float64"):
    day = np.random.default_rng(1).standard_normal(8_640_000).astype(dtype)
    taps = scipy.signal.firwin(255, 0.1).astype(dtype)
    theirs = milliseconds(partial(scipy.signal.oaconvolve, day, taps, "same"))
    ours = partial(surefft.convolve, day, taps, "same", workers=1)
    fresh, reused = milliseconds(ours), milliseconds(partial(ours, out=np.empty_like(day)))
    print(f"{dtype}: SciPy {theirs:.1f} ms, surefft {fresh:.1f} ms, or {reused:.1f} ms with out")
