"""Uses a package that pip has installed, on the best device present. scripts/check-installs.sh runs
this outside the checkout, with only the environment's own programs on the PATH."""

import ctypes
import shutil
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np
import torch

import surefft

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(surefft.__file__).resolve().parent

CUFFT_CLIENT = """
import ctypes, sys
for major in (11, 12):
    version = ctypes.c_int()
    assert ctypes.CDLL(f"libcufft.so.{major}").cufftGetVersion(ctypes.byref(version)) == 0
    assert version.value // 1000 == major
    assert f"{sys.argv[1]}/lib/surefft/libcufft.so.{major}" in open("/proc/self/maps").read()
"""


def run(*words):
    subprocess.run(words, check=True)


def check_surroundings():
    assert not PACKAGE.is_relative_to(ROOT), PACKAGE
    assert not any(map(shutil.which, ["cc", "gcc", "clang", "c++", "g++", "nvcc"]))


def check_volume():
    """The example's ramp is constant along the prime axis, so random data is checked too."""
    run(sys.executable, ROOT / "examples/volume.py")
    run("surefft", "check", "r2c:f32:1499x329x225:inplace")


def check_gradient():
    x = torch.randn(3, 21, 10, device="cuda" if torch.cuda.is_available() else "cpu")
    x.requires_grad_()
    weights = torch.rand_like(x[..., :6])
    ours, theirs = (
        torch.autograd.grad((weights * library.rfft2(x).abs() ** 2).sum(), x)[0]
        for library in (surefft, torch.fft)
    )
    error = float((ours - theirs).norm() / theirs.norm())
    print(f"{x.device}: the gradient differs from PyTorch's by {error:.1e}")
    assert error < 2e-6


def check_drop_ins():
    run("surefft", "run", "--", sys.executable, "-c", CUFFT_CLIENT, PACKAGE)
    run("surefft", "run", "--fftw", "--", sys.executable, ROOT / "tests/fftw/preloaded.py")


def check_optional_libraries(folder):
    """The package holds neither of them, and must find the machine's."""
    try:
        ctypes.CDLL("libsndfile.so.1")
        ctypes.CDLL("libgd.so.3")
    except OSError as error:
        print(f"sound and pictures are not checked: {error}")
        return
    with wave.open(f"{folder}/sound.wav", "wb") as writer:
        writer.setparams((1, 2, 8000, 0, "NONE", ""))
        writer.writeframes(np.arange(4000, dtype="<i2").tobytes())
    run("surefft", "spectrum", f"{folder}/sound.wav", "-o", f"{folder}/sound.png")
    assert Path(folder, "sound.png").read_bytes().startswith(b"\x89PNG")


if __name__ == "__main__":
    check_surroundings()
    check_volume()
    check_gradient()
    check_drop_ins()
    with tempfile.TemporaryDirectory() as temporary:
        check_optional_libraries(temporary)
