"""Arrays of CuPy, PyTorch and JAX, on the device under test. Those not installed are skipped."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from samples import DEVICE, check, needs_gpu, noise

import surefft


@pytest.fixture(params=[pytest.param("cupy", marks=needs_gpu), "torch", "jax"])
def library(request):
    """Its name, and its copies from NumPy and back."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return "cupy", module.array, module.asnumpy
    if request.param == "torch":
        return "torch", lambda x: module.tensor(x, device=DEVICE), lambda x: x.cpu().numpy()
    device = module.devices(DEVICE.split(":")[0])[0]
    return "jax", lambda x: module.device_put(x.copy(), device), np.asarray


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("fft", "complex64", {}),
        ("fft", "float16", {"n": 16}),
        ("fft", "complex64", {"n": 1 << 16}),  # long enough to need scratch
        ("rfft", "float32", {"n": 8}),
        ("ihfft", "float32", {"n": 8}),
        ("hfft", "complex64", {"n": 8}),
        ("irfftn", "complex64", {"s": (6, 8)}),
        ("irfft", "complex64", {"n": 32}),
        ("dct", "float32", {}),
        ("idstn", "complex64", {"type": 3, "s": (8, 8), "norm": "ortho"}),
    ],
)
@pytest.mark.usefixtures("pad_in_the_plan")
def test_values(library, name, dtype, options):
    _, put, get = library
    x = noise((6, 12), dtype)
    given = put(x)
    for _ in range(3):  # The third call runs its plan directly.
        result = getattr(surefft, name)(given, **options)
        assert (type(result), result.device) == (type(given), given.device)
        check(get(result), getattr(scipy.fft, name)(x, **options))
    assert np.array_equal(get(given), x)


def test_strides(library):
    name, put, get = library
    x = noise((24, 6), "complex64")
    rows = slice(1, None, 2) if name == "torch" else slice(None, None, -2)
    check(get(surefft.fft(put(x)[rows].T)), scipy.fft.fft(x[rows].T))


@pytest.mark.parametrize(
    ("name", "dtype", "options", "order"),
    [
        ("fft", "complex64", {"axis": 0}, (1, 2, 0)),
        ("fft2", "float32", {}, (1, 2, 0)),
        ("rfftn", "float32", {"s": (3, 4)}, (1, 2, 0)),
        ("hfft", "complex64", {"axis": 1}, (1, 2, 0)),
        ("dct", "float16", {"axis": 0}, (1, 2, 0)),
        ("fft", "complex64", {}, (0, 1, 2)),
        ("fft", "complex64", {"n": 9, "axis": 0}, (0, 1, 2)),
    ],
)
def test_a_result_keeps_the_inputs_memory_order(library, name, dtype, options, order):
    owner, put, get = library
    if owner == "jax":
        pytest.skip("JAX's arrays have no strides")
    x = noise((4, 5, 6), dtype)
    given = put(x).swapaxes(0, 2).swapaxes(1, 2)
    result = getattr(surefft, name)(given, **options)
    check(get(result), getattr(scipy.fft, name)(x.transpose(2, 0, 1), **options))
    strides = result.stride() if owner == "torch" else result.strides
    assert tuple(np.argsort(strides)[::-1]) == order


def test_results_are_separate(library):
    _, put, get = library
    x = noise((6, 12), "complex64")
    results = [surefft.fft(put(scale * x)) for scale in (1, 2)]
    check(get(results[0]) * 2, get(results[1]))


def test_plan_in_place(library):
    name, put, get = library
    x = noise((6, 8), "float32")
    plan = surefft.Plan(x.shape, x.dtype, axes=1, in_place=True, device=DEVICE)
    if name == "jax":
        with pytest.raises(TypeError, match="cannot be written"):
            plan.allocate(like=put(x))
        return
    signal, spectrum = plan.allocate(like=put(x))
    signal[...] = put(x)
    check(get(plan.forward(signal, spectrum)), scipy.fft.rfft(x))


def test_convolutions(library):
    _, put, get = library
    x, h = noise((6, 12), "float32"), noise((3, 4), "float32", seed=2)
    check(get(surefft.convolve(put(x), put(h), "same")), scipy.signal.convolve(x, h, "same"))
    kept = surefft.Convolution(put(h), x.shape[::-1], dtype=put(x + 0j).dtype, correlate=True)
    check(get(kept(put(x).T)), scipy.signal.correlate(x.T + 0j, h))
    given = surefft.Convolution.from_spectrum(put(h[:1, :1].repeat(7, 1)), x.shape, x.dtype, 1)
    check(get(given(put(x))), h[0, 0] * x)
    with pytest.raises(TypeError, match="one kind of array"):
        given(x)


def test_integers_are_exact(library):
    _, put, get = library
    x, h = np.arange(1, 8, dtype="int16"), np.array([1, 2, 3], "int16")
    exact = np.correlate(x, h, "full")
    assert np.array_equal(get(surefft.correlate(put(x), put(h))), exact)
    kept = surefft.Convolution(put(h), x.shape, dtype="complex64", correlate=True)
    assert kept.spectrum.shape == kept.lengths
    assert np.array_equal(get(kept(put(x))), exact)
    rows = put(np.array([x, x[::-1]]))
    assert get(surefft.correlate_pairs(rows, output="peak"))[0, 1] == np.convolve(x, x).max()


