"""A Fourier, cosine or sine transform as an operator, and the step that runs it on one layout."""

import functools
import math
from dataclasses import dataclass, replace
from typing import ClassVar

from . import _core, _problem
from ._arrays import view_input
from ._devices import device_for, scratch_flag
from ._layouts import Shape, memory_order, on_axes_of, packed_strides
from ._library import COMPLEX_OF, REAL_OF, Array, Library
from ._operator import Framework, Operator
from ._step import Copy, Repeater, Step

# A plan that pads serves one length of input. Below this a padded copy is cheap, and lets signals
# of many lengths share a plan, which takes far longer to make than to run.
_LEAST_UNCOPIED_POINTS = 1 << 22
# An input that is padded to this many times its size is first copied into the result's order. That
# costs little, and lets the passes be chained. The modes that einsum gives are such an input.
_SMALL_SHARE = 8


@dataclass(frozen=True)
class Transform(Operator):
    """Its first four fields have a number for each of `axes`."""

    name: ClassVar[str] = "transform"

    kinds: Shape  # 0 for a Fourier axis
    samples: Shape  # of the signal
    lengths: Shape
    bins: Shape  # of the spectrum
    real: bool  # whether the signal is
    inverse: bool
    norm: int
    flags: int
    window: int  # a named one

    def read(self) -> Shape:
        return self.bins if self.inverse else self.samples

    def unpadded(self) -> Shape:
        """What it would read if it padded nothing."""
        if not (self.inverse and self.halves()):
            return self.lengths
        halved = -1 - self.kinds[::-1].index(0)
        return on_axes_of(self.lengths, (halved,), (self.lengths[halved] // 2 + 1,))

    def halves(self) -> bool:
        return self.real and 0 in self.kinds

    def result(self, shapes: list[Shape], dtype: str) -> tuple[Shape, str]:
        if self.halves():
            dtype = (REAL_OF if self.inverse else COMPLEX_OF)[dtype]
        return on_axes_of(shapes[0], self.axes, self.samples if self.inverse else self.bins), dtype

    def result_order(self, shape: Shape, strides: Shape) -> Shape:
        """The input's order saves a transpose, except in two cases.

        A padded result may be far larger than the input, whose order then matters little. And a
        transform of the last axis alone is faster if it writes its lines without gaps.
        """
        if self.axes == (-1,) or self.read() != self.unpadded():
            return ()
        return memory_order(shape, strides)

    def run(self, library: Library, *arrays: Array) -> Array:
        (x,) = arrays
        source, dtype, gpu, shape, strides, _ = view_input(library, x, self._input_types)
        return _prepared(self, dtype, shape, strides, library, gpu).run(x, source)

    @functools.cached_property
    def _input_types(self) -> tuple[str, str]:
        is_real = self.real and not (self.inverse and self.halves())
        return ("float32", "float64") if is_real else ("complex64", "complex128")

    def adjoint(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        if 0 in self.read():
            shape = on_axes_of(framework.shape_of(gradient), self.axes, self.read())
            _, dtype = self._opposite.result([shape], framework.type_of(gradient))
            return framework.broadcast(framework.asarray(0, dtype, gradient), shape)
        return framework.apply(self._opposite, gradient)

    @functools.cached_property
    def _opposite(self) -> "Transform":
        return replace(self, inverse=not self.inverse, flags=self.flags ^ _core.ADJOINT)

    def transpose(
        self, framework: Framework, gradient: Array, position: int, *arrays: Array
    ) -> Array:
        """A complex Fourier matrix is symmetric, which saves conjugating the arrays."""
        if self.real or any(self.kinds) or self.window or self.flags or 0 in self.read():
            return super().transpose(framework, gradient, position)
        return framework.apply(replace(self, samples=self.bins, bins=self.samples), gradient)


def prepare(
    transform: Transform,
    dtype: str,
    shape: Shape,
    strides: Shape,
    library: Library,
    gpu: int,
    copies: bool = False,
    spare: bool = False,
) -> Repeater:
    """The step reads a copy of the input if the caller `copies` it, or if that suits the padding.

    A `spare` input may be overwritten.
    """
    axes, inverse, read = transform.axes, transform.inverse, transform.read()
    if shape != on_axes_of(shape, axes, read):
        raise ValueError(
            f"the transform reads {read} along the axes {axes}, but the array has the shape {shape}"
        )
    order = transform.result_order(shape, strides) if library.keeps_order else ()
    result_shape, result_type = transform.result([shape], dtype)
    whole = on_axes_of(shape, axes, transform.lengths)
    points = math.prod(whole)
    if read != (unpadded := transform.unpadded()):
        plain = not (inverse or transform.window)
        plain = plain and not transform.flags & (_core.ADJOINT | _core.CENTERED_SIGNAL)
        if 0 in read or (plain and points < _LEAST_UNCOPIED_POINTS):
            shape, read, copies = on_axes_of(shape, axes, unpadded), unpadded, True
        elif _SMALL_SHARE * math.prod(shape) <= points and memory_order(shape, strides):
            copies = True
    if copies:
        strides, spare = order and packed_strides(shape, order), library.mutable
    written = order and packed_strides(result_shape, order)
    in_place = spare and copies and (shape, dtype) == (result_shape, result_type)
    flags = transform.flags | (_core.INVERSE_ONLY if inverse else _core.FORWARD_ONLY)
    flags |= _core.IN_PLACE if in_place else _core.OVERWRITE_INPUT if spare else 0
    flags |= scratch_flag(gpu)
    signal_shape, bins = (result_shape, read) if inverse else (shape, transform.bins)
    zeros = (0,) * len(shape)
    # Keywords would show in the time of a short line's first transform.
    problem = _problem.Problem(
        _core.REAL if transform.real else _core.COMPLEX,
        _problem.PRECISION_OF[dtype],
        transform.norm,
        flags,
        signal_shape,
        axes,
        device_for(gpu, transform.device or None),
        transform.threads,
        written if inverse else strides,  # signal_strides
        strides if inverse else written,  # spectrum_strides
        () if signal_shape == whole else on_axes_of(zeros, axes, transform.lengths),
        on_axes_of(zeros, axes, bins),
        on_axes_of(zeros, axes, transform.kinds) if any(transform.kinds) else (),
        transform.window,
    )
    operation = _core.INVERSE if inverse else _core.FORWARD
    output = result_shape, result_type
    step = Step(problem, operation, *output, points, in_place, copies or not spare, written)
    return Repeater(step, Copy(shape, dtype, strides) if copies else None, library, gpu)


_prepared = functools.lru_cache(maxsize=1024)(prepare)
