"""Plans with the user's own loads and stores."""

import pickle

import numpy as np
import pytest
import scipy.fft
from samples import DEVICE, check, needs_gpu, noise

import surefft
from surefft import Callback, Plan

SOURCE = """
__device__ float load(const short *sample, long long index, const float *weight) {
    return *sample * (weight ? weight[index % 6] : index % 6 + 1.0f);
}
__device__ void magnitude(float *bin, long long index, float2 value, void *) {
    *bin = sqrtf(value.x * value.x + value.y * value.y) + index;
}
"""
SAMPLES = (1000 * noise((5, 6))).astype("int16")
WEIGHTS = np.arange(1, 7, dtype="float32")


def weigh(samples, index, weights):
    return samples * weights[index % len(weights)]


def magnitude(values, index, _):
    return abs(values) + index


def same(values, _index, _data):
    return values


def magnitudes(weights):
    spectrum = np.fft.rfft(SAMPLES * weights.astype("float64"))
    return (abs(spectrum) + np.arange(20).reshape(5, 4)).astype("float32")


def gpu_plan():
    load = Callback(SOURCE, dtype="int16")
    store = Callback(SOURCE, dtype="float32", name="magnitude")
    return Plan((5, 6), "float32", 1, load=load, store=store, device=DEVICE)


def test_integers_to_magnitudes():
    load, store = Callback(weigh, dtype=np.int16), Callback(magnitude, dtype="float32")
    plan = Plan((5, 6), "float32", 1, load=load, store=store)
    assert [array.dtype for array in plan.allocate()] == ["int16", "float32"]
    for each in plan, pickle.loads(pickle.dumps(plan)):
        check(each.forward(SAMPLES, load_data=WEIGHTS), magnitudes(WEIGHTS))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "uint16", "int32", "int64", "q", "float16"])
def test_types_of_elements(dtype):
    x = np.arange(12).astype(dtype)
    plan = Plan(12, "float64", load=Callback(same, dtype=dtype))
    check(plan.forward(x), np.fft.rfft(np.arange(12.0)))


def test_inverse_in_place():
    x = noise((4, 10))
    load, store = Callback(weigh), Callback(lambda values, index, _: values + index)
    plan = Plan(x.shape, x.dtype, load=load, store=store, direction="inverse", in_place=True)
    signal, spectrum = plan.allocate()
    spectrum[...] = np.fft.rfft2(x) / WEIGHTS
    plan.inverse(spectrum, signal, load_data=WEIGHTS)
    check(signal, x + np.arange(40).reshape(4, 10))
    with pytest.raises(ValueError, match="INVERSE_ONLY"):
        plan.forward(signal, spectrum, load_data=WEIGHTS)


def test_threads_give_each_element_once_and_may_transform():
    x, seen = noise((96, 1000), "complex64"), []

    def note(elements, index, _):
        seen.append(index)
        surefft.fft(np.ones((64, 1024)), workers=2)
        return elements

    plan = Plan(x.shape, x.dtype, lengths=(96, 1024), load=Callback(note), workers=2)
    check(plan.forward(x), scipy.fft.fft2(x, (96, 1024)))
    assert np.array_equal(np.sort(np.concatenate(seen)), np.arange(x.size))


@pytest.mark.parametrize("role", ["load", "store"])
def test_an_exception_ends_the_calls(role):
    def fail(values, _index, calls):
        if calls is None:
            return values
        calls.append(1)
        raise KeyboardInterrupt

    x, calls = noise((64, 512), "complex128"), []
    plan = Plan(x.shape, x.dtype, workers=1, **{role: Callback(fail)})
    with pytest.raises(KeyboardInterrupt):
        plan.forward(x, **{f"{role}_data": calls})
    assert calls == [1]
    check(plan.forward(x), np.fft.fft2(x))


def test_mistakes():
    x = noise(8)
    with pytest.raises(TypeError, match=r"must be a surefft\.Callback"):
        Plan(8, "float64", load=same)
    with pytest.raises(TypeError, match="dtype must be one of"):
        Callback(same, dtype=object)
    with pytest.raises(ValueError, match="needs a function"):
        Plan(8, "float64", load=Callback(SOURCE))
    with pytest.raises(ValueError, match="direction must be"):
        Plan(8, "float64", direction="backward")
    with pytest.raises(ValueError, match="no store callback"):
        Plan(8, "float64", load=Callback(same)).forward(x, store_data=x)
    with pytest.raises(TypeError, match="must hold aligned, native int16"):
        Plan(8, "float64", load=Callback(same, dtype="int16")).forward(x)
    with pytest.raises(TypeError, match="Cannot cast"):
        Plan(8, "float64", store=Callback(same, dtype="float64")).forward(x)


@needs_gpu
def test_host_arrays_through_a_gpu():
    plan = gpu_plan()
    check(plan.forward(SAMPLES), magnitudes(WEIGHTS))
    with pytest.raises(ValueError, match="on the plan's GPU"):
        plan.forward(SAMPLES, load_data=WEIGHTS)
    with pytest.raises(ValueError, match="no_such_name"):
        Plan(8, "float32", load=Callback("no_such_name x;"), device=DEVICE)


@needs_gpu
@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_data_of_a_library_through_a_gpu(name):
    module = pytest.importorskip(name)
    if name == "torch" and not module.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    where = {"device": DEVICE} if name == "torch" else {}
    samples, weights = (module.asarray(x, **where) for x in (SAMPLES, -3 * WEIGHTS))
    plan, wanted = gpu_plan(), magnitudes(-3 * WEIGHTS)
    check(np.array(plan.forward(samples, load_data=weights).tolist(), "float32"), wanted)
    check(plan.forward(SAMPLES, load_data=weights), wanted)
