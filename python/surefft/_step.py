"""One run on a cached plan, into a new array or the caller's."""

import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from . import _cache, _core, _run
from ._arrays import view_output
from ._devices import HOST
from ._layouts import Shape
from ._library import Allocator, Array, Library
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


class Copy(NamedTuple):
    """The arguments of `Library.padded`."""

    shape: Shape
    dtype: str
    strides: Shape


class Repeater:
    """Performs one step into new arrays, with the least overhead. The step may read a `copy`.

    In a short call on a GPU, each function and each look-up shows in the time. So from its third
    run on, a plan whose runs are simple is run directly, for as long as the cache keeps it.
    """

    __slots__ = (
        "_allocate",
        "_allocate_scratch",
        "_find_plan",
        "_has_run",
        "copy",
        "gpu",
        "library",
        "step",
    )
    _allocate: Allocator
    _allocate_scratch: Allocator | None

    def __init__(self, step: Step, copy: Copy | None, library: Library, gpu: int) -> None:
        self.step, self.copy, self.library, self.gpu = step, copy, library, gpu
        self._find_plan: Callable[[], _run.CorePlan | None] | None = None
        self._has_run = False

    def run(self, x: Array, source: int) -> Array:
        """`source` is the address of `x`."""
        if self._find_plan is None or (plan := self._find_plan()) is None:
            return self._perform(x, source)
        library, gpu, step = self.library, self.gpu, self.step
        try:
            _cache.note_use(plan)
            read, start = x, source
            if self.copy:
                read = library.padded(x, *self.copy)
                start = library.address(read)
            result = read if step.replaces_input else self._allocate(x)
            on_gpu, stream, space = gpu != HOST, 0, 0
            if on_gpu:
                stream = library.stream(gpu)
                if self._allocate_scratch and _core.capture_id(stream) is None:
                    scratch = self._allocate_scratch(x)
                    space = library.address(scratch)
            to = library.address(result)
            _core.plan_run(
                plan.handle, step.operation, on_gpu, to, start, 0, 0, 0, space, stream, False
            )
            return result
        except (KeyError, RuntimeError):  # The cache has dropped the plan, or its GPU was reset.
            return self._perform(x, source)

    def _perform(self, x: Array, source: int) -> Array:
        library = self.library
        if self.copy:
            x = library.padded(x, *self.copy)
            source = library.address(x)
        result = perform(self.step, library, x, source, self.gpu, None)
        if self._has_run and not library.waits:
            self._remember_plan()
        self._has_run = True
        return result

    def _remember_plan(self) -> None:
        library, gpu, step = self.library, self.gpu, self.step
        plan = _cache.kept_plan(step.problem)
        if not plan or not step.points:
            return
        if gpu == HOST and (plan.device != "cpu" or step.points >= _run.LONG_RUN_POINTS):
            return
        self._allocate = library.allocator(step.shape, step.dtype, step.strides, gpu)
        scratch = _run.scratch_array(plan.scratch_bytes)
        self._allocate_scratch = (
            library.allocator(*scratch, (), gpu) if plan.scratch_bytes else None
        )
        self._find_plan = weakref.ref(plan)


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
