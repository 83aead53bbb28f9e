"""Convolution and correlation, by a filter's spectrum that can be kept."""

import functools
import math
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import DTypeLike

from . import _problem, _run
from ._arguments import Integers, checked_axes, choice_number, integers, thread_count, type_name
from ._arrays import (
    COMPLEX_OF,
    COMPUTED,
    HOST,
    Array,
    Library,
    Shape,
    View,
    device_for,
    library_of,
    meaningful,
    take,
)
from ._cache import plan_for
from ._problem import Problem
from ._run import RESULT, SIGNAL, SPECTRUM
from ._step import Step, perform

Mode: TypeAlias = Literal["circular", "full", "same", "valid"]


def convolve(
    in1: Any,
    in2: Any,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    workers: int | None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """As scipy.signal.fftconvolve. The mode "circular" has the shape of `in1` as its period."""
    return _once(in1, in2, mode, axes, False, workers, out, device)


def correlate(
    in1: Any,
    in2: Any,
    mode: Mode = "full",
    axes: Integers = None,
    *,
    workers: int | None = None,
    out: Array | None = None,
    device: str | None = None,
) -> Array:
    """As scipy.signal.correlate, over `axes`. The mode "circular" has lag zero at index zero."""
    return _once(in1, in2, mode, axes, True, workers, out, device)


class Convolution:
    """A filter's spectrum, kept for signals of one shape. Calling it with a signal convolves that.

    `dtype` is the signals', and by default the filter's; the wider of the two is the result's. The
    other arguments are those of `convolve`. Any number of threads may call it at once.
    """

    def __init__(
        self,
        filter: Any,
        shape: Integers,
        mode: Mode = "full",
        axes: Integers = None,
        *,
        dtype: DTypeLike | None = None,
        correlate: bool = False,
        workers: int | None = None,
        device: str | None = None,
    ) -> None:
        library = library_of(filter)
        filter, view = take(library, filter)
        self._type = view[1] if dtype is None else _common_type(view[1], dtype)
        self._shape = integers(shape, "shape") or ()
        chosen = _convolved_axes(self._shape, view[3], axes)
        if mode == "same":
            filter, view = take(library, _middle(filter, self._shape, chosen))
        filter, view = _as_type(library, filter, view, self._type)
        source, _, self._gpu, taps, strides, _ = view
        flags = _problem.CORRELATE * bool(correlate)
        bins = self._plan(taps, strides, mode, chosen, flags, workers, device)
        dtype = COMPLEX_OF.get(self._type, self._type)
        step = Step(self._problem, _run.TRANSFORM_FILTER, bins, dtype, math.prod(bins))
        self._spectrum = perform(step, library, filter, source, self._gpu, None)

    @classmethod
    def from_spectrum(
        cls,
        spectrum: Any,
        shape: Integers,
        dtype: DTypeLike,
        axes: Integers = None,
        *,
        correlate: bool = False,
        workers: int | None = None,
        device: str | None = None,
    ) -> Self:
        """A circular convolution, which multiplies a signal's spectrum by a copy of `spectrum`.

        That is laid out as by rfftn over `axes` if `dtype` is real, else as by fftn.
        """
        self = cls.__new__(cls)
        library = library_of(spectrum)
        spectrum, (_, _, self._gpu, bins, _, _) = take(library, spectrum)
        self._type = _common_type("float32", dtype)
        self._shape = integers(shape, "shape") or ()
        chosen = _convolved_axes(self._shape, bins, axes)
        taps = tuple(self._shape[axis] if axis in chosen else n for axis, n in enumerate(bins))
        flags = _problem.SPECTRUM_GIVEN | _problem.CORRELATE * bool(correlate)
        wanted = self._plan(taps, (), "circular", chosen, flags, workers, device)
        if bins != wanted:
            raise ValueError(
                f"the spectrum for {self._type} signals of the shape {self._shape} must have the "
                f"shape {wanted}; it has {bins}"
            )
        self._spectrum = library.padded(spectrum, bins, COMPLEX_OF.get(self._type, self._type))
        return self

    @property
    def spectrum(self) -> Array:
        """The filter's rfftn or fftn at `lengths`. A change to its values changes the filter."""
        return self._spectrum

    @property
    def lengths(self) -> Shape:
        """Of the transforms, on each convolved axis."""
        return tuple(self._lengths[axis] for axis in self._problem.axes)

    def __call__(self, x: Any, out: Array | None = None) -> Array:
        library = library_of(x)
        x, view = take(library, x)
        if view[1] != self._type and _common_type(view[1], self._type) != self._type:
            raise TypeError(
                f"the convolution is in {self._type}, which cannot hold a signal of {view[1]}; "
                "make one with that dtype"
            )
        x, (source, _, gpu, shape, strides, _) = _as_type(library, x, view, self._type)
        if shape != self._shape:
            raise ValueError(f"the signal must have the shape {self._shape}; it has {shape}")
        if gpu != self._gpu or type(library) is not type(library_of(self._spectrum)):
            raise TypeError("the signal and the filter must be one kind of array, on one device")
        step = _step(self._problem, strides, self._type)
        return perform(step, library, x, source, gpu, out, self._spectrum)

    def _plan(
        self,
        taps: Shape,
        strides: Shape,
        mode: Mode,
        axes: Shape,
        flags: int,
        workers: int | None,
        device: str | None,
    ) -> Shape:
        """Returns the shape of the spectrum."""
        self._problem = Problem(
            _problem.REAL if self._type in COMPLEX_OF else _problem.COMPLEX,
            _problem.PRECISION_OF[self._type],
            0,
            flags | (0 if self._gpu == HOST else _problem.CALLER_SCRATCH),
            _broadcast(self._shape, taps, axes),
            axes,
            device_for(self._gpu, device),
            thread_count(workers),
            convolution=1 + choice_number("mode", mode, get_args(Mode)),
            filter_shape=taps,
            filter_strides=strides,
        )
        plan = plan_for(self._problem)
        self._lengths = plan.lengths
        return plan.sides[SPECTRUM].shape


def _once(
    in1: Any,
    in2: Any,
    mode: Mode,
    axes: Integers,
    correlates: bool,
    workers: int | None,
    out: Array | None,
    device: str | None,
) -> Array:
    x, (_, dtype, _, shape, _, _) = take(library_of(in1), in1)
    filter, (_, _, _, taps, _, _) = take(library_of(in2), in2)
    chosen = _convolved_axes(shape, taps, axes)
    # Along an axis where one of them has a single sample, it only scales the other.
    scales = mode in ("full", "valid") and not correlates
    needed = [axis for axis in chosen if taps[axis] != 1 and (shape[axis] != 1 or not scales)]
    if 0 not in shape:
        chosen = tuple(needed) or chosen[-1:]
    convolution = Convolution(
        filter,
        shape,
        mode,
        chosen,
        dtype=dtype,
        correlate=correlates,
        workers=workers,
        device=device,
    )
    return convolution(x, out)


def _common_type(name: str, dtype: DTypeLike) -> str:
    other = np.dtype(type_name(dtype))
    common = np.promote_types(name, other if other.kind in "fc" else "float64").name
    if common not in COMPUTED:
        raise TypeError("surefft has no long double; use float64 or complex128")
    return common


def _as_type(library: Library, x: Array, view: View, dtype: str) -> tuple[Array, View]:
    return (x, view) if view[1] == dtype else take(library, library.padded(x, view[3], dtype))


def _convolved_axes(shape: Shape, taps: Shape, axes: Integers) -> Shape:
    if len(shape) != len(taps):
        raise ValueError(
            f"the signal, of the shape {shape}, and the filter, of {taps}, must have the same "
            "dimensionality; give the filter axes of length 1 where it is shared"
        )
    if 0 in taps:
        raise ValueError(f"the filter is empty: its shape is {taps}")
    given = integers(axes, "axes")
    chosen = tuple(range(len(shape))) if given is None else checked_axes(given, len(shape))
    if not chosen:
        raise ValueError("at least 1 axis must be convolved")
    return chosen


def _broadcast(shape: Shape, taps: Shape, axes: Shape) -> Shape:
    """The signal's shape, once it is repeated for each filter."""
    others = [axis for axis in range(len(shape)) if axis not in axes and taps[axis] != 1]
    if any(shape[axis] not in (1, taps[axis]) for axis in others):
        raise ValueError(
            f"the shapes {shape} and {taps} do not broadcast on the axes that are not convolved"
        )
    return tuple(taps[axis] if axis in others else n for axis, n in enumerate(shape))


def _middle(filter: Array, shape: Shape, axes: Shape) -> Array:
    """SciPy's mode "same" keeps the signal's shape, so a lone signal gets the middle filter."""
    for axis, count in enumerate(filter.shape):
        if axis not in axes and shape[axis] == 1 < count:
            filter = filter[(slice(None),) * axis + (slice((count - 1) // 2, (count + 1) // 2),)]
    return filter


@functools.lru_cache(maxsize=256)
def _step(problem: Problem, strides: Shape, dtype: str) -> Step:
    plan = plan_for(problem)
    if strides != meaningful(*plan.sides[SIGNAL][:2]):
        flags = problem.flags | _problem.SPECTRUM_GIVEN
        problem = replace(problem, flags=flags, signal_strides=strides)
    shape = plan.sides[RESULT].shape
    points = math.prod(map(max, shape, plan.lengths))
    return Step(problem, _run.CONVOLVE, shape, dtype, points)
