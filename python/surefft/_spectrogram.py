"""The spectra of a signal's frames, which are read where they lie."""

import functools
import math
from dataclasses import dataclass, replace
from operator import index
from typing import Any, ClassVar

import numpy as np

from . import _core, _problem
from ._arguments import Norm, checked_axis, either_axes, norm_number, size, thread_count
from ._arrays import library_of, take, view_input
from ._devices import HOST, Device, device_for, device_name
from ._layouts import Shape, on_axes_of
from ._library import COMPLEX_OF, COMPUTED, REAL_OF, Array, Library
from ._operator import Framework, Operator, computed_type, framework_of, remembered
from ._options import Output, Window, on_axes, read_window, spectrum_flags
from ._step import Step, perform
from ._torch_compiler import uncompiled
from ._transform_operator import Transform

_REDUCTIONS = _core.POWER | _core.MAGNITUDE


def spectrogram(
    x: Any,
    frame: int,
    hop: int | None = None,
    *,
    window: Window = "hann",
    n: int | None = None,
    axis: int = -1,
    dim: int | None = None,
    norm: Norm = None,
    output: Output = "power",
    centered: bool = False,
    workers: int | None = None,
    out: Array | None = None,
    device: Device = None,
) -> Array:
    """The spectrum of each `frame` samples, starting every `hop`: by default, every half frame.

    In the result `axis`, or `dim`, becomes two: frames and then bins. Samples after the last whole
    frame are left out. Each frame is multiplied by `window`, padded with zeros to `n`, and
    transformed as by rfft if `x` is real, else as by fft. `centered` orders a complex signal's bins
    as fftshift does.
    """
    hop, n = None if hop is None else size(hop), None if n is None else size(n)
    axis, name = index(either_axes(axis, -1, dim)), "" if device is None else device_name(device)
    operator = _described(axis, size(frame), hop, n, norm, output, centered, name, workers)
    on_gpu = getattr(window, "is_cuda", False)  # A plan takes only weights that are on the host.
    framework = framework_of(x, window, always=on_gpu) if out is None else None
    if framework is None:
        return _run(operator, x, window, out)
    operator = _fitted(operator, framework.shape_of(x))
    frame = operator.frame
    if window is None or isinstance(window, str) or framework.is_constant(window):
        number, weights = read_window(window, {0: frame})
        text = weights.hex() if number == _core.CUSTOM_WINDOW else ""
        return framework.compose(_apply, replace(operator, window=number, weights=text), x)
    dtype = computed_type(framework, x)
    window = framework.asarray(window, REAL_OF.get(dtype, dtype), x)
    if window.shape != (frame,):
        raise ValueError(f"window must be a name or {frame} weights; its shape is {window.shape}")
    return framework.compose(_apply, operator, x, window)


@remembered
def _described(
    axis: int,
    frame: int,
    hop: int | None,
    n: int | None,
    norm: Norm,
    output: Output,
    centered: bool,
    device: str,
    workers: int | None,
) -> "Spectrogram":
    """It has no window yet."""
    hop, n = (frame + 1) // 2 if hop is None else hop, frame if n is None else n
    scaling, flags = norm_number(norm), spectrum_flags(output, centered)
    threads = thread_count(workers)
    return Spectrogram((axis,), frame, hop, n, scaling, flags, _core.NO_WINDOW, "", device, threads)


def _fitted(operator: "Spectrogram", shape: Shape) -> "Spectrogram":
    """Checks the arguments against the signal's shape, and counts the axis from the end."""
    axis, frame = checked_axis(operator.axes[0], len(shape)), operator.frame
    if not 1 <= frame <= shape[axis]:
        raise ValueError(
            f"frame must be from 1 to the {shape[axis]} samples of x on axis {axis}; it is {frame}"
        )
    if operator.hop < 1:
        raise ValueError(f"hop must be at least 1; it is {operator.hop}")
    if operator.n < frame:
        raise ValueError(f"n must be at least the frame's {frame} samples; it is {operator.n}")
    return operator if operator.axes[0] < 0 else replace(operator, axes=(axis - len(shape),))


def _apply(framework: Framework, operator: "Spectrogram", x: Array, *window: Array) -> Array:
    x = framework.converted(x, computed_type(framework, x))
    return operator.expanded(framework, x, *window) if window else framework.apply(operator, x)


