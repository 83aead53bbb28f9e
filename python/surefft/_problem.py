"""surefft.h's description of a problem, and its constants."""

import dataclasses
import functools
from dataclasses import dataclass

from ._arrays import Shape

COMPLEX, REAL, DCT1, DST1 = 0, 1, 2, 6

IN_PLACE = 1 << 0
FORWARD_ONLY = 1 << 1
INVERSE_ONLY = 1 << 2
OVERWRITE_INPUT = 1 << 3
SIGNAL_STRIDED = 1 << 4
SPECTRUM_STRIDED = 1 << 5
CALLER_SCRATCH = 1 << 6
MEASURE = 1 << 9
CENTERED = 1 << 10
POWER = 1 << 11
MAGNITUDE = 1 << 12
ORTHOGONALIZE = 1 << 13
NO_ORTHOGONALIZE = 1 << 14
CORRELATE = 1 << 15
SPECTRUM_GIVEN = 1 << 16
FILTER_STRIDED = 1 << 17

PRECISION_OF = {
    "float32": 0,
    "complex64": 0,
    "float64": 1,
    "complex128": 1,
    "float16": 2,
    "complex32": 2,
    "bfloat16": 3,
}


@dataclass(frozen=True)
class Problem:
    """In the order of _core.plan_create's arguments. Strides that are left empty are packed."""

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
    window: int = 0
    window_values: bytes = b""
    convolution: int = 0
    filter_shape: Shape = ()
    filter_strides: Shape = ()
    result_strides: Shape = ()

    @functools.cached_property
    def key(self) -> str:
        """For the cache, since a string keeps its hash."""
        return repr(self)

    @property
    def fused(self) -> bool:
        """Whether a GPU takes its host arrays whole, gaps and all."""
        return (
            self.kind > REAL
            or self.precision >= PRECISION_OF["float16"]
            or bool(self.flags & (CENTERED | POWER | MAGNITUDE))
            or any((*self.lengths, *self.spectrum_shape, self.window, self.convolution))
        )

    def arguments(self) -> tuple[object, ...]:
        flags = self.flags | SIGNAL_STRIDED * bool(self.signal_strides)
        flags |= SPECTRUM_STRIDED * bool(self.spectrum_strides)
        flags |= FILTER_STRIDED * bool(self.filter_strides)
        return tuple(vars(dataclasses.replace(self, flags=flags)).values())
