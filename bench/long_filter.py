"""Times a day of samples at 100 Hz through 255 taps on one thread, beside SciPy's oaconvolve.

The calls take turns, and the least processor time of nine counts.
"""

import time
from functools import partial

import numpy as np
import scipy.signal
from timing import least_seconds, print_versions

import surefft

print_versions(surefft, scipy)
for dtype in ("float32", "float64"):
    day = np.random.default_rng(1).standard_normal(8_640_000).astype(dtype)
    taps = scipy.signal.firwin(255, 0.1).astype(dtype)
    peer = partial(scipy.signal.oaconvolve, day, taps, "same")
    ours = partial(surefft.convolve, day, taps, "same", workers=1)
    calls = peer, ours, partial(ours, out=np.empty_like(day))
    theirs, fresh, reused = (1e3 * each for each in least_seconds(calls, 9, time.process_time))
    print(f"{dtype}: SciPy {theirs:.1f} ms, surefft {fresh:.1f} ms, or {reused:.1f} ms with out")
