"""Checks of the arguments that many calls share, with scipy.fft's exceptions."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core, _problem
from ._layouts import Shape

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

_NORMS = {
    None: _core.NORM_BACKWARD,
    "backward": _core.NORM_BACKWARD,
    "ortho": _core.NORM_ORTHO,
    "forward": _core.NORM_FORWARD,
}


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


def size(value: Any) -> int:
    """As operator.index, which would fix the value of a size that PyTorch traces as a symbol."""
    if isinstance(value, int) or type(value).__name__ == "SymInt":
        return value  # type: ignore[no-any-return]
    return operator.index(value)


def either_axes(axes: Any, default: Any, dim: Any) -> Any:
    """`dim` is PyTorch's name for `axis` and `axes`."""
    if dim is None:
        return axes
    if axes is not default and not (isinstance(axes, int | tuple) and axes == default):
        raise TypeError("dim is another name for axis or axes; give only one of them")
    return dim


def integers(values: Integers, name: str) -> Shape | None:
    if values is None:
        return None
    try:
        if isinstance(values, (tuple, Iterable)):
            return tuple([size(value) for value in values])
        return (size(values),)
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
    axes = tuple(operator.index(axis) % rank for axis in axes)
    if len(set(axes)) < len(axes):
        raise ValueError("all axes must be unique")
    return axes
