"""The installed package, as an outside project sees it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")
HEADERS = ["surefft.h", "surefft_index.h", "surefft_pairs.h"]

needs_fortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is not installed")


def run(*words, **environment):
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_example(program, **environment):
    assert "bin 2: -4+4i" in run(program, **environment)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after installing, so that no path can have been written into it."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", os.environ["SUREFFT_BUILD"], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libsurefft.a")).parent


def test_find_package(prefix, libraries, tmp_path):
    mpi = (libraries / "libsurefft_mpi.so").exists()
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCOMPONENTS={'mpi' if mpi else ''}"]
    run("cmake", "-S", HERE / "outside", "-B", tmp_path, *options)
    run("cmake", "--build", tmp_path)
    check_example(tmp_path / "with_shared")
    check_example(tmp_path / "with_static")
    assert "[libsurefft.so.0]" in run("readelf", "-d", tmp_path / "with_shared")
    assert "libsurefft" not in run("readelf", "-d", tmp_path / "with_static")
    assert (tmp_path / "with_mpi").exists() == mpi


@needs_fortran
def test_find_package_with_only_fortran(prefix, tmp_path):
    run("cmake", "-S", HERE / "outside_fortran", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert "CMAKE_C_COMPILER" not in (tmp_path / "CMakeCache.txt").read_text()
    assert run(tmp_path / "with_shared") == run(tmp_path / "with_static") == "bin 3 1: 24.000\n"
    assert "[libsurefft.so.0]" in run("readelf", "-d", tmp_path / "with_shared")
    assert "libsurefft" not in run("readelf", "-d", tmp_path / "with_static")


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="pkg-config is not installed")
@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(libraries, tmp_path, static):
    asked = ["--cflags", "--libs", *["--static"] * static]
    flags = run("pkg-config", *asked, "surefft", PKG_CONFIG_PATH=str(libraries / "pkgconfig"))
    flags = flags.replace("-lsurefft", "-l:libsurefft.a") if static else flags
    run(CC, ROOT / "examples/minimal.c", "-o", tmp_path / "program", *flags.split())
    check_example(tmp_path / "program", LD_LIBRARY_PATH="" if static else str(libraries))


def test_fetch_content(tmp_path):
    """Stops short of building the library again, which scripts/check-installs.sh does."""
    run("cmake", "-G", "Unix Makefiles", "-S", HERE / "outside", "-B", tmp_path, f"-DSOURCE={ROOT}")
    run("make", "-C", tmp_path, "minimal.o")
    assert "libsurefft.so" in (tmp_path / "CMakeFiles/with_shared.dir/link.txt").read_text()
    assert "-Wconversion" not in (tmp_path / "CMakeFiles/with_shared.dir/flags.make").read_text()
    assert "-O2" in next(tmp_path.rglob("surefft_core.dir/flags.make")).read_text()
    assert "surefft_command" not in run("make", "-C", tmp_path, "help")


@needs_fortran
def test_fetch_content_with_only_fortran(tmp_path):
    """Stops short of building the library again."""
    project = ["-S", HERE / "outside_fortran", "-B", tmp_path]
    run("cmake", "-G", "Unix Makefiles", *project, f"-DSOURCE={ROOT}")
    link = (tmp_path / "CMakeFiles/with_shared.dir/link.txt").read_text()
    assert "libsurefft_fortran.a" in link
    assert "libsurefft.so" in link
    assert "-Wshadow" not in next(tmp_path.rglob("surefft_fortran.dir/flags.make")).read_text()


def test_exported_names(prefix, libraries):
    text = "".join((prefix / "include" / name).read_text() for name in HEADERS)
    function = r"^SUREFFT_(?:API|CHECKED|HELPER_|INDEX_CHECKED) [^(]*?(\w+)\("
    declared = set(re.findall(function, text, re.MULTILINE))
    names = ["nm", "--extern-only", "--defined-only", "--format=just-symbols"]
    assert set(run(*names, libraries / "libsurefft.a").split()) == declared
    shared = set(run(*names, "--dynamic", libraries / "libsurefft.so").split())
    assert shared == declared | {"surefft_internal_services", "surefft_internal_shortcut"}


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c++", "c++17")])
def test_each_header_stands_alone(prefix, tmp_path, header, language, standard):
    (tmp_path / "user").write_text(f"#include <{header}>\n")
    strict = ["-Wall", "-Wextra", "-Werror", "-pedantic-errors", f"-std={standard}"]
    run(CC, *strict, "-fsyntax-only", f"-I{prefix}/include", "-x", language, tmp_path / "user")


def test_const_input_from_cxx11(prefix, libraries, tmp_path):
    strict = ["-std=c++11", "-Wall", "-Wcast-qual", "-Wold-style-cast", "-Werror"]
    paths = [f"-I{prefix}/include", f"-L{libraries}"]
    run(CXX, *strict, *paths, HERE / "const_input.cpp", "-lsurefft", "-o", tmp_path / "program")
    run(tmp_path / "program", LD_LIBRARY_PATH=str(libraries))


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_headers_under_nvcc(prefix, tmp_path):
    includes = "".join(f"#include <{header}>\n" for header in HEADERS)
    (tmp_path / "user.cu").write_text(includes + (ROOT / "examples/minimal.c").read_text())
    options = ["-Werror=all-warnings", f"-I{prefix}/include"]
    run("nvcc", *options, "-c", tmp_path / "user.cu", "-o", tmp_path / "user.o")


def test_command_preloads_the_installed_drop_in(prefix, libraries):
    maps = run(prefix / "bin/surefft", "run", "--", "cat", "/proc/self/maps")
    for name in ["surefft/libcufft.so.11", "surefft/libcufft.so.12", "libsurefft.so.0"]:
        assert str(libraries / name) in maps


def test_a_program_builds_on_the_installed_fftw_drop_in(libraries, tmp_path):
    folder = str(libraries / "surefft/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "fftw3", "fftw3f", PKG_CONFIG_PATH=folder)
    program = tmp_path / "program"
    run(CC, ROOT / "tests/fftw/program.c", "-o", program, "-lfftw3f_threads", *flags.split())
    assert "6 -2 -2 2" in run(program)
    assert f"libfftw3.so.3 => {libraries}/surefft/" in run("ldd", program)
