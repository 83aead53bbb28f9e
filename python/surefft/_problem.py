"""surefft.h's description of a problem."""

import dataclasses
from dataclasses import dataclass

from . import _core
from ._arrays import Shape

PRECISION_OF = {
    "float32": _core.F32,
    "complex64": _core.F32,
    "float64": _core.F64,
    "complex128": _core.F64,
    "float16": _core.F16,
    "complex32": _core.F16,
    "bfloat16": _core.BF16,
}


@dataclass(frozen=True)
class Problem:
    """In the order of _core.plan_create's arguments. Strides that are left empty are packed.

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
    window: int = _core.NO_WINDOW
    convolution: int = _core.NO_CONVOLUTION
    filter_shape: Shape = ()
    filter_strides: Shape = ()
    result_strides: Shape = ()
    axis_kinds: Shape = ()
    grid: tuple[int, int] = (0, 0)
    memory_limit: int = 0
    # For the cache, since a string keeps its hash.
    key: str = dataclasses.field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", repr(self.arguments()))

    def arguments(self, more_flags: int = 0) -> tuple[object, ...]:
        flags = self.flags | more_flags | _core.SIGNAL_STRIDED * bool(self.signal_strides)
        flags |= _core.SPECTRUM_STRIDED * bool(self.spectrum_strides)
        flags |= _core.FILTER_STRIDED * bool(self.filter_strides)
        fields = vars(self) | {"flags": flags}
        return tuple(value for name, value in fields.items() if name != "key")
