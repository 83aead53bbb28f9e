"""How programs reach the drop-in: by linking from C and Fortran, and by `surefft run --fftw`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from libraries import FOLDER, file_name, system_path

HERE = Path(__file__).parent
LAUNCHER = [os.environ["SUREFFT_COMMAND"], "run", "--fftw", "--"]
COMPILER = [os.environ["CC"], "-Wall", "-Wextra", "-Werror", "-pedantic"]
PRINTED = "fftw-3 -2 -2\n6 -2 -2 2\n"


def run(*words, check=True, **settings):
    environment = {**os.environ, **settings}
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, env=environment)
    assert done.returncode == 0 or not check, done.stderr
    return done


def link_flags():
    words = ["pkg-config", "--cflags", "--libs", "fftw3", "fftw3f"]
    return ["-lfftw3f_omp", *run(*words, PKG_CONFIG_PATH=f"{FOLDER}/pkgconfig").stdout.split()]


def exports(library):
    return {
        line.split()[2] for line in run("nm", "-D", "--defined-only", library).stdout.splitlines()
    }


def test_a_linked_program_and_its_log(tmp_path):
    run(*COMPILER, HERE / "program.c", "-o", tmp_path / "program", *link_flags())
    done = run(tmp_path / "program", SUREFFT_LOG="")
    assert (done.stdout, done.stderr) == (PRINTED, "")
    first, second = run(tmp_path / "program", SUREFFT_LOG="plans").stderr.splitlines()
    assert first.startswith("surefft: fftw plan on 1 thread: c2c:f64:4")
    assert second.startswith("surefft: fftwf plan on 2 threads: r2c:f32:4:axes=0:kinds=r2hc")


def test_a_program_that_was_linked_with_fftw(tmp_path):
    names = [file_name(True, "_threads"), file_name(True), file_name(False)]
    libraries = [system_path(name) for name in names]
    run(*COMPILER, f"-I{FOLDER}/include", HERE / "program.c", "-o", tmp_path / "a", *libraries)
    for launcher, plans in ([], 0), (LAUNCHER, 2):
        done = run(*launcher, tmp_path / "a", SUREFFT_LOG="plans")
        assert (done.stdout, len(done.stderr.splitlines())) == (PRINTED, plans)


@pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")
@pytest.mark.parametrize(
    ("source", "option", "printed"),
    [
        ("modern.f90", "-std=f2003", "0 0 0 6 0 0 6 -4 -2 0"),
        ("legacy.f", "-std=legacy", "1 2 6 -2 -2 2 1"),
        ("legacy.f", "-fsecond-underscore", "1 2 6 -2 -2 2 1"),
    ],
)
def test_fortran(tmp_path, source, option, printed):
    run("gfortran", option, HERE / source, "-o", tmp_path / "program", *link_flags())
    assert run(tmp_path / "program").stdout.split() == printed.split()


def test_a_distributed_transform_stops_the_program_with_the_cause():
    program = """
import ctypes
mpi = ctypes.CDLL("libfftw3_mpi.so.3")
mpi.fftw_mpi_init()
print("set up", flush=True)
mpi.fftw_mpi_local_size_2d()
"""
    done = run(*LAUNCHER, sys.executable, "-c", program, check=False)
    assert (done.returncode, done.stdout) == (-6, "set up\n")
    assert "it calls fftw_mpi_local_size_2d, but the drop-in has no distributed" in done.stderr


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("companion", ["", "_threads"])
def test_every_legacy_subroutine_of_fftw_is_exported(single, companion):
    name = file_name(single, companion)
    legacy = {symbol for symbol in exports(system_path(name)) if symbol[1:6] == "fftw_"}
    assert legacy
    assert legacy <= exports(FOLDER / name)


def test_no_fftw_lies_where_a_loader_would_look():
    assert not list(FOLDER.parent.glob("libfftw*"))
