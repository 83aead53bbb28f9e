"""Layers of neural networks on a GPU, beside the same layers on torch.fft and jax.numpy.fft.

Times are of eager calls, forward and backward, but forward alone for gated and jax. Memory is the
peak in PyTorch's pool beyond the inputs, and for surefft also its plans. Set SUREFFT_COMPILE=wait.

The Fourier layer can mix its channels in several ways. Both libraries run each, and the speed-up
compares the fastest way of one with the fastest of the other.
"""

import argparse
import importlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from timing import print_versions, seconds, seconds_by_turns

import surefft

MODES = 12
Mixing = Callable[[Any, Any], Any]


class Case(NamedTuple):
    name: str
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    inputs: Sequence[tuple[tuple[int, ...], Any]]  # shapes and types
    backward: bool = True


def by_einsum(modes: Any, weights: Any) -> Any:
    return torch.einsum("bixy,ioxy->boxy", modes, weights)


def by_products(modes: Any, weights: Any) -> Any:
    """As examples/fno.py does."""
    return (modes.unsqueeze(2) * weights).sum(1)


def by_bmm(modes: Any, weights: Any) -> Any:
    """The weights are stored with a matrix for each mode, so that they need no copy."""
    matrices = modes.flatten(2).permute(2, 0, 1).contiguous()
    return torch.bmm(matrices, weights).permute(1, 2, 0).view(modes.shape)


def fourier_layer(mix: Mixing, x: Any, weights: Any) -> Any:
    kept = surefft.rfft2(x, bins=(2 * MODES, MODES), centered=True)
    return surefft.irfft2(mix(kept, weights), x.shape[-2:], centered=True)


def torch_fourier_layer(mix: Mixing, x: Any, weights: Any) -> Any:
    """It mixes the two corners of the spectrum, as such layers usually do."""
    spectrum = torch.fft.rfft2(x)
    mixed = torch.zeros_like(spectrum)
    halves = weights.chunk(2, 0 if mix is by_bmm else 2)
    for rows, half in zip((slice(-MODES, None), slice(MODES)), halves, strict=True):
        corner = ..., rows, slice(MODES)
        mixed[corner] = mix(spectrum[corner], half)
    return torch.fft.irfft2(mixed, x.shape[-2:])


def fourier_case(n: int, mix: Mixing) -> Case:
    weights = (2 * MODES * MODES, 32, 32) if mix is by_bmm else (32, 32, 2 * MODES, MODES)
    inputs = [((20, 32, n, n), torch.float32), (weights, torch.complex64)]
    name = f"fno {mix.__name__.replace('_', ' ')}"
    return Case(name, partial(fourier_layer, mix), partial(torch_fourier_layer, mix), inputs)


def causal(u: Any, k: Any) -> Any:
    return surefft.convolve(u, k, "causal", axes=-1)


def torch_convolution(u: Any, k: Any, padding: int = 2) -> Any:
    """torch.fft has no bfloat16."""
    n = padding * u.shape[-1]
    product = torch.fft.rfft(u.float(), n) * torch.fft.rfft(k.float(), n)
    return torch.fft.irfft(product, n)[..., : u.shape[-1]].to(u.dtype)


def gated(u: Any, k: Any, before: Any, after: Any) -> Any:
    return surefft.convolve(u, k, "circular", axes=-1, before=before, after=after)


def torch_gated(u: Any, k: Any, before: Any, after: Any) -> Any:
    return after * torch_convolution(before * u, k, padding=1)


def convolution_cases() -> Iterator[Case]:
    long = [(16, 768, 1 << 15), (4, 96, 1 << 20)]
    for shape in [(64, 768, 1 << power) for power in range(10, 15)] + long:
        lines = [(shape, torch.bfloat16), ((1, *shape[1:]), torch.bfloat16)]
        yield Case("causal", causal, torch_convolution, lines)
    for n in (4096, 16384, 32768):
        signal, taps = ((64, 768, n), torch.bfloat16), ((1, 768, n), torch.bfloat16)
        yield Case("gated", gated, torch_gated, [signal, taps, signal, signal], backward=False)


