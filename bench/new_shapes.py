"""Times shapes that each occur once, beside cuFFT, with an empty kernel cache. It needs CuPy.

usage: new_shapes.py SUREFFT_COMMAND [CLIPS]

Each contender is a process of its own, which transforms or convolves the same clips of random
lengths. A last one times the first result of random shapes with SUREFFT_COMPILE=background.
"""

import gc
import importlib
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
from timing import elapsed, print_versions

import surefft

cupy = importlib.import_module("cupy")

TAPS = 22050
MOST_BYTES = 30e6


def seconds_of(function: Callable[..., Any], *arguments: Any) -> float:
    wait = cupy.cuda.Device().synchronize
    wait()
    return elapsed(partial(function, *arguments), wait)


def convolve_by_cupy(clip: Any, taps: Any) -> Any:
    full = clip.size + taps.size - 1
    length = scipy.fft.next_fast_len(full, real=True)
    return cupy.fft.irfft(cupy.fft.rfft(clip, length) * cupy.fft.rfft(taps, length), length)[:full]


def time_clips(job: str, library: str, count: int) -> list[float]:
    random = np.random.default_rng(1)
    samples = cupy.asarray(random.standard_normal(441000, np.float32))
    taps = samples[:TAPS].copy()
    # CuPy compiles kernels of its own for these, which are no part of a transform's time.
    bins = cupy.zeros(8, cupy.complex64)
    bins[:4] = bins[:4] * bins[4:]
    bins.real.copy().__itruediv__(8)
    functions: dict[tuple[str, str], Callable[[Any], Any]] = {
        ("rfft", "cupy"): cupy.fft.rfft,
        ("rfft", "surefft"): surefft.rfft,
        ("convolve", "cupy"): lambda clip: convolve_by_cupy(clip, taps),
        ("convolve", "surefft"): lambda clip: surefft.convolve(clip, taps),
    }
    lengths = random.integers(44100, 441001, count)
    return [seconds_of(functions[job, library], samples[:length]) for length in lengths]


def time_first_results(count: int) -> list[tuple[float, str]]:
    random = np.random.default_rng(2)
    memory = cupy.zeros(int(MOST_BYTES), cupy.uint8)
    cupy.empty(int(4 * MOST_BYTES), cupy.uint8)  # so that CuPy's pool has room for the results
    for dtype in ("float32", "float64"):
        surefft.rfft(memory[:64].view(dtype))
    gc.freeze()  # or one call would pay for a collection of all that the imports made
    times = []
    for _ in range(count):
        dtype = np.dtype(random.choice(["float32", "complex64", "float64", "complex128"]))
        elements = math.exp(random.uniform(math.log(1e4), math.log(MOST_BYTES))) / dtype.itemsize
        shares = random.dirichlet(np.ones(random.integers(1, 4)))
        shape = tuple(int(elements**share) for share in shares)
        x = memory[: math.prod(shape) * dtype.itemsize].view(dtype).reshape(shape)
        function = surefft.fftn if dtype.kind == "c" else surefft.rfftn
        times.append((seconds_of(function, x), f"{dtype} {shape}"))
    return sorted(times)


def in_process(prefix: list[str], arguments: list[str], **settings: str) -> Any:
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "XDG_CACHE_HOME": cache, **settings}
        command = [*prefix, sys.executable, __file__, "--child", *arguments]
        return json.loads(subprocess.check_output(command, env=environment))


def compare(command: str, count: int) -> None:
    importlib.import_module("cupy.cuda.cufft").getVersion()  # which loads the library
    print_versions(surefft, cupy)
    print(f"{count} lengths from 44,100 to 441,000: seconds in all, and for the last half")
    for job in ("rfft", "convolve"):
        for name, prefix, library in (
            ("cuFFT", [], "cupy"),
            ("Python", [], "surefft"),
            ("drop-in", [command, "run", "--"], "cupy"),
        ):
            times = in_process(prefix, [job, library, str(count)])
            print(f"{job:9}{name:8}{sum(times):7.2f}{sum(times[count // 2 :]):7.2f}", flush=True)
    firsts = in_process([], ["first", "", str(count)], SUREFFT_COMPILE="background")
    print(f"first result of {count} shapes: median {1e3 * firsts[count // 2][0]:.1f} ms; slowest:")
    for seconds, shape in firsts[:-6:-1]:
        print(f"{1e3 * seconds:7.1f} ms  {shape}")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        job, library, count = sys.argv[2], sys.argv[3], int(sys.argv[4])
        first = job == "first"
        print(json.dumps(time_first_results(count) if first else time_clips(job, library, count)))
    elif len(sys.argv) in (2, 3):
        compare(sys.argv[1], int(sys.argv[2]) if len(sys.argv) == 3 else 200)
    else:
        sys.exit(__doc__)
