"""Calls after a fork, without threads, and after a reset of the GPU."""

import subprocess
import sys
import threading

import numpy as np
from samples import DEVICE, needs_gpu

import surefft


def run_alone(script):
    prelude = "import os, signal, threading, numpy as np, surefft\n"
    done = subprocess.run(
        [sys.executable, "-c", prelude + script], capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr


def test_fork_while_another_thread_makes_spectrograms():
    run_alone("""
x = np.ones(1 << 14)
def spectrogram(weight):
    return surefft.spectrogram(x, x.size, window=weight * x, output="magnitude")[0, 0]
def work():
    for weight in range(1 << 60):
        spectrogram(weight)
threading.Thread(target=work, daemon=True).start()
for _ in range(20):
    if os.fork() == 0:
        signal.alarm(20)
        os._exit(int(spectrogram(0.5) != x.size / 2))
    assert os.wait()[1] == 0
os._exit(0)
""")


def test_fork_while_another_thread_holds_the_cache():
    run_alone("""
holder = threading.Thread(target=surefft._cache._cache.lock.acquire)
holder.start()
holder.join()
if os.fork() == 0:
    signal.alarm(20)
    os._exit(int(surefft.fft(np.ones(8))[0] != 8 or surefft.cache_info().plans != 1))
assert os.wait()[1] == 0
""")


def test_long_runs_where_no_thread_can_start():
    """No address space has room for such a stack."""
    x = np.ones((2048, 4096), "float32")
    usual = threading.stack_size(1 << 60)
    try:
        results = surefft.rfft2(x), surefft.Plan(x.shape, x.dtype).forward(x)
    finally:
        threading.stack_size(usual)
    for result in results:
        assert result[0, 0] == x.size
        assert np.count_nonzero(result) == 1


@needs_gpu
def test_cached_plans_run_through_a_gpu_after_its_reset():
    run_alone(f"""
import ctypes
x = np.ones((4, 16), "complex64")
kept = surefft.Convolution(x[:1], x.shape, "circular", 1, device="{DEVICE}")
for _ in range(3):
    assert (surefft.fft(x, device="{DEVICE}")[:, 0] == 16).all()
    assert (kept(x) == 16).all()
    assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxReset_v2({DEVICE[5:]}) == 0
""")