def work(case: Case) -> list[Callable[[], Any]]:
    """Ours and theirs, on the same arrays."""
    inputs = [
        torch.randn(shape, dtype=dtype, device="cuda", requires_grad=case.backward)
        for shape, dtype in case.inputs
    ]
    gradient = torch.randn_like(inputs[0]) if case.backward else None

    def run(function: Callable[..., Any]) -> Any:
        result = function(*inputs)
        return result, *(torch.autograd.grad(result, inputs, gradient) if case.backward else ())

    return [partial(run, case.ours), partial(run, case.theirs)]


def captured(call: Callable[[], Any]) -> Any:
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        call()
    return graph.replay


def compare(case: Case, repeats: int = 1) -> None:
    calls = work(case)
    times, peaks = [], []
    for call in calls:
        surefft.cache_clear()
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        call()
        peaks.append(torch.cuda.max_memory_allocated() - before + surefft.cache_info().bytes)
        times.append(seconds(call, torch.cuda.synchronize, repeats, 5))
    error = max(
        float(torch.dist(ours.detach(), theirs.detach()).abs() / theirs.detach().norm())
        for ours, theirs in zip(calls[0](), calls[1](), strict=True)
    )
    print(
        f"{case.name} {'x'.join(map(str, case.inputs[0][0]))}: {times[0] * 1e3:.3f} ms, torch.fft "
        f"{times[1] * 1e3:.3f} ms: {times[1] / times[0]:.2f}; {peaks[0] / 1e6:.0f} MB and "
        f"{peaks[1] / 1e6:.0f} MB; they differ by {error:.0e}"
    )


def compare_fastest(title: str, calls: list[Callable[[], Any]]) -> None:
    """The calls are ours and then theirs, for each way of mixing."""
    times = [1e3 * each for each in seconds_by_turns(calls, torch.cuda.synchronize, 30, 5)]
    ours, theirs = times[::2], times[1::2]
    listed = [", ".join(f"{each:.3f}" for each in side) for side in (ours, theirs)]
    print(f"  {title}: {listed[0]} ms, torch.fft {listed[1]} ms: {min(theirs) / min(ours):.2f}")


def compare_fourier_layers(n: int) -> None:
    """Their eager time is mostly the host's, and much of that is lost between its two threads."""
    cases = [fourier_case(n, mix) for mix in (by_einsum, by_bmm, by_products)]
    for case in cases:
        compare(case, 10)
    calls = [call for case in cases for call in work(case)]
    compare_fastest("eager", calls)
    with torch.autograd.set_multithreading_enabled(False):
        compare_fastest("eager, backward in the caller's thread", calls)
    compare_fastest("in a CUDA graph", [captured(call) for call in calls])


def compare_with_jax() -> None:
    jax = importlib.import_module("jax")

    def timed(function: Callable[[Any], Any], x: Any) -> float:
        latest = [x]

        def call() -> None:
            latest[0] = function(x)

        return seconds(call, lambda: latest[0].block_until_ready(), 50)

    for name, shape in (("fft", (1024,)), ("rfft2", (16, 512, 512)), ("irfft2", (16, 512, 257))):
        x = jax.random.normal(
            jax.random.key(0), shape, "float32" if name[0] == "r" else "complex64"
        )
        ours, theirs = (timed(getattr(owner, name), x) for owner in (surefft, jax.numpy.fft))
        print(
            f"jax {name} of {shape}, forward: {ours * 1e6:.1f} us, jax.numpy.fft "
            f"{theirs * 1e6:.1f} us: {theirs / ours:.2f}"
        )
    print_versions(jax)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="fno, causal, gated or jax; by default all")
    names = parser.parse_args().names
    print_versions(surefft, torch)
    if "fno" in names or not names:
        compare_fourier_layers(85)
        compare_fourier_layers(211)
    for case in convolution_cases():
        if case.name in names or not names:
            compare(case)
            torch.cuda.empty_cache()
    if "jax" in names or not names:
        compare_with_jax()
