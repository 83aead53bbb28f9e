"""The functions as PyTorch's operators: derivatives, torch.func, the compiler and export."""

import io
import runpy
import subprocess
import sys
from pathlib import Path

import operator_cases
import pytest
from operator_cases import ALL, FEW
from samples import DEVICE, needs_gpu

import surefft

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


@pytest.fixture(autouse=True)
def fresh_compiler():
    yield
    if "torch._dynamo" in sys.modules:
        torch.compiler.reset()


def tensors(case, requires_grad=True):
    return [torch.tensor(x, device=DEVICE, requires_grad=requires_grad) for x in case.arrays()]


def close(result, expected):
    if isinstance(expected, tuple | list):
        for pair in zip(result, expected, strict=True):
            close(*pair)
    else:
        operator_cases.close(result.numpy(force=True), torch.as_tensor(expected).numpy(force=True))


def loss_of(function):
    """It is not quadratic, so that its second derivative depends on the input."""
    return lambda *inputs: (function(*inputs).abs() ** 3).sum()


def with_gradients(function, inputs):
    result = function(*inputs)
    return result, *torch.autograd.grad((result.abs() ** 3).sum(), inputs)


class Calls(torch.utils._python_dispatch.TorchDispatchMode):
    """Records the calls of surefft's operators."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        if operator.namespace == "surefft":
            self.calls.append((operator, arguments))
        return operator(*arguments, **keywords or {})


def opcheck(function, inputs, **options):
    """Checks each operator that the call runs, with and without a derivative."""
    with Calls() as recorded:
        with torch.no_grad():
            function(*inputs)
        with_gradients(function, inputs)
    for operator, arguments in recorded.calls:
        leaves = [x.detach().requires_grad_() if torch.is_tensor(x) else x for x in arguments]
        torch.library.opcheck(operator, leaves, **options)
    return recorded.calls


@pytest.mark.parametrize("case", ALL)
def test_values_and_derivatives(case):
    inputs = tensors(case)
    close(case.function(*inputs), case.function(*case.arrays()))
    # On a GPU, PyTorch adds up the gradients of overlapping frames in any order.
    options = {"nondet_tol": 1e-12, "fast_mode": DEVICE != "cpu"}
    torch.autograd.gradcheck(case.function, inputs, check_forward_ad=True, **options)
    options["fast_mode"] = True
    torch.autograd.gradgradcheck(case.function, inputs, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("case", ALL)
def test_registration(case):
    checks = ("test_schema", "test_autograd_registration", "test_faketensor")
    opcheck(case.function, tensors(case), test_utils=checks)


@pytest.mark.parametrize("case", FEW)
def test_registration_with_dynamic_shapes_and_other_strides(case):
    inputs = [x.detach().mT.contiguous().mT.requires_grad_() for x in tensors(case)]
    assert opcheck(case.function, inputs)


@pytest.mark.parametrize("case", FEW)
def test_batched_derivatives(case):
    options = {"check_forward_ad": True, "check_batched_forward_grad": True, "nondet_tol": 1e-12}
    torch.autograd.gradcheck(
        case.function, tensors(case), check_batched_grad=True, fast_mode=True, **options
    )


def test_third_derivatives():
    def second(u, k):
        (first,) = torch.autograd.grad((convolve(u, k) ** 3).sum(), k, create_graph=True)
        return torch.autograd.grad((first**2).sum(), (u, k), create_graph=True)

    def convolve(u, k):
        return surefft.convolve(surefft.irfft(surefft.rfft(u, bins=2), 5), k, "causal", -1)

    inputs = tensors(operator_cases.Case(None, [(2, 5), (1, 3)], "float64"))
    torch.autograd.gradcheck(second, inputs)


@pytest.mark.filterwarnings(
    "ignore:.*unfold_backward", "error:There is a performance drop.*(conj|surefft)"
)
@pytest.mark.parametrize("case", FEW)
def test_func(case):
    inputs, loss = tensors(case, False), loss_of(case.function)
    every = tuple(range(len(inputs)))
    result, *gradients = with_gradients(case.function, tensors(case))
    close(torch.func.grad(loss, every)(*inputs), gradients)
    close(torch.func.functionalize(case.function)(*inputs), result)

    tangents = [x.flip(0) + 1 for x in inputs]
    _, expected = torch.autograd.functional.jvp(case.function, tuple(inputs), tuple(tangents))
    close(torch.func.jvp(case.function, tuple(inputs), tuple(tangents))[1], expected)
    value, pull = torch.func.vjp(case.function, *inputs)
    leaves = tensors(case)
    close(pull(value), torch.autograd.grad(case.function(*leaves), leaves, value))

    for batched in every:
        members = [
            [x * (i + 2) if j == batched else x for j, x in enumerate(inputs)] for i in (0, 1)
        ]
        stacked = list(inputs)
        stacked[batched] = torch.stack([member[batched] for member in members], -1)
        axes = tuple(-1 if j == batched else None for j in every)
        for function in (case.function, torch.func.grad(loss, every[-1])):
            expected = torch.stack([function(*member) for member in members])
            close(torch.func.vmap(function, axes)(*stacked), expected)


@pytest.mark.parametrize("outer", ["jacfwd", "jacrev"])
@pytest.mark.parametrize("inner", ["jacfwd", "jacrev"])
def test_hessians(outer, inner):
    def loss(x):
        y = surefft.convolve(x, surefft.dct(x**2), "causal")
        return surefft.spectrogram(y, 4).sum() + surefft.irfft(surefft.rfft(y) ** 2)[1]

    x = torch.linspace(0, 1, 6, dtype=torch.float64, device=DEVICE)
    expected = torch.autograd.functional.hessian(loss, x)
    close(getattr(torch.func, outer)(getattr(torch.func, inner)(loss))(x), expected)


@pytest.mark.parametrize("case", FEW)
def test_compile_with_dynamic_shapes(case):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    def function(*inputs):
        return case.function(*(2 * x for x in inputs))

    compiled = torch.compile(function, backend=backend, fullgraph=True, dynamic=True)
    for more in (10, 20):
        shapes = [tuple(n if n == 1 else n + more for n in shape) for shape in case.shapes]
        inputs = tensors(case._replace(shapes=shapes))
        close(with_gradients(compiled, inputs), with_gradients(function, inputs))
    assert len(graphs) == 1


def layer(x, k):
    """It has every operator, a transposed input and a length that depends on a shape."""
    modes = surefft.ihfft(x.mT.sin(), 2 * x.shape[-2], dim=-1, bins=3)
    y = surefft.hfft(modes, x.shape[-2]).mT + surefft.idct(x.mT.cos(), axis=-2).mT
    return surefft.spectrogram(surefft.convolve(y, k, "causal", -1), 4)


def layer_inputs(batch=2, n=9):
    return tensors(operator_cases.Case(None, [(batch, 6, n), (1, 6, 3)], "float64"))


def test_inductor():
    inputs = layer_inputs()
    compiled = torch.compile(layer, fullgraph=True)
    close(with_gradients(compiled, inputs), with_gradients(layer, inputs))


@needs_gpu
def test_cuda_graphs():
    compiled = torch.compile(layer, fullgraph=True, mode="reduce-overhead")
    counts = torch._dynamo.utils.counters["inductor"]
    skipped = counts["cudagraph_skips"]
    for scale in (1, 2, 3, 4):
        inputs = [(scale * x).detach().requires_grad_() for x in layer_inputs()]
        torch.compiler.cudagraph_mark_step_begin()
        close(with_gradients(compiled, inputs), with_gradients(layer, inputs))
    assert counts["cudagraph_skips"] == skipped


def test_compiled_transforms_of_func():
    x, k = (x.detach() for x in layer_inputs())

    def with_dual(x):
        with torch.autograd.forward_ad.dual_level():
            dual = torch.autograd.forward_ad.make_dual(x, x.cos())
            return torch.autograd.forward_ad.unpack_dual(surefft.spectrogram(dual, 4)).tangent

    for function in (
        torch.func.grad(lambda x: layer(x, k).sum()),
        torch.func.vmap(lambda x: layer(x, k[0])),
        lambda x: torch.func.jvp(layer, (x, k), (x.cos(), k))[1],
        with_dual,
    ):
        close(torch.compile(function, backend="aot_eager", fullgraph=True)(x), function(x))


def test_compile_leaves_other_arrays_to_plain_python():
    def function(x):
        return x + torch.from_numpy(surefft.dct(x.cpu().numpy() + 1)).to(x.device)

    x = torch.arange(8.0, dtype=torch.float64, device=DEVICE)
    close(torch.compile(function, backend="aot_eager")(x), function(x))


class Layer(torch.nn.Module):
    def forward(self, x, k):
        return layer(x, k)


@pytest.mark.parametrize("strict", [False, True])
def test_export(strict):
    free = torch.export.Dim.DYNAMIC
    sizes = {"x": {0: free, 2: free}, "k": None}
    program = torch.export.export(
        Layer(), tuple(layer_inputs()), dynamic_shapes=sizes, strict=strict
    )
    torch.export.save(program, stored := io.BytesIO())
    stored.seek(0)
    inputs = layer_inputs(3, 14)
    expected = with_gradients(layer, inputs)
    close(with_gradients(torch.export.load(stored).module(), inputs), expected)


def test_traces():
    from torch.fx.experimental.proxy_tensor import make_fx

    traced = [make_fx(layer, tracing_mode=mode)(*layer_inputs()) for mode in ("real", "symbolic")]
    if hasattr(torch.jit, "trace"):  # The latest releases lack it.
        with pytest.warns(torch.jit.TracerWarning):
            traced.append(torch.jit.trace(layer, layer_inputs()))
    inputs = [x.flip(1) for x in layer_inputs()]
    for function in traced:
        close(function(*inputs), layer(*inputs))
    with pytest.raises(ValueError, match="the transform reads"):
        make_fx(lambda x: surefft.rfft(x))(torch.ones(8))(torch.ones(6))


def test_meta_tensors():
    assert surefft.rfft2(torch.empty(3, 8, 8, device="meta"), bins=(4, 2)).shape == (3, 4, 2)


def test_first_call_is_compiled_and_nothing_is_imported_unasked():
    script = """