@uncompiled
def _run(operator: "Spectrogram", x: Any, window: Window, out: Array | None) -> Array:
    library = library_of(x)
    x, (source, dtype, gpu, shape, strides, _) = take(library, x)
    number, weights = read_window(window, {0: operator.frame})
    step = _step(operator, number, dtype, shape, strides, gpu)
    return perform(step, library, x, source, gpu, out, weights=weights)


@dataclass(frozen=True)
class Spectrogram(Operator):
    """It is one pass. Only for a derivative are the frames' complex spectra stored."""

    name: ClassVar[str] = "spectrogram"
    linear: ClassVar[bool] = False

    frame: int
    hop: int
    n: int
    norm: int
    flags: int
    window: int
    weights: str  # the bytes of a custom window, in hexadecimal
    device: str  # empty for the array's own
    threads: int

    def result_axes(self) -> Shape:
        return self.axes[0] - 1, self.axes[0]

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        frames = (shapes[0][self.axes[0]] - self.frame) // self.hop + 1
        shape = _split(shapes[0], self.axes[0], frames, self._bins(dtype))
        return shape, (REAL_OF if self.flags & _REDUCTIONS else COMPLEX_OF).get(dtype, dtype)

    def _bins(self, dtype: str) -> int:
        return self.n // 2 + 1 if dtype in COMPLEX_OF else self.n

    def run(self, library: Library, *arrays: Array) -> Array:
        (x,) = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, x, COMPUTED)
        step = _step(self, self.window, dtype, shape, strides, gpu)
        return perform(step, library, x, source, gpu, None, weights=bytes.fromhex(self.weights))

    def expanded(self, framework: Framework, *arrays: Array) -> Array:
        """It may also be given the window as an array, which then has a gradient too."""
        x, *windows = arrays
        (axis,), dtype = self.axes, framework.type_of(x)
        if self.weights:
            weights = np.frombuffer(bytes.fromhex(self.weights)).tolist()
            windows = [framework.asarray(weights, REAL_OF.get(dtype, dtype), x)]
        frames = framework.frames(x, axis, self.frame, self.hop)
        for window in windows:
            frames = frames * window.reshape(on_axes_of((1,) * frames.ndim, self.axes, (-1,)))
        transform = Transform(
            self.axes,
            kinds=(0,),
            samples=(self.frame,),
            lengths=(self.n,),
            bins=(self._bins(dtype),),
            real=dtype in COMPLEX_OF,
            inverse=False,
            norm=self.norm,
            flags=self.flags & _core.CENTERED,
            window=_core.NO_WINDOW if windows else self.window,
            device=self.device,
            threads=self.threads,
        )
        spectra = framework.apply(transform, frames)
        if self.flags & _core.POWER:
            return spectra.real**2 + spectra.imag**2
        return abs(spectra) if self.flags & _core.MAGNITUDE else spectra


def _split(values: Shape, axis: int, outer: int, inner: int) -> Shape:
    axis %= len(values)
    return (*values[:axis], outer, inner, *values[axis + 1 :])


@functools.lru_cache(maxsize=64)
def _step(
    operator: Spectrogram, window: int, dtype: str, shape: Shape, strides: Shape, gpu: int
) -> Step:
    operator = _fitted(operator, shape)
    (axis,), frame, n = operator.axes, operator.frame, operator.n
    bins, result_type = operator.result([shape], dtype)
    frames = bins[axis - 1]
    leap = operator.hop * strides[axis] if frames > 1 else 0
    problem = _problem.Problem(
        _core.REAL if dtype in COMPLEX_OF else _core.COMPLEX,
        _problem.PRECISION_OF[dtype],
        operator.norm,
        operator.flags | _core.FORWARD_ONLY | (0 if gpu == HOST else _core.CALLER_SCRATCH),
        _split(shape, axis, frames, frame),
        (axis,),
        device_for(gpu, operator.device or None),
        operator.threads,
        signal_strides=_split(strides, axis, leap, strides[axis]),
        lengths=on_axes((n,) if n > frame else None, "n", (axis % len(bins),), len(bins)),
        window=window,
    )
    return Step(problem, _core.FORWARD, bins, result_type, math.prod(bins))
