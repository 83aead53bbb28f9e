"""The output appears whole or not at all, and otherwise behaves as an ordinary file would."""

import ctypes
import io
import os
import resource
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import COMMAND, assert_close, assert_refused, random_array, surefft

VALUES = random_array((10, 12), "f8")
SPECTRUM = np.fft.fftn(VALUES)
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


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


def test_follows_links_to_a_file_that_is_yet_to_be_made():
    os.mkdir("elsewhere")
    os.symlink("target.npy", "elsewhere/link.npy")
    os.symlink("elsewhere/link.npy", "out.npy")
    surefft("fft", "in.npy", "-o", "out.npy")
    assert os.readlink("out.npy") == "elsewhere/link.npy"
    assert os.readlink("elsewhere/link.npy") == "target.npy"
    assert_close(np.load("elsewhere/target.npy"), SPECTRUM)


@pytest.mark.parametrize(("target", "cause"), [("out.npy", "Too many"), ("absent/a", "No such")])
def test_keeps_a_link_that_leads_nowhere(target, cause):
    os.symlink(target, "out.npy")
    assert cause in surefft("fft", "in.npy", "-o", "out.npy", status=1)
    assert os.readlink("out.npy") == target


@needs_root
def test_keeps_the_owner_and_the_group():
    Path("out.npy").touch()
    os.chown("out.npy", 1234, 5678)
    os.chmod("out.npy", 0o2750)
    surefft("fft", "in.npy", "-o", "out.npy")
    status = os.stat("out.npy")
    assert (status.st_uid, status.st_gid, status.st_mode & 0o7777) == (1234, 5678, 0o2750)
    assert_close(np.load("out.npy"), SPECTRUM)


@pytest.mark.parametrize("limit", ["1G", "1K"], ids=["held", "mapped"])
@pytest.mark.parametrize("earlier", [b"short", b"long" * 9999], ids=["short", "long"])
def test_every_hard_link_gets_the_result(earlier, limit):
    Path("out.npy").write_bytes(earlier)
    os.link("out.npy", "other.npy")
    surefft("fft", "in.npy", "-o", "out.npy", "--device", "cpu", "--memory-limit", limit)
    assert sorted(os.listdir()) == ["in.npy", "other.npy", "out.npy"]
    assert os.path.getsize("other.npy") == 128 + SPECTRUM.nbytes
    assert_close(np.load("other.npy"), SPECTRUM)


def test_a_failure_leaves_a_file_with_hard_links_as_it_was():
    Path("out.npy").touch()
    os.link("out.npy", "other.npy")
    assert_refused("truncated", "fft", "/dev/stdin", input=Path("in.npy").read_bytes()[:-1])


def test_keeps_extended_attributes():
    Path("out.npy").touch()
    try:
        os.setxattr("out.npy", "user.station", b"ANMO")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    surefft("fft", "in.npy", "-o", "out.npy")
    assert os.getxattr("out.npy", "user.station") == b"ANMO"
    assert_close(np.load("out.npy"), SPECTRUM)


def give_up_privileges():
    """A program that root then starts has no capabilities, so modes and owners bind it."""
    set_secure_bits, no_root = 28, 1
    assert os.geteuid() != 0 or ctypes.CDLL(None).prctl(set_secure_bits, no_root, 0, 0, 0) == 0


def test_refuses_a_read_only_file():
    Path("out.npy").write_bytes(b"earlier")
    os.chmod("out.npy", 0o444)
    words = ["fft", "in.npy", "-o", "out.npy"]
    assert "Permission denied" in surefft(*words, status=1, preexec_fn=give_up_privileges)
    assert Path("out.npy").read_bytes() == b"earlier"


def test_writes_a_file_in_a_read_only_folder():
    os.mkdir("closed")
    Path("closed/out.npy").touch()
    os.chmod("closed", 0o555)
    environment = os.environ | {"TMPDIR": os.getcwd()}
    surefft("fft", "in.npy", "-o", "closed/out.npy", preexec_fn=give_up_privileges, env=environment)
    assert sorted(os.listdir()) == ["closed", "in.npy"]
    assert_close(np.load("closed/out.npy"), SPECTRUM)


@needs_root
def test_keeps_an_owner_that_it_could_not_set():
    Path("out.npy").touch()
    os.chown("out.npy", 1234, 5678)
    os.chmod("out.npy", 0o666)
    surefft("fft", "in.npy", "-o", "out.npy", preexec_fn=give_up_privileges)
    assert os.stat("out.npy").st_uid == 1234
    assert_close(np.load("out.npy"), SPECTRUM)


@pytest.mark.parametrize("mode", ["w+b", "a+b"])
@pytest.mark.parametrize(
    "path", ["/dev/stdout", "/dev/fd/{}", "/proc/self/fd/{}", "/proc/thread-self/fd/1", "link"]
)
def test_writes_to_a_descriptor_from_its_position(path, mode):
    os.symlink("/dev/stdout", "link")
    with open("log", mode, buffering=0) as log:
        log.write(b"before")
        words = ["fft", "in.npy", "--device", "cpu", "--memory-limit", "1K"]
        words += ["-o", path.format(log.fileno())]
        subprocess.run([COMMAND, *words], stdout=log, pass_fds=[log.fileno()], check=True)
        log.write(b"after")
    with open("log", "rb") as log:
        assert log.read(6) == b"before"
        assert_close(np.load(log), SPECTRUM)
        assert log.read() == b"after"


def test_writes_to_another_process_s_file_that_has_no_name():
    with open("log", "w+b") as log:
        os.remove("log")
        surefft("fft", "in.npy", "-o", f"/proc/{os.getpid()}/fd/{log.fileno()}")
        assert_close(np.load(log), SPECTRUM)
    assert os.listdir() == ["in.npy"]


def test_writes_to_a_socket():
    ours, theirs = socket.socketpair()
    with theirs:
        subprocess.run([COMMAND, "fft", "in.npy", "-o", "/dev/stdout"], stdout=theirs, check=True)
    with ours, ours.makefile("rb") as received:
        assert_close(np.load(io.BytesIO(received.read())), SPECTRUM)


def test_waits_for_the_reader_of_a_pipe_that_does_not_block():
    source, sink = os.pipe2(os.O_NONBLOCK)
    os.set_blocking(source, True)
    words = [COMMAND, "fft", "in.npy", "--n", "10000", "-o", "/dev/stdout"]
    with subprocess.Popen(words, stdout=sink), open(source, "rb") as pipe:
        os.close(sink)
        assert_close(np.load(io.BytesIO(pipe.read())), np.fft.fft(VALUES, 10000))


def test_writes_into_a_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        surefft("fft", "in.npy", "-o", "pipe")
        assert_close(np.load(io.BytesIO(pipe.read())), SPECTRUM)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent/out.npy", "No such"),
        (".", "directory"),
        ("/dev/fd/3", "Bad file"),
        ("/dev/fd/99", "Bad file"),
    ],
)
def test_impossible_path(path, cause):
    assert cause in surefft("fft", "in.npy", "-o", path, status=1)
    assert os.listdir() == ["in.npy"]


@pytest.mark.parametrize("length", ["12", "10000"], ids=["on flushing", "on writing"])
def test_no_room(length):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    words = ["fft", "in.npy", "--n", length, "--device", "cpu"]
    assert_refused("cannot write out.npy", *words, preexec_fn=limit_file_size)
