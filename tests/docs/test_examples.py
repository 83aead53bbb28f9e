"""Compiles and runs every example of the manual, on whichever page it is.

c        A whole program is compiled as it stands. A fragment is included by a program in frames/,
         which supplies the names that it needs, and checks the result.
python   The blocks of a page run in order, in one process. A block that imports PyTorch or JAX
         runs by itself.
sh       Each command runs in a folder that looks like a built checkout, except those of NOT_RUN.
         There example.c is the page's whole C program, as it stands. A comment that starts with
         "prints" gives a line of the output.
console  Likewise, and the output must be as shown.
cmake    Part of a project that has the target `program`.
"""

import os
import re
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from manual import EXAMPLES, ROOT, written_in

BUILD = Path(os.environ["SUREFFT_BUILD"])
FRAMES = Path(__file__).parent / "frames"
DEVICE = os.environ["SUREFFT_TEST_LABEL"]  # cpu, emulator or gpu
PREFIX = "/opt/surefft"  # where the manual installs; a temporary folder stands for it

NOT_RUN = {
    r"^make\b|^cmake (-S|--build)": "it builds what runs these tests",
    r"^pip install": "it builds the library afresh: scripts/check-installs.sh runs it",
    r"peers/|\bbench/|build/bin/surefft-": "it is a benchmark, which takes minutes",
    r"compute-sanitizer|^scripts/|^build/bin/library_|SUREFFT_TEST_": "it is a long test itself",
    r"^surefft check$": "tests/cli runs it",
    r"\.\.\.$": "it shows options to add to a command of the reader's",
}
NEEDS_A_GPU = r"cuda:|surefft tune"
IMPORTS_A_FRAMEWORK = re.compile(r"^import (torch|jax)\b", re.MULTILINE)
PLAIN_PYTHON = [
    block for block in written_in("python") if not IMPORTS_A_FRAMEWORK.search(block.text)
]

# The files that commands read, where a small matrix will not do.
SHAPES = {
    "volume.npy": (19, 23, 17),
    "array.npy": (5, 1000),
    "eeg.npy": (4, 2048),
    "day2.npy": (3, 9000),
    "sound.npy": (16000,),
    "blur.npy": (3, 3, 3),
    "pulse.npy": (31,),
}


def on(*devices):
    return pytest.mark.skipif(DEVICE not in devices, reason=f"run on {' and '.join(devices)}")


def each(examples):
    return pytest.mark.parametrize("example", examples, ids=lambda example: example.name)


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def skip_if_fortran_is_missing(text):
    if "fortran" in text and not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")


