"""The examples of release 0.1.0, built against that release's own headers, run on this build."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

RELEASE = "d80ddda"
ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SUREFFT_BUILD"])
DEVICE = os.environ.get("SUREFFT_TEST_DEVICE", "cpu")


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """SUREFFT_RELEASE may name a folder with the release's sources, in place of git's history."""
    if "SUREFFT_RELEASE" in os.environ:
        return Path(os.environ["SUREFFT_RELEASE"])
    folder = tmp_path_factory.mktemp("release")
    archive = folder / "sources.tar"
    words = ["git", "-C", ROOT, "archive", "-o", archive, RELEASE, "examples", "include"]
    if not (ROOT / ".git").exists() or subprocess.run(words).returncode != 0:
        pytest.skip(f"this checkout's history lacks the commit {RELEASE}")
    run("tar", "-x", "-f", archive, "-C", folder)
    return folder


@pytest.fixture
def build(release, tmp_path):
    def build(name, *flags, compiler=None):
        source, program = release / "examples" / f"{name}.c", tmp_path / name
        paths = [f"-I{release}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib"]
        compiler = compiler or os.environ.get("CC", "cc")
        run(compiler, "-O2", *paths, source, "-o", program, *flags, "-lm")
        return program

    return build


def test_minimal(build):
    assert "bin 2: -4+4i" in run(build("minimal", "-lsurefft"))


def test_volume(build):
    assert run(build("volume", "-lsurefft"), DEVICE).endswith("\nright\n")


def test_volume_in_python(release):
    if not (BUILD / "python/surefft").exists():
        pytest.skip("the Python package is not built")
    assert "after the round trip" in run(sys.executable, release / "examples/volume.py")


def test_poisson(build):
    if not (BUILD / "lib/libsurefft_mpi.so").exists():
        pytest.skip("libsurefft_mpi is not built")
    program = build("poisson", "-lsurefft_mpi", "-lsurefft", compiler=os.environ["MPICC"])
    assert "(right)" in run(os.environ["MPIEXEC"], "-n", "2", program, DEVICE)


@pytest.mark.parametrize(("name", "arguments"), [("cufft_batches", []), ("cufft_volume", ["64"])])
def test_cufft_programs(build, name, arguments):
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    if DEVICE == "cpu" or not (toolkit / "include/cufftXt.h").exists():
        pytest.skip("these programs need a GPU and the CUDA toolkit")
    paths = [f"-I{toolkit}/include", f"-L{toolkit}/lib64", f"-Wl,-rpath,{toolkit}/lib64"]
    program = build(name, *paths, "-lcufft", "-lcudart")
    run(BUILD / "bin/surefft", "run", "--", program, *arguments)
