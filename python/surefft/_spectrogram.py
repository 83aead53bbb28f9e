"""The spectra of a signal's frames, which are read where they lie."""

import math
from dataclasses import dataclass, replace
from operator import index
from typing import Any, ClassVar, Self

import numpy as np

from . import _core, _problem
from ._arguments import Norm, checked_axis, either_axes, norm_number, thread_count
from ._devices import Device, device_for, device_name, scratch_flag
from ._frames import Framed, call, framing
from ._layouts import Shape, on_axes_of, spliced
from ._library import COMPLEX_OF, REAL_OF, Array
from ._operator import Framework, remembered
from ._options import Output, Window, on_axes, spectrum_flags
from ._step import Step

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
    axis, name = index(either_axes(axis, -1, dim)), "" if device is None else device_name(device)
    operator = _described(axis, name, workers, framing(frame, hop, n), norm, output, centered)
    return call(operator, x, window, out, _with_window_array)


@remembered
def _described(
    axis: int,
    device: str,
    workers: int | None,
    lengths: tuple[int, int, int],
    norm: Norm,
    output: Output,
    centered: bool,
) -> "Spectrogram":
    scaling, flags = norm_number(norm), spectrum_flags(output, centered)
    threads = thread_count(workers)
    return Spectrogram((axis,), device, threads, *lengths, scaling, flags, _core.NO_WINDOW, "")


def _with_window_array(framework: Framework, operator: "Spectrogram", *arrays: Array) -> Array:
    return operator.expanded(framework, *arrays)


@dataclass(frozen=True)
class Spectrogram(Framed):
    """It is one pass. Only for a derivative are the frames' complex spectra stored."""

    name: ClassVar[str] = "spectrogram"
    linear: ClassVar[bool] = False

    def fitted(self, shape: Shape, dtype: str) -> Self:
        axis = checked_axis(self.axes[0], len(shape))
        if self.frame > shape[axis]:
            raise ValueError(
                f"frame must be from 1 to the {shape[axis]} samples of x on axis {axis}; "
                f"it is {self.frame}"
            )
        return self if self.axes[0] < 0 else replace(self, axes=(axis - len(shape),))

    def result_axes(self) -> Shape:
        return self.axes[0] - 1, self.axes[0]

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        frames = (shapes[0][self.axes[0]] - self.frame) // self.hop + 1
        bins = self.n // 2 + 1 if dtype in COMPLEX_OF else self.n
        shape = spliced(shapes[0], self.axes, (frames, bins))
        return shape, (REAL_OF if self.flags & _REDUCTIONS else COMPLEX_OF).get(dtype, dtype)

    def step(self, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
        """To the C library, the frames are a batch of lines that overlap."""
        (axis,) = axes = self.fitted(shape, dtype).axes
        bins, result_type = self.result([shape], dtype)
        frames = bins[axis - 1]
        leap = self.hop * strides[axis] if frames > 1 else 0
        padded = (self.n,) if self.n > self.frame else None
        problem = _problem.Problem(
            _core.REAL if dtype in COMPLEX_OF else _core.COMPLEX,
            _problem.PRECISION_OF[dtype],
            self.norm,
            self.flags | _core.FORWARD_ONLY | scratch_flag(gpu),
            spliced(shape, axes, (frames, self.frame)),
            axes,
            device_for(gpu, self.device or None),
            self.threads,
            signal_strides=spliced(strides, axes, (leap, strides[axis])),
            lengths=on_axes(padded, "n", (axis % len(bins),), len(bins)),
            window=self.window,
        )
        return Step(problem, _core.FORWARD, bins, result_type, math.prod(bins))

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
        spectra = framework.apply(self.frame_transform(axis, dtype in COMPLEX_OF), frames)
        if self.flags & _core.POWER:
            return spectra.real**2 + spectra.imag**2
        return abs(spectra) if self.flags & _core.MAGNITUDE else spectra
