"""One run on a cached plan, into a new array or the caller's."""

import functools
from dataclasses import dataclass, replace

from . import _run
from ._arrays import HOST, Array, Library, Shape, view_output
from ._cache import plan_for
from ._problem import IN_PLACE, OVERWRITE_INPUT, Problem

_OUTPUT_STRIDES = {
    _run.FORWARD: "spectrum_strides",
    _run.INVERSE: "signal_strides",
    _run.CONVOLVE: "result_strides",
}


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """Compared by identity, which makes it a cheap key."""

    problem: Problem  # with a packed output
    operation: int
    shape: Shape  # of the output
    dtype: str
    points: int  # how much work it is
    replaces_input: bool = False  # which is a copy, and so may become the output
    interruptible: bool = True  # no run writes to an input that the caller can see


def perform(
    step: Step,
    library: Library,
    x: Array,
    source: int,
    gpu: int,
    out: Array | None,
    spectrum: Array | None = None,
) -> Array:
    """`source` is the address of `x`. A convolution also reads `spectrum`."""
    problem = step.problem
    if out is not None:
        result = out
        to, _, _, _, strides, _ = view_output(library, out, step.shape, step.dtype, gpu)
        # A packed result takes least of the GPU's memory, and may replace the input there.
        if gpu == HOST and problem.device != "cpu" and problem.fused:
            out[...] = perform(step, library, x, source, gpu, None, spectrum)
            return out
        problem = _placed(step, strides, to == source)
    elif step.replaces_input:
        result, to = x, source
    else:
        result = library.empty(step.shape, step.dtype, x)
        to = library.address(result)

    plan = plan_for(problem)
    factors = 0 if spectrum is None else library.address(spectrum)
    if step.points >= _run.LONG_RUN_POINTS and gpu == HOST and out is None and step.interruptible:
        arguments = (plan, step.operation, library, gpu, source, to, factors, result)
        _run.run_aside(functools.partial(_run.run, *arguments), x, spectrum)
    elif step.points:
        _run.run(plan, step.operation, library, gpu, source, to, factors, result)
    if out is not None:
        library.written(out)
    return result


def in_parts(strides: Shape) -> Shape:
    """The strides of a complex array, as a real one with a last axis for the two parts."""
    return (*(2 * stride for stride in strides), 1) if strides else ()


@functools.lru_cache(maxsize=1024)
def _placed(step: Step, strides: Shape, in_place: bool) -> Problem:
    problem = step.problem
    if len(problem.shape) > len(strides):
        strides = in_parts(strides)
    flags = problem.flags & ~OVERWRITE_INPUT | IN_PLACE if in_place else problem.flags & ~IN_PLACE
    return replace(problem, flags=flags, **{_OUTPUT_STRIDES[step.operation]: strides})  # type: ignore[arg-type]
