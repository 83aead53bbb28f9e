"""A convolution as an operator, and the steps that run it.

A mode keeps a stretch of the full result, y = convolve(u, k)[s : s + c], where u has n samples and
k has m. With g for the gradient of y, each derivative is a stretch of another full result:

                    of a convolution                      of a correlation
    gradient of u   correlate(g, k)[m - 1 - s :][:n]      convolve(g, k)[m - 1 - s :][:n]
    gradient of k   correlate(g, u)[n - 1 - s :][:m]      correlate(u, g)[s + c - m :][:m]

These lie inside their full results if every tap reaches y. A circular one's start at 0.
"""

import functools
import math
from dataclasses import dataclass, replace
from typing import ClassVar

from . import _core, _problem
from ._arrays import (
    COMPLEX_OF,
    COMPUTED,
    REAL_OF,
    Array,
    Library,
    Shape,
    meaningful,
    view_input,
)
from ._cache import plan_for
from ._devices import HOST, device_for
from ._operator import Framework, Operator, on_axes_of
from ._problem import Problem
from ._run import CorePlan
from ._step import Step, perform

NARROW = ("float16", "bfloat16")
ONE_KIND = "a convolution's arrays must be one kind of array, on one device"
STORED = COMPUTED | frozenset(NARROW)


def mode_stretch(mode: int, n: int, m: int) -> tuple[int, int]:
    """The start and the length of what the mode keeps of the full result."""
    if mode == _core.FULL:
        return 0, n + m - 1
    if mode == _core.VALID:
        return (m - 1, n - m + 1) if n >= m else (n - 1, m - n + 1)
    return ((m - 1) // 2 if mode == _core.SAME else 0), n


@dataclass(frozen=True)
class Convolve(Operator):
    """The result has the signal's type. Beside a signal of 16 bits the filter may have 32.

    Only derivatives set `starts`, `counts`, `periods` and `summed`. The first three have a number
    for each of `axes`.
    """

    name: ClassVar[str] = "convolve"
    inputs: ClassVar[tuple[str, ...]] = ("signal", "filter")

    mode: int
    correlates: bool
    starts: Shape  # of the part of the mode's result that is kept
    counts: Shape
    periods: Shape  # of a circular one
    summed: Shape  # the batch axes along which the members' results are added up
    device: str  # empty for the arrays' own
    threads: int

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        signal, taps = shapes[:2]
        batch = signal
        for shape in shapes[1:]:
            batch = tuple([m if n == 1 else n for n, m in zip(batch, shape, strict=True)])
        counts = self.counts or tuple(
            [mode_stretch(self.mode, signal[axis], taps[axis])[1] for axis in self.axes]
        )
        return on_axes_of(batch, self.axes + self.summed, counts + (1,) * len(self.summed)), dtype

    def run(self, library: Library, *arrays: Array, out: Array | None = None) -> Array:
        signal, filter = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, signal, STORED)
        allowed = (dtype, "float32") if dtype in NARROW else (dtype,)
        taps_source, taps_type, taps_gpu, taps, taps_strides, _ = view_input(
            library, filter, allowed
        )
        if taps_gpu != gpu:
            raise TypeError(ONE_KIND)
        layouts = dtype, shape, strides, taps_type, taps, taps_strides
        first, second = _steps(self, *layouts, library, gpu)
        spectrum = perform(first, library, filter, taps_source, gpu, None)
        return perform(second, library, signal, source, gpu, out, spectrum)

    def adjoint(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        signal, filter = arrays
        wanted = framework.shape_of(arrays[position])
        operator = self._derivative(
            position, framework.shape_of(signal), framework.shape_of(filter)
        )
        if position == 0:
            result = framework.apply(operator, gradient, filter)
        elif self.correlates:
            result = framework.apply(operator, signal, gradient)
        else:
            result = framework.apply(operator, gradient, signal)
        for axis, n in enumerate(wanted):
            if n == 1 and result.shape[axis] != 1:
                result = result.sum(axis, keepdims=True)
        result = framework.converted(result, framework.type_of(arrays[position]))
        return framework.broadcast(result, wanted)

    def _derivative(self, position: int, shape: Shape, taps: Shape) -> "Convolve":
        """The table in this file's description."""
        circular = self.mode == _core.CIRCULAR
        starts, counts = [], []
        for place, axis in enumerate(self.axes):
            n, m = shape[axis], taps[axis]
            s, c = mode_stretch(self.mode, n, m)
            if self.counts:
                s, c = self.starts[place], self.counts[place]
            start = m - 1 - s if position == 0 else s + c - m if self.correlates else n - 1 - s
            starts.append(0 if circular else start)
            counts.append(n if position == 0 else m)
        return replace(
            self,
            mode=_core.CIRCULAR if circular else _core.FULL,
            correlates=position == 1 or not self.correlates,
            starts=tuple(starts),
            counts=tuple(counts),
            periods=self.periods or tuple([shape[axis] for axis in self.axes if circular]),
            summed=(),
        )


@functools.lru_cache(maxsize=1024)
def _steps(
    operator: Convolve,
    dtype: str,
    shape: Shape,
    strides: Shape,
    taps_type: str,
    taps: Shape,
    taps_strides: Shape,
    library: Library,
    gpu: int,
) -> tuple[Step, Step]:
    """The filter's transform, and then the convolution."""
    axes, zeros = operator.axes, (0,) * len(shape)

    def by_axis(values: Shape) -> Shape:
        return on_axes_of(zeros, axes, values) if values else ()

    # A length that is set would have an axis transformed on which the filter has one tap.
    periods = [
        0 if n == shape[axis] else n for axis, n in zip(axes, operator.periods, strict=False)
    ]
    problem = Problem(
        _core.COMPLEX if dtype in REAL_OF else _core.REAL,
        _problem.PRECISION_OF[taps_type],
        _core.NORM_BACKWARD,
        _core.CORRELATE * operator.correlates | (0 if gpu == HOST else _core.CALLER_SCRATCH),
        shape,
        axes,
        device_for(gpu, operator.device or None),
        operator.threads,
        lengths=by_axis(tuple(periods)),
        convolution=operator.mode,
        filter_shape=taps,
        filter_strides=taps_strides,
        result_start=by_axis(operator.starts),
        result_shape=by_axis(operator.counts),
    )
    bins = _inspected(problem, library).sides[_core.SPECTRUM].shape
    spectrum_type = "complex64" if dtype in NARROW else COMPLEX_OF.get(dtype, dtype)
    first = Step(problem, _core.TRANSFORM_FILTER, bins, spectrum_type, math.prod(bins))
    return first, convolving_step(problem, strides, dtype, library)


def convolving_step(problem: Problem, strides: Shape, dtype: str, library: Library) -> Step:
    """It shares the plan that transforms the filter, if the signal is packed and of its type."""
    plan = _inspected(problem, library)
    precision = _problem.PRECISION_OF[dtype]
    if strides != meaningful(*plan.sides[_core.SIGNAL][:2]) or precision != problem.precision:
        flags = problem.flags | _core.SPECTRUM_GIVEN
        problem = problem._replace(precision=precision, flags=flags, signal_strides=strides)
    shape = plan.sides[_core.RESULT].shape
    points = math.prod(map(max, shape, plan.lengths))
    return Step(problem, _core.CONVOLVE, shape, dtype, points)


def _inspected(problem: Problem, library: Library) -> CorePlan:
    """A plan whose shapes can be read. They are the same on every device."""
    if library.defers:
        return CorePlan(problem._replace(device="cpu", flags=problem.flags | _core.DRY_RUN), b"")
    return plan_for(problem)
