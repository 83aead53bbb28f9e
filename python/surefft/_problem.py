"""surefft.h's description of a problem."""

from typing import NamedTuple

from . import _core
from ._layouts import Shape

PRECISION_OF = {
    "float32": _core.F32,
    "complex64": _core.F32,
    "float64": _core.F64,
    "complex128": _core.F64,
    "float16": _core.F16,
    "complex32": _core.F16,
    "bfloat16": _core.BF16,
}


class Problem(NamedTuple):
    """In the order in which _core.plan_create reads it. Strides that are left empty are packed.

    A custom window's weights are passed beside it. Problems are remembered outside the cache's
    limit, so they hold nothing large.
    """

    kind: int
    precision: int
    norm: int
    flags: int
    shape: Shape
    axes: Shape
    device: str
    threads: int
    signal_strides: Shape = ()
    spectrum_strides: Shape = ()
    lengths: Shape = ()
    spectrum_shape: Shape = ()
    axis_kinds: Shape = ()
    window: int = _core.NO_WINDOW
    convolution: int = _core.NO_CONVOLUTION
    filter_shape: Shape = ()
    filter_strides: Shape = ()
    result_strides: Shape = ()
    grid: tuple[int, int] = (0, 0)
    memory_limit: int = 0
    result_start: Shape = ()
    result_shape: Shape = ()
    before_strides: Shape = ()
    after_strides: Shape = ()
    framing: Shape = (0, 0, 0)  # the frame, the hop and the padding
    chirp: Shape = ()  # its start, step, radius and growth, each as a numerator and a denominator

    def with_shapes(self, shape: Shape, spectrum_shape: Shape) -> "Problem":
        """As `_replace`, which takes several times as long."""
        fields = list(self)
        fields[_SHAPE], fields[_SPECTRUM_SHAPE] = shape, spectrum_shape
        return tuple.__new__(Problem, fields)


_SHAPE, _SPECTRUM_SHAPE = map(Problem._fields.index, ("shape", "spectrum_shape"))
