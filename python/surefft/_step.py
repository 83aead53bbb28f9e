"""One run on a cached plan, into a new array or the caller's."""

import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass

from . import _cache, _core, _run
from ._arrays import view_output
from ._devices import HOST
from ._layouts import Shape
from ._library import Array, Library
from ._problem import Problem

_OUTPUT_STRIDES = {
    _core.FORWARD: "spectrum_strides",
    _core.INVERSE: "signal_strides",
    _core.CONVOLVE: "result_strides",
}


@dataclass(slots=True, eq=False)
class Step:
    """It never changes, and is compared by identity, which makes it a cheap key."""

    problem: Problem  # whose output has `strides`
    operation: int
    shape: Shape  # of the output
    dtype: str
    points: int  # how much work it is
    replaces_input: bool = False  # which is a copy, and so may become the output
    interruptible: bool = True  # no run writes to an input that the caller can see
    strides: Shape = ()  # of a new output, if it is not row-major


def perform(
    step: Step,
    library: Library,
    x: Array,
    source: int,
    gpu: int,
    out: Array | None,
    spectrum: Array | None = None,
    weights: bytes = b"",
    before: Array | None = None,
    after: Array | None = None,
) -> Array:
    """`source` is the address of `x`. A convolution also reads `spectrum` and its gates."""
    if library.defers:
        return library.defer(
            step, [array for array in (x, spectrum, before, after) if array is not None], weights
        )
    problem = step.problem
    if out is not None:
        result = out
        to, _, _, _, strides, _ = view_output(library, out, step.shape, step.dtype, gpu)
        problem = _placed(step, strides, to == source)
    elif step.replaces_input:
        result, to = x, source
    else:
        result = library.empty(step.shape, step.dtype, x, step.strides)
        to = library.address(result)

    plan = _cache.plan_for(problem, weights)
    factors = _run.NO_FACTORS
    if spectrum is not None:
        gates = [0 if gate is None else library.address(gate) for gate in (before, after)]
        factors = library.address(spectrum), gates[0], gates[1]
    if gpu == HOST and step.points >= _run.LONG_RUN_POINTS and out is None and step.interruptible:
        arguments = plan, step.operation, library, gpu, source, to, factors, result
        _run.run_aside(functools.partial(_run_cached, *arguments), x, spectrum, before, after)
    elif step.points:
        _run_cached(plan, step.operation, library, gpu, source, to, factors, result)
    if out is not None:
        library.written(out)
    return result


def repeater(step: Step, library: Library, gpu: int) -> Callable[[Array, int], Array]:
    """Returns `perform` for an input and its address, into a new array, with the least overhead.

    In a short call on a GPU, each function and each look-up shows in the time. So once a plan has
    served, and if its runs are simple, it is run directly for as long as the cache keeps it.
    """
    on_gpu = gpu != HOST
    find_plan: Callable[[], _run.CorePlan | None] = type(None)
    allocate = library.allocator(step.shape, step.dtype, step.strides, gpu)

    def repeat(x: Array, source: int) -> Array:
        nonlocal find_plan
        if (plan := find_plan()) and _cache.reuse(plan):
            result = allocate(x)
            to, stream = library.address(result), library.stream(gpu) if on_gpu else 0
            try:
                _core.plan_run(
                    plan.handle, step.operation, on_gpu, to, source, 0, 0, 0, 0, stream, False
                )
                return result
            except RuntimeError:  # `perform` replaces a plan that is lost, or else fails again.
                pass
        result = perform(step, library, x, source, gpu, None)
        plan = _cache.kept_plan(step.problem)
        if (
            plan
            and step.points
            and step.interruptible
            and not (step.replaces_input or library.waits)
        ):
            is_short = plan.device == "cpu" and step.points < _run.LONG_RUN_POINTS
            if not plan.scratch_bytes if on_gpu else is_short:
                find_plan = weakref.ref(plan)
        return result

    return repeat


def _run_cached(
    plan: _run.CorePlan,
    operation: int,
    library: Library,
    gpu: int,
    source: int,
    to: int,
    factors: _run.Factors,
    like: Array,
) -> None:
    """Replaces a plan that a reset has ended, and charges the cache for what the run leaves."""
    try:
        _run.run(plan, operation, library, gpu, source, to, factors, like)
    except RuntimeError:
        if not _core.plan_is_lost(plan.handle):
            raise
        _cache.drop(plan)
        plan = _cache.plan_for(plan.problem, plan.weights)
        _run.run(plan, operation, library, gpu, source, to, factors, like)
    finally:
        if gpu == HOST and plan.device != "cpu":
            _cache.charge(plan)


@functools.lru_cache(maxsize=1024)
def _placed(step: Step, strides: Shape, in_place: bool) -> Problem:
    problem = step.problem
    if len(strides) < len(problem.shape):  # The signal of a short-time transform has no frames.
        axis = problem.axes[0]
        strides = (*strides[:axis], 0, *strides[axis:])
    flags = problem.flags & ~_core.IN_PLACE
    if in_place:
        flags = flags & ~_core.OVERWRITE_INPUT | _core.IN_PLACE
    return problem._replace(flags=flags, **{_OUTPUT_STRIDES[step.operation]: strides})  # type: ignore[arg-type]