import sys, surefft
assert not {"torch", "jax"} & set(sys.modules)
import torch
x = torch.ones(4, requires_grad=True)
assert torch.compile(lambda x: surefft.rfft(x), backend="aot_eager", fullgraph=True)(x)[0] == 4
assert "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_16_bits_and_autocast(dtype):
    wide = [x.detach().to(dtype).double().requires_grad_() for x in layer_inputs()]
    u, k = (x.detach().to(dtype).requires_grad_() for x in wide)
    single = k.detach().float().requires_grad_()
    expected = surefft.convolve(*wide, "causal", -1)
    ones = torch.ones_like(expected)
    expected = expected, *torch.autograd.grad(expected, wide, ones)
    assert surefft.convolve(u, single, "causal", -1).dtype == torch.float32
    with torch.autocast(u.device.type, dtype):
        assert surefft.rfft(u).dtype == torch.complex64
        for taps in (k, single):
            y = surefft.convolve(u, taps, "causal", -1)
            with torch.no_grad():
                assert torch.equal(y, surefft.convolve(u, taps, "causal", -1))
            results = y, *torch.autograd.grad(y, (u, taps), ones.to(dtype))
            assert [x.dtype for x in results] == [dtype, dtype, taps.dtype]
            for result, exact in zip(results, expected, strict=True):
                assert (result - exact).norm() <= torch.finfo(dtype).eps * exact.norm()


