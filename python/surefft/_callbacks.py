"""The user's own code, in place of a plan's loads or its stores."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._arguments import type_name
from ._arrays import library_of
from ._devices import HOST
from ._layouts import meaningful, packed_strides

# The types that an array's elements may have, with their sizes.
_ELEMENT_BYTES = {
    **{f"{sign}int{bits}": bits // 8 for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": bits // 8 for bits in (16, 32, 64)},
    **{f"complex{bits}": bits // 8 for bits in (32, 64, 128)},
    "bfloat16": 2,
}
_COMPUTED_AS = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}


class Code(NamedTuple):
    """A callback as _core.plan_create reads it."""

    is_python: bool
    source: str | None
    lto_ir: bytes
    name: str | None
    element_bytes: int


class Data(NamedTuple):
    """What one run gives one callback."""

    passed: object = None  # to _core.plan_run: a function, or an address and a size on a GPU
    stream: int = 0  # that may still be writing there
    held: object = None  # the array that lies there


class Callback:
    """Code that a `Plan` runs on each element as it loads its input, or stores its output.

    For a GPU, `code` is CUDA C++ as a string, or LTO-IR as bytes. `name` is that of its function,
    by default "load" or "store":

        __device__ Value load(const Element *element, long long index, Data *data);
        __device__ void store(Element *element, long long index, Value value, Data *data);

    For the CPU, `code` is a function of arrays, which is called for some elements at a time:

        load(elements, indices, data) -> values
        store(values, indices, data) -> elements

    An index counts the whole array in row-major order. `dtype` is the type of the elements, if that
    is not the plan's own.
    """

    def __init__(
        self,
        code: str | bytes | Callable[[Any, Any, Any], Any],
        *,
        dtype: DTypeLike | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(code, str | bytes) and not callable(code):
            raise TypeError(f"code must be a str, bytes or a function; it is {type(code).__name__}")
        self._code, self._name = code, name
        self._dtype = None if dtype is None else type_name(dtype)
        if self._dtype is not None and self._dtype not in _ELEMENT_BYTES:
            raise TypeError(f"dtype must be one of {', '.join(_ELEMENT_BYTES)}; it is {dtype}")

    @property
    def dtype(self) -> str | None:
        return self._dtype

    def _for_core(self) -> Code:
        code = self._code
        return Code(
            callable(code),
            code if isinstance(code, str) else None,
            code if isinstance(code, bytes) else b"",
            self._name,
            _ELEMENT_BYTES.get(self._dtype or "", 0),
        )

    def _bind(self, role: str, element: str, value: str, data: Any) -> Data:
        """`value` is the type that the side would have without a callback."""
        if callable(self._code):
            if element in ("bfloat16", "complex32"):
                raise TypeError(
                    f"NumPy has no {element}; give the {role} callback an integer dtype"
                )
            types = np.dtype(element), np.dtype(_COMPUTED_AS.get(value, value))
            return Data(functools.partial(_call, self._code, role == "store", *types, data))
        if data is None:
            return Data()
        library = library_of(data)
        data = library.accept(data)
        address, _, gpu, shape, strides, _ = library.view(data)
        if gpu == HOST or strides != meaningful(shape, packed_strides(shape, ())):
            raise ValueError(f"{role}_data must be a packed row-major array on the plan's GPU")
        return Data((address, int(data.nbytes)), library.stream(gpu), data)


def checked_callback(callback: Callback | None, role: str) -> Callback | None:
    if callback is not None and not isinstance(callback, Callback):
        raise TypeError(f"{role} must be a surefft.Callback; it is {type(callback).__name__}")
    return callback


def _call(
    function: Callable[[Any, Any, Any], Any],
    stores: bool,
    element: np.dtype[Any],
    value: np.dtype[Any],
    data: Any,
    *run: int,
) -> None:
    """`run` holds the fields of a surefft_elements."""
    first, count, stride, index, step, at = run
    elements = _array_at(first, count, stride, element)
    values = _array_at(at, count, value.itemsize, value)
    # The function gets a copy, which it may keep or change.
    given = (values if stores else elements).copy()
    made = function(given, index + step * np.arange(count), data)
    np.copyto(elements if stores else values, made)


def _array_at(first: int, count: int, stride: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    below = min(0, (count - 1) * stride)
    memory = (ctypes.c_char * ((count - 1) * abs(stride) + dtype.itemsize)).from_address
    return np.ndarray(count, dtype, memoryview(memory(first + below)), -below, (stride,))
