"""Scripts that know nothing of surefft give the same values with the drop-in as without."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

CLIENTS = Path(__file__).parent / "clients"


def run(script, output, *launcher):
    environment = {**os.environ, "SUREFFT_LOG": "plans", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    words = [*launcher, sys.executable, script, output]
    done = subprocess.run(words, capture_output=True, text=True, timeout=600, env=environment)
    assert done.returncode == 0, done.stderr
    return np.load(output), done.stderr


# PyTorch's other allocators map memory piecemeal, and leave it to a graph to allocate.
@pytest.mark.parametrize(
    ("client", "allocator"),
    [
        ("cupy", None),
        ("jax", None),
        ("torch", None),
        ("torch", "expandable_segments:True"),
        ("torch", "backend:cudaMallocAsync"),
    ],
)
def test_same_values(client, allocator, tmp_path, monkeypatch):
    if allocator:
        monkeypatch.setenv("PYTORCH_CUDA_ALLOC_CONF", allocator)
    if not importlib.util.find_spec(client):
        pytest.skip(f"{client} is not installed")
    script = CLIENTS / f"with_{client}.py"
    theirs, their_log = run(script, tmp_path / "theirs.npz")
    ours, log = run(script, tmp_path / "ours.npz", os.environ["SUREFFT_COMMAND"], "run", "--")
    assert "surefft:" not in their_log
    assert "failed with CUFFT" not in log
    halves = ("c2c:f16", "r2c:f16") if client == "torch" else ()
    for token in ("c2c:f32", "r2c:f32", "c2c:f64", "r2c:f64", *halves):
        assert f" runs {token}:" in log
    assert len(theirs.files) >= 10
    compare(client, ours, theirs)


def test_jit_callbacks_of_cupy(tmp_path):
    """NumPy is the reference, since with cuFFT 12.0 itself CuPy 14.2 fails to plan these."""
    if not importlib.util.find_spec("cupy"):
        pytest.skip("cupy is not installed")
    script = CLIENTS / "with_cupy_callbacks.py"
    ours, log = run(script, tmp_path / "ours.npz", os.environ["SUREFFT_COMMAND"], "run", "--")
    assert log.count(" runs ") == 4
    weights = ours["weights"].astype(float)
    loaded = ours["pairs"] * weights

    def stored(values):
        return 1j * (values + np.arange(values.size).reshape(values.shape) % 3)

    wanted = {
        "fft": stored(np.fft.fft(loaded)),
        "ifft2": stored(np.fft.ifft2(loaded, norm="forward")) / loaded[0].size,
        "irfft": np.fft.irfft(loaded),
        "rfft": stored(np.fft.rfft(weights)),
    }
    compare("cupy", ours, {name: value.astype(ours[name].dtype) for name, value in wanted.items()})


def compare(client, ours, theirs):
    for name in theirs:
        # Each side errs by a few roundings, in each of up to three transforms.
        bound = 20 * np.finfo(theirs[name].dtype).eps
        wanted = theirs[name].astype(complex)  # the norm would overflow 16 bits
        distance = np.linalg.norm(ours[name] - wanted) / np.linalg.norm(wanted)
        print(f"{client} {name}: {distance:.2g}")
        assert distance <= bound, name
