"""Memory limits, device lists, mapped files and progress. A file above the limit is large."""

import os
import resource

import numpy as np
import pytest
from harness import (
    DEVICE,
    assert_close,
    assert_refused,
    random_array,
    reference,
    shown_on_a_terminal,
    surefft,
)

LIMITED = ("--device", DEVICE, "--memory-limit", "8K")
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="the device is the CPU")


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("command", "dtype", "last"),
    [("rfft", "f4", 14), ("rfft", "f2", 14), ("irfft", "c8", 8), ("irfft", ">c8", 8)],
)
def test_large_files_are_right_and_may_be_replaced(command, dtype, last):
    values = random_array((20, 12, last), dtype)
    np.save("in.npy", values)
    surefft(command, "in.npy", "-o", "in.npy", *LIMITED)
    assert_close(np.load("in.npy"), reference(command, values))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["c16", "i2"])
def test_a_large_input_is_kept(dtype, order):
    values = np.asarray(random_array((20, 12, 14), dtype), order=order)
    np.save("in.npy", values)
    surefft("fft", "in.npy", "-o", "out.npy", *LIMITED)
    assert_close(np.load("out.npy"), reference("fft", values))
    assert np.array_equal(np.load("in.npy"), values)


def test_a_mapped_file_needs_no_memory_of_its_own():
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

    values = np.zeros((9000, 1024), "c8")
    values[:, 0] = np.arange(9000)
    np.save("in.npy", values)
    words = ("fft", "in.npy", "-o", "out.npy", "--axes", "1", "--device", "cpu")
    surefft(*words, preexec_fn=limit, env={**os.environ, "OMP_NUM_THREADS": "1"})
    assert (np.load("out.npy") == values[:, :1]).all()


def test_a_full_disk_is_an_error_before_the_transform():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    np.save("in.npy", random_array((20, 12, 14), "c8"))
    assert_refused("cannot write out.npy", "fft", "in.npy", *LIMITED, preexec_fn=limit)


@pytest.mark.parametrize("size", ["0", "-1", "1X", "1MM", "M", "1.5G", "99999999999T"])
def test_a_bad_limit_is_refused(size):
    assert_refused("--memory-limit takes", "fft", "in.npy", "--memory-limit", size, status=2)


@pytest.mark.emulator
@needs_gpu
def test_a_limit_below_one_line_is_refused():
    np.save("in.npy", random_array((20, 12, 14), "f4"))
    assert_refused("a line at a time", "rfft", "in.npy", "--device", DEVICE, "--memory-limit", "99")


@pytest.mark.emulator
@needs_gpu
def test_a_list_of_devices():
    values = random_array((20, 12, 14), "f4")
    np.save("in.npy", values)
    devices = f"{DEVICE},{DEVICE}"
    surefft("rfft", "in.npy", "-o", "out.npy", "--device", devices, "--memory-limit", "16K")
    assert_close(np.load("out.npy"), reference("rfft", values))


def test_a_plan_for_a_list_shows_its_exchange():
    assert "exchanges 640 bytes" in surefft("plan", "10x8", "--device", "sm_90,sm_90")


@pytest.mark.emulator
def test_a_terminal_shows_the_progress_of_large_work_only():
    np.save("in.npy", random_array((20, 12, 14), "f2"))
    shown = shown_on_a_terminal("rfft", "in.npy", "-o", "out.npy", *LIMITED)
    assert "reading 100%" in shown
    assert "transforming" in shown
    assert shown.endswith(" \r$")
    assert ("transforming 100%" in shown) == (DEVICE != "cpu")
    assert shown_on_a_terminal("rfft", "in.npy", "-o", "out.npy", "--device", "cpu") == "$"
