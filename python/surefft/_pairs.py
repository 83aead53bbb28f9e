"""The correlation of every pair of many signals."""

import operator
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _run
from ._arguments import choice_number, thread_count
from ._arrays import COMPLEX_OF, HOST, Array, Library, Shape, View, device_for, library_of, take
from ._index import Order
from ._problem import CALLER_SCRATCH, SIGNAL_STRIDED

Output: TypeAlias = Literal["lags", "peak", "spectra", "coherence"]
# The lowest address, the bytes from there, the offset of element zero, and whether on a GPU.
Buffer: TypeAlias = tuple[int, int, int, bool]

_NO_BUFFER = (0, 0, 0, False)
_TRIANGLE, _RECTANGLE, _LIST = range(3)
_FIRST_OPTION = 1 << 16  # SUREFFT_PAIRS_CIRCULAR, which the other flags follow
# The samples, over all its pairs, of one range on the CPU. Ctrl-C is noticed between ranges.
_RANGE_SAMPLES = 1 << 28


def _signals(library: Library, given: Any, name: str) -> tuple[Array, View]:
    """As signals by windows by samples."""
    x, view = take(library, given)
    address, dtype, gpu, shape, strides, writable = view
    if dtype not in COMPLEX_OF:
        raise TypeError(f"{name} must be real")
    if len(shape) == 2:
        shape, strides = (shape[0], 1, shape[1]), (strides[0], 0, strides[1])
    if len(shape) != 3 or shape[1] == 0:
        raise ValueError(
            f"{name} must be (signals, samples) or (signals, windows, samples), "
            f"with at least one window; it is {view[3]}"
        )
    return x, (address, dtype, gpu, shape, strides, writable)


def _buffer(view: View) -> Buffer:
    address, dtype, gpu, shape, strides, _ = view
    size = np.dtype(dtype).itemsize
    reaches = [max(n - 1, 0) * stride * size for n, stride in zip(shape, strides, strict=True)]
    below = -sum(reach for reach in reaches if reach < 0)
    return address - below, sum(map(abs, reaches)) + size, below, gpu != HOST


def _host_array(
    values: ArrayLike | None, dtype: str, name: str, shape: tuple[int, ...]
) -> NDArray[Any]:
    """Packed, or empty for None. A length of -1 in `shape` stands for any."""
    if values is None:
        return np.empty(0, dtype)
    array = np.asarray(values).astype(dtype, order="C", casting="same_kind")
    if array.ndim != len(shape) or any(
        n not in (-1, m) for n, m in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"{name} must have the shape {shape}; it has {array.shape}")
    return array


def _bytes(array: NDArray[Any]) -> Buffer:
    return (array.ctypes.data, array.nbytes, 0, False) if array.size else _NO_BUFFER


def _listed(array: NDArray[Any]) -> tuple[int, int]:
    return (array.ctypes.data, len(array)) if array.size else (0, 0)


def _run_ranges(
    plan: object,
    inputs: tuple[Buffer, Buffer, Buffer],
    result: View,
    rows: range,
    scratch_bytes: int,
) -> None:
    """On the CPU. The first range leaves the signals' spectra in the scratch, for the others."""
    scratch = np.empty(scratch_bytes, np.uint8)
    address, size, _, _ = _buffer(result)
    for start in rows:
        skipped = (start - rows.start) * (size // result[3][0])
        rest = (address + skipped, size - skipped, 0, False)
        count = min(rows.step, rows.stop - start)
        _core.pairs_run(
            plan, *inputs, _bytes(scratch), rest, start, count, start > rows.start, 0, False
        )


def correlate_pairs(
    x: Any,
    other: Any = None,
    *,
    output: Output = "lags",
    order: Order = "upper",
    pairs: ArrayLike | None = None,
    max_lag: int | None = None,
    circular: bool = False,
    conjugate_first: bool = False,
    remove_mean: bool = False,
    taper: ArrayLike | None = None,
    length: int | None = None,
    whiten: bool = False,
    normalise: bool = False,
    mask: ArrayLike | None = None,
    first: int = 0,
    count: int | None = None,
    workers: int | None = None,
    device: str | None = None,
) -> Array:
    """A row for each pair of the real signals in x, summed over their windows.

    `x` is (signals, samples) or (signals, windows, samples). The pairs are a triangle in `order`,
    or each signal with each of `other`, or the list `pairs`; `first` and `count` select rows. The
    lags of pair (i, j) are scipy.signal.correlate(x[i], x[j]), from -max_lag to max_lag. `mask` is
    true for each missing window, of `x` and then of `other`.
    """
    library = library_of(x)
    x, view = _signals(library, x, "x")
    _, dtype, gpu, shape, strides, _ = view
    other_strides: Shape = (0, 0, 0)
    others, other_buffer = 0, _NO_BUFFER
    if other is not None:
        if pairs is not None:
            raise ValueError("pass other or pairs, not both")
        other, theirs = _signals(library_of(other), other, "other")
        if (theirs[1:3], theirs[3][1:]) != (view[1:3], shape[1:]):
            raise ValueError("other must have the type, device, windows and samples of x")
        if gpu != HOST and type(library_of(other)) is not type(library):
            raise TypeError("on a GPU, x and other must be one kind of array, to share a stream")
        others, other_strides, other_buffer = theirs[3][0], theirs[4], _buffer(theirs)
    weights = _host_array(taper, "float64", "taper", (shape[2],))
    listed = _host_array(pairs, "int64", "pairs", (-1, 2))
    missing = _host_array(mask, "bool", "mask", (shape[0] + others, shape[1]))
    options = (
        circular,
        conjugate_first,
        remove_mean,
        whiten,
        normalise,
        mask is not None,
        max_lag is not None,
    )
    flags = sum(_FIRST_OPTION << bit for bit, chosen in enumerate(options) if chosen)
    where = device_for(gpu, device)
    plan, total, row_length, scratch_bytes = _core.pairs_create(
        output=choice_number("output", output, get_args(Output)),
        double=dtype == "float64",
        set=_RECTANGLE if other is not None else _TRIANGLE if pairs is None else _LIST,
        order=choice_number("order", order, get_args(Order)),
        flags=flags | SIGNAL_STRIDED | CALLER_SCRATCH * (where == "cpu"),
        shape=shape,
        others=others,
        strides=strides,
        other_strides=other_strides,
        max_lag=max_lag or 0,
        length=length or 0,
        taper=_listed(weights),
        pairs=_listed(listed),
        device=where,
        threads=thread_count(workers),
    )
    count = total - first if count is None else operator.index(count)
    if not 0 <= first <= first + count <= total:
        raise ValueError(f"there are {total} pairs, so none from {first} to {first + count}")
    result = library.empty(
        (count, row_length), COMPLEX_OF[dtype] if output == "spectra" else dtype, x
    )
    inputs = (_buffer(view), other_buffer, _bytes(missing))
    rows = range(first, first + count, max(_RANGE_SAMPLES // (shape[1] * shape[2]), 1))
    if where == "cpu":
        _run_ranges(plan, inputs, library.view(result), rows, scratch_bytes)
    elif count:
        stream = 0 if gpu == HOST else library.stream(gpu)
        arguments = (
            *inputs,
            _NO_BUFFER,
            _buffer(library.view(result)),
            first,
            count,
            False,
            stream,
        )
        work = partial(_core.pairs_run, plan, *arguments, library.waits)
        if gpu == HOST:
            _run.run_aside(work, x, other, missing, result)
        else:
            work()
    return result
