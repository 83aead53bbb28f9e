"""Times a long signal through 255 taps.

On the CPU the signal is a day at 100 Hz, on one thread, beside SciPy's oaconvolve. The calls take
turns, and the least processor time of nine counts. On a GPU it has 2^27 samples, and the peer is a
plain copy of them.
"""

import argparse
import importlib
import time
from functools import partial

import numpy as np
import scipy.signal
from timing import least_seconds, print_versions, seconds_by_turns

import surefft

TAPS = scipy.signal.firwin(255, 0.1)


def on_cpu() -> None:
    print_versions(surefft, scipy)
    for dtype in ("float32", "float64"):
        day = np.random.default_rng(1).standard_normal(8_640_000).astype(dtype)
        taps = TAPS.astype(dtype)
        peer = partial(scipy.signal.oaconvolve, day, taps, "same")
        ours = partial(surefft.convolve, day, taps, "same", workers=1)
        calls = peer, ours, partial(ours, out=np.empty_like(day))
        theirs, fresh, reused = (1e3 * each for each in least_seconds(calls, 9, time.process_time))
        print(f"{dtype}: SciPy {theirs:.1f} ms, surefft {fresh:.1f} ms, or {reused:.1f} with out")


def on_gpu() -> None:
    cupy = importlib.import_module("cupy")
    print_versions(surefft, cupy)
    signal = cupy.random.standard_normal(1 << 27, dtype="float32")
    out = cupy.empty_like(signal)
    calls = (
        partial(cupy.copyto, out, signal),
        partial(surefft.convolve, signal, cupy.asarray(TAPS, "float32"), "same", out=out),
    )
    copy, ours = seconds_by_turns(calls, cupy.cuda.Device().synchronize, 10, 11)
    print(f"copy {1e3 * copy:.3f} ms, surefft {1e3 * ours:.3f} ms, {ours / copy:.2f} copies")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="needs CuPy")
    (on_gpu if parser.parse_args().gpu else on_cpu)()
