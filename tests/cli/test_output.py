"""The output appears whole or not at all, and otherwise behaves as an ordinary file would."""

import io
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import COMMAND, assert_close, assert_refused, random_array, surefft

VALUES = random_array((10, 12), "f8")
SPECTRUM = np.fft.fftn(VALUES)


@pytest.fixture(autouse=True)
def _input(_empty_directory):
    np.save("in.npy", VALUES)


def test_replaces_its_own_input():
    surefft("fft", "in.npy", "-o", "in.npy")
    assert_close(np.load("in.npy"), SPECTRUM)
    assert os.listdir() == ["in.npy"]


@pytest.mark.parametrize("order", "CF")
def test_keeps_the_order_and_aligns_the_data(order):
    np.save("in.npy", np.asarray(VALUES, order=order))
    surefft("fft", "in.npy", "-o", "out.npy")
    mapped = np.load("out.npy", mmap_mode="r")
    assert mapped.flags[order]
    assert mapped.offset % 64 == 0


def test_new_file_follows_the_umask_and_an_old_one_keeps_its_mode():
    surefft("fft", "in.npy", "-o", "out.npy", preexec_fn=lambda: os.umask(0o027))
    assert os.stat("out.npy").st_mode & 0o777 == 0o640
    os.chmod("out.npy", 0o604)
    surefft("fft", "in.npy", "-o", "out.npy")
    assert os.stat("out.npy").st_mode & 0o777 == 0o604


def test_follows_a_link():
    os.mkdir("elsewhere")
    Path("elsewhere/target.npy").touch()
    os.symlink("elsewhere/target.npy", "out.npy")
    surefft("fft", "in.npy", "-o", "out.npy")
    assert os.path.islink("out.npy")
    assert_close(np.load("elsewhere/target.npy"), SPECTRUM)


def test_writes_into_a_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        surefft("fft", "in.npy", "-o", "pipe")
        assert_close(np.load(io.BytesIO(pipe.read())), SPECTRUM)


@pytest.mark.parametrize(("path", "cause"), [("absent/out.npy", "No such"), (".", "directory")])
def test_impossible_path(path, cause):
    assert cause in surefft("fft", "in.npy", "-o", path, status=1)
    assert os.listdir() == ["in.npy"]


@pytest.mark.parametrize("length", ["12", "10000"], ids=["on flushing", "on writing"])
def test_no_room(length):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    words = ["fft", "in.npy", "--n", length, "--device", "cpu"]
    assert_refused("cannot write out.npy", *words, preexec_fn=limit_file_size)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_interrupt(number):
    """The input's last byte is withheld, so the command waits with its temporary file open."""
    Path("out.npy").write_bytes(b"earlier")
    with subprocess.Popen(
        [COMMAND, "fft", "/dev/stdin", "-o", "out.npy"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(Path("in.npy").read_bytes()[:-1])
        process.stdin.flush()
        deadline = time.monotonic() + 30
        while len(os.listdir()) < 3:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(30) == -number
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]
    assert Path("out.npy").read_bytes() == b"earlier"
