"""No program or library that is built or installed looks for libraries in the working folder."""

import os
import re
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["SUREFFT_BUILD"])


def is_binary(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def assert_run_paths_are_anchored(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    sections = subprocess.check_output(["readelf", "-d", *filter(is_binary, files)], text=True)
    paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", sections)
    assert paths
    for path in paths:
        assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), path


def test_built():
    assert_run_paths_are_anchored(BUILD / "bin", BUILD / "lib", BUILD / "python")


def test_installed(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    assert_run_paths_are_anchored(tmp_path)


@pytest.mark.parametrize("name", ["libm.so.6", "libc.so.6"])
def test_command_among_false_libraries(tmp_path, name):
    (tmp_path / name).write_text("not a library")
    done = subprocess.run([BUILD / "bin/surefft", "--version"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
