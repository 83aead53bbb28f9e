"""The short-time transform, its inverse and their adjoints, as one operator."""

import functools
import math
from dataclasses import dataclass, replace
from typing import ClassVar

from . import _core, _problem
from ._arrays import view_input
from ._devices import HOST, device_for
from ._layouts import Shape
from ._library import COMPLEX_OF, COMPUTED, REAL_OF, Array, Library
from ._operator import Framework, Operator
from ._step import Step, perform


@dataclass(frozen=True)
class ShortTime(Operator):
    """Its axes are that of the samples, or for the inverse those of the frames and the bins."""

    name: ClassVar[str] = "stft"

    frame: int
    hop: int
    n: int
    padding: int
    samples: int
    frames: int
    real: bool  # whether the signal is
    inverse: bool
    flags: int
    norm: int
    window: int
    weights: str  # the bytes of a custom window, in hexadecimal
    device: str  # empty for the array's own
    threads: int

    def before(self) -> int:
        """The samples of padding at each end."""
        return 0 if self.padding == _core.PAD_NONE else self.frame // 2

    def bins(self) -> int:
        return self.n // 2 + 1 if self.real else self.n

    def result_axes(self) -> Shape:
        axis = self.axes[-1]
        return (axis,) if self.inverse else (axis - 1, axis)

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        if self.inverse:
            signal_type = REAL_OF[dtype] if self.real else dtype
            return _with_lengths(shapes[0], self.axes, (self.samples,)), signal_type
        shape = _with_lengths(shapes[0], self.axes, (self.frames, self.bins()))
        return shape, COMPLEX_OF.get(dtype, dtype)

    def run(self, library: Library, *arrays: Array) -> Array:
        (x,) = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, x, COMPUTED)
        step = step_of(replace(self, weights=""), dtype, shape, strides, gpu)
        return perform(step, library, x, source, gpu, None, weights=bytes.fromhex(self.weights))

    def adjoint(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        opposite = replace(
            self,
            axes=self.result_axes(),
            inverse=not self.inverse,
            flags=self.flags ^ _core.ADJOINT,
        )
        return framework.apply(opposite, gradient)


def _with_lengths(values: Shape, axes: Shape, lengths: Shape) -> Shape:
    """Puts these lengths in the place of some neighbouring axes, which count from the end."""
    return (*values[: axes[0]], *lengths, *values[len(values) + axes[-1] + 1 :])


@functools.lru_cache(maxsize=256)
def step_of(operator: ShortTime, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
    """To the C library, the signal has an axis of length 1 where the spectrum has its frames."""
    axes, inverse = operator.axes, operator.inverse
    read = (operator.frames, operator.bins()) if inverse else (operator.samples,)
    if shape != _with_lengths(shape, axes, read) or (dtype in COMPLEX_OF) != (
        operator.real and not inverse
    ):
        raise ValueError(
            f"the transform reads {read} along the axes {axes}, "
            f"but the array has the shape {shape} of {dtype}"
        )
    result_shape, result_type = operator.result([shape], dtype)
    zeros = (0,) * len(shape)
    problem = _problem.Problem(
        _core.REAL if operator.real else _core.COMPLEX,
        _problem.PRECISION_OF[dtype],
        operator.norm,
        operator.flags
        | (_core.INVERSE_ONLY if inverse else _core.FORWARD_ONLY)
        | (0 if gpu == HOST else _core.CALLER_SCRATCH),
        _with_lengths(shape, axes, (1, operator.samples)),
        axes[-1:],
        device_for(gpu, operator.device or None),
        operator.threads,
        signal_strides=() if inverse else _with_lengths(strides, axes, (0, strides[axes[0]])),
        spectrum_strides=strides if inverse else (),
        lengths=_with_lengths(zeros, axes, (0, operator.n)),
        spectrum_shape=_with_lengths(zeros, axes, (operator.frames, 0)),
        window=operator.window,
        framing=(operator.frame, operator.hop, operator.padding),
    )
    points = math.prod(_with_lengths(shape, axes, (operator.frames, operator.n)))
    return Step(
        problem, _core.INVERSE if inverse else _core.FORWARD, result_shape, result_type, points
    )
