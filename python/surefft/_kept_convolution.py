"""A convolution that keeps its filter's spectrum."""

import functools
import math
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _graphs, _problem
from ._arguments import Integers, byte_limit, choice_number, integers, thread_count, type_name
from ._arrays import library_of, take, take_noting_integers
from ._cache import plan_for
from ._convolve import Mode, common_type, convolve, correlate, listed_axes
from ._convolve_operator import ONE_KIND, convolving_step, mode_stretch
from ._devices import HOST, Device, device_for, scratch_flag
from ._functions import fftn, ifftn, irfftn, rfftn
from ._layouts import Shape
from ._library import COMPLEX_OF, Array, Library, View
from ._operator import Framework, computed_type, framework_of, holds_integers
from ._problem import Problem
from ._step import Step, perform
from ._torch_compiler import uncompiled


class Convolution:
    """A filter's spectrum, kept for signals of one shape. Calling it with a signal convolves that.

    `dtype` is the signals', and by default the filter's; the wider of the two is the result's. The
    other arguments are those of `convolve`, and a `Plan`'s `memory_limit`. Any number of threads
    may call it at once.
    """

    # Whether the filter had an integer type. If so, `_original` is a copy of its spectrum from
    # before the caller first had the chance to change it.
    _integral = False
    _original: Array | None = None

    @uncompiled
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
        device: Device = None,
        memory_limit: int | None = None,
    ) -> None:
        library = library_of(filter)
        filter, view, self._integral = take_noting_integers(library, filter)
        self._type = view[1] if dtype is None else _common_type(view[1], dtype)
        self._shape = integers(shape, "shape") or ()
        chosen = listed_axes(self._shape, view[3], axes)
        filter, view = _as_type(library, filter, view, self._type)
        source, _, self._gpu, taps, strides, _ = view
        flags = _core.CORRELATE * bool(correlate)
        bins = self._plan(taps, strides, mode, chosen, flags, workers, device, memory_limit)
        dtype = COMPLEX_OF.get(self._type, self._type)
        step = Step(self._problem, _core.TRANSFORM_FILTER, bins, dtype, math.prod(bins))
        self._spectrum = perform(step, library, filter, source, self._gpu, None)

    @classmethod
    @uncompiled
    def from_spectrum(
        cls,
        spectrum: Any,
        shape: Integers,
        dtype: DTypeLike,
        axes: Integers = None,
        *,
        correlate: bool = False,
        workers: int | None = None,
        device: Device = None,
        memory_limit: int | None = None,
    ) -> Self:
        """A circular convolution, which multiplies a signal's spectrum by a copy of `spectrum`.

        That is laid out as by rfftn over `axes` if `dtype` is real, else as by fftn.
        """
        self = cls.__new__(cls)
        library = library_of(spectrum)
        spectrum, (_, _, self._gpu, bins, _, _) = take(library, spectrum)
        self._type = _common_type("float32", dtype)
        self._shape = integers(shape, "shape") or ()
        chosen = listed_axes(self._shape, bins, axes)
        taps = tuple(self._shape[axis] if axis in chosen else n for axis, n in enumerate(bins))
        flags = _core.SPECTRUM_GIVEN | _core.CORRELATE * bool(correlate)
        wanted = self._plan(taps, (), "circular", chosen, flags, workers, device, memory_limit)
        if bins != wanted:
            raise ValueError(
                f"the spectrum for {self._type} signals of the shape {self._shape} must have the "
                f"shape {wanted}; it has {bins}"
            )
        self._spectrum = library.padded(spectrum, bins, COMPLEX_OF.get(self._type, self._type))
        return self

    @property
    def spectrum(self) -> Array:
        """The filter's rfftn or fftn at `lengths`, over `axes`. Changing it changes the filter."""
        spectrum = self._spectrum
        if self._integral and self._original is None:
            dtype = COMPLEX_OF.get(self._type, self._type)
            self._original = library_of(spectrum).padded(spectrum, spectrum.shape, dtype)
        return spectrum

    @property
    def axes(self) -> Shape:
        """Those that are transformed. One on which just one array has length 1 is left out."""
        return tuple(axis for axis in self._problem.axes if self._lengths[axis])

    @property
    def lengths(self) -> Shape:
        """Of the transforms, on each of `axes`."""
        return tuple(self._lengths[axis] for axis in self.axes)

    def __call__(self, x: Any, out: Array | None = None) -> Array:
        framework = framework_of(x, self._spectrum) if out is None else None
        if framework is None or framework.is_constant(x):
            return self._run(x, out)
        return self._expanded(framework, x)

    @uncompiled
    def _run(self, x: Any, out: Array | None) -> Array:
        library = library_of(x)
        x, view, integral = take_noting_integers(library, x)
        self._check(view[1], view[3])
        x, (source, _, gpu, _, strides, _) = _as_type(library, x, view, self._type)
        if gpu != self._gpu or type(library) is not type(library_of(self._spectrum)):
            raise TypeError(ONE_KIND)
        step = _step(self._problem, strides, self._type, library)
        spectrum = library.accept(self._spectrum)
        result = perform(step, library, x, source, gpu, out, spectrum)
        if gpu != HOST:
            _graphs.keep(library.stream(gpu), spectrum)
        return library.rounded(result) if integral and self._has_integer_filter() else result

    def _expanded(self, framework: Framework, x: Array) -> Array:
        """The same result by the transforms' operators, so that the spectrum has a gradient too."""
        self._check(computed_type(framework, x), framework.shape_of(x))
        if not framework.owns(self._spectrum):
            raise TypeError(ONE_KIND)
        y = self._convolved(framework, framework.converted(x, self._type))
        y = y.real if self._type in COMPLEX_OF else y
        integral = holds_integers(framework, x) and self._has_integer_filter()
        return framework.rounded(y) if integral else y

    def _convolved(self, framework: Framework, x: Array) -> Array:
        mode, taps = self._problem.convolution, self._problem.filter_shape
        correlates = self._problem.flags & _core.CORRELATE
        is_real = self._type in COMPLEX_OF and self.axes
        forward, inverse = (rfftn, irfftn) if is_real else (fftn, ifftn)
        stretches = {a: mode_stretch(mode, self._shape[a], taps[a]) for a in self._problem.axes}
        if mode != _core.CIRCULAR and any(
            self._lengths[a] < max(sum(stretches[a]), x.shape[a] + taps[a] - 1 - stretches[a][0])
            for a in self.axes
        ):  # The signal goes in blocks, and the spectrum is of a block's length.
            filter = inverse(self._spectrum, self.lengths, self.axes)[tuple(map(slice, taps))]
            name = get_args(Mode)[mode - _core.CIRCULAR]
            return (correlate if correlates else convolve)(x, filter, name, self._problem.axes)
        spectrum = framework.conjugated(self._spectrum) if correlates else self._spectrum
        y = inverse(forward(x, self.lengths, self.axes) * spectrum, self.lengths, self.axes)
        for axis, (start, count) in stretches.items() if mode != _core.CIRCULAR else ():
            kept, last = np.arange(start, start + count), taps[axis] - 1
            if correlates and last:  # Lags start below 0. A lone sample meets the taps reversed.
                kept = kept - last if self._lengths[axis] else last - kept
            y = y[(slice(None),) * axis + (kept,)]
        return y

    def _check(self, dtype: str, shape: Shape) -> None:
        if dtype != self._type and common_type([dtype, self._type]) != self._type:
            raise TypeError(
                f"the convolution is in {self._type}, which cannot hold a signal of {dtype}; "
                "make one with that dtype"
            )
        if shape != self._shape:
            raise ValueError(f"the signal must have the shape {self._shape}; it has {shape}")

    def _has_integer_filter(self) -> bool:
        original = self._original
        return self._integral and (original is None or bool((original == self._spectrum).all()))

    def _plan(
        self,
        taps: Shape,
        strides: Shape,
        mode: Mode,
        axes: Shape,
        flags: int,
        workers: int | None,
        device: Device,
        memory_limit: int | None,
    ) -> Shape:
        """Returns the shape of the spectrum."""
        self._problem = Problem(
            _core.REAL if self._type in COMPLEX_OF else _core.COMPLEX,
            _problem.PRECISION_OF[self._type],
            _core.NORM_BACKWARD,
            flags | scratch_flag(self._gpu),
            self._shape,
            axes,
            device_for(self._gpu, device),
            thread_count(workers),
            convolution=choice_number("mode", mode, get_args(Mode)),
            filter_shape=taps,
            filter_strides=strides,
            memory_limit=byte_limit(memory_limit),
        )
        plan = plan_for(self._problem)
        self._lengths = plan.lengths
        return plan.sides[_core.SPECTRUM].shape


def _common_type(name: str, dtype: DTypeLike) -> str:
    other = type_name(dtype)
    if other not in _problem.PRECISION_OF:
        if np.dtype(other).kind in "fc":
            raise TypeError("surefft has no long double; use float64 or complex128")
        other = "float64"
    return common_type([name, other])


def _as_type(library: Library, x: Array, view: View, dtype: str) -> tuple[Array, View]:
    return (x, view) if view[1] == dtype else take(library, library.padded(x, view[3], dtype))


_step = functools.lru_cache(maxsize=256)(convolving_step)
