"""No signal leaves a temporary file, and an input that shrinks while it is in use is named."""

import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from harness import COMMAND, DEVICE, assert_close, random_array

VALUES = random_array((40, 3000), "f8")
FATAL = (
    "HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM STKFLT XCPU VTALRM PROF IO"
)
FATAL += " PWR SYS RTMIN RTMAX"


@pytest.fixture(autouse=True)
def _files(_empty_directory):
    np.save("in.npy", VALUES)
    Path("out.npy").write_bytes(b"earlier")


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def waiting_command(number, action):
    """The input's last byte is withheld, so the command waits with its temporary file open."""

    def prepare():
        signal.signal(number, action)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    words = [COMMAND, "fft", "/dev/stdin", "-o", "out.npy", "--device", "cpu"]
    environment = os.environ | {"ASAN_OPTIONS": "handle_segv=0:handle_sigbus=0:handle_sigfpe=0"}
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, preexec_fn=prepare, env=environment
    ) as process:
        process.stdin.write(Path("in.npy").read_bytes()[:-1])
        process.stdin.flush()
        wait_until(lambda: len(os.listdir()) == 3)
        yield process


def assert_nothing_changed():
    assert not list(Path().glob(".surefft-*"))
    assert Path("out.npy").read_bytes() == b"earlier"


@pytest.mark.parametrize("name", FATAL.split())
def test_a_signal_that_ends_the_command(name):
    number = getattr(signal, "SIG" + name)
    with waiting_command(number, signal.SIG_DFL) as process:
        process.send_signal(number)
        assert process.wait(30) == -number
    assert_nothing_changed()


@pytest.mark.parametrize(
    ("number", "action"), [(signal.SIGHUP, signal.SIG_IGN), (signal.SIGWINCH, signal.SIG_DFL)]
)
def test_a_signal_that_does_not(number, action):
    with waiting_command(number, action) as process:
        process.send_signal(number)
        process.communicate(Path("in.npy").read_bytes()[-1:], 30)
    assert_close(np.load("out.npy"), np.fft.fftn(VALUES))


def assert_truncation_is_reported(process, rest=None):
    complaint = process.communicate(rest, 60)[1].decode()
    assert process.returncode == 1
    assert complaint.count("in.npy was truncated while it was in use") == 1
    assert_nothing_changed()


# The loss of the last few bytes causes no fault.
SIZES = pytest.mark.parametrize("size", [128, VALUES.nbytes // 2, VALUES.nbytes + 120])


@pytest.mark.emulator
@SIZES
def test_truncated_signals_of_a_correlation(size):
    """The command maps the signals, and then waits for the rows of the earlier result."""
    np.save("old.npy", np.zeros((780, 3)))
    old = Path("old.npy").read_bytes()
    words = [COMMAND, "correlate", "in.npy", "-o", "out.npy", "--max-lag", "1"]
    words += ["--add-to", "/dev/stdin", "--device", DEVICE]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(old[:128])
        process.stdin.flush()
        wait_until(lambda: "in.npy" in Path(f"/proc/{process.pid}/maps").read_text())
        os.truncate("in.npy", size)
        assert_truncation_is_reported(process, old[128:])


@SIZES
def test_truncated_input_of_a_transform(size):
    """The command checks the input's size, and then waits for the output's reader."""

    def is_waiting():
        files = Path(f"/proc/{process.pid}")
        names = [os.path.basename(os.path.realpath(file)) for file in files.glob("fd/*")]
        return "in.npy" in names and "(sleeping)" in (files / "status").read_text()

    os.mkfifo("pipe")
    words = [COMMAND, "rfft", "in.npy", "-o", "pipe", "--device", "cpu", "--memory-limit", "8K"]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        wait_until(is_waiting)
        os.truncate("in.npy", size)
        assert Path("pipe").read_bytes() == b""
        assert_truncation_is_reported(process)
