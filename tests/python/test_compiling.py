"""Which kernels run a new shape. A process keeps its kernels and its allowance, so the tests that
depend on those start one of their own."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from samples import DEVICE, check, needs_gpu, noise

import surefft

GENERAL, COMPILED = "the general kernel", "compiled kernels"


@pytest.fixture(autouse=True)
def no_override(monkeypatch):
    monkeypatch.delenv("SUREFFT_COMPILE", raising=False)


@pytest.fixture(scope="module")
def log_of(tmp_path_factory):
    """Runs a script, and returns the lines of its log that name kernels. The cache starts empty,
    and is shared so that the general kernel is compiled once."""
    settings = {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")), "SUREFFT_LOG": "plans"}

    def run(script):
        prelude = f"import time, numpy as np, surefft\ndevice = {DEVICE!r}\n"
        done = subprocess.run(
            [sys.executable, "-c", prelude + script],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert done.returncode == 0, done.stderr
        lines = [line.split(" is running on ") for line in done.stderr.splitlines()]
        return [tuple(line) for line in lines if len(line) == 2]

    return run


@pytest.mark.parametrize("word", ["wait", "as-needed", "in-background", "never"])
def test_the_cpu_has_nothing_to_compile(word):
    x = noise(12, "complex128")
    plan = surefft.Plan(x.shape, x.dtype, compile=word)
    assert str(plan) == str(surefft.Plan(x.shape, x.dtype))
    assert "running on" not in str(plan)
    check(plan.forward(x), np.fft.fft(x))


def test_an_unknown_word_is_refused():
    with pytest.raises(ValueError, match=r"compile.*in-background"):
        surefft.Plan(12, "complex64", compile="later")


@needs_gpu
def test_never_changes_only_the_last_line_through_a_gpu():
    x = noise((5, 60), "float32")
    x[1], x[2], x[3, 7], x[4, 9] = 0.0, -0.0, np.inf, np.nan
    waiting, never = (
        surefft.Plan(x.shape, x.dtype, 1, device=DEVICE, compile=word) for word in ("wait", "never")
    )
    expected = waiting.forward(x).view("float32")
    numbers = ~np.isnan(expected)
    assert str(waiting).endswith(f"running on: {COMPILED}\n")
    for plan in never, pickle.loads(pickle.dumps(never)):
        result = plan.forward(x).view("float32")
        assert np.array_equal(np.isnan(result), ~numbers)
        assert result[numbers].tobytes() == expected[numbers].tobytes()
        assert str(plan) == str(waiting).replace(COMPILED, GENERAL)


@needs_gpu
def test_the_text_and_the_log_follow_host_arrays_through_a_gpu(log_of):
    """With a limit, host arrays go in pieces, whose kernels are not those of the whole."""
    log = log_of(f"""
x = np.arange(40 * 64, dtype="complex64").reshape(40, 64)
plan = surefft.Plan(x.shape, x.dtype, 1, device=device, memory_limit=8000, compile="in-background")
assert str(plan).endswith("running on: {GENERAL}\\n")
first = plan.forward(x).tobytes()
deadline = time.monotonic() + 60
while "{GENERAL}" in str(plan) and time.monotonic() < deadline:
    time.sleep(0.05)
    assert plan.forward(x).tobytes() == first
assert str(plan).endswith("running on: {COMPILED}\\n"), plan
""")
    assert [kernels for _, kernels in log] == [GENERAL, COMPILED]
    assert all(name.startswith("surefft: c2c:f32:40x64:") for name, _ in log)


@needs_gpu
def test_the_functions_stop_waiting_through_a_gpu(log_of):
    log = log_of("""
for length in range(100, 200):
    assert abs(surefft.fft(np.ones(length, "complex64"), device=device)[0] - length) < 1e-3
""")
    kernels = [kernels for _, kernels in log]
    assert len(kernels) == 100
    assert kernels[0] == COMPILED
    assert kernels.count(GENERAL) > 30
