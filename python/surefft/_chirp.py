"""The chirp z-transform, and the zoom that is made of it."""

import cmath
import functools
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import index
from typing import Any, ClassVar

import numpy as np

from . import _core, _problem
from ._arguments import checked_axis, either_axes, size, thread_count
from ._arrays import library_of, take, view_input
from ._devices import Device, device_for, device_name, scratch_flag
from ._layouts import Shape, on_axes_of
from ._library import COMPLEX_OF, COMPUTED, REAL_OF, Array, Library
from ._operator import Framework, Operator, computed_type, framework_of
from ._step import Step, perform
from ._torch_compiler import uncompiled

_MOST_DENOMINATOR = 1 << 58
# A magnitude this near 1 is what rounding makes of a point on the unit circle.
_ROUNDING = 2.0**-51


def czt(
    x: Any,
    m: int | None = None,
    w: complex | None = None,
    a: complex = 1 + 0j,
    *,
    axis: int = -1,
    dim: int | None = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """As scipy.signal.czt: the z-transform of `x` at the `m` points a * w**-k.

    By default there are as many points as samples, evenly spaced round the unit circle.
    """
    operator = _describe(x, m, either_axes(axis, -1, dim), workers, device)
    return _call(replace(operator, contour=_spiral(operator.bins, w, a)), x, out)


def zoom_fft(
    x: Any,
    fn: Any,
    m: int | None = None,
    *,
    fs: float = 2,
    endpoint: bool = False,
    axis: int = -1,
    dim: int | None = None,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """As scipy.signal.zoom_fft: the spectrum of `x` at `m` frequencies from fn[0] to fn[1].

    A single `fn` is the upper end of a range from 0. `fs` is the sampling rate, and `endpoint` says
    whether the last frequency is the upper end itself.
    """
    operator = _describe(x, m, either_axes(axis, -1, dim), workers, device)
    steps = max(operator.bins - bool(endpoint), 1)
    return _call(replace(operator, contour=_arc(fn, fs, steps)), x, out)


def _contour(start: Fraction, step: Fraction, radius: float = 0, growth: float = 0) -> Shape:
    """The nearest fractions that the C library takes. Whole turns change no point."""
    logarithms = [
        Fraction(value) if abs(value) > _ROUNDING else Fraction() for value in (radius, growth)
    ]
    return tuple(
        number
        for value in (start % 1, step % 1, *logarithms)
        for number in value.limit_denominator(
            _MOST_DENOMINATOR // (int(abs(value)) + 1)
        ).as_integer_ratio()
    )


@uncompiled
def _spiral(bins: int, w: complex | None, a: complex) -> Shape:
    ratio = 1 if w is None else complex(w)
    if not all(cmath.isfinite(point) and point for point in (complex(a), ratio)):
        raise ValueError(f"w and a must be finite and not 0; they are {w} and {a}")
    first, each = cmath.log(a), -cmath.log(ratio)
    step = Fraction(1, bins) if w is None else Fraction(each.imag / math.tau)
    return _contour(Fraction(first.imag / math.tau), step, first.real, each.real)


@uncompiled
def _arc(fn: Any, fs: float, steps: int) -> Shape:
    ends = np.asarray(fn, float).ravel().tolist()
    if len(ends) not in (1, 2) or not all(map(math.isfinite, [*ends, fs])) or fs == 0:
        raise ValueError(
            f"fn must be one or two finite frequencies, and fs not 0; they are {fn} and {fs}"
        )
    low, high = (Fraction(end) / Fraction(float(fs)) for end in [0, *ends][-2:])
    return _contour(low, (high - low) / steps)


def _describe(x: Any, m: int | None, axis: Any, workers: int | None, device: Device) -> "Chirp":
    """The operator, but for its contour and its kind."""
    shape = tuple(x.shape) if hasattr(x, "shape") else np.shape(x)
    axis = checked_axis(index(axis), len(shape)) - len(shape)
    bins = shape[axis] if m is None else size(m)
    if shape[axis] < 1 or bins < 1:
        raise ValueError(
            f"x must have a sample, and m be at least 1; they are {shape[axis]} and {bins}"
        )
    name = "" if device is None else device_name(device)
    return Chirp((axis,), name, thread_count(workers), shape[axis], bins, (), True, False)


def _call(operator: "Chirp", x: Any, out: Array | None) -> Array:
    framework = framework_of(x) if out is None else None
    return _run(operator, x, out) if framework is None else framework.compose(_apply, operator, x)


def _apply(framework: Framework, operator: "Chirp", x: Array) -> Array:
    dtype = computed_type(framework, x)
    return framework.apply(
        replace(operator, real=dtype in COMPLEX_OF), framework.converted(x, dtype)
    )


@uncompiled
def _run(operator: "Chirp", x: Any, out: Array | None) -> Array:
    library = library_of(x)
    x, (source, dtype, gpu, shape, strides, _) = take(library, x)
    step = _step(replace(operator, real=dtype in COMPLEX_OF), dtype, shape, strides, gpu)
    return perform(step, library, x, source, gpu, out)


@dataclass(frozen=True)
class Chirp(Operator):
    name: ClassVar[str] = "czt"

    samples: int
    bins: int
    contour: Shape  # as Problem.chirp
    real: bool  # whether the signal is
    transposed: bool  # it is the adjoint, from the bins to the samples

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        if self.transposed:
            signal_type = REAL_OF[dtype] if self.real else dtype
            return on_axes_of(shapes[0], self.axes, (self.samples,)), signal_type
        return on_axes_of(shapes[0], self.axes, (self.bins,)), COMPLEX_OF.get(dtype, dtype)

    def run(self, library: Library, *arrays: Array) -> Array:
        (x,) = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, x, COMPUTED)
        return perform(_step(self, dtype, shape, strides, gpu), library, x, source, gpu, None)

    def adjoint(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        return framework.apply(replace(self, transposed=not self.transposed), gradient)


@functools.lru_cache(maxsize=256)
def _step(operator: Chirp, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
    axes, back = operator.axes, operator.transposed
    read = operator.bins if back else operator.samples
    if shape[axes[0]] != read or (dtype in COMPLEX_OF) != (operator.real and not back):
        raise ValueError(
            f"the transform reads {read} along axis {axes[0]}, "
            f"but the array has the shape {shape} of {dtype}"
        )
    problem = _problem.Problem(
        _core.REAL if operator.real else _core.COMPLEX,
        _problem.PRECISION_OF[dtype],
        _core.NORM_BACKWARD,
        (_core.ADJOINT if back else 0) | scratch_flag(gpu),
        on_axes_of(shape, axes, (operator.samples,)),
        axes,
        device_for(gpu, operator.device or None),
        operator.threads,
        signal_strides=() if back else strides,
        spectrum_strides=strides if back else (),
        spectrum_shape=on_axes_of((0,) * len(shape), axes, (operator.bins,)),
        chirp=operator.contour,
    )
    points = math.prod(on_axes_of(shape, axes, (operator.samples + operator.bins,)))
    return Step(
        problem, _core.INVERSE if back else _core.FORWARD, *operator.result([shape], dtype), points
    )
