"""Help, and the refusal of command lines that make no sense, alone or for their array."""

import re

import numpy as np
import pytest
from harness import assert_close, assert_refused, surefft

COMMANDS = ["fft", "ifft", "rfft", "irfft", "correlate", "plan", "check", "devices", "run"]
COMMANDS += ["dct", "dst", "convolve", "spectrum", "tune", "pair", "stft", "istft", "zoom", "czt"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert f"\n  {command} " in surefft("--help")
    assert surefft(command, "--help").startswith(f"usage: surefft {command}")


def test_version():
    assert re.fullmatch(r"surefft \d+\.\d+\.\d+\n", surefft("--version"))


def test_options_before_the_input_and_joined_to_values():
    np.save("-in.npy", np.eye(3))
    surefft("fft", "--axes=-2", "-o=--out.npy", "--", "-in.npy")
    assert_close(np.load("--out.npy"), np.fft.fft(np.eye(3), axis=0))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "usage:"),
        ("fourier", 'no command "fourier"'),
        ("fft a.npy", "-o OUT.npy"),
        ("fft a.npy -o", "-o needs a value"),
        ("fft -o b.npy", "one input file, not 0"),
        ("fft a.npy -o b.npy --axes 0 1", 'one input file, not 2: "a.npy", "1"'),
        ("fft a.npy -o --centered", "-o needs a value"),
        ("tune 8 --export -", "in a second command"),
        ("fft a.npy -o b.npy --frame 0.5", "whole number from 1"),
        ("spectrum a.npy -o a.npy", "writes a PNG picture"),
        ("fft a.npy -o b.npy --ax 0", "no option --ax"),
        ("fft a.npy -o b.npy --n 4 --n 5", "--n is given twice"),
        ("fft a.npy -o b.npy --axes 0,", "--axes takes"),
        ("fft a.npy -o b.npy --n 4x4", "--n takes"),
        ("fft a.npy -o b.npy --n 99999999999999999999", "--n takes"),
        ("fft a.npy -o b.npy --norm none", "backward|ortho|forward"),
        ("plan", "one token"),
        ("plan 8:f8", '"f8"'),
        ("check 8 8:f8", '"f8"'),
        ("check --seed -1", "--seed takes"),
        ("check --misaligned=no", "takes no value"),
        ("devices cpu", "no arguments"),
    ],
)
def test_unreadable_command_line(line, cause):
    assert cause in surefft(*line.split(), status=2)


@pytest.mark.parametrize(
    ("line", "shape", "cause"),
    [
        ("fft --axes 2", (3, 4), "axis 2 is out of range"),
        ("fft --axes -3", (3, 4), "axis -3 is out of range"),
        ("fft --axes 1,-1", (3, 4), "axis 1 is repeated"),
        ("fft --axes 0 --n 2,2", (3, 4), "one length for each axis"),
        ("fft --n 2,2,2", (3, 4), "has 2 dimensions"),
        ("fft --n 0", (3, 4), "axis 1 would be transformed at length 0"),
        ("fft --n -2", (3, 4), "axis 1 would be transformed at length -2"),
        ("fft --n 4611686018427387904", (3, 4), "too large"),
        ("fft --n 1000000000000000", (3, 4), "too little space"),
        ("irfft --n 1000000000000000", (3, 4), "too little memory"),
        ("fft --device abacus", (3, 4), "abacus"),
        ("fft", (0, 4), "axis 0 would be transformed at length 0"),
        ("irfft", (3, 1), "axis 1 would be transformed at length 0"),
        ("rfft", (), "0 dimensions"),
        ("irfft", (), "0 dimensions"),
        ("fft", (2,) * 9, "the limit is 8"),
    ],
)
def test_request_that_does_not_suit_the_array(line, shape, cause):
    np.save("in.npy", np.ones(shape))
    assert_refused(cause, *line.split(), "in.npy")


def test_rfft_of_complex_input():
    np.save("in.npy", np.ones(4, complex))
    assert_refused("rfft needs real input", "rfft", "in.npy")
