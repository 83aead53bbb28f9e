"""How programs reach the drop-in: its exports, and `surefft run`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = Path(os.environ["SUREFFT_COMMAND"]).resolve()
LIBRARIES = COMMAND.parents[1] / "lib"
NVIDIA = os.environ.get("SUREFFT_NVIDIA_CUFFT")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, timeout=300, **options)


def exports(library):
    lines = run("nm", "-D", "--defined-only", library, check=True).stdout.splitlines()
    return {line.split()[2] for line in lines if line.split()[1] != "A"}


@pytest.mark.parametrize("major", [11, 12])
def test_every_export_is_of_cufft_and_has_its_version_node(major):
    names = exports(LIBRARIES / f"surefft/libcufft.so.{major}")
    assert len(names) == 59
    for name in names:
        assert name.lstrip("_").startswith("cufft")
        assert name.endswith(f"@@libcufft.so.{major}")


@pytest.mark.skipif(not NVIDIA, reason="NVIDIA's cuFFT is not installed")
def test_nothing_is_left_to_nvidia():
    assert exports(NVIDIA) <= exports(LIBRARIES / "surefft" / Path(NVIDIA).name)


def test_no_cufft_lies_where_a_loader_would_look():
    assert not list(LIBRARIES.glob("libcufft*"))


@pytest.mark.parametrize("major", [11, 12])
def test_a_program_that_loads_cufft_by_name_gets_the_drop_in(major):
    program = f"""
import ctypes
cufft, version = ctypes.CDLL("libcufft.so.{major}"), ctypes.c_int()
print(cufft.cufftGetVersion(ctypes.byref(version)), version.value, cufft.cufftDestroy(7))
"""
    done = run(COMMAND, "run", "--", sys.executable, "-c", program)
    assert done.stdout == f"0 {major}900 1\n"
    assert done.stderr.startswith("surefft: cufftDestroy failed")


def opened_under_the_command(file):
    """Returns the version of the cuFFT that a program gets for a file, or else the error."""
    program = """
import ctypes, sys
version = ctypes.c_int()
ctypes.CDLL(sys.argv[1]).cufftGetVersion(ctypes.byref(version))
print(version.value)
"""
    done = run(COMMAND, "run", "--", sys.executable, "-c", program, file)
    return done.stdout.strip() or done.stderr


@pytest.mark.parametrize(
    ("name", "version"),
    [("libcufft.so.12", "12900"), ("libcufft.so.11.3.3.83", "11900"), ("libcufft.so", "12900")],
)
def test_a_program_that_opens_cufft_by_its_path_gets_the_drop_in(tmp_path, name, version):
    assert "No such file" in opened_under_the_command(tmp_path / name)
    (tmp_path / name).touch()
    assert opened_under_the_command(tmp_path / name) == version


@pytest.mark.parametrize("name", ["libcufft.so.10", "libcufft.so.120", "libcufftw.so.12"])
def test_other_libraries_are_opened_as_they_are(tmp_path, name):
    (tmp_path / name).touch()
    assert "file too short" in opened_under_the_command(tmp_path / name)


def test_dlopen_still_searches_the_run_path_of_its_caller(tmp_path):
    (tmp_path / "private").mkdir()
    shutil.copy(LIBRARIES / "surefft/libsurefft_loader.so", tmp_path / "private/libplugin.so")
    source = '#include <dlfcn.h>\nint main(void) { return !dlopen("libplugin.so", RTLD_NOW); }'
    flags = ["-Wl,--enable-new-dtags,-rpath,$ORIGIN/private", "-ldl"]
    run("cc", "-x", "c", "-", "-o", tmp_path / "program", *flags, input=source, check=True)
    assert run(COMMAND, "run", "--", tmp_path / "program").returncode == 0


def test_arguments_status_and_other_preloads_pass_through():
    script = 'echo "$1 $LD_PRELOAD"; exit 9'
    environment = {**os.environ, "LD_PRELOAD": "libm.so.6"}
    done = run(COMMAND, "run", "--", "sh", "-c", script, "sh", "--help", env=environment)
    assert done.returncode == 9
    assert done.stdout.startswith("--help libm.so.6:/")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ([], 2, "takes -- and then a program"),
        (["true"], 2, "takes -- and then a program"),
        (["--"], 2, "takes -- and then a program"),
        (["--", "/no/such/program"], 127, "cannot run /no/such/program"),
        (["--", "/"], 126, "cannot run /"),
    ],
)
def test_nothing_to_run(words, status, cause):
    done = run(COMMAND, "run", *words)
    assert done.returncode == status
    assert cause in done.stderr


@pytest.mark.parametrize(("name", "cause"), [("a", "cannot read the drop-in"), ("a b", "a space")])
def test_the_program_never_starts_without_the_drop_in(tmp_path, name, cause):
    for source, folder in (COMMAND, "bin"), (LIBRARIES / "libsurefft.so.0", "lib"):
        (tmp_path / name / folder).mkdir(parents=True)
        shutil.copy(source, tmp_path / name / folder)
    done = run(tmp_path / name / "bin/surefft", "run", "--", "echo", "started")
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
