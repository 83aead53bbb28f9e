"""scipy.fft's arguments and its exceptions, turned into what a transform reads and writes."""

import functools
import math
import operator
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _problem
from ._arrays import COMPLEX_OF, REAL_OF, Shape
from ._kinds import OPPOSITE_KINDS, Kinds, axis_kinds, cosine_axes

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

# A plan that pads serves one length of input. Below this a padded copy is cheap, and lets signals
# of many lengths share a plan, which takes far longer to make than to run.
_LEAST_UNCOPIED_POINTS = 1 << 22
_NORMS = {
    None: _core.NORM_BACKWARD,
    "backward": _core.NORM_BACKWARD,
    "ortho": _core.NORM_ORTHO,
    "forward": _core.NORM_FORWARD,
}
_OPPOSITE_NORMS = {_core.NORM_BACKWARD: _core.NORM_FORWARD, _core.NORM_FORWARD: _core.NORM_BACKWARD}


@dataclass(frozen=True, slots=True, eq=False)
class Family:
    """A Hermitian transform is a real one the other way, with its complex side conjugated."""

    kind: int
    inverse: bool = False
    conjugated: bool = False
    flags: int = 0

    @property
    def cosines(self) -> bool:
        """Whether it is a cosine or a sine transform."""
        return self.kind not in (_core.COMPLEX, _core.REAL)


@dataclass(slots=True, eq=False)  # A frozen one would take several times as long to make.
class Job:
    """What one call reads and writes. It never changes."""

    norm: int
    axes: Shape
    kinds: Shape  # by axis of the array; 0 unless it has a cosine or sine transform
    input_shape: Shape  # what the plan reads
    input_type: str
    output_shape: Shape
    output_type: str
    padding: Shape  # if the plan pads: the signal's full lengths, or the bins that are given
    pads: bool  # whether the input is padded, by the plan or in a copy
    copies: bool  # whether the input must first be padded, converted or conjugated
    points: int


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; it is {value!r}")


def choice_number(name: str, value: str, choices: Sequence[str], prefix: str = "") -> int:
    """The C library's constant of the same name, such as SUREFFT_UPPER_DIAG for "upper-diag"."""
    check_choice(name, value, choices)
    return int(getattr(_core, prefix + value.upper().replace("-", "_")))


def type_name(dtype: DTypeLike) -> str:
    """Also of PyTorch's types, some of which NumPy lacks."""
    name = str(dtype).removeprefix("torch.")
    if name in _problem.PRECISION_OF:
        return name
    return np.dtype(name if type(dtype).__module__ == "torch" else dtype).name


def orthogonalize_flag(orthogonalize: bool | None) -> int:
    if orthogonalize is None:
        return 0
    return _core.ORTHOGONALIZE if orthogonalize else _core.NO_ORTHOGONALIZE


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


def byte_limit(memory_limit: int | None) -> int:
    """Zero tells the C library that there is no limit."""
    if memory_limit is None:
        return 0
    if not 0 < operator.index(memory_limit) < 1 << 63:
        raise ValueError(f"memory_limit must be from 1 to 2**63 - 1 bytes; it is {memory_limit}")
    return operator.index(memory_limit)


def checked_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise IndexError(f"axis {axis} is out of range for an array of {rank} axes")
    return axis % rank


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
        return {checked_axis(axes, rank): s if isinstance(s, int) else shape[axes]}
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
    return tuple(map(lengths.get, range(len(shape)), shape))


def _cosines(family: Family, kinds: Kinds, axes: Shape) -> dict[int, int]:
    """The kind that the plan has on each axis with a cosine or sine transform."""
    if family.cosines:
        return dict.fromkeys(axes, family.kind)
    cosines = cosine_axes(kinds, axes)
    if family.conjugated:
        return {axis: OPPOSITE_KINDS.get(kind, kind) for axis, kind in cosines.items()}
    return cosines


def _check_lengths(lengths: dict[int, int], kinds: Shape, one_axis: bool) -> None:
    for axis, length in lengths.items():
        if length < 1:
            shown = length if one_axis else list(lengths.values())
            raise ValueError(
                f"invalid number of data points ({shown}) specified: axis {axis} has length "
                f"{length}; a transformed axis needs a length of at least 1"
            )
        if length == 1 and kinds[axis] == _core.DCT1:
            raise RuntimeError(f"axis {axis} has length 1; a DCT of type 1 needs at least 2 points")


def _types(family: Family, dtype: str, halves: bool) -> tuple[str, str]:
    """Of the signal and the spectrum. `halves` says that a real signal has a Fourier axis."""
    wide = COMPLEX_OF.get(dtype, dtype)
    if family.kind == _core.COMPLEX:
        return wide, wide
    if family.kind == _core.REAL and dtype == wide and not (family.inverse and halves):
        raise TypeError("x must be a real sequence")
    return (REAL_OF[wide], wide) if halves else (dtype, dtype)


class _Outline(NamedTuple):
    """The part of a job that does not depend on any length."""

    norm: int
    kinds: Shape
    halved: int | None  # the axis that has half a spectrum
    input_type: str
    output_type: str
    copies: bool


@functools.lru_cache(maxsize=256)
def _outline(
    family: Family, dtype: str, rank: int, axes: Shape, kinds: Kinds, norm: Norm
) -> _Outline:
    if family.kind == _core.REAL and not axes:
        raise ValueError("at least 1 axis must be transformed")
    cosines = _cosines(family, kinds, axes)
    fourier = [axis for axis in axes if axis not in cosines]
    halved = fourier[-1] if fourier and family.kind == _core.REAL else None
    signal, spectrum = _types(family, dtype, halved is not None)
    read, written = (spectrum, signal) if family.inverse else (signal, spectrum)
    scaling = norm_number(norm)
    if family.conjugated:
        scaling = _OPPOSITE_NORMS.get(scaling, scaling)
    copies = read != dtype or (family.conjugated and family.inverse)
    return _Outline(scaling, axis_kinds(cosines, rank), halved, read, written, copies)


def resolve(
    family: Family,
    dtype: str,
    shape: Shape,
    s: Shape | int | None,
    axes: Shape | int | None,
    kinds: Kinds,
    norm: Norm,
) -> Job:
    lengths = _lengths(shape, s, axes)
    transformed = tuple(lengths)
    outline = _outline(family, dtype, len(shape), transformed, kinds, norm)
    scaling, by_axis, halved, read_type, result_type, copies = outline
    if halved is not None and family.inverse and s is None and lengths[halved] > 0:
        # SciPy takes a lone bin for a lone sample, but not in its functions of one axis.
        lengths[halved] = max(2 * (lengths[halved] - 1), 0 if isinstance(axes, int) else 1)
    whole = shape if s is None and not family.inverse else _resized(shape, lengths)
    _check_lengths(lengths, by_axis, isinstance(axes, int))
    bins = whole
    if halved is not None:
        bins = (*whole[:halved], whole[halved] // 2 + 1, *whole[halved + 1 :])
    read, result = (bins, whole) if family.inverse else (whole, bins)

    points = math.prod(whole)
    padding: Shape = ()
    pads = read != shape and any(map(operator.gt, read, shape))
    if pads:
        copies |= points < _LEAST_UNCOPIED_POINTS or 0 in shape
        if not copies:
            read = tuple(map(min, read, shape))
            given = read if family.inverse else whole
            padding = tuple(n if axis in lengths else 0 for axis, n in enumerate(given))
    arrays = read, read_type, result, result_type
    return Job(scaling, transformed, by_axis, *arrays, padding, pads, copies, points)