needs_mpi = pytest.mark.skipif(
    not (BUILD / "lib/libsurefft_mpi.so").exists(), reason="built without MPI"
)
needs_python = pytest.mark.skipif(
    not (BUILD / "python").exists(), reason="built without Python's headers"
)


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "build").symlink_to(BUILD)
    for name in ["include", "examples"]:
        (tmp_path / name).symlink_to(ROOT / name)
    shutil.copy(ROOT / "examples/minimal.c", tmp_path / "program.c")
    shutil.copy(ROOT / "examples/columns.f90", tmp_path / "program.f90")
    (tmp_path / "program").symlink_to(BUILD / "bin/surefft-minimal")
    (tmp_path / "train.py").write_text("assert 'libcufft' in open('/proc/self/maps').read()\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}/bin:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("SUREFFT_TUNING", str(tmp_path / "tuning.txt"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def test_every_language_is_known():
    assert {example.language for example in EXAMPLES} == {"c", "python", "sh", "console", "cmake"}


def check_c(source, compiler=os.environ["CC"], extras=(), launcher=()):
    for example in written_in("c"):
        file = Path("manual", example.name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#line {example.line} "{example.page}"\n{example.text}', encoding="utf-8")
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-Wno-unused-variable"]
    paths = ["-Iinclude", "-Imanual", f"-I{FRAMES}", "-Lbuild/lib", f"-Wl,-rpath,{BUILD}/lib"]
    run(compiler, source, "-o", "example", *strict, *paths, *extras, "-lsurefft", "-lm")
    # Examples print the library's errors, and may carry on.
    assert run(*launcher, "./example").stderr == ""


def is_framed(example):
    return any(f'"{example.name}"' in frame.read_text() for frame in FRAMES.glob("*/*.c"))


def is_program(example):
    return "int main(" in example.text or "TEST_MAIN(" in example.text


def uses_mpi(example):
    return "surefft_mpi" in example.text


def test_every_fragment_has_a_frame():
    fragments = [example for example in written_in("c") if not is_program(example)]
    assert [example.name for example in fragments if not is_framed(example)] == []


@on("cpu", "gpu")
@each([example for example in written_in("c") if is_program(example) and not uses_mpi(example)])
def test_c(example):
    support = ROOT / "tests/support"
    is_test = "TEST_MAIN(" in example.text
    extras = ["-D_GNU_SOURCE", f"-I{support}", support / "test.c"] if is_test else []
    check_c(f"manual/{example.name}", extras=extras)


@pytest.mark.parametrize("frame", sorted(FRAMES.glob(f"{DEVICE}/*.c")), ids=lambda path: path.name)
def test_framed_c(frame):
    check_c(frame)


@on("cpu")
@needs_mpi
@pytest.mark.parametrize("frame", sorted(FRAMES.glob("mpi/*.c")), ids=lambda path: path.name)
def test_framed_c_over_mpi(frame):
    check_c(frame, os.environ["MPICC"], ["-lsurefft_mpi"], [os.environ["MPIEXEC"], "-n", "2"])


@on("cpu")
@needs_python
@pytest.mark.parametrize(
    "page", sorted({example.page for example in PLAIN_PYTHON}), ids=lambda page: page.name
)
def test_python(page):
    blocks = [example.text for example in PLAIN_PYTHON if example.page == page]
    run(sys.executable, "-W", "error", "-c", "\n".join(blocks))


@on("cpu")
@needs_python
@each([example for example in written_in("python") if example not in PLAIN_PYTHON])
def test_python_with_frameworks(example):
    for framework in IMPORTS_A_FRAMEWORK.findall(example.text):
        pytest.importorskip(framework, reason="scripts/check-frameworks.sh runs it")
    run(sys.executable, "-W", "error", "-c", example.text)


def commands_of(example):
    lines = example.text.replace("\\\n", " ").splitlines()
    return [re.sub(r"\s+#.*", "", line) for line in lines if line.strip()]


def why_not_run(command):
    if re.search(NEEDS_A_GPU, command) and DEVICE != "gpu":
        return "it needs a GPU"
    return next((why for pattern, why in NOT_RUN.items() if re.search(pattern, command)), None)


def write_recordings(script):
    samples = np.random.default_rng(0).integers(-1000, 1000, 16000, np.int16)
    for name in re.findall(r"\b\w+\.bin\b", script):
        samples.tofile(name)
    for name in re.findall(r"\b\w+\.wav\b", script):
        with wave.open(name, "wb") as sound:
            sound.setparams((2 if name == "stereo.wav" else 1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(samples.tobytes())


def check_sh(example, prefix):
    commands = [command for command in commands_of(example) if not why_not_run(command)]
    if not commands:
        pytest.skip(f"{example.name}: {why_not_run(commands_of(example)[-1])}")
    script = "\n".join(commands).replace(PREFIX, str(prefix))
    skip_if_fortran_is_missing("\n".join(commands))
    for name in re.findall(r"(?<!-o )(?<!--add-to )(?<!--counts )\b\w+\.npy", script):
        np.save(name, np.random.default_rng(0).random(SHAPES.get(name, (64, 600)), np.float32))
    write_recordings(script)
    for block in written_in("c"):
        if block.page == example.page and is_program(block):
            Path("example.c").write_text(block.text, encoding="utf-8")
    output = run("bash", "-exuo", "pipefail", "-c", script).stdout
    for line in re.findall(r"# prints (.*)", example.text):
        assert line in output.splitlines()
    if Path("a.out").exists():
        run("./a.out")


@on("cpu", "gpu")
@each([example for example in written_in("sh") if not uses_mpi(example)])
def test_sh(example, prefix):
    check_sh(example, prefix)


@on("cpu")
@needs_mpi
@each([example for example in written_in("sh") if uses_mpi(example)])
def test_sh_over_mpi(example, prefix):
    check_sh(example, prefix)


@on("cpu")
@each(written_in("console"))
def test_console(example):
    sessions = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", example.text, re.MULTILINE)
    assert sessions
    for command, shown in sessions:
        assert run("bash", "-c", command).stdout == shown


@on("cpu")
@each(written_in("cmake"))
def test_cmake(example, prefix):
    language, source = ("Fortran", "f90") if "surefft::fortran" in example.text else ("C", "c")
    skip_if_fortran_is_missing(example.text)
    start = f"cmake_minimum_required(VERSION 3.16)\nproject(example {language})\n"
    text = start + f"add_executable(program program.{source})\n" + example.text
    Path("CMakeLists.txt").write_text(text.replace("/path/to/surefft", str(ROOT)))
    run("cmake", "-G", "Unix Makefiles", "-S.", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}")
    if "FetchContent" in text:  # scripts/check-installs.sh goes on to build the library afresh
        run("make", "-C", "out", "program.o")
    else:
        run("make", "-C", "out")
        run("out/program")
