"""What random plans do not reach: NULL, runs that break FFTW's rules, threads, wisdom, memory."""

import ctypes
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from cases import integers
from libraries import DHT, ESTIMATE, R2HC, REDFT00, WISDOM_ONLY, ours, theirs

A, B = np.zeros(64), np.zeros(64)
LINE = integers([4, 1, 1])


@pytest.mark.parametrize(
    "call",
    [
        ("dft_1d", 0, A, B, -1),
        ("dft_r2c_2d", 4, -1, A, B),
        ("dft", -1, None, A, B, -1),
        ("r2r_1d", 1, A, B, REDFT00),
        ("many_dft_c2r", 1, LINE, -1, A, None, 1, 4, B, None, 1, 4),
        ("guru_dft", 1, LINE, -1, None, A, B, -1),
        ("guru_dft", 1, LINE, 1, integers([-1, 4, 4]), A, B, -1),
    ],
)
def test_null_where_fftw_gives_it(call):
    assert not ours().plan(*call, ESTIMATE)
    assert not theirs().plan(*call, ESTIMATE)


@pytest.mark.parametrize("shift", [0, 5, 60])
@pytest.mark.parametrize("planned_on", [(None, None), (A, B)])
def test_a_run_may_place_its_arrays_in_any_way(planned_on, shift):
    plan = ours().plan("dft_1d", 30, *planned_on, -1, WISDOM_ONLY)
    buffer = np.arange(90) * (1 + 2j)
    wanted = np.fft.fft(buffer[:30])
    ours().call("execute_dft", plan, buffer, buffer[shift:])
    ours().call("destroy_plan", plan)
    np.testing.assert_allclose(buffer[shift : shift + 30], wanted, rtol=1e-13)


def test_rank_zero_transposes_in_place_exactly():
    matrix = np.random.default_rng(0).random((5, 7))
    wanted = matrix.T.ravel()
    loops = integers([[5, 7, 1], [7, 1, 5]])
    plan = ours().plan("guru_r2r", 0, None, 2, loops, matrix, matrix, None, 0)
    ours().call("execute", plan)
    ours().call("destroy_plan", plan)
    assert np.array_equal(matrix.ravel(), wanted)


@pytest.mark.parametrize("kind", [REDFT00, DHT])
def test_threads_share_a_plan(kind):
    plan = ours().plan("r2r_2d", 100, 90, A, B, kind, kind, 0)

    def transform(signal):
        result = np.empty_like(signal)
        ours().call("execute_r2r", plan, signal, result)
        return result

    signals = np.random.default_rng(0).random((64, 9000))
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(transform, signals)), list(map(transform, signals)))
    ours().call("destroy_plan", plan)


def test_allocators():
    memory = ours().call("alloc_complex", ctypes.c_size_t(3), result=ctypes.c_void_p)
    assert [ours().call("alignment_of", ctypes.c_void_p(memory + k)) for k in (0, 8)] == [0, 8]
    ours().call("free", ctypes.c_void_p(memory))
    assert not ours().call("alloc_complex", ctypes.c_size_t(1 << 60), result=ctypes.c_void_p)


def exported(library):
    return library.call("export_wisdom_to_string", result=ctypes.c_char_p)


def real_wisdom(length):
    theirs().call("forget_wisdom")
    theirs().call("destroy_plan", theirs().plan("r2r_1d", length, A, B, R2HC, 0))
    return exported(theirs())


def test_wisdom_of_our_own_is_saved_and_loaded(tmp_path):
    library, path = ours(single=True), bytes(tmp_path / "wisdom")
    assert library.call("import_wisdom_from_filename", path) == 0
    assert library.call("export_wisdom_to_filename", path) == 1
    assert library.call("import_wisdom_from_filename", path) == 1
    assert library.call("export_wisdom_to_filename", path + b"/no/folder") == 0
    for text in b"", b"words", b"(fftw-3 fftwf_wisdom (cut)", exported(ours()):
        assert library.call("import_wisdom_from_string", text) == 0


def test_a_file_of_real_wisdom_is_left_alone(tmp_path):
    path, wisdom = tmp_path / "wisdom", real_wisdom(12)
    path.write_bytes(wisdom)
    assert ours().call("export_wisdom_to_filename", bytes(path)) == 1
    assert path.read_bytes() == wisdom


def test_real_wisdom_that_was_imported_is_exported_again():
    first, second = real_wisdom(16), real_wisdom(20)
    assert ours().call("import_wisdom_from_string", first) == 1
    ours().call("forget_wisdom")
    assert exported(ours()) == first
    for text in second, first:
        assert ours().call("import_wisdom_from_string", text) == 1
    theirs().call("forget_wisdom")
    assert theirs().call("import_wisdom_from_string", exported(ours())) == 1
    for length in 16, 20:
        assert theirs().plan("r2r_1d", length, A, B, R2HC, WISDOM_ONLY)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("call('execute', None)", "plan that is NULL"),
        ("plan('dft_3d', *[1 << 30] * 3, None, None, -1, 0)", "stopping the program"),
        ("plan('r2r_3d', *[1 << 30] * 3, None, None, 0, 0, 0, 0)", "spans more than 2^56"),
    ],
)
def test_a_failure_stops_the_program_with_its_cause(call, cause):
    program = f"import libraries; libraries.ours().{call}"
    words = [sys.executable, "-c", program]
    done = subprocess.run(words, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert done.returncode == -6
    assert cause in done.stderr
