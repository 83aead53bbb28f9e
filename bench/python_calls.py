"""What a Python call adds to the C call; on a GPU, also rfftn beside CuPy's and PyTorch's."""

import argparse
import importlib
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from timing import print_versions, seconds

import surefft
from surefft import _core

VOLUME = (1499, 329, 225)


def overhead(name: str, x: Any, wait: Callable[[], object]) -> None:
    """The C call is the extension's, replayed with the very arguments that the package gave it."""
    with mock.patch.object(_core, "plan_run", wraps=_core.plan_run) as run:
        result = surefft.fft(x)
    bare = seconds(partial(_core.plan_run, *run.call_args.args), wait, 500)
    whole = seconds(partial(surefft.fft, x), wait, 500)
    print(
        f"{name}: fft of {len(result)} takes {whole * 1e6:.1f} us, its C call {bare * 1e6:.1f} us"
    )


def volume(
    name: str, x: Any, module: Any, wait: Callable[[], object], peak: Callable[[], int]
) -> None:
    """`peak` gives the most bytes in the library's pool since it was last called."""
    for owner, rfftn in (("surefft", surefft.rfftn), (name, module.fft.rfftn)):
        peak()
        surefft.cache_clear()
        taken = seconds(partial(rfftn, x), wait, 5)
        memory = peak() + surefft.cache_info().bytes
        print(
            f"{name}: {owner} rfftn {taken * 1e3:.2f} ms, peak {memory / 1e6:.0f} MB with its input"
        )
    theirs = module.fft.rfftn(x)
    error = module.linalg.norm((surefft.rfftn(x) - theirs).ravel()) / module.linalg.norm(
        theirs.ravel()
    )
    print(f"{name}: they differ by {float(error):.1e}")


def with_cupy() -> None:
    cupy = importlib.import_module("cupy")
    pool, wait = cupy.get_default_memory_pool(), cupy.cuda.Device().synchronize

    def peak() -> int:
        held = int(pool.total_bytes())
        pool.free_all_blocks()
        return held

    overhead("cupy", cupy.asarray(np.ones(64, "complex64")), wait)
    volume("cupy", cupy.random.standard_normal(VOLUME, dtype="float32"), cupy, wait, peak)
    print_versions(cupy)


def with_torch() -> None:
    torch = importlib.import_module("torch")

    def peak() -> int:
        held = int(torch.cuda.max_memory_allocated())
        torch.cuda.reset_peak_memory_stats()
        return held

    overhead("torch", torch.ones(64, dtype=torch.complex64, device="cuda"), torch.cuda.synchronize)
    volume("torch", torch.randn(VOLUME, device="cuda"), torch, torch.cuda.synchronize, peak)
    print_versions(torch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="needs CuPy and PyTorch")
    on_gpu = parser.parse_args().gpu
    print_versions(surefft, np)
    overhead("numpy", np.ones(64, "complex64"), lambda: None)
    if on_gpu:
        with_cupy()
        with_torch()
