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
from typing import ClassVar, NamedTuple

from . import _core, _problem
from ._arrays import view_input
from ._cache import plan_for
from ._devices import device_for, scratch_flag
from ._layouts import Shape, meaningful, on_axes_of
from ._library import COMPLEX_OF, COMPUTED, REAL_OF, Array, Library
from ._operator import Framework, Operator
from ._problem import Problem
from ._run import CorePlan
from ._step import Step, perform

NARROW = ("float16", "bfloat16")
ONE_KIND = "a convolution's arrays must be one kind of array, on one device"
STORED = COMPUTED | frozenset(NARROW)
_FILTER, _AFTER = 1, 3  # among the operator's inputs


class Layout(NamedTuple):
    dtype: str
    shape: Shape
    strides: Shape


def mode_stretch(mode: int, n: int, m: int) -> tuple[int, int]:
    """The start and the length of what the mode keeps of the full result."""
    if mode == _core.FULL:
        return 0, n + m - 1
    if mode == _core.VALID:
        return (m - 1, n - m + 1) if n >= m else (n - 1, m - n + 1)
    return ((m - 1) // 2 if mode == _core.SAME else 0), n


@dataclass(frozen=True)
class Convolve(Operator):
    """after * convolve(before * signal, filter), where either gate may be None.

    All have the signal's type, except that beside a signal of 16 bits the filter may have 32.

    Only derivatives set `starts`, `counts`, `periods` and `summed`. The first three have a number
    for each of `axes`.
    """

    name: ClassVar[str] = "convolve"
    inputs: ClassVar[tuple[str, ...]] = ("signal", "filter", "before", "after")

    mode: int
    correlates: bool
    starts: Shape  # of the part of the mode's result that is kept
    counts: Shape
    periods: Shape  # of a circular one
    summed: Shape  # the batch axes along which the members' results are added up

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
        signal, filter, *gates = arrays
        view = view_input(library, signal, STORED)
        source, dtype, gpu = view[:3]
        taps = view_input(library, filter, (dtype, "float32") if dtype in NARROW else (dtype,))
        views = [view, taps, *(x if x is None else view_input(library, x, (dtype,)) for x in gates)]
        if any(other and other[2] != gpu for other in views):
            raise TypeError(ONE_KIND)
        layouts = tuple(other and Layout(other[1], other[3], other[4]) for other in views)
        first, second, lines = _steps(self, layouts, library, gpu)
        for i, line in enumerate(lines):
            if line:
                number = gates[i][(slice(1),) * len(line)]
                gates[i] = library.padded(library.broadcast(number, line), line, dtype)
        spectrum = perform(first, library, filter, taps[0], gpu, None) if first else filter
        return perform(second, library, signal, source, gpu, out, spectrum, b"", *gates)

    def adjoint(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        wanted = framework.shape_of(arrays[position])
        if position == _AFTER:
            gate = framework.conjugated(gradient)
            result = framework.conjugated(framework.apply(self, *arrays[:_AFTER], gate))
        else:
            inputs = self._adjoint_inputs(framework, gradient, position, arrays)
            shape, taps = (framework.shape_of(x) for x in arrays[:2])
            operator = self._derivative(position == _FILTER, shape, taps)
            if inputs[_AFTER] is None and inputs[0].dtype == inputs[_FILTER].dtype:
                shared = [
                    a for a in range(-len(wanted), 0) if a not in self.axes and wanted[a] == 1
                ]
                many = [a for a in shared if any(x is not None and x.shape[a] > 1 for x in inputs)]
                operator = replace(operator, summed=tuple(many))
            result = framework.apply(operator, *inputs)
        for axis, n in enumerate(wanted):
            if n == 1 and result.shape[axis] != 1:
                result = result.sum(axis, keepdims=True)
        result = framework.converted(result, framework.type_of(arrays[position]))
        return framework.broadcast(result, wanted)

    def _adjoint_inputs(
        self, framework: Framework, gradient: Array, position: int, arrays: tuple[Array, ...]
    ) -> tuple[Array, ...]:
        """Of the convolution that gives a gradient. Its gates are these, swapped and conjugated."""
        signal, filter, before, after = arrays
        first = None if after is None else framework.conjugated(after)
        if position != _FILTER:
            last = before if position == 0 else signal
            return gradient, filter, first, None if last is None else framework.conjugated(last)
        if self.correlates:
            return signal, gradient if first is None else first * gradient, before, None
        return gradient, signal if before is None else before * signal, first, None

    def _derivative(self, of_filter: bool, shape: Shape, taps: Shape) -> "Convolve":
        """The table in this file's description."""
        circular = self.mode == _core.CIRCULAR
        starts, counts = [], []
        for place, axis in enumerate(self.axes):
            n, m = shape[axis], taps[axis]
            s, c = mode_stretch(self.mode, n, m)
            if self.counts:
                s, c = self.starts[place], self.counts[place]
            start = (s + c - m if self.correlates else n - 1 - s) if of_filter else m - 1 - s
            starts.append(0 if circular else start)
            counts.append(m if of_filter else n)
        return replace(
            self,
            mode=_core.CIRCULAR if circular else _core.FULL,
            correlates=of_filter or not self.correlates,
            starts=tuple(starts),
            counts=tuple(counts),
            periods=self.periods or tuple([shape[axis] for axis in self.axes if circular]),
            summed=(),
        )


@functools.lru_cache(maxsize=1024)
def _steps(
    operator: Convolve, layouts: tuple[Layout | None, ...], library: Library, gpu: int
) -> tuple[Step | None, Step, list[Shape]]:
    """The filter's transform, unless the convolution does that itself, and the convolution.

    Last comes, for each gate, the shape of any line that it must first be copied to.
    """
    signal, filter, *gates = layouts
    assert signal
    assert filter
    axes, dtype = operator.axes, signal.dtype
    result, _ = operator.result([layout.shape for layout in layouts if layout], dtype)
    shape, strides = signal.shape, signal.strides
    for gate in gates:  # A signal is repeated, by its stride of 0, to meet a batch of gates.
        for axis in range(-len(shape), 0):
            if gate and axis not in axes and shape[axis] == 1:
                shape = on_axes_of(shape, (axis,), (gate.shape[axis],))
    problem = _problem_of(operator, shape, dtype, filter, gpu)
    if operator.summed:  # The filter is as large as the signal, so its spectra are not stored.
        flags = problem.flags | _core.FILTER_GIVEN
        problem = problem._replace(flags=flags, signal_strides=strides)
        points = math.prod(map(max, shape, result)) if all(result) else 0
        first, second = None, Step(problem, _core.CONVOLVE, result, dtype, points)
        if filter.dtype != dtype:
            raise TypeError("a convolution that sums needs a filter of the signal's type")
    else:
        bins = _inspected(problem, library).sides[_core.SPECTRUM].shape
        spectrum_type = "complex64" if dtype in NARROW else COMPLEX_OF.get(dtype, dtype)
        first = Step(problem, _core.TRANSFORM_FILTER, bins, spectrum_type, math.prod(bins))
        second = convolving_step(problem, strides, dtype, library)
    before, before_line = _gate_strides("before", gates[0], shape)
    after, after_line = _gate_strides("after", gates[1], second.shape)
    if before or after:
        flags = _core.GATE_BEFORE * bool(before) | _core.GATE_AFTER * bool(after)
        flags |= second.problem.flags | (_core.SPECTRUM_GIVEN if first else 0)
        gated = second.problem._replace(flags=flags, before_strides=before, after_strides=after)
        second = replace(second, problem=gated)
    return first, second, [before_line, after_line]


def _problem_of(operator: Convolve, shape: Shape, dtype: str, filter: Layout, gpu: int) -> Problem:
    """It has the filter's precision, and a packed signal."""
    axes, zeros = operator.axes, (0,) * len(shape)
    # A length that is set would have an axis transformed on which the filter has one tap.
    periods = [0 if n == shape[a] else n for a, n in zip(axes, operator.periods, strict=False)]
    counts = operator.counts + (1,) * len(operator.summed)
    return Problem(
        _core.COMPLEX if dtype in REAL_OF else _core.REAL,
        _problem.PRECISION_OF[filter.dtype],
        _core.NORM_BACKWARD,
        _core.CORRELATE * operator.correlates | scratch_flag(gpu),
        shape,
        axes,
        device_for(gpu, operator.device or None),
        operator.threads,
        lengths=on_axes_of(zeros, axes, tuple(periods)) if periods else (),
        convolution=operator.mode,
        filter_shape=filter.shape,
        filter_strides=filter.strides,
        result_start=on_axes_of(zeros, axes, operator.starts) if counts else (),
        result_shape=on_axes_of(zeros, axes + operator.summed, counts) if counts else (),
    )


def _gate_strides(name: str, gate: Layout | None, shape: Shape) -> tuple[Shape, Shape]:
    """Also the shape of a line to copy it to, since strides that are all 0 would mean packed."""
    if gate is None:
        return (), ()
    if len(gate.shape) != len(shape) or any(
        m not in (1, n) for m, n in zip(gate.shape, shape, strict=True)
    ):
        raise ValueError(f"{name} must broadcast to the shape {shape}; its own is {gate.shape}")
    if any(gate.strides) or max(shape) <= 1:
        return gate.strides, ()
    axis, rank = max(axis for axis, n in enumerate(shape) if n > 1), len(shape)
    return on_axes_of((0,) * rank, (axis,), (1,)), on_axes_of((1,) * rank, (axis,), (shape[axis],))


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
