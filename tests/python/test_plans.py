"""Plan, the cache, threads and interruption."""

import copy
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from samples import DEVICE, check, compare, needs_gpu, noise

import surefft


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("shape", "axes"), [((4, 5, 8), None), ((4, 1, 7), -1), ((6, 5, 3), (2, 0))]
)
def test_plan(dtype, in_place, shape, axes):
    plan = surefft.Plan(shape, dtype, axes, "ortho", in_place=in_place)
    data, spectrum = plan.allocate()
    assert np.shares_memory(data, spectrum) == in_place
    data[...] = x = noise(shape, dtype)
    reference = scipy.fft.rfftn if dtype == "float32" else scipy.fft.fftn
    check(plan.forward(data, spectrum), reference(x, axes=axes, norm="ortho"))
    check(plan.inverse(spectrum, data if in_place else None), x)


def test_plan_refuses_other_arrays():
    plan = surefft.Plan((8, 8), "float32", in_place=True)
    data, spectrum = plan.allocate()
    with pytest.raises(ValueError, match=r"strides \(8, 1\).*\(10, 1\)"):
        plan.forward(np.zeros((8, 8), "float32"), spectrum)
    with pytest.raises(ValueError, match="shape"):
        plan.forward(data[:7], spectrum)
    with pytest.raises(TypeError, match="float32"):
        plan.forward(np.zeros((8, 8)), spectrum)
    with pytest.raises(ValueError, match="needs out"):
        plan.forward(data)
    with pytest.raises(ValueError, match=r"in.place"):
        plan.forward(data, spectrum.copy())


def test_plan_can_be_copied():
    x, window = noise((4, 10)), noise(10, seed=2)
    plan = surefft.Plan(x.shape, x.dtype, 1, window=window, lengths=16)
    for twin in (copy.copy(plan), copy.deepcopy(plan), pickle.loads(pickle.dumps(plan))):
        check(twin.forward(x), scipy.fft.rfft(x * window, 16))


@pytest.fixture
def small_cache():
    limit = surefft.cache_info().limit
    surefft.cache_clear()
    surefft.set_cache_limit(1 << 20)
    yield
    surefft.set_cache_limit(limit)


@pytest.mark.usefixtures("small_cache")
def test_cache_is_bounded():
    for _ in range(2):
        surefft.fft(np.ones(8))
    assert surefft.cache_info().plans == 1
    for n in [*range(9, 40), 300007]:
        surefft.fft(np.ones(n))
        assert 0 < surefft.cache_info().bytes <= 1 << 20
    surefft.cache_clear()
    assert surefft.cache_info() == (0, 0, 1 << 20)


@pytest.mark.usefixtures("small_cache")
def test_cache_keeps_small_plans_only_if_they_come_again():
    surefft.set_cache_limit(1 << 30)
    for _ in range(2):
        surefft.fft(np.ones(699), workers=3)
    for kept in (1 + 1, 1 + 40):
        for n in range(700, 740):
            surefft.fft(np.ones(n), workers=3)
        assert surefft.cache_info().plans == kept


@pytest.mark.usefixtures("small_cache")
@pytest.mark.parametrize(("name", "n"), [("fft", None), ("rfft", None), ("rfft", 16), ("irfft", 9)])
def test_a_repeated_call_survives_the_loss_of_its_plan(name, n):
    """After a few calls the plan is run directly. These read their input, or a copy of it."""
    for seed in range(14):
        if seed == 7:
            surefft.cache_clear()
        compare(name, noise(11, seed=seed), n=n)
        assert surefft.cache_info().plans == 1


@pytest.mark.usefixtures("small_cache")
def test_cache_counts_the_weights_of_windows():
    surefft.set_cache_limit(1 << 30)
    x = noise(1 << 16)
    surefft.spectrogram(x, x.size, window=x)
    assert surefft.cache_info().bytes >= 2 * x.nbytes  # the plan's copy, and that in its key


@needs_gpu
@pytest.mark.usefixtures("small_cache")
def test_cache_counts_pinned_memory_of_runs_through_a_gpu():
    x = noise((1 << 14, 16), "complex64")
    surefft.set_cache_limit(1 << 30)
    check(surefft.fft(x, device=DEVICE), scipy.fft.fft(x))
    assert surefft.cache_info().bytes > x.nbytes
    surefft.set_cache_limit(x.nbytes)
    check(surefft.fft(x, device=DEVICE), scipy.fft.fft(x))
    assert surefft.cache_info().plans == 0


@pytest.mark.usefixtures("small_cache")
def test_threads_share_and_evict_plans():
    inputs = [noise((20, 50 + seed % 23), seed=seed) for seed in range(300)]
    with ThreadPoolExecutor(4) as pool:
        for x, result in zip(inputs, pool.map(surefft.rfft2, inputs), strict=True):
            check(result, scipy.fft.rfft2(x))


def test_other_threads_run_meanwhile():
    """With switching off, the other thread can only run if a call lets go of the GIL."""
    plan = surefft.Plan(1 << 16, "complex64", in_place=True, workers=1)
    x = np.zeros(1 << 16, "complex64")
    gate, ran = threading.Event(), []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: ran.append(gate.wait())).start()
        gate.set()
        assert any(plan.forward(x, x) is x and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)


def test_long_run_gives_its_result():
    x = np.ones((2048, 4096), "float32")
    result = surefft.rfft2(x)
    assert result[0, 0] == x.size
    assert np.count_nonzero(result) == 1


def interrupted(script):
    script = f"import signal, numpy as np, surefft\n{script}"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=30
    )
    return done.returncode == -signal.SIGINT and done.stderr.endswith("KeyboardInterrupt\n")


def test_interrupting_a_transform():
    """The run is one that never ends, and whose thread cannot see the signal."""
    assert interrupted("""
def endless(*arguments):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    while True:
        run(*arguments)
signal.signal(signal.SIGALRM, signal.default_int_handler)
run, surefft._core.plan_run = surefft._core.plan_run, endless
surefft.rfft(np.ones((2048, 4096), "float32"), workers=1)
""")


def test_interrupting_pairs():
    """They would take minutes."""
    assert interrupted("""
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5)
surefft.correlate_pairs(np.ones((8000, 2048), "float32"), output="peak", workers=1)
""")
