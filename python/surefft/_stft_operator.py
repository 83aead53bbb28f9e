"""The short-time transform, its inverse and their adjoints, as one operator."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from . import _core, _problem
from ._arguments import checked_axis
from ._devices import device_for, scratch_flag
from ._frames import Framed
from ._layouts import Shape, spliced
from ._library import COMPLEX_OF, REAL_OF, Array
from ._operator import Framework
from ._step import Step


@dataclass(frozen=True)
class ShortTime(Framed):
    """Its axes are that of the samples, or for the inverse those of the frames and the bins."""

    name: ClassVar[str] = "stft"

    padding: int
    samples: int
    frames: int
    real: bool  # whether the signal is
    inverse: bool

    def before(self) -> int:
        """The samples of padding at each end."""
        return 0 if self.padding == _core.PAD_NONE else self.frame // 2

    def bins(self) -> int:
        return self.n // 2 + 1 if self.real else self.n

    def input_type(self, dtype: str) -> str:
        return COMPLEX_OF.get(dtype, dtype) if self.inverse else dtype

    def fitted(self, shape: Shape, dtype: str) -> Self:
        """Takes the lengths and the kind from the input, and counts the axes from the end."""
        rank = len(shape) - self.inverse
        axis = checked_axis(self.axes[0], rank) - rank
        frame, hop, padded = self.frame, self.hop, 2 * self.before()
        if not self.inverse:
            if shape[axis] < max(frame - padded, 1):
                raise ValueError(f"x has {shape[axis]} samples, too few for a frame of {frame}")
            frames = (shape[axis] + padded - frame) // hop + 1
            real = dtype in COMPLEX_OF
            return replace(self, axes=(axis,), samples=shape[axis], frames=frames, real=real)
        frames, bins = shape[axis - 1], shape[axis]
        real = bool(bins == self.n // 2 + 1)
        if frames < 1 or not (real or bins == self.n):
            raise ValueError(
                f"spectra must have frames, and then {self.n // 2 + 1} or {self.n} bins; "
                f"along those axes its shape is ({frames}, {bins})"
            )
        samples = self.samples or max((frames - 1) * hop + frame - padded, 1)
        return replace(self, axes=(axis - 1, axis), samples=samples, frames=frames, real=real)

    def result_axes(self) -> Shape:
        axis = self.axes[-1]
        return (axis,) if self.inverse else (axis - 1, axis)

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        if self.inverse:
            signal_type = REAL_OF[dtype] if self.real else dtype
            return spliced(shapes[0], self.axes, (self.samples,)), signal_type
        shape = spliced(shapes[0], self.axes, (self.frames, self.bins()))
        return shape, COMPLEX_OF.get(dtype, dtype)

    def step(self, dtype: str, shape: Shape, strides: Shape, gpu: int) -> Step:
        """To the C library, the signal has an axis of length 1 where the spectrum has frames."""
        axes, inverse = self.axes, self.inverse
        read = (self.frames, self.bins()) if inverse else (self.samples,)
        reads_real = self.real and not inverse
        if shape != spliced(shape, axes, read) or (dtype in COMPLEX_OF) != reads_real:
            raise ValueError(
                f"the transform reads {read} along the axes {axes}, "
                f"but the array has the shape {shape} of {dtype}"
            )
        direction = _core.INVERSE_ONLY if inverse else _core.FORWARD_ONLY
        zeros = (0,) * len(shape)
        problem = _problem.Problem(
            _core.REAL if self.real else _core.COMPLEX,
            _problem.PRECISION_OF[dtype],
            self.norm,
            self.flags | direction | scratch_flag(gpu),
            spliced(shape, axes, (1, self.samples)),
            axes[-1:],
            device_for(gpu, self.device or None),
            self.threads,
            signal_strides=() if inverse else spliced(strides, axes, (0, strides[axes[0]])),
            spectrum_strides=strides if inverse else (),
            lengths=spliced(zeros, axes, (0, self.n)),
            spectrum_shape=spliced(zeros, axes, (self.frames, 0)),
            window=self.window,
            framing=(self.frame, self.hop, self.padding),
        )
        operation = _core.INVERSE if inverse else _core.FORWARD
        points = math.prod(spliced(shape, axes, (self.frames, self.n)))
        return Step(problem, operation, *self.result([shape], dtype), points)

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
