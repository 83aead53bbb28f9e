"""scipy.fft's arguments and its exceptions, turned into what a transform reads and writes."""

import enum
import functools
import math
import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, SupportsIndex, TypeAlias

from ._arrays import COMPLEX_OF, REAL_OF, Shape

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}


class Family(enum.IntFlag):
    """A Hermitian transform is a real one the other way, with its complex side conjugated."""

    FORWARD = 0
    INVERSE = 1
    REAL = 2
    CONJUGATED = 4


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    """Compared by identity, which makes it a cheap key."""

    real: bool
    inverse: bool
    conjugated: bool
    norm: int
    axes: Shape
    signal_shape: Shape
    input_shape: Shape
    input_type: str
    output_shape: Shape
    output_type: str
    copies: bool  # whether the input must first be padded, converted or conjugated
    points: int


def integers(values: Integers, name: str) -> Shape | None:
    if values is None:
        return None
    try:
        if isinstance(values, Iterable):
            return tuple(map(operator.index, values))
        return (operator.index(values),)
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def norm_number(norm: Norm) -> int:
    if norm not in _NORMS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return _NORMS[norm]


def thread_count(workers: int | None) -> int:
    """Zero leaves it to the C library."""
    if workers is None:
        return 0
    if operator.index(workers) > 0:
        return workers
    if workers == 0:
        raise ValueError("workers must not be zero")
    cores = os.cpu_count() or 1
    if workers < -cores:
        raise ValueError(
            f"workers value out of range; got {workers}, must not be less than {-cores}"
        )
    return workers + 1 + cores


def checked_axes(axes: Shape, rank: int) -> Shape:
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    axes = tuple(axis % rank for axis in axes)
    if len(set(axes)) < len(axes):
        raise ValueError("all axes must be unique")
    return axes


def _lengths(shape: Shape, s: Shape | int | None, axes: Shape | int | None) -> dict[int, int]:
    """Of each axis to transform. The functions of one axis pass plain integers."""
    rank = len(shape)
    if isinstance(axes, int):
        if not -rank <= axes < rank:
            raise IndexError(f"axis {axes} is out of range for an array of {rank} axes")
        return {axes % rank: s if isinstance(s, int) else shape[axes]}
    assert not isinstance(s, int)
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError("shape requires more axes than are present")
        axes = tuple(range(0 if s is None else rank - len(s), rank))
    axes = checked_axes(axes, rank)
    if s is None:
        s = (-1,) * len(axes)
    if len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    return {axis: shape[axis] if n == -1 else n for axis, n in zip(axes, s, strict=True)}


def _resized(shape: Shape, lengths: dict[int, int]) -> Shape:
    return tuple(lengths.get(axis, length) for axis, length in enumerate(shape))


@functools.lru_cache(maxsize=1024)
def resolve(
    family: Family,
    dtype: str,
    shape: Shape,
    s: Shape | int | None,
    axes: Shape | int | None,
    norm: Norm,
) -> Job:
    real, inverse = Family.REAL in family, Family.INVERSE in family
    conjugated = Family.CONJUGATED in family
    if real and not inverse and dtype in REAL_OF:
        raise TypeError("x must be a real sequence")
    lengths = _lengths(shape, s, axes)
    if real and not lengths:
        raise ValueError("at least 1 axis must be transformed")
    halved = next(reversed(lengths), 0)
    if real and inverse and s is None:
        lengths[halved] = 2 * (lengths[halved] - 1)
    if any(length < 1 for length in lengths.values()):
        shown = lengths[halved] if isinstance(axes, int) else list(lengths.values())
        raise ValueError(f"invalid number of data points ({shown}) specified")

    signal = spectrum = (_resized(shape, lengths), COMPLEX_OF.get(dtype, dtype))
    if real:
        spectrum = (_resized(signal[0], {halved: lengths[halved] // 2 + 1}), signal[1])
        signal = (signal[0], REAL_OF[signal[1]])
    source, result = (spectrum, signal) if inverse else (signal, spectrum)
    pads = any(map(operator.gt, source[0], shape))
    copies = pads or source[1] != dtype or (conjugated and inverse)
    scaling = 2 - norm_number(norm) if conjugated else norm_number(norm)
    points = math.prod(signal[0])
    return Job(
        real,
        inverse,
        conjugated,
        scaling,
        tuple(lengths),
        signal[0],
        *source,
        *result,
        copies,
        points,
    )