def test_an_arrays_device_names_a_device(library):
    _, put, get = library
    x = noise((6, 12), "complex64")
    given, expected = put(x), scipy.fft.fft(x)
    plan = surefft.Plan(x.shape, x.dtype, 1, device=given.device)
    assert plan.device == DEVICE
    check(get(plan.forward(given)), expected)
    check(get(surefft.fft(given, device=given.device)), expected)
    check(surefft.fft(x, device=given.device), expected)


@needs_gpu
@pytest.mark.parametrize("n", [16, 20])
def test_cupy_strides_of_no_whole_elements(n):
    cupy = pytest.importorskip("cupy")
    memory = noise(4 * 33, "float32")
    x = np.ndarray((4, 16), "complex64", memory, strides=(132, 8))
    held = cupy.array(memory)
    given = cupy.ndarray(x.shape, x.dtype, held.data, strides=x.strides)
    check(surefft.fft(given, n).get(), scipy.fft.fft(x.copy(), n))
    check(surefft.convolve(given, given).get(), scipy.signal.fftconvolve(x.copy(), x.copy()))
    check(surefft.spectrogram(given, 8).get(), surefft.spectrogram(x, 8))
    with pytest.raises(TypeError, match="strides of whole elements"):
        surefft.fft(cupy.array(x), out=given)
    with pytest.raises(TypeError, match="strides of whole elements"):
        surefft.Plan(x.shape, x.dtype, device=DEVICE).forward(given)


def test_spectrogram(library):
    _, put, get = library
    x = noise((2, 100), "float32")
    check(get(surefft.spectrogram(put(x), 16, 5)), surefft.spectrogram(x, 16, 5))


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize(("name", "output"), [("float16", "complex"), ("bfloat16", "magnitude")])
def test_torch_keeps_16_bits(name, output):
    torch = pytest.importorskip("torch")
    x = torch.tensor(noise((6, 47)), dtype=getattr(torch, name), device=DEVICE)
    plan = surefft.Plan(x.shape, x.dtype, 1, output=output, in_place=True, device=DEVICE)
    signal, spectrum = plan.allocate(like=x)
    signal[...] = x
    result = plan.forward(signal, spectrum).to(torch.complex64).cpu().numpy()
    expected = scipy.fft.rfft(x.double().cpu().numpy())
    expected = expected if output == "complex" else abs(expected)
    assert np.linalg.norm(result - expected) <= torch.finfo(x.dtype).eps / 2 * np.linalg.norm(
        expected
    )


def test_pairs(library):
    _, put, get = library
    x = noise((5, 8), "float32")
    check(get(surefft.correlate_pairs(put(x))), surefft.correlate_pairs(x))


def test_torch_gradients_are_never_lost():
    torch = pytest.importorskip("torch")
    x = torch.ones(12, dtype=torch.complex64, device=DEVICE, requires_grad=True)
    with pytest.raises(RuntimeError, match="detach"):
        surefft.fft(x, out=torch.empty_like(x))
    with torch.no_grad():
        assert surefft.fft(x)[0] == 12
    saved = torch.ones_like(x)
    loss = (x * saved).abs().sum()
    surefft.fft(x.detach(), out=saved)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_torch_notices_an_input_that_was_given_up():
    torch = pytest.importorskip("torch")
    x = torch.ones((4, 5), dtype=torch.complex64, device=DEVICE, requires_grad=True)
    saved = torch.ones_like(x)
    loss = (x * saved).abs().sum()
    surefft.irfftn(saved, overwrite_x=True)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_torch_pending_conjugation():
    torch = pytest.importorskip("torch")
    x = noise((6, 12), "complex64")
    result = surefft.fft(torch.tensor(x, device=DEVICE).conj())
    check(result.cpu().numpy(), scipy.fft.fft(x.conj()))


def test_jax_doubles_are_refused_while_they_are_off():
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    x = jax.numpy.ones(64, "complex128")
    jax.config.update("jax_enable_x64", False)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        surefft.fft(x)


@needs_gpu
@pytest.mark.parametrize("name", ["cupy", "torch"])
def test_current_stream(name):
    """A graph holds only the work that went to the stream being captured."""
    module = pytest.importorskip(name)
    values = noise((6, 12), "complex64")
    x = module.asarray(values, **({"device": DEVICE} if name == "torch" else {}))
    out = surefft.fft(x, out=module.empty_like(x))
    if name == "torch":
        with module.cuda.graph(graph := module.cuda.CUDAGraph()):
            surefft.fft(x, out=out)
    else:
        with module.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            surefft.fft(x, out=out)
            graph = stream.end_capture()
    x *= 2
    (graph.replay if name == "torch" else graph.launch)()
    check(np.array(out.tolist(), "complex64"), scipy.fft.fft(2 * values))
