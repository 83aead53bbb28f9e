"""SciPy's own tests of scipy.fft, on our backend."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import scipy.fft
import scipy.signal
from samples import check, noise

import surefft

LEFT_TO_SCIPY = {"long-double", "fht", "ifht"}


def test_scipy_suite(tmp_path):
    # Each process imports the backend as it starts, so children have it however they are made.
    (tmp_path / "sitecustomize.py").write_text("import counted_backend\n")
    folders = [tmp_path, Path(__file__).parent, Path(surefft.__file__).parents[1], *sys.path]
    log = tmp_path / "calls"
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            "--pyargs",
            "scipy.fft.tests",
        ],
        env=os.environ | {"PYTHONPATH": ":".join(map(str, folders)), "SUREFFT_CALL_LOG": str(log)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    calls = Counter(log.read_text().splitlines())
    print(f"SciPy {scipy.__version__}:", done.stdout.splitlines()[-1], calls)
    assert calls["served parent"] > 1000
    assert calls["served child"] > 0
    assert {call.split()[0] for call in calls} <= LEFT_TO_SCIPY | {"served"}


def test_serves_scipy_signal():
    x, y = noise(100), noise(9, seed=2)
    with scipy.fft.set_backend(surefft.scipy_backend, only=True):
        check(scipy.signal.fftconvolve(x, y), np.convolve(x, y))


def test_leaves_the_rest():
    x = np.ones((2,) * 9)
    with scipy.fft.set_backend(surefft.scipy_backend):
        assert scipy.fft.fftn(x).flat[0] == 512
        assert scipy.fft.fft(np.ones(2, np.longdouble)).dtype == np.clongdouble
        assert scipy.fft.dctn(x[0] + 0j).flat[0] == 4**8
