"""A tangent or a tracer is refused by every call that is no operator, which would drop it."""

import numpy as np
import pytest
from samples import DEVICE

import surefft

# Each takes the array under test, and a plain one like it.
CALLS = {
    "out": lambda x, plain: surefft.dct(x, out=plain * 1),
    "filter": lambda x, plain: surefft.convolve(plain, x, "same", out=plain * 1),
    "plan": lambda x, plain: surefft.Plan(8, "float32", device=DEVICE).forward(x),
    "pairs": lambda x, plain: surefft.correlate_pairs(plain[None], x[None]),
    "list": lambda x, plain: surefft.rfft([x, x]),
}
pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning"),
    pytest.mark.filterwarnings("ignore:.*trace"),
]


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def plain(torch):
    return torch.arange(8.0, device=DEVICE)


def test_torch_tangents(torch, plain, call):
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(plain.clone(), torch.ones_like(plain))
        with pytest.raises(RuntimeError, match="tangent"):
            call(dual, plain)
        with pytest.raises(RuntimeError, match="tangent"):
            surefft.dct(plain, out=dual)
        assert surefft.rfft(plain)[0] == 28


def test_torch_traces(torch, plain, call):
    from torch.fx.experimental.proxy_tensor import make_fx

    tracers = [
        lambda f: make_fx(f)(plain.clone()),
        lambda f: make_fx(f, pre_dispatch=True)(plain.clone()),
        lambda f: make_fx(f, tracing_mode="fake", _allow_non_fake_inputs=True)(plain.clone()),
    ]
    if hasattr(torch.jit, "trace"):  # The latest releases lack it.
        tracers.append(lambda f: torch.jit.trace(f, plain.clone()))
    for trace in tracers:
        with pytest.raises(RuntimeError, match="being traced"):
            trace(lambda x: call(x, plain))
        with pytest.raises(RuntimeError, match="being traced"):
            trace(lambda x: x + call(plain, plain).sum())


def test_torch_function_transforms(torch, plain, call):
    transforms = [
        lambda f: torch.func.vmap(f)(plain[None]),
        lambda f: torch.func.grad(f)(plain),
        lambda f: torch.func.jvp(f, (plain,), (plain,)),
        lambda f: torch.func.functionalize(f)(plain),
    ]
    for transform in transforms:
        with pytest.raises(RuntimeError, match=r"torch\.func"):
            transform(lambda x: call(x, plain))


@pytest.mark.parametrize("name", [name for name in CALLS if name != "list"])
def test_torch_compile_runs_the_call_between_graphs(torch, plain, name):
    def function(x):
        return 2 * CALLS[name](x + 1, plain)

    torch.compiler.reset()
    compiled = torch.compile(function, backend="aot_eager")
    for x in (plain, plain.flip(0) ** 2):
        assert torch.equal(compiled(x), function(x))
    with pytest.raises(RuntimeError, match="gradients"):
        compiled(plain.clone().requires_grad_())


def test_torch_modes_that_trace_nothing_are_allowed(torch, plain):
    with torch.device(DEVICE), torch.inference_mode():
        assert surefft.rfft(plain)[0] == 28


def test_torch_kept_spectrum_that_requires_gradients(plain):
    kept = surefft.Convolution(plain, 8)
    kept.spectrum.requires_grad_()
    with pytest.raises(RuntimeError, match="gradients"):
        kept(plain, plain.new_empty(15))


def test_jax_tracers(call):
    jax = pytest.importorskip("jax")
    plain = jax.device_put(np.arange(8, dtype="float32"), jax.devices(DEVICE.split(":")[0])[0])
    for transform in (jax.jit, jax.jacfwd, jax.grad):
        with pytest.raises(TypeError, match=r"outside jit|cannot be written"):
            transform(lambda x: call(x, plain))(plain)
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(lambda: CALLS["plan"](plain, plain))()


def test_torch_tangent_of_a_window_that_a_plan_would_keep(torch, plain):
    forward_ad = torch.autograd.forward_ad
    for function in (surefft.stft, surefft.spectrogram):
        out = function(plain, 8, window=plain)
        with forward_ad.dual_level(), pytest.raises(RuntimeError, match="tangent"):
            function(plain, 8, window=forward_ad.make_dual(plain.clone(), plain), out=out)
