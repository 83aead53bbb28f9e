"""The four transforms have NumPy's values and defaults."""

import numpy as np
import pytest
from harness import DATA, assert_close, assert_matches_numpy, random_array, transform

COMMANDS = ["fft", "ifft", "rfft", "irfft"]


def input_for(command, shape, order="C"):
    """irfft gets a spectrum that is not Hermitian, of which NumPy ignores particular parts."""
    return np.asarray(random_array(shape, "f8" if command == "rfft" else "c16"), order=order)


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("command", "dtype", "axes"), [("ifft", "c8", [1]), ("rfft", "f4", [1]), ("irfft", "c16", [0])]
)
def test_in_and_out_of_place_on_each_device(command, dtype, axes):
    assert_matches_numpy(command, random_array((6, 10), dtype), axes=axes)


@pytest.mark.gpu
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("order", "CF")
def test_defaults(command, order):
    assert_matches_numpy(command, input_for(command, (6, 67, 9), order))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "options",
    [
        {"axes": [0]},
        {"axes": [-1]},
        {"axes": [0, 2]},
        {"axes": [2, -3, 1]},
        {"n": [4]},
        {"n": [1]},
        {"n": [3, 25]},
        {"n": [-1, -1]},
        {"n": [11, 2, 9]},
        {"n": [13, -1], "axes": [1, 0]},
        {"n": [1, 1], "axes": [2, 0]},
        {"norm": "backward"},
        {"norm": "ortho", "n": [8, 5]},
        {"norm": "forward", "axes": [1, 0]},
    ],
    ids=str,
)
def test_options(command, order, options):
    assert_matches_numpy(command, input_for(command, (6, 7, 9), order), **options)


@pytest.mark.parametrize("command", ["fft", "ifft", "irfft"])
def test_real_input_counts_as_complex(command):
    assert_matches_numpy(command, random_array((5, 12), "f4"))


@pytest.mark.parametrize("dtype", ["i2", ">f8", "f8"])
def test_rows_and_cropped_tails_longer_than_the_read_buffer(dtype):
    assert_matches_numpy("rfft", random_array((3, 100000), dtype), n=[2, 40000])


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((4, 6, 1, 1), [0, 1]),
        ((3, 1, 5), [0, 2]),
        ((2, 3, 2, 2, 2, 5, 2, 2, 2, 3, 2), [-2, 5]),
        ((1, 3, 1, 1, 4, 1, 1, 2, 1, 1, 1, 6), list(range(12))),
        ((2,) * 8, list(range(8))),
    ],
    ids=str,
)
def test_unit_axes_and_many_dimensions(command, shape, axes):
    assert_matches_numpy(command, input_for(command, shape), axes=axes)


@pytest.mark.parametrize("command", ["fft", "rfft"])
def test_only_an_axis_of_length_one(command):
    assert_matches_numpy(command, input_for(command, (3, 1, 4)), axes=[1])


@pytest.mark.parametrize("command", ["fft", "ifft"])
def test_no_dimensions(command):
    assert_close(transform(command, np.array(2.5)), np.array(2.5 + 0j))


@pytest.mark.emulator
@pytest.mark.parametrize("command", COMMANDS)
def test_empty_batch(command):
    assert_matches_numpy(command, input_for(command, (3, 0, 8)), axes=[2])


def test_empty_axis_padded_with_zeros():
    assert_close(transform("fft", np.ones((3, 0)), n=[4]), np.zeros((3, 4)))


def test_nan_stays_in_its_own_row():
    values = random_array((4, 15), "f4")
    values[1, 3] = np.nan
    spoilt = np.isnan(transform("rfft", values, axes=[1])).any(axis=1)
    assert spoilt.tolist() == [False, True, False, False]


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["mni152_t1.npy", "eeg32_fortran.npy"])
def test_recording(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in {DATA}; SUREFFT_DATA names its folder")
    assert_matches_numpy("rfft", np.load(DATA / name))
