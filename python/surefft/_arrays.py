"""Finds an array's library, and checks that the C library can use the array as it lies.

Whatever belongs to no other library is read as NumPy's. No other library is ever imported here.
"""

import sys
from collections.abc import Container, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._cupy_arrays import CuPy
from ._jax_arrays import Jax
from ._layouts import Shape
from ._library import COMPUTED, NUMPY_TYPES, Array, Library, View
from ._torch_arrays import Torch

# True where a value is masked, or None if none is.
Mask: TypeAlias = NDArray[np.bool_] | None

_NUMBERS = frozenset((bool, int, float, complex, *np.sctypeDict.values()))


class _NumPy(Library):
    def is_plain(self, x: Any) -> bool:
        return type(x) is np.ndarray

    def accept(self, x: Any) -> Array:
        return x if type(x) is np.ndarray else host_array(x)

    def padded(self, x: Array, shape: Shape, dtype: str, strides: Shape = ()) -> Array:
        if x.shape == shape:  # One call is faster than two, which shows in a short transform.
            return x.astype(NUMPY_TYPES.get(dtype, dtype), "C")
        return super().padded(x, shape, dtype)


NUMPY = _NumPy(np)
_OTHERS = (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch), ("jax", "Array", Jax))
_by_type: dict[type, Library] = {np.ndarray: NUMPY}


def library_of(x: Any) -> Library:
    """Whatever no other library owns is left to numpy.asarray."""
    if known := _by_type.get(type(x)):
        return known
    for name, array, library in _OTHERS:
        if (module := sys.modules.get(name)) and isinstance(x, getattr(module, array)):
            return _by_type.setdefault(type(x), library(module))
    return NUMPY


def split_mask(x: Any) -> tuple[NDArray[Any], Mask]:
    """As numpy.asarray, which would drop masks and tangents, also those of a list's items."""
    if (library := library_of(x)) is not NUMPY:
        return np.asarray(library.accept(x)), None
    listed = isinstance(x, Sequence) and not isinstance(x, str | bytes | memoryview)
    if listed and not _NUMBERS.issuperset(map(type, x)):
        items = [split_mask(item) for item in x]
        values = np.asarray([part for part, _ in items])
        if all(mask is None for _, mask in items):
            return values, None
        masks = [np.zeros(part.shape, bool) if mask is None else mask for part, mask in items]
        return values, np.array(masks)
    array = np.asanyarray(x)
    mask = getattr(array, "mask", None)
    if mask is None or not np.any(mask):
        return np.asarray(array), None
    if np.shape(mask) != array.shape:
        raise ValueError(
            f"the array has the shape {array.shape}, but its mask has {np.shape(mask)}; "
            "make windows of the values and of the mask separately"
        )
    return np.asarray(array), mask


def host_array(x: Any) -> NDArray[Any]:
    values, mask = split_mask(x)
    if mask is not None:
        raise ValueError(
            f"{np.count_nonzero(mask)} of the array's values are masked, and surefft would use "
            "what lies under the mask; say what they are, as with array.filled(0)"
        )
    return values


def take(library: Library, x: Any, dtypes: Container[str] = COMPUTED) -> tuple[Array, View]:
    """The array that the C library is to read, which is `x` itself if that can be."""
    x = library.accept(x)
    view = library.view(x)
    if view[1] not in dtypes:
        x = library.readable(x)
        view = library.view(x)
    return x, view


def view_input(library: Library, x: Array, dtypes: Container[str]) -> View:
    """For an operator, whose caller may be a stored program that is given the wrong array."""
    view = library.view(x)
    if view[1] not in dtypes:
        raise TypeError(f"the operator cannot read this array of {x.dtype} as it lies")
    return view


def take_noting_integers(library: Library, x: Any) -> tuple[Array, View, bool]:
    """As `take`, and also whether `x` had an integer type before that converted it."""
    x = library.accept(x)
    return *take(library, x), library.holds_integers(x)


def view_output(library: Library, out: Array, shape: Shape, dtype: str, gpu: int) -> View:
    if not library.mutable:
        raise TypeError("JAX's arrays cannot be written; leave out unset")
    if not _is_of(library, out):
        raise TypeError(f"out must be the same kind of array as the input, not {type(out)}")
    if library.accept(out) is not out and library is not NUMPY:
        raise TypeError("out has a pending conjugation or negation; pass a plain tensor")
    view = library.view(out)
    if view[1] != dtype:
        raise TypeError(f"out must hold {readable_as(dtype, out)}")
    if view[3] != shape:
        raise ValueError(f"out must have the shape {shape}; it has {view[3]}")
    if view[2] != gpu:
        raise ValueError("out must be on the same device as the input")
    if not view[5]:
        raise ValueError("out is read-only")
    return view


def _is_of(library: Library, out: Array) -> bool:
    if library is NUMPY:
        return isinstance(out, np.ndarray)
    return type(library_of(out)) is type(library)


def readable_as(dtype: str, x: Array) -> str:
    """The end of a message about an array that the C library cannot use as it lies."""
    return f"aligned, native {dtype}, with strides of whole elements; it holds {x.dtype}"