def test_a_transform_saves_nothing_for_its_gradient():
    x = torch.ones(4, 8, device=DEVICE, requires_grad=True)
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda x: x):
        surefft.irfft2(surefft.rfft2(x, bins=(2, 2), centered=True), x.shape, centered=True)
    assert not saved


def test_empty_arrays():
    for shape in ((0, 4), (3, 0)):
        x = torch.ones(shape, device=DEVICE, requires_grad=True)
        surefft.rfft(x, 4).abs().sum().backward()
        assert x.grad.shape == shape


@pytest.mark.parametrize("mode", operator_cases.MODES)
@pytest.mark.parametrize("correlate", [False, True])
def test_kept_convolution(mode, correlate):
    shapes = [[(3, 6), (2, 3)], [(3, 6), (1, 4)], [(3, 1), (1, 1)], [(1, 6), (4, 3)]]
    for pair in shapes[:3] if mode == "circular" else shapes:
        x, k = tensors(operator_cases.Case(None, pair, "float64"), False)
        kept = surefft.Convolution(k, x.shape, mode, correlate=correlate)
        expected = kept(x)
        close(kept(x.requires_grad_()), expected)
        torch.autograd.gradcheck(kept, x, nondet_tol=1e-12)
    close(torch.compile(kept, backend="eager", fullgraph=True)(x), expected)
    kept.spectrum.requires_grad_()
    kept(x.detach()).sum().backward()
    assert kept.spectrum.grad.any()


@pytest.mark.parametrize("name", ["fno", "hyena"])
def test_examples_learn(name, capsys):
    torch.manual_seed(0)
    runpy.run_path(Path(__file__).parents[2] / f"examples/{name}.py", run_name="__main__")
    losses = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert losses[-1] < losses[0] / 4


def test_kept_convolution_in_blocks():
    x, k = tensors(operator_cases.Case(None, [(300000,), (5,)], "float64"), False)
    kept = surefft.Convolution(k, x.shape, "same", correlate=True)
    assert kept.lengths[0] < len(x)
    close(kept(x.clone().requires_grad_()), kept(x))
