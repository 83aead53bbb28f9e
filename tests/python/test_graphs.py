"""A captured call can be replayed at any time, and then writes to no array but its result."""

import gc
import time
from types import SimpleNamespace

import numpy as np
import pytest
from samples import DEVICE, needs_gpu, noise

import surefft

pytestmark = needs_gpu

POINTS = 1 << 20
CALLS = {
    "scratch": lambda x: surefft.fft(x),
    "converted copy": lambda x: surefft.fft(x.real),
    "padded copy": lambda x: surefft.hfft(x[1:], 2 * POINTS),
    "spectrum of a filter": lambda x: surefft.convolve(x, x[:100], "same"),
    "spectrogram": lambda x: surefft.spectrogram(x, 1 << 18),
    "plan": lambda x: surefft.Plan(POINTS, "complex64", device=DEVICE).forward(x),
    "pairs": lambda x: surefft.correlate_pairs(x.real.reshape(16, -1), max_lag=9),
}


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    """`capture` returns the call's result, and a function that replays it."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":

        def capture(call):
            stream.begin_capture()
            try:
                result = call()
            finally:
                graph = stream.end_capture()
            return result, lambda: graph.launch(stream)

        with module.cuda.Stream(non_blocking=True) as stream:
            yield SimpleNamespace(put=module.array, get=module.asnumpy, capture=capture)
        return

    def capture(call):
        with module.cuda.graph(graph := module.cuda.CUDAGraph()):
            result = call()
        return result, graph.replay

    yield SimpleNamespace(
        put=lambda x: module.tensor(x, device=DEVICE),
        get=lambda x: x.cpu().numpy(),
        capture=capture,
    )


def check_replay(library, replay, result, expected):
    """The new arrays take whatever memory the call has given back to the pool."""
    surefft.cache_clear()
    gc.collect()
    others = [library.put(np.full(POINTS << bit % 3, 7, "float32")) for bit in range(18)]
    replay()
    assert np.array_equal(library.get(result), expected)
    assert all((other == 7).all() for other in others)


@pytest.mark.parametrize("name", CALLS)
def test_replay(library, name):
    first, second = (noise(POINTS, "complex64", seed) for seed in (1, 2))
    x = library.put(second)
    for _ in range(3):  # The third call, and so the captured one, runs its plan directly.
        expected = library.get(CALLS[name](x))
    x[...] = library.put(first)
    result, replay = library.capture(lambda: CALLS[name](x))
    x[...] = library.put(second)
    check_replay(library, replay, result, expected)


def test_replay_outlives_a_kept_spectrum(library):
    x = library.put(noise(POINTS, "complex64"))
    kept = [surefft.Convolution(x[:100], POINTS, "circular")]
    expected = library.get(kept[0](x))
    result, replay = library.capture(lambda: kept.pop()(x))
    check_replay(library, replay, result, expected)


def test_result_outlives_its_graph(library):
    x = library.put(noise(POINTS, "complex64"))
    expected = library.get(surefft.fft(x))
    result, replay = library.capture(lambda: surefft.fft(x))
    replay()
    assert np.array_equal(library.get(result), expected)
    del replay
    time.sleep(0.2)  # The driver ends a graph's objects on a thread of its own.
    check_replay(library, lambda: None, result, expected)


def test_cupy_gets_its_memory_back_from_a_destroyed_graph():
    cupy = pytest.importorskip("cupy")
    pool = cupy.get_default_memory_pool()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.ones(POINTS, "float32")
        out = surefft.fft(x)
        stream.synchronize()
        gc.collect()
        surefft.cache_clear()
        before = pool.used_bytes()
        stream.begin_capture()
        surefft.fft(x, out=out)
        graph = stream.end_capture()
        assert pool.used_bytes() > before
        del graph
    deadline = time.monotonic() + 10
    while pool.used_bytes() > before and time.monotonic() < deadline:
        surefft.cache_clear()
    assert pool.used_bytes() <= before
